// SPDX-License-Identifier: GPL-2.0-only
/* l2vm-relay stdout|stderr|verdict|coverage: copy standard input to the host. */
#include <string.h>
#include <unistd.h>

#include "port.h"

int main(int argc, char **argv)
{
	enum port_channel channel = PORT_VERDICT;
	char buffer[4096];
	ssize_t n;

	if (argc > 1 && !strcmp(argv[1], "stdout"))
		channel = PORT_STDOUT;
	if (argc > 1 && !strcmp(argv[1], "stderr"))
		channel = PORT_STDERR;
	if (argc > 1 && !strcmp(argv[1], "coverage"))
		channel = PORT_COVERAGE;

	while ((n = read(STDIN_FILENO, buffer, sizeof(buffer))) > 0)
		if (port_at(PORT_SEND, channel | n << 8, (uintptr_t)buffer))
			return 1;
	return 0;
}
