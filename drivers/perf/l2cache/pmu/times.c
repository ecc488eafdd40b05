// SPDX-License-Identifier: GPL-2.0-only
/* Taking the time that an event was without its counter off its running time. */
#include "internal.h"

static void discount(struct l2c_event *ev, bool deleting)
{
	s64 missed;

	/* A BPF program on another CPU, or in an NMI, could meet the perf core's own update. */
	if (!deleting && !l2c_may_update_times(ev->event))
		return;
	missed = l2c_request_missed(&ev->request, l2c_now());
	missed = l2c_discount(ev->event, &ev->mark, missed, deleting);
	if (ev->request.leads)
		l2c_discount_leader(ev->event, missed);
}

/* In read() and del(), under the lock. */
void l2c_update_times(struct l2c_event *ev, bool deleting)
{
	if (l2c_request_has_missed(&ev->request))
		discount(ev, deleting);
	else
		ev->mark = l2c_time_mark(ev->event);
}

/* In del(), under the lock. A reader must never see a wait as running time, even for a moment. */
void l2c_end_times(struct l2c_event *ev)
{
	if (l2c_request_has_missed(&ev->request))
		discount(ev, true);
	l2c_deactivate(ev->event);
}
