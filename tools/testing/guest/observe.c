// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>

#include "observe.h"

char *csv;
static pid_t l2stat;

const char *access_name(void)
{
	return str("l%sd_cache", expected("level"));
}

const char *refill_name(void)
{
	return str("%s_refill", access_name());
}

pid_t observe(const char *options, ...)
{
	char *text, *command;
	va_list args;

	va_start(args, options);
	CHECK(vasprintf(&text, options, args) >= 0);
	va_end(args);
	command = str("exec l2stat %s --csv -o /tmp/csv 2>/tmp/notes -- "
		      "sh -c 'echo >/tmp/ready; read x </tmp/over'", text);

	port(PORT_INJECTED_ONLY, 1);
	sh("rm -f /tmp/ready /tmp/over /tmp/notes; mkfifo /tmp/over");
	l2stat = SPAWN({ pin(-1); execlp("sh", "sh", "-c", command, NULL); });
	for (uint64_t end = now_ns() + 60000 * MS; !exists("/tmp/ready"); sleep_ms(10))
		if (now_ns() > end || strstr(slurp("/proc/%d/stat", l2stat), ") Z"))
			fail_at(__FILE__, __LINE__, "%s\n%s", command, slurp("/tmp/notes"));
	return l2stat;
}

char *observed(void)
{
	EQUAL(spill("\n", "/tmp/over"), 0);
	join(l2stat);
	csv = slurp("/tmp/csv");
	return slurp("/tmp/notes");
}

int64_t value_of(const char *scope, const char *id, int cluster, const char *name)
{
	char *key = str(",%s,%s", scope, id ?: ""), *column = str(",%s,", name), *end;
	int64_t sum = NO_VALUE, value;

	for (const char *at = csv; (at = strstr(at, key));) {
		at += strlen(key);
		if (id == ANY_ID)
			at += strspn(at, "0123456789");
		if (strncmp(at, column, strlen(column)))
			continue;
		at += strlen(column);
		value = strtoll(at, &end, 10);
		/* After the value come an empty unit, the mark of an estimate, and the cluster. */
		if (end > at && (cluster == ANY_CLUSTER || atoi(end + strlen(",,0,")) == cluster))
			sum = value + (sum == NO_VALUE ? 0 : sum);
	}
	return sum;
}

void hide_kernel_symbols(void)
{
	CHECK(!spill("2", "/proc/sys/kernel/kptr_restrict"));
}
