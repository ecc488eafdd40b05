// SPDX-License-Identifier: GPL-2.0-only
/* The command line. */
#include <getopt.h>
#include <limits.h>
#include <locale.h>

#include "cmd/cmd.h"
#include "machine/bus.h"

#define MAX_RUNS	1000000

static const char usage[] =
	"usage: l2stat [OPTION]... [-- COMMAND]   a row for each cluster, and a total\n"
	"       l2stat top [-- COMMAND]           who is using each cluster's cache\n"
	"       l2stat profile -- COMMAND         where in the code, by perf record\n"
	"       l2stat compare A B...             did it help? Each is a command or a recording\n"
	"       l2stat record -o FILE [-- CMD]    keep the raw counts\n"
	"       l2stat report FILE                any view of a recording, on any machine\n"
	"       l2stat list [WORD]                events and metrics\n"
	"       l2stat topology                   clusters, CPUs and counters\n"
	"       l2stat encode EVENT...            the argument of perf's -e\n"
	"       l2stat doctor                     what works here, and how to get the rest\n"
	"       l2stat scan -- COMMAND            find the codes that COMMAND moves\n"
	"       l2stat selftest                   check the driver's assumptions\n"
	"\n"
	"  -e, --event LIST        events, metrics or raw codes, with commas\n"
	"  -i, --interval SECONDS  default 1; without -n, the whole run of COMMAND\n"
	"  -n, --count N           stop after N samples\n"
	"  -c, --cluster LIST      only these clusters, as in 0,4-7\n"
	"  -t, --top N             only the N rows highest in the first column\n"
	"      --sort COLUMN       rank by that column\n"
	"      --by KIND           top, record: process, thread or cgroup\n"
	"      --per-core          a row for each CPU; with encode, the cores' events\n"
	"      --per-kind          a row for each kind of core; also with --task or --pid\n"
	"      --task              COMMAND alone, with its threads and children\n"
	"  -p, --pid PID           one process, wherever it runs\n"
	"      --cgroup PATH       one cgroup, with those below it\n"
	"  -g, --call-graph        profile: with callers\n"
	"  -F, --frequency HZ      profile: samples a second on each CPU (default: perf's)\n"
	"  -r, --runs N            compare: runs of each command (default 10)\n"
	"  -w, --warmup N          compare: runs before those (default 1)\n"
	"      --fail-if RULE      compare: status 1 if, say, 'l3_miss > +5%'\n"
	"      --bytes-per-beat N  the bus's width, to show MB/s\n"
	"      --save              selftest: keep the width that it measures\n"
	"      --dump FILE         doctor: save what l2stat sees here, for a bug report\n"
	"      --rate              events per second, not per interval\n"
	"      --csv, --json, --prometheus\n"
	"      --markdown          compare: a table to paste\n"
	"      --html, --trace     report: a web page, or a trace for Perfetto\n"
	"  -o, --output FILE       write there; for profile, perf's data\n"
	"      --append            add to that file, as a log\n"
	"      --command-output TO send COMMAND's output to a file, stderr or null\n"
	"      --events FILE       add an event list\n"
	"      --cpu-events FILE   add a list of the CPU's events, or a folder of perf's\n"
	"      --identifier ID     list: for that hardware, not this machine\n"
	"      --codes LIST        scan: only these codes, as in 0x400-0x4ff\n"
	"      --time SECONDS      scan: end each run of COMMAND after this (default 1)\n"
	"  -h, --help, --version\n";

