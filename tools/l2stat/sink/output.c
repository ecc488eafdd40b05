// SPDX-License-Identifier: GPL-2.0-only
/* Flushing a stream. */
#include "sink/sink.h"

/* Returns false if the reader has gone away, which is no error. */
bool output_flush(FILE *out, const char *name)
{
	if (!fflush(out) && !ferror(out))
		return true;
	if (errno != EPIPE)
		die("cannot write to %s: %m", name ?: "the output");
	clearerr(out);
	return false;
}
