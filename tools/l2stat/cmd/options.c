// SPDX-License-Identifier: GPL-2.0-only
/* The options. One table has their names, their help, and the commands that take them. */
#include <getopt.h>
#include <limits.h>

#include "cmd/options.h"
#include "machine/bus.h"

#define MAX_RUNS	1000000
/* getopt_long() returns this plus the place in the table for an option with no letter. */
#define NO_LETTER	256

struct option_row;
/* Returns 0, or -1 and sets last_error(). */
#define SETTER(name)	int name(struct options *opt, const struct option_row *row, char *arg)

struct option_row {
	const char *name;
	char letter;
	const char *argument;	/* its name in the help; NULL if there is none */
	unsigned int commands;
	const char *help;
	struct {
		int (*set)(struct options *opt, const struct option_row *row, char *arg);
		size_t offset;	/* of the value in struct options */
		uint64_t limit;	/* of a number; for an output format, which one it is */
		bool adds_up;	/* when it is repeated; any other must keep its value */
	};
};

#define FIELD(type)	((type *)((char *)opt + row->offset))

static SETTER(set_flag)
{
	*FIELD(bool) = true;
	return 0;
}

static SETTER(set_text)
{
	*FIELD(char *) = arg;
	return 0;
}

static SETTER(set_output)
{
	opt->output = strcmp(arg, "-") ? arg : NULL;
	return 0;
}

static SETTER(add_word)
{
	struct words *words = FIELD(struct words);

	*APPEND(words->word, words->n) = arg;
	return 0;
}

static SETTER(add_cgroup)
{
	return *arg ? add_word(opt, row, arg) : set_error("the path is empty; the root is /");
}

static int parse_positive(const char *text, uint64_t max, uint64_t *value)
{
	return parse_number(text, max, value) ?: *value ? 0 : set_error("it must be 1 or more");
}

static SETTER(set_positive)
{
	return parse_positive(arg, row->limit, FIELD(uint64_t));
}

static SETTER(set_warmup)
{
	opt->has_warmup = true;
	return parse_number(arg, MAX_RUNS, &opt->warmup);
}

static SETTER(set_seconds)
{
	return parse_seconds(arg, FIELD(double));
}

static SETTER(add_ranges)
{
	return parse_ranges(arg, row->limit, FIELD(struct ranges));
}

/* pidof puts spaces between the numbers, pgrep line ends, and perf takes commas. */
static SETTER(add_pids)
{
	int before = opt->pids.n;
	uint64_t pid;

	for (char *word; (word = strsep(&arg, ", \t\r\n"));) {
		if (!*word)
			continue;
		if (parse_positive(word, INT_MAX, &pid))
			return -1;
		*APPEND(opt->pids.pid, opt->pids.n) = pid;
	}
	return opt->pids.n > before ? 0 : set_error("the list is empty; is the program running?");
}

static SETTER(add_rule)
{
	return rule_parse(APPEND(opt->rules.rule, opt->rules.n), printable(arg));
}

static SETTER(set_style)
{
	if (opt->style != TABLE && opt->style != row->limit)
		return set_error("choose one of the output formats");
	opt->style = row->limit;
	return 0;
}

static SETTER(set_kind)
{
	if (same_name(arg, "process") || same_name(arg, "pid"))
		opt->by = ROW_PID;
	else if (same_name(arg, "thread") || same_name(arg, "tid"))
		opt->by = ROW_TID;
	else if (same_name(arg, "cgroup"))
		opt->by = ROW_CGROUP;
	else
		return set_error("'%.64s' is none of process, thread and cgroup", arg);
	return 0;
}

#define AT(member)		offsetof(struct options, member)
#define FLAG(member)		{ set_flag, AT(member) }
#define TEXT(member)		{ set_text, AT(member) }
#define SECONDS(member)		{ set_seconds, AT(member) }
#define NUMBER(member, max)	{ set_positive, AT(member), max }
#define RANGES(member, max)	{ add_ranges, AT(member), max, true }
#define WORDS(member)		{ add_word, AT(member), 0, true }
#define STYLE(style)		{ set_style, 0, style }

#define C(id)		(1U << (id))
#define COUNTING	(C(STAT) | C(TOP) | C(RECORD))
#define VIEWING		(C(STAT) | C(TOP) | C(REPORT))
#define PLANNING	(COUNTING | C(PROFILE) | C(COMPARE) | C(ENCODE))
#define SAMPLING	(C(WHY) | C(PROFILE))
#define EVERY_COMMAND	(C(NR_COMMANDS) - 1)

