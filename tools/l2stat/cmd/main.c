// SPDX-License-Identifier: GPL-2.0-only
/* The commands, and their help. */
#include <limits.h>
#include <locale.h>

#include "cmd/cmd.h"

static const struct command {
	const char *name;
	int (*run)(struct setup *s, const struct options *opt);
	const char *arguments, *summary;
	bool runs_a_program;	/* which follows "--" */
	int max_words;
	const char *example;
} commands[NR_COMMANDS] = {
	[STAT] = { "stat", cmd_stat, "[-- COMMAND]", "show how busy each shared cache is", true,
		   .example = "l2stat --task -- ./app" },
	[WHY] = { "why", cmd_why, "-- COMMAND", "say if the cache is the problem, and why", true,
		  .example = "sudo l2stat why --pid \"$(pidof redis-server)\"" },
	[TOP] = { "top", cmd_top, "[-- COMMAND]", "show who is using each shared cache", true,
		  .example = "sudo l2stat top --by cgroup" },
	[PROFILE] = { "profile", cmd_profile, "-- COMMAND", "show where in the code the misses are",
		      true, .example = "l2stat profile -g -- ./app" },
	[SHARING] = { "sharing", cmd_sharing, "-- COMMAND", "name the data that threads fight over",
		      true, 1, "l2stat sharing -- ./app\n  l2stat sharing perf.data" },
	[COMPARE] = { "compare", cmd_compare, "A B...", "compare commands or recordings", false,
		      INT_MAX,
		      "l2stat compare --task --fail-if 'llc_miss > +5%' './old -x' './new -x'" },
	[RECORD] = { "record", cmd_record, "-o FILE [-- COMMAND]", "keep the counts in a file",
		     true, .example = "l2stat record --task -r 10 -o old.l2s -- ./app" },
	[REPORT] = { "report", cmd_report, "FILE", "show a recording, on any machine", false, 1,
		     "l2stat report --html -o run.html run.l2s" },
	[LIST] = { "list", cmd_list, "[WORD]", "list the events and metrics", false, 1,
		   "l2stat list llc" },
	[TOPOLOGY] = { "topology", cmd_topology, "", "list the clusters, their CPUs and counters" },
	[ENCODE] = { "encode", cmd_encode, "EVENT...", "print the argument of perf's -e", false,
		     INT_MAX, "perf stat -a -e \"$(l2stat encode llc_miss)\" -- ./app" },
	[DOCTOR] = { "doctor", cmd_doctor, "", "say what works here, and how to get the rest" },
	[SCAN] = { "scan", cmd_scan, "-- COMMAND", "find the event codes that a command causes",
		   true, .example = "sudo l2stat scan --codes 0x400-0x4ff -- ./stress" },
	[SELFTEST] = { "selftest", cmd_selftest, "", "check the driver's assumptions" },
};

#define for_each_command(c) \
	for (const struct command *(c) = commands; (c) < commands + NR_COMMANDS; (c)++)

/* With no command's name, the help lists the commands, and then describes the default one. */
static void print_help(const struct command *command)
{
	if (!command) {
		for_each_command(c) {
			int width = printf("%s l2stat %s%s%s", c > commands ? "      " : "usage:",
					   c > commands ? c->name : "", c > commands ? " " : "",
					   c->arguments);

			printf("%s%*s%s\n", width > 34 ? "\n" : "", width > 34 ? 36 : 36 - width,
			       "", c->summary);
		}
		puts("\n'l2stat top --help' and so on list the options of each command.\n"
		     "These are the options of l2stat with no command:\n");
		options_print_help(STAT);
		return;
	}
	printf("usage: l2stat %s [OPTION]... %s\n       %s\n\n", command->name, command->arguments,
	       command->summary);
	options_print_help(command - commands);
	if (command->example)
		printf("\nFor example:\n  %s\n", command->example);
}

static const char *take_word(struct words *words)
{
	return words->n ? (words->n--, *words->word++) : NULL;
}

/* Returns NULL if the user named none. */
static const struct command *take_command(struct options *opt)
{
	const struct command *nearest = commands;
	const char *word = take_word(&opt->words);

	if (word && same_name(word, "help")) {
		opt->help = true;
		word = take_word(&opt->words);
	}
	if (!word)
		return NULL;
	for_each_command(c)
		if (name_distance(word, c->name) < name_distance(word, nearest->name))
			nearest = c;
	if (!same_name(word, nearest->name))
		die("no command '%.64s'; the nearest is '%s', and a program to run goes after '--'",
		    word, nearest->name);
	return nearest;
}

static void check_arguments(const struct options *opt, const struct command *command)
{
	unsigned int takers;
	const char *misfit = options_find_misfit(opt, command - commands, &takers);
	char *names = NULL;

	for_each_command(c)
		if (misfit && takers & 1 << (c - commands))
			join_text(&names, ", ", c == commands ? "l2stat" :
						format("l2stat %s", c->name));
	if (misfit && command == commands)
		die("--%s needs a command; it goes with %s", misfit, names);
	if (misfit)
		die("--%s does not go with '%s'; it goes with %s", misfit, command->name, names);
	if (opt->words.n > command->max_words)
		die("unexpected argument '%.64s'; see --help", opt->words.word[command->max_words]);
	if (opt->command && command->run == cmd_compare)
		die("compare takes each command as one quoted argument, with no '--': "
		    "l2stat compare './old -x' './new -x'");
	if (opt->command && !command->runs_a_program)
		die("'%s' runs no command", command->name);
}

int main(int argc, char **argv)
{
	const struct command *command;
	struct options opt = {};
	struct setup setup = {};
	int status = 0;

	/* For the width of text only: numbers are the same in every locale. */
	if (strcasestr(setlocale(LC_CTYPE, "") ?: "", "UTF"))
		setlocale(LC_CTYPE, "C.UTF-8");
	else
		setlocale(LC_CTYPE, "C");
	options_parse(&opt, argc, argv);
	command = take_command(&opt);
	if (opt.help) {
		print_help(command);
	} else if (opt.version) {
		puts("l2stat " L2STAT_VERSION);
	} else {
		command = command ?: commands;
		check_arguments(&opt, command);
		if ((command->run == cmd_list || command->run == cmd_doctor ||
		     command->run == cmd_selftest) && opt.style == TABLE)
			wrap_standard_output();
		status = command->run(&setup, &opt);
	}
	output_flush(stdout, NULL);
	return status;
}
