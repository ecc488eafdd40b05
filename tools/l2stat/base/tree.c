// SPDX-License-Identifier: GPL-2.0-only
/* The C library's search trees. Its header has a "struct entry" that clashes with ours. */
#include <search.h>

#include "base/util.h"

struct walk {
	void (*visit)(void *item, void *context);
	void *context;
};

void *tree_find(void *const *tree, const void *key, comparison_fn_t order)
{
	void **node = tfind(key, tree, order);

	return node ? *node : NULL;
}

void tree_add(void **tree, void *item, comparison_fn_t order)
{
	must(tsearch(item, tree, order));
}

void tree_delete(void **tree, const void *item, comparison_fn_t order)
{
	tdelete(item, tree, order);
}

static void step(const void *node, VISIT when, void *walk)
{
	const struct walk *w = walk;

	if (when == postorder || when == leaf)
		w->visit(*(void *const *)node, w->context);
}

void tree_walk(const void *tree, void (*visit)(void *item, void *context), void *context)
{
	twalk_r(tree, step, &(struct walk){ visit, context });
}

void tree_clear(void **tree, void (*free_item)(void *item))
{
	tdestroy(*tree, free_item);
	*tree = NULL;
}