static const struct option_row table[] = {
	{ "event", 'e', "LIST", PLANNING | C(REPORT) | C(SELFTEST),
	  "events, metrics or raw codes, with commas", WORDS(events) },
	{ "interval", 'i', "SECONDS", COUNTING | C(REPORT),
	  "the time that each sample covers", SECONDS(interval) },
	{ "count", 'n', "N", COUNTING, "stop after N samples", NUMBER(count, UINT64_MAX) },
	{ "cluster", 'c', "LIST",
	  COUNTING | C(COMPARE) | C(REPORT) | C(TOPOLOGY) | C(ENCODE) | C(SCAN) | C(SELFTEST),
	  "only these clusters, as in 0,4-7", RANGES(clusters, INT_MAX) },
	{ "task", 0, NULL, C(STAT) | C(RECORD) | C(COMPARE),
	  "count the command alone, with its children", FLAG(task) },
	{ "pid", 'p', "LIST", C(STAT) | C(RECORD) | C(REPORT) | SAMPLING | C(SHARING),
	  "these processes, wherever they run", { add_pids, .adds_up = true } },
	{ "cgroup", 0, "PATH", C(STAT) | C(RECORD) | C(REPORT) | SAMPLING,
	  "this cgroup, with those below it", { add_cgroup, AT(cgroups), .adds_up = true } },
	{ "process", 0, "NAME", C(REPORT), "the processes that have this name", WORDS(processes) },
	{ "from", 0, "TIME", C(REPORT), "begin at this time, such as 03:10 or +90", TEXT(from) },
	{ "to", 0, "TIME", C(REPORT), "end at this time", TEXT(to) },
	{ "at", 0, "TIME", C(REPORT), "only this minute, or this second", TEXT(at) },
	{ "by", 0, "KIND", C(TOP) | C(RECORD),
	  "a row for each process, thread or cgroup", { set_kind } },
	{ "per-core", 0, NULL, C(STAT) | C(RECORD) | C(ENCODE),
	  "count each CPU on its own", FLAG(per_core) },
	{ "per-kind", 0, NULL, C(STAT), "a row for each kind of core", FLAG(per_kind) },
	{ "top", 't', "N", VIEWING | C(SHARING), "only the N highest rows", NUMBER(top, INT_MAX) },
	{ "sort", 0, "COLUMN", VIEWING, "rank the rows by that column", TEXT(sort) },
	{ "rate", 0, NULL, VIEWING | C(COMPARE), "show events per second", FLAG(rate) },
	{ "call-graph", 'g', NULL, C(PROFILE), "record the callers too", FLAG(call_graph) },
	{ "frequency", 'F', "HZ", SAMPLING,
	  "samples a second on each CPU", NUMBER(frequency, INT_MAX) },
	{ "period", 0, "N", C(SHARING), "sample one instruction in N", NUMBER(period, INT_MAX) },
	{ "runs", 'r', "N", C(COMPARE) | C(RECORD),
	  "measure each command N times", NUMBER(runs, MAX_RUNS) },
	{ "warmup", 'w', "N", C(COMPARE) | C(RECORD),
	  "run each command N times before that", { set_warmup } },
	{ "prepare", 0, "COMMAND", C(COMPARE) | C(RECORD),
	  "run this before each run, and do not count it", WORDS(prepare) },
	{ "name", 0, "NAME", C(COMPARE), "what to call A; repeat it for B and the rest",
	  WORDS(names) },
	{ "fail-if", 0, "RULE", C(COMPARE), "fail if, for example, 'llc_miss > +5%'",
	  { add_rule, .adds_up = true } },
	{ "max-runs", 0, "N", C(COMPARE), "give up on a rule after N runs (default 100)",
	  NUMBER(max_runs, MAX_RUNS) },
	{ "allow-inconclusive", 0, NULL, C(COMPARE), "let a rule pass that the runs do not decide",
	  FLAG(allow_inconclusive) },
	{ "csv", 0, NULL, VIEWING | C(COMPARE), "write CSV", STYLE(CSV) },
	{ "json", 0, NULL, VIEWING | C(WHY) | C(SHARING) | C(COMPARE) | C(LIST) | C(TOPOLOGY),
	  "write JSON, one object on each line", STYLE(JSON) },
	{ "prometheus", 0, NULL, C(STAT) | C(TOP), "write Prometheus's text format",
	  STYLE(PROMETHEUS) },
	{ "markdown", 0, NULL, C(COMPARE), "write a table to paste into a review",
	  STYLE(MARKDOWN) },
	{ "html", 0, NULL, C(REPORT), "write a web page", STYLE(HTML) },
	{ "trace", 0, NULL, C(REPORT), "write a trace for Perfetto", STYLE(TRACE) },
	{ "output", 'o', "FILE",
	  COUNTING | SAMPLING | C(SHARING) | C(COMPARE) | C(REPORT) | C(SCAN),
	  "write to this file", { set_output } },
	{ "append", 0, NULL, COUNTING, "add to that file, as to a log", FLAG(append) },
	{ "command-output", 0, "TO", COUNTING | C(WHY) | C(COMPARE),
	  "send the command's output to a file, stderr or null", TEXT(command_output) },
	{ "bytes-per-beat", 0, "N", COUNTING | C(COMPARE) | C(LIST) | C(ENCODE),
	  "the width of the cluster's bus, to show MB/s", NUMBER(bytes_per_beat, MAX_BEAT) },
	{ "events", 0, "FILE", PLANNING | C(LIST) | C(SCAN) | C(SELFTEST), "add an event list",
	  WORDS(lists) },
	{ "cpu-events", 0, "FILE", PLANNING | C(LIST),
	  "add a list of the CPU's events, or a folder of them", WORDS(cpu_lists) },
	{ "identifier", 0, "ID", C(LIST), "list that hardware's events, not this machine's",
	  TEXT(identifier) },
	{ "dump", 0, "FILE", C(DOCTOR), "save what l2stat sees here, for a bug report",
	  TEXT(dump) },
	{ "codes", 0, "LIST", C(SCAN), "only these codes, as in 0x400-0x4ff",
	  RANGES(codes, 0xffff) },
	{ "time", 0, "SECONDS", SAMPLING | C(SHARING) | C(SCAN),
	  "how long to watch; for scan, each run's limit", SECONDS(time) },
	{ "save", 0, NULL, C(SELFTEST), "keep the width of the bus that was measured", FLAG(save) },
	{ "help", 'h', NULL, EVERY_COMMAND, "print this help", FLAG(help) },
	{ "version", 'V', NULL, EVERY_COMMAND, "print the version", FLAG(version) },
};

