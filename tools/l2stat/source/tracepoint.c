// SPDX-License-Identifier: GPL-2.0-only
/* The number by which perf knows a tracepoint. Only the tracing file system has it. */
#include <fcntl.h>
#include <linux/mount.h>
#include <sys/syscall.h>

#include "source/users.h"

#define EXEC_ID	"events/sched/sched_process_exec/id"

/* This mount is attached nowhere, so no other program sees it, and it ends with the descriptor. */
static int mount_tracefs(void)
{
	int context = syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC), mount = -1;

	if (context < 0)
		return -1;
	if (!syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		mount = syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	close(context);
	return mount;
}

uint64_t exec_tracepoint(void)
{
	uint64_t id = atoi(read_line("/sys/kernel/tracing/" EXEC_ID));
	int mount = id || geteuid() ? -1 : mount_tracefs();

	if (mount < 0)
		return id;
	id = atoi(read_line("/proc/self/fd/%d/" EXEC_ID, mount));
	close(mount);
	return id;
}
