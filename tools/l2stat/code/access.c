// SPDX-License-Identifier: GPL-2.0-only
/* The width and direction of an A64 load or store. The encodings are in the Arm ARM, C4.1. */
#include "code/code.h"

static unsigned int field(uint32_t instruction, int lowest, int bits)
{
	return instruction >> lowest & ((1U << bits) - 1);
}

/* This class also has the ordered loads and stores, and compare-and-swap. */
static struct access exclusive(uint32_t i)
{
	bool ordered = field(i, 23, 1), loads = field(i, 22, 1), second_register = field(i, 21, 1);

	if (second_register && !ordered)
		return (struct access){ 8 << field(i, 30, 1), !loads || !field(i, 31, 1) };
	return (struct access){ 1 << field(i, 30, 2), !loads || second_register };
}

static struct access one_register(uint32_t i)
{
	int width = 1 << field(i, 30, 2), operation = field(i, 22, 2);

	if (field(i, 26, 1))
		return (struct access){ operation & 2 ? 16 : width, !(operation & 1) };
	/* The atomics of LSE, among which only LDAPR does not write. */
	if ((i & 0x01200c00) == 0x00200000)
		return (struct access){ width, field(i, 12, 4) != 0xc };
	/* LDRAA and LDRAB use the operation's bits for other things. */
	if ((i & 0x01200400) == 0x00200400)
		return (struct access){ width, false };
	return (struct access){ width, !operation };
}

struct access access_of(uint32_t i)
{
	static const int registers[16] = {
		[0] = 4, [2] = 4, [4] = 3, [6] = 3, [7] = 1, [8] = 2, [10] = 2
	};
	bool loads = field(i, 22, 1);
	int size = field(i, 30, 2);

	if ((i & 0x3f000000) == 0x08000000)
		return exclusive(i);
	if ((i & 0x3a000000) == 0x38000000)
		return one_register(i);
	if ((i & 0x3a000000) == 0x28000000)	/* a pair */
		return (struct access){ field(i, 26, 1) ? 8 << size : size == 2 ? 16 : 8, !loads };
	if ((i & 0x3f200c00) == 0x19000000)	/* LDAPUR and STLUR */
		return (struct access){ 1 << size, !field(i, 22, 2) };
	if ((i & 0xbf000000) == 0x0c000000)	/* LD1 to LD4 and ST1 to ST4, of whole registers */
		return (struct access){ registers[field(i, 12, 4)] * (8 << size), !loads };
	if ((i & 0xffffffe0) == 0xd50b7420)	/* DC ZVA */
		return (struct access){ LINE_SIZE, true };
	return (struct access){};
}
