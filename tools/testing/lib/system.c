// SPDX-License-Identifier: GPL-2.0-only
/* Files, commands, processes and time. */
#include <fcntl.h>
#include <fnmatch.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/klog.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

#include "l2test.h"

#define FORMATTED(fmt) ({			\
	va_list __args;				\
	char *__text;				\
						\
	va_start(__args, fmt);			\
	CHECK(vasprintf(&__text, fmt, __args) >= 0);	\
	va_end(__args);				\
	__text;					\
})

char *str(const char *fmt, ...)
{
	return FORMATTED(fmt);
}

/* Everything, less the last newline. */
static char *read_all(FILE *file)
{
	char *text = NULL;
	size_t size = 0;
	ssize_t n = getdelim(&text, &size, '\0', file);

	if (n <= 0)
		return "";
	if (text[n - 1] == '\n')
		text[n - 1] = '\0';
	return text;
}

char *slurp(const char *fmt, ...)
{
	char *path = FORMATTED(fmt), *text;
	FILE *file = fopen(path, "re");

	if (!file)
		fail_at(__FILE__, __LINE__, "%s: %m", path);
	text = read_all(file);
	fclose(file);
	free(path);
	return text;
}

bool exists(const char *fmt, ...)
{
	return !access(FORMATTED(fmt), F_OK);
}

int spill(const char *text, const char *fmt, ...)
{
	int fd = open(FORMATTED(fmt), O_WRONLY | O_CREAT | O_TRUNC, 0644);
	int err = fd < 0 || write(fd, text, strlen(text)) < 0 ? -errno : 0;

	close(fd);
	return err;
}

char *sh_status(int *status, const char *fmt, ...)
{
	FILE *pipe = popen(str("exec 2>&1; %s", FORMATTED(fmt)), "r");
	char *output;

	CHECK(pipe);
	output = read_all(pipe);
	*status = pclose(pipe);
	*status = WIFEXITED(*status) ? WEXITSTATUS(*status) : 128 + WTERMSIG(*status);
	return output;
}

char *sh(const char *fmt, ...)
{
	char *command = FORMATTED(fmt), *output;
	int status;

	output = sh_status(&status, "%s", command);
	if (status)
		fail_at(__FILE__, __LINE__, "status %d from: %s\n%s", status, command, output);
	return output;
}

int count_text(const char *text, const char *wanted)
{
	int n = 0;

	for (; (text = strstr(text, wanted)); text++)
		n++;
	return n;
}

uint64_t now_ns(void)
{
	struct timespec t;

	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1000 * MS + t.tv_nsec;
}

void sleep_ms(int ms)
{
	usleep(ms * 1000);
}

void spin_ns(uint64_t ns)
{
	for (uint64_t end = now_ns() + ns; now_ns() < end;)
		;
}

/* A negative @cpu means any. */
void pin(int cpu)
{
	cpu_set_t set;

	memset(&set, cpu < 0 ? 0xff : 0, sizeof(set));
	if (cpu >= 0)
		CPU_SET(cpu, &set);
	EQUAL(sched_setaffinity(0, sizeof(set), &set), 0);
}

void set_online(int cpu, bool online)
{
	EQUAL(spill(online ? "1" : "0", "/sys/devices/system/cpu/cpu%d/online", cpu), 0);
}

pid_t fork_child(void)
{
	pid_t pid, parent = getpid();

	fflush(stdout);
	pid = fork();
	CHECK(pid >= 0);
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* The parent may have died before that. One in another pid namespace shows as 0. */
	if (getppid() && getppid() != parent)
		_exit(1);
	return 0;
}

void join(pid_t child)
{
	int status;

	EQUAL(waitpid(child, &status, 0), child);
	EQUAL(status, 0);
}

void end_process(pid_t child)
{
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	CHECK(memory != MAP_FAILED);
	return memory;
}

/* The kernel remarks by itself on a slow host, on entropy, on taint and on gcov. */
static bool is_remark(const char *line)
{
	return !fnmatch("@(hrtimer|sched|random|version magic): *", line, FNM_EXTMATCH) ||
	       strstr(line, "taint");
}

char *new_log(void)
{
	enum { READ_AND_CLEAR = 4, SIZE = 1 << 18 };
	char *raw = calloc(1, SIZE + 1), *text = calloc(1, SIZE + 1), *end = text, *rest;

	CHECK(raw && text && klogctl(READ_AND_CLEAR, raw, SIZE) >= 0);
	for (char *line = strtok_r(raw, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		int level, stamp = 0;

		CHECK(sscanf(line, "<%d>[%*f] %n", &level, &stamp) == 1);
		if (!is_remark(line + stamp))
			end += sprintf(end, "%s%s", end == text ? "" : "\n", line + stamp);
	}
	free(raw);
	return text;
}