static const struct option long_options[] = {
	{ "event",		required_argument,	NULL, 'e' },
	{ "interval",		required_argument,	NULL, 'i' },
	{ "count",		required_argument,	NULL, 'n' },
	{ "cluster",		required_argument,	NULL, 'c' },
	{ "top",		required_argument,	NULL, 't' },
	{ "per-core",		no_argument,		NULL, 'A' },
	{ "per-kind",		no_argument,		NULL, 'k' },
	{ "dump",		required_argument,	NULL, 'D' },
	{ "pid",		required_argument,	NULL, 'p' },
	{ "task",		no_argument,		NULL, 'K' },
	{ "cgroup",		required_argument,	NULL, 'G' },
	{ "by",			required_argument,	NULL, 'Y' },
	{ "sort",		required_argument,	NULL, 'S' },
	{ "call-graph",		no_argument,		NULL, 'g' },
	{ "frequency",		required_argument,	NULL, 'F' },
	{ "bytes-per-beat",	required_argument,	NULL, 'B' },
	{ "csv",		no_argument,		NULL, 'C' },
	{ "json",		no_argument,		NULL, 'J' },
	{ "prometheus",		no_argument,		NULL, 'P' },
	{ "markdown",		no_argument,		NULL, 'M' },
	{ "runs",		required_argument,	NULL, 'r' },
	{ "warmup",		required_argument,	NULL, 'w' },
	{ "fail-if",		required_argument,	NULL, 'Q' },
	{ "html",		no_argument,		NULL, 'H' },
	{ "trace",		no_argument,		NULL, 'X' },
	{ "output",		required_argument,	NULL, 'o' },
	{ "append",		no_argument,		NULL, 'a' },
	{ "command-output",	required_argument,	NULL, 'O' },
	{ "save",		no_argument,		NULL, 'W' },
	{ "rate",		no_argument,		NULL, 'Z' },
	{ "events",		required_argument,	NULL, 'L' },
	{ "cpu-events",		required_argument,	NULL, 'U' },
	{ "identifier",		required_argument,	NULL, 'I' },
	{ "codes",		required_argument,	NULL, 'R' },
	{ "time",		required_argument,	NULL, 'T' },
	{ "help",		no_argument,		NULL, 'h' },
	{ "version",		no_argument,		NULL, 'V' },
	{}
};

static const struct command {
	const char *name;
	int (*run)(struct setup *s, const struct options *opt);
	const char *options;	/* '-' stands for a command after "--" */
	int max_words;
} commands[] = {
	{ "stat",	cmd_stat,	"einctSAkpKGBCJPoaOZLU-" },
	{ "top",	cmd_top,	"einctSYBCJPoaOZLU-" },
	{ "profile",	cmd_profile,	"egFoLU-" },
	{ "compare",	cmd_compare,	"ecrwQKBCJMoOZLU", INT_MAX },
	{ "record",	cmd_record,	"eincApKGYBoaOLU-" },
	{ "report",	cmd_report,	"eictSCJHXoZ", 1 },
	{ "list",	cmd_list,	"LUIBJ", 1 },
	{ "topology",	cmd_topology,	"cJ" },
	{ "encode",	cmd_encode,	"ecALUB", INT_MAX },
	{ "doctor",	cmd_doctor,	"D" },
	{ "scan",	cmd_scan,	"coLRT-" },
	{ "selftest",	cmd_selftest,	"ecLW" },
};

static const char *option_name(int key)
{
	const struct option *o = long_options;

	while (o->val != key)
		o++;
	return o->name;
}

static int parse_positive(const char *text, uint64_t max, uint64_t *value)
{
	return parse_number(text, max, value) ?: *value ? 0 : set_error("it must be 1 or more");
}

static int set_style(struct options *opt, enum style style)
{
	if (opt->style != TABLE && opt->style != style)
		return set_error("choose one of the output formats");
	opt->style = style;
	return 0;
}

static int set_kind(struct options *opt, const char *word)
{
	if (same_name(word, "process") || same_name(word, "pid"))
		opt->by = ROW_PID;
	else if (same_name(word, "thread") || same_name(word, "tid"))
		opt->by = ROW_TID;
	else if (same_name(word, "cgroup"))
		opt->by = ROW_CGROUP;
	else
		return set_error("'%.64s' is none of process, thread and cgroup", word);
	return 0;
}

