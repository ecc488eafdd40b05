// SPDX-License-Identifier: GPL-2.0-only
/* A profile as one table of functions, with their source lines and callers. */
#include "sink/sink.h"

/* A line or a chain of callers is shown if it has this share of its function's weight. */
#define NOTABLE_SHARE	0.1
#define SHARE_WIDTH	9

static void print_details(FILE *out, const struct hotspots *h, const struct hotspot *spot,
			  const struct hot_line *lines, int n, const char *what)
{
	for (int i = 0; i < n && lines[i].weight >= NOTABLE_SHARE * spot->weight; i++) {
		char *text = format("%*s%5.1f%% %s %s", SHARE_WIDTH + 4, "",
				    100 * lines[i].weight / h->weight, what, lines[i].line);

		put_wrapped(out, text, SHARE_WIDTH + 11, terminal_width(fileno(out)));
		free(text);
	}
}

void print_profile(FILE *out, const struct hotspots *h, double least, const char *event,
		   const char *target)
{
	int n = 0, commands = strlen("Command"), width = terminal_width(fileno(out));
	bool any_line = false;
	char *title;

	if (!h->samples) {
		fprintf(out, "perf took no sample of %s in %s.\n", event, target);
		return;
	}
	for (; n < h->n && h->all[n]->weight >= least * h->weight; n++)
		commands = MAX(commands, text_width(h->all[n]->command));
	title = format("# %ld samples of %s, in %s only", h->samples, event, target);
	put_wrapped(out, title, 2, width);
	free(title);
	fprintf(out, "#%*s  %-*s  Function\n", SHARE_WIDTH - 1, "Share", commands, "Command");
	for (int i = 0; i < n; i++) {
		const struct hotspot *spot = h->all[i];
		char *function = must(strdup(spot->function));

		if (width)
			shorten_names(&function, 1, MAX(width - SHARE_WIDTH - commands - 8, 20));
		fprintf(out, "%*.2f%%  %s%*s  [%c] %s\n", SHARE_WIDTH - 1,
			100 * spot->weight / h->weight, spot->command,
			commands - text_width(spot->command), "", spot->in_kernel ? 'k' : '.',
			function);
		print_details(out, h, spot, spot->lines, spot->nr_lines, "at");
		print_details(out, h, spot, spot->callers, spot->nr_callers, "from");
		any_line |= spot->nr_lines;
		free(function);
	}
	if (!n)
		fprintf(out, "No function has %.0f%% of the samples.\n", 100 * least);
	else if (!any_line)
		fprintf(out, "# %s\n", why_no_lines());
}

const char *why_no_lines(void)
{
	return symbols_are_built_in() ? "For source lines, build the program with -g." :
					"For source lines, build l2stat with libdw.";
}
