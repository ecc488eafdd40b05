// SPDX-License-Identifier: GPL-2.0-only
/* Who had which id at which time. */
#include "source/users.h"

static struct owner_slot *slot_of(struct owners *o, uint64_t id)
{
	struct owner_slot **recent = &o->recent[id % ARRAY_SIZE(o->recent)];

	if (!*recent || (*recent)->id != id)
		*recent = map_find(&o->map, id);
	if (*recent)
		(*recent)->frame = o->frame;
	return *recent;
}

/* By then, all counts from before it was made have been charged. */
static bool is_settled(const struct owners *o, const struct owner *owner)
{
	return owner->frame + 1 < o->frame;
}

struct owner *owners_find(struct owners *o, uint64_t id, uint64_t time)
{
	struct owner_slot *slot = slot_of(o, id);
	struct owner *owner = slot ? slot->newest : NULL;

	while (owner && time < owner->since && owner->earlier && !is_settled(o, owner))
		owner = owner->earlier;
	return owner;
}

static void free_owners(struct owner *owner)
{
	while (owner) {
		struct owner *earlier = owner->earlier;

		free(owner->name);
		free(owner);
		owner = earlier;
	}
}

void owner_rename(struct owner *owner, const char *name)
{
	char *copy = printable(must(strdup(name)));

	free(owner->name);
	owner->name = copy;
}

struct owner *owners_add(struct owners *o, uint64_t id, uint64_t since, const char *name)
{
	struct owner *owner = must(malloc(sizeof(*owner)));
	struct owner_slot *slot = slot_of(o, id);

	if (!slot) {
		slot = must(malloc(sizeof(*slot)));
		*slot = (struct owner_slot){ id, NULL, o->frame };
		map_put(&o->map, slot);
		o->nr_slots++;
	}
	*owner = (struct owner){ since, o->frame, slot->newest };
	owner_rename(owner, name);
	slot->newest = owner;
	for (struct owner *old = owner; old; old = old->earlier) {
		if (is_settled(o, old)) {
			free_owners(old->earlier);
			old->earlier = NULL;
		}
	}
	return owner;
}

bool owners_are_many(const struct owners *o)
{
	return o->nr_slots > 2 * o->nr_swept + ARRAY_SIZE(o->recent);
}

struct sweep {
	const struct owners *owners;
	bool (*alive)(uint64_t id);
	struct owner_slot **dead;
	int nr_dead;
};

static void find_dead(void *item, void *sweep)
{
	struct owner_slot *slot = item;
	struct sweep *s = sweep;

	if (slot->frame + 1 < s->owners->frame && !(s->alive && s->alive(slot->id)))
		*APPEND(s->dead, s->nr_dead) = slot;
}

void owners_sweep(struct owners *o, bool (*alive)(uint64_t id))
{
	struct sweep s = { o, alive };

	tree_walk(o->map, find_dead, &s);
	for (int i = 0; i < s.nr_dead; i++) {
		free_owners(s.dead[i]->newest);
		map_delete(&o->map, s.dead[i]);
	}
	free(s.dead);
	memset(o->recent, 0, sizeof(o->recent));
	o->nr_slots -= s.nr_dead;
	o->nr_swept = o->nr_slots;
}