_Static_assert(ARRAY_SIZE(table) <= 64, "each option needs a bit in options.given");

static int key_of(const struct option_row *row)
{
	return row->letter ?: NO_LETTER + (row - table);
}

/* @earlier has the last argument of each option. */
static void take_option(struct options *opt, int key, char *arg, const char **earlier)
{
	const struct option_row *row = table;

	while (key_of(row) != key)
		row++;
	if (earlier[row - table] && !row->adds_up && strcmp(earlier[row - table], arg))
		die("--%s is given twice, as '%s' and as '%s'; keep one of them", row->name,
		    earlier[row - table], arg);
	earlier[row - table] = row->argument ? arg : NULL;
	opt->given |= 1ULL << (row - table);
	if (row->set(opt, row, arg))
		die("--%s: %s", row->name, last_error());
}

void options_parse(struct options *opt, int argc, char **argv)
{
	struct option long_options[ARRAY_SIZE(table) + 1] = {};
	char letters[2 * ARRAY_SIZE(table) + 3] = "-:", *end = letters + 2;
	const char *earlier[ARRAY_SIZE(table)] = {};
	int last_key = 0;

	opt->arguments = must(calloc(argc, sizeof(*argv)));
	for (int i = 1; i < argc; i++)
		opt->arguments[i - 1] = must(strdup(argv[i]));
	for (const struct option_row *row = table; row < table + ARRAY_SIZE(table); row++) {
		long_options[row - table] = (struct option){
			row->name, row->argument ? required_argument : no_argument, NULL,
			key_of(row)
		};
		if (row->letter)
			end += sprintf(end, "%c%s", row->letter, row->argument ? ":" : "");
	}
	for (;;) {
		const char *arg = argv[optind];
		int key = getopt_long(argc, argv, letters, long_options, NULL);

		if (key < 0)
			break;
		if (key == ':')
			die("%s needs a value", arg);
		if (key == '?')
			die("unknown option '%s'; see --help", arg);
		/* Without quotes, the shell makes several arguments of the output of pidof. */
		if (key == 1 && last_key == 'p' && !optarg[strspn(optarg, "0123456789")])
			key = 'p';
		if (key == 1)
			*APPEND(opt->words.word, opt->words.n) = optarg;
		else
			take_option(opt, key, optarg, earlier);
		last_key = key;
	}
	if (optind < argc)
		opt->command = argv + optind;
}

const char *options_find_misfit(const struct options *opt, enum command_id command,
				unsigned int *takers)
{
	for (int i = 0; i < ARRAY_SIZE(table); i++) {
		*takers = table[i].commands;
		if (opt->given & 1ULL << i && !(*takers & C(command)))
			return table[i].name;
	}
	return NULL;
}

void options_print_help(enum command_id command)
{
	for (const struct option_row *row = table; row < table + ARRAY_SIZE(table); row++) {
		int width;

		if (!(row->commands & C(command)))
			continue;
		width = row->letter ? printf("  -%c, ", row->letter) : printf("      ");
		width += printf("--%s %s", row->name, row->argument ?: "");
		printf("%*s%s\n", MAX(27 - width, 0), "", row->help);
	}
}
