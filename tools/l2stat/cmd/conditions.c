// SPDX-License-Identifier: GPL-2.0-only
/* Comparing only like with like. The host's name and the kernel may differ. */
#include "cmd/compare.h"

static char *text_in(json_t *object, const char *key)
{
	return format("%s", json_string_value(json_member(object, key)) ?: "");
}

static struct conditions read_conditions(json_t *machine, const struct ranges *chosen)
{
	struct conditions c = {
		.model = text_in(machine, "model"), .hardware = text_in(machine, "identifier"),
	};
	json_t *cluster;
	size_t i;

	/* A revision, or the driver that reads the unit, does not change what is counted. */
	*strchrnul(c.hardware, '-') = '\0';
	json_array_foreach(json_member(machine, "clusters"), i, cluster) {
		char *list, *cores;
		cpu_set_t cpus;

		if (chosen->n &&
		    !in_ranges(chosen, json_integer_value(json_member(cluster, "cluster"))))
			continue;
		list = text_in(cluster, "cpus");
		cpus = parse_cpus(list);
		CPU_OR(&c.cpus, &c.cpus, &cpus);
		c.online += json_integer_value(json_member(cluster, "online"));
		free(list);

		/* Each word is a model of core, perhaps with its CPUs after a colon. */
		list = text_in(cluster, "cores");
		for (char *rest = list; (cores = strsep(&rest, " "));) {
			char *word = format("'%.*s'", (int)strcspn(cores, ":/"), cores);

			if (*cores && !strstr(c.cores ?: "", word))
				join_text(&c.cores, " and ", word);
			free(word);
		}
		free(list);
	}
	c.cores = c.cores ?: format("%s", "");
	return c;
}

static bool differ(const char *a, const char *b)
{
	return *a && *b && strcmp(a, b);
}

static const char *scope_text(enum row_kind scope)
{
	return scope == ROW_PID ? "one task" : scope == ROW_CGROUP ? "one cgroup" :
	       scope == ROW_CPU ? "each core" : "whole clusters";
}

static char *cpus_text(const struct conditions *c)
{
	char *cpus = format_cpus(&c->cpus), *text;

	text = format("has CPUs %s (%ld online)", cpus, c->online);
	free(cpus);
	return text;
}

/* Returns the kind of the first difference, or NULL, and describes each side in @texts. */
static const char *find_difference(const struct conditions *const *c, char **texts)
{
	bool cores_known = *c[0]->cores && *c[1]->cores;
	const char *kind = NULL;

	for (int i = 0; i < 2; i++) {
		if (c[0]->scope != c[1]->scope) {
			kind = "scope";
			texts[i] = format("counts %s", scope_text(c[i]->scope));
		} else if (c[0]->user_mode_only != c[1]->user_mode_only) {
			kind = "privilege";
			texts[i] = format(c[i]->user_mode_only ? "counts user mode only" :
								 "counts the kernel's work too");
		} else if (differ(c[0]->cores, c[1]->cores)) {
			kind = "CPU model";
			texts[i] = format("ran on %s", c[i]->cores);
		} else if (!cores_known && differ(c[0]->model, c[1]->model)) {
			kind = "CPU model";
			texts[i] = format("ran on a '%s'", c[i]->model);
		} else if (CPU_COUNT(&c[0]->cpus) && CPU_COUNT(&c[1]->cpus) &&
			   (!CPU_EQUAL(&c[0]->cpus, &c[1]->cpus) || c[0]->online != c[1]->online)) {
			kind = "CPUs";
			texts[i] = cpus_text(c[i]);
		} else if ((c[0]->scope == ROW_CLUSTER || !cores_known) &&
			   differ(c[0]->hardware, c[1]->hardware)) {
			kind = "PMU";
			texts[i] = format("was counted by '%s'", c[i]->hardware);
		}
	}
	return kind;
}

void check_conditions(struct compare *c, int subject, json_t *machine, enum row_kind scope,
		      bool user_mode_only)
{
	struct conditions own = read_conditions(machine, &c->opt->clusters);
	char *texts[2] = {}, *warning;
	const char *kind;

	own.side = c->comparison.subjects[subject].label;
	own.scope = scope;
	own.user_mode_only = user_mode_only;
	if (!c->first.side) {
		c->first = own;
		c->comparison.scope = scope == ROW_PID ? "the program only" :
				      scope == ROW_CGROUP ? "the cgroup only" : "the whole machine";
		return;
	}
	kind = find_difference((const struct conditions *[]){ &c->first, &own }, texts);
	if (kind) {
		warning = format("the runs differ in %s: %s %s, but %s%s %s", kind, c->first.side,
				 texts[0], own.side == c->first.side ? "a later run of " : "",
				 own.side, texts[1]);
		if (c->opt->rules.n)
			die("--fail-if cannot judge this, because %s; measure both in the same way",
			    warning);
		comparison_warn(&c->comparison, warning);
	}
	free(texts[0]);
	free(texts[1]);
	free(own.cores);
	free(own.model);
	free(own.hardware);
}
