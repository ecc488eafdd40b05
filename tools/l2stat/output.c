// SPDX-License-Identifier: GPL-2.0-only
/* The output stream, and tables on it. */
#include <libsmartcols/libsmartcols.h>

#include "l2stat.h"

FILE *output_open(const char *mode)
{
	FILE *out = opt.output ? fopen(opt.output, mode) : stdout;

	if (!out)
		die("%s: %m", opt.output);
	return out;
}

/* Returns false if the reader has gone away, which is no error. */
bool output_flush(FILE *out)
{
	if (!fflush(out) && !ferror(out))
		return true;
	if (errno != EPIPE)
		die("cannot write to %s: %m", opt.output ?: "the output");
	clearerr(out);
	return false;
}

struct libscols_table *table_new(FILE *out)
{
	struct libscols_table *table = must(scols_new_table());

	scols_table_set_stream(table, out);
	scols_table_set_column_separator(table, "  ");
	/* Fitting a narrow terminal must never cost a digit. */
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	return table;
}

void table_column(struct libscols_table *table, const char *title, int flags)
{
	must(scols_table_new_column(table, title, 0, flags));
}

struct libscols_line *table_line(struct libscols_table *table)
{
	return must(scols_table_new_line(table, NULL));
}

void table_cell(struct libscols_line *line, int n, char *allocated)
{
	scols_line_refer_data(line, n, printable(allocated));
}

void table_print(struct libscols_table *table)
{
	scols_print_table(table);
	scols_unref_table(table);
}