static int set_option(struct options *opt, int key, char *arg)
{
	switch (key) {
	case 'e':
		*APPEND(opt->events, opt->nr_events) = arg;
		break;
	case 'L':
		*APPEND(opt->lists, opt->nr_lists) = arg;
		break;
	case 'U':
		*APPEND(opt->cpu_lists, opt->nr_cpu_lists) = arg;
		break;
	case 'A':
		opt->per_core = true;
		break;
	case 'k':
		opt->per_kind = true;
		break;
	case 'D':
		opt->dump = arg;
		break;
	case 'a':
		opt->append = true;
		break;
	case 'W':
		opt->save = true;
		break;
	case 'Z':
		opt->rate = true;
		break;
	case 'O':
		opt->command_output = arg;
		break;
	case 'K':
		opt->task = true;
		break;
	case 'g':
		opt->call_graph = true;
		break;
	case 'G':
		opt->cgroup = arg;
		return *arg ? 0 : set_error("the path is empty; the root is /");
	case 'S':
		opt->sort = arg;
		break;
	case 'Y':
		return set_kind(opt, arg);
	case 'o':
		opt->output = strcmp(arg, "-") ? arg : NULL;
		break;
	case 'I':
		opt->identifier = arg;
		break;
	case 'i':
		return parse_seconds(arg, &opt->interval);
	case 'T':
		return parse_seconds(arg, &opt->time);
	case 'n':
		return parse_positive(arg, UINT64_MAX, &opt->count);
	case 't':
		return parse_positive(arg, INT_MAX, &opt->top);
	case 'p':
		return parse_positive(arg, INT_MAX, &opt->pid);
	case 'F':
		return parse_positive(arg, INT_MAX, &opt->frequency);
	case 'B':
		return parse_positive(arg, MAX_BEAT, &opt->bytes_per_beat);
	case 'c':
		return parse_ranges(arg, INT_MAX, &opt->clusters);
	case 'R':
		return parse_ranges(arg, 0xffff, &opt->codes);
	case 'C':
		return set_style(opt, CSV);
	case 'J':
		return set_style(opt, JSON);
	case 'P':
		return set_style(opt, PROMETHEUS);
	case 'r':
		return parse_number(arg, MAX_RUNS, &opt->runs) ?:
		       opt->runs < 2 ? set_error("a spread needs 2 runs or more") : 0;
	case 'w':
		opt->has_warmup = true;
		return parse_number(arg, MAX_RUNS, &opt->warmup);
	case 'Q':
		return rule_parse(APPEND(opt->rules, opt->nr_rules), printable(arg));
	case 'M':
		return set_style(opt, MARKDOWN);
	case 'H':
		return set_style(opt, HTML);
	case 'X':
		return set_style(opt, TRACE);
	}
	return 0;
}

/* Marks in @given each option that was there. */
static void parse_arguments(struct options *opt, int argc, char **argv, bool *given)
{
	for (;;) {
		const char *arg = argv[optind];
		int key = getopt_long(argc, argv, "-:e:i:n:c:t:p:o:r:w:F:ghV", long_options, NULL);

		if (key < 0)
			break;
		if (key == 'h' || key == 'V') {
			fputs(key == 'h' ? usage : "l2stat " L2STAT_VERSION "\n", stdout);
			exit(0);
		}
		if (key == ':')
			die("%s needs a value", arg);
		if (key == '?')
			die("unknown option '%s'; see --help", arg);
		if (key == 1) {
			*APPEND(opt->words, opt->nr_words) = optarg;
			continue;
		}
		if (set_option(opt, key, optarg))
			die("--%s: %s", option_name(key), last_error());
		given[key] = true;
	}
	if (optind < argc)
		opt->command = argv + optind;
}

static const struct command *take_command(struct options *opt)
{
	const struct command *nearest = commands;

	if (!opt->nr_words)
		return commands;
	for (const struct command *c = commands; c < commands + ARRAY_SIZE(commands); c++)
		if (name_distance(*opt->words, c->name) < name_distance(*opt->words, nearest->name))
			nearest = c;
	if (!same_name(*opt->words, nearest->name))
		die("no command '%.64s'; the nearest is '%s', and a program to run goes after '--'",
		    *opt->words, nearest->name);
	memmove(opt->words, opt->words + 1, --opt->nr_words * sizeof(*opt->words));
	return nearest;
}

int main(int argc, char **argv)
{
	struct options options = {}, *opt = &options;
	const struct command *command;
	struct setup setup = {};
	bool given[128] = {};
	int status;

	/* For the width of text only: numbers are the same in every locale. */
	if (strcasestr(setlocale(LC_CTYPE, "") ?: "", "UTF"))
		setlocale(LC_CTYPE, "C.UTF-8");
	else
		setlocale(LC_CTYPE, "C");
	parse_arguments(opt, argc, argv, given);
	command = take_command(opt);
	for (const struct option *o = long_options; o->name; o++)
		if (given[o->val] && !strchr(command->options, o->val))
			die("--%s does not go with '%s'", o->name, command->name);
	if (opt->nr_words > command->max_words)
		die("unexpected argument '%.64s'; see --help", opt->words[command->max_words]);
	if (opt->command && command->run == cmd_compare)
		die("compare takes each command as one word, with no '--': './old -x' './new -x'");
	if (opt->command && !strchr(command->options, '-'))
		die("'%s' runs no command", command->name);

	status = command->run(&setup, opt);
	output_flush(stdout, NULL);
	return status;
}
