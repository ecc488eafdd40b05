/* SPDX-License-Identifier: GPL-2.0-only */
/* Text that fits a terminal. */
#ifndef L2STAT_TERMINAL_H
#define L2STAT_TERMINAL_H

#include "base/util.h"

#define USUAL_WIDTH	80

/* 0 if @fd is no terminal. */
int terminal_width(int fd);
int text_width(const char *text);
/* One line, broken at spaces. The further lines get @indent. A @width of 0 breaks nothing. */
void put_wrapped(FILE *out, const char *text, int indent, int width);
/* The same for a shell command, which can still be pasted afterwards. */
void put_command(FILE *out, const char *prompt, const char *command, int width);
/* From now on, standard output is wrapped if it is a terminal. */
void wrap_standard_output(void);

#endif /* L2STAT_TERMINAL_H */
