// SPDX-License-Identifier: GPL-2.0-only
/* Allocated items, found by the uint64_t that each begins with. An empty map is NULL. */
#include <search.h>

#include "base/util.h"

int by_first_number(const void *a, const void *b)
{
	uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;

	return x < y ? -1 : x > y;
}

void *map_find(void *const *map, uint64_t id)
{
	return tree_find(map, &id, by_first_number);
}

/* Frees the item that had this number before. */
void map_put(void **map, void *item)
{
	void **node = must(tsearch(item, map, by_first_number));

	if (*node != item)
		free(*node);
	*node = item;
}

void map_delete(void **map, void *item)
{
	tdelete(item, map, by_first_number);
	free(item);
}

void map_clear(void **map)
{
	tree_clear(map, free);
}
