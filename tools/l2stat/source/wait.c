// SPDX-License-Identifier: GPL-2.0-only
/* Waiting for the end of an interval, while a source takes the kernel's records. */
#include "source/source.h"

enum wakeup source_wait(struct source *s, struct process *p, double deadline,
			struct pollfd *other)
{
	struct pollfd fds[2 + s->nr_fds];

	do {
		enum wakeup why;

		fds[1] = other ? *other : (struct pollfd){ -1 };
		for (int i = 0; i < s->nr_fds; i++)
			fds[2 + i] = s->fds[i];
		why = process_poll(p, deadline, fds, ARRAY_SIZE(fds));
		if (why != READY)
			return why;
		/* An event that is in error, or whose task has ended, would stay ready for ever. */
		for (int i = 0; i < s->nr_fds; i++)
			if (fds[2 + i].revents & ~POLLIN)
				s->fds[i].fd = -1;
		if (s->drain)
			s->drain(s);
		if (other && fds[1].revents) {
			*other = fds[1];
			return READY;
		}
	} while (now() < deadline);
	return TIME_UP;
}
