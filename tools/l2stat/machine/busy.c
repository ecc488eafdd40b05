// SPDX-License-Identifier: GPL-2.0-only
/* The CPUs' busy time in /proc/stat, less our own and that of the children that have ended. */
#include <ctype.h>
#include <sys/resource.h>

#include "machine/busy.h"

static double seconds_used(int who)
{
	struct rusage u;

	getrusage(who, &u);
	return u.ru_utime.tv_sec + u.ru_stime.tv_sec +
	       (u.ru_utime.tv_usec + u.ru_stime.tv_usec) / 1e6;
}

double seconds_of_other_work(const struct machine *m)
{
	FILE *file = fopen("/proc/stat", "re");
	double ticks = 0, user, nice, system;
	char line[256];
	int cpu;

	/* Interrupts are left out, since the command may well have caused them. */
	while (file && fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3))
		if (isdigit((unsigned char)line[3]) &&
		    sscanf(line + 3, "%d %lf %lf %lf", &cpu, &user, &nice, &system) == 4 &&
		    cpu < CPU_SETSIZE && cluster_of(m, cpu))
			ticks += user + nice + system;
	if (file)
		fclose(file);
	return ticks / sysconf(_SC_CLK_TCK) - seconds_used(RUSAGE_SELF) -
	       seconds_used(RUSAGE_CHILDREN);
}
