// SPDX-License-Identifier: GPL-2.0-only
/* l2stat list: the events and metrics of this machine. */
#include "cmd/cmd.h"
#include "source/trial.h"

/* To name them all would make a long list's output grow as its square. */
#define MAX_CONFLICTS	16

static bool mentions(const struct entry *e, const char *word)
{
	return same_name(e->name, word) || strcasestr(e->name, word) ||
	       strcasestr(e->description, word);
}

static void print_conflicts(const struct plan *p, const struct entry *e)
{
	const struct family *f = &p->machine->family;
	struct event event = { e->code };
	int n = 0;

	if (!f->column_mask && !f->nr_settings)
		return;
	for_each_entry(other, p->catalog) {
		if (other->expr || other->of_cpu || other->portable ||
		    !events_conflict(f, &event, &(struct event){ other->code }))
			continue;
		if (n == MAX_CONFLICTS) {
			fputs(" and more", stdout);
			break;
		}
		printf("%s%s", n++ ? ", " : "      conflicts with ", other->name);
	}
	if (n)
		putchar('\n');
	if (!has_settings(f, e->code))
		return;
	for (int i = 0; i < f->nr_settings; i++)
		printf("%s:%s=N", i ? " and " : "      takes ", f->settings[i].name);
	puts(", one choice at a time");
}

/* The code that most machines use says nothing about a portable name on this one. */
static uint64_t code_here(const struct plan *p, const struct entry *e)
{
	uint64_t code = e->role ? usual_code(p->machine, e) : NO_CODE;

	return code == NO_CODE ? e->code : code;
}

/* For a portable name: each kind of core that can count it, and the event that it uses. */
static json_t *choices_of(const struct plan *p, const struct entry *e)
{
	json_t *choices = must(json_object());

	for_each_kind(k, p->machine) {
		for_each_cpu(cpu, &k->cpus) {
			uint64_t code = e->role ? code_on_cpu(p->machine, e, cpu) : NO_CODE;
			const char *name = code == NO_CODE ? NULL : kind_event_name(k, code);

			if (code != NO_CODE)
				json_object_set_new(choices, k->name ?: "these cores",
						    name ? json_string(name) :
							   json_sprintf("0x%" PRIx64, code));
		}
	}
	return choices;
}

static void print_choices(const struct plan *p, const struct entry *e)
{
	json_t *choices = choices_of(p, e), *event;
	const char *kind;

	json_object_foreach(choices, kind, event)
		printf("      on %s: %s\n", kind, json_string_value(event));
	json_decref(choices);
}

/* Why a user cannot name @e. A portable name that the cores count instead is available. */
static const char *why_unavailable(const struct plan *p, const struct entry *e)
{
	return entry_obstacle(p, e->portable ? entry_or_twin(p, e) : e);
}

static bool is_default(const struct plan *p, const struct entry *e)
{
	return e->by_default && !describes_no_shared_cache(p->machine, e);
}

static void print_entry(const struct plan *p, const struct entry *e)
{
	printf("  %-28s ", e->name);
	if (e->expr)
		printf("= %s", e->expr);
	else
		printf("0x%02" PRIx64 "%s%s", code_here(p, e), e->terms ? ":" : "",
		       e->terms ?: "");
	if (e->scale != 1)
		printf("  [x%g%s%s]", e->scale, *e->unit ? " " : "", e->unit);
	else if (*e->unit)
		printf("  [%s]", e->unit);
	puts(is_default(p, e) ? "  (default)" : "");
	if (*e->description)
		printf("      %s\n", e->description);
	if (!e->expr && !e->of_cpu)
		print_conflicts(p, e);
	for (int i = 0; e->core[i]; i++)
		printf("%s%s%s", i ? " or " : "      for a task or core: ", e->core[i]->name,
		       e->core[i + 1] ? "" : "\n");
	print_choices(p, e);
	if (why_unavailable(p, e))
		printf("      unavailable: %s\n", why_unavailable(p, e));
	else if (entry_obstacle(p, e))
		printf("      the cores count it instead: %s\n", entry_obstacle(p, e));
}

static json_t *entry_as_json(const struct plan *p, const struct entry *e)
{
	json_t *core = json_array();

	for (int i = 0; e->core[i]; i++)
		json_array_append_new(core, json_string(e->core[i]->name));
	return json_pack("{ss,ss,so?,ss?,sf,ss,sb,ss,so,ss?,so*}", "name", e->name,
			 "kind", e->expr ? "metric" : e->of_cpu ? "cpu" : "cluster",
			 "code", e->expr ? NULL : json_integer(code_here(p, e)), "formula", e->expr,
			 "scale", e->scale, "unit", e->unit, "default", is_default(p, e),
			 "description", e->description, "core_events", core,
			 "unavailable", why_unavailable(p, e),
			 "chosen", e->role ? choices_of(p, e) : NULL);
}

/* A machine that is only a name: it has no clusters, and lacks nothing. */
static void imagine(struct machine *m, const char *identifier)
{
	const struct family *family;
	char *names = NULL;

	m->families = families_load();
	m->identifier = strchr(identifier, '-') ? identifier : format("%s-unknown", identifier);
	family = family_of(&m->families, identifier);
	if (family) {
		m->family = *family;
		return;
	}
	for_each_family(f, &m->families)
		join_text(&names, f + 1 < m->families.all + m->families.n ? ", " : " and ",
			  f->name);
	die("no hardware '%s'; there are %s", identifier, names);
}

/* Returns how many entries it has listed. */
static int list_system(const struct setup *s, const char *word, enum style style, bool after_others)
{
	int found = 0;

	for_each_entry(e, &s->catalog) {
		json_t *object;

		if (!is_system_entry(e) || !mentions(e, word))
			continue;
		if (!found++ && style != JSON)
			printf("%sEvents and metrics of the whole system, from %s:\n",
			       after_others ? "\n" : "", s->machine.family.name);
		if (style != JSON) {
			print_entry(&s->plan, e);
			continue;
		}
		object = entry_as_json(&s->plan, e);
		json_object_set_new(object, "kind", json_string("system"));
		put_json_line(stdout, object, 15);
	}
	return found;
}

int cmd_list(struct setup *s, const struct options *opt)
{
	static const char *const titles[] = {
		"Events of the cluster", "Events of the CPUs' own PMU", "Metrics"
	};
	const char *word = opt->words.n ? opt->words.word[0] : "";
	int found = 0;

	if (opt->identifier)
		imagine(&s->machine, opt->identifier);
	else
		setup_machine(s, opt);
	setup_lists(s, opt, EACH_CLUSTER);
	trial_check_events(&s->machine);

	for (int kind = 0; kind < ARRAY_SIZE(titles); kind++) {
		int before = found;

		for_each_entry(e, &s->catalog) {
			if ((e->expr ? 2 : e->of_cpu) != kind || !mentions(e, word))
				continue;
			if (opt->style == JSON) {
				put_json_line(stdout, entry_as_json(&s->plan, e), 15);
				found++;
				continue;
			}
			if (found++ == before)
				printf("%s%s:\n", before ? "\n" : "", titles[kind]);
			print_entry(&s->plan, e);
		}
	}
	if (!opt->identifier)
		setup_system(s);
	if (s->system)
		found += list_system(s->system, word, opt->style, found);
	if (!found) {
		catalog_unknown(&s->catalog, word);
		note("%s", last_error());
	}
	return !found;
}
