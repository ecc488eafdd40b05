// SPDX-License-Identifier: GPL-2.0-only
/* Numbering units by what firmware describes, whichever of them have been probed. */
#include <linux/platform_device.h>
#include <linux/slab.h>

#include "fw.h"

/* Count @theirs if it is lower than ours. A unit that is described twice counts once. */
int l2c_rank_against(struct l2c_ranking *ranking, u64 theirs)
{
	u64 *lower;

	if (theirs >= ranking->ours)
		return 0;
	for (unsigned int i = 0; i < ranking->rank; i++)
		if (ranking->lower[i] == theirs)
			return 0;

	lower = krealloc(ranking->lower, (ranking->rank + 1) * sizeof(*lower), GFP_KERNEL);
	if (!lower)
		return -ENOMEM;
	ranking->lower = lower;
	lower[ranking->rank++] = theirs;
	return 0;
}

/**
 * struct walk - over the platform devices, in the order in which a driver is offered them
 * @ranking: of our device
 * @key: as for l2c_rank()
 * @dev: ours, until it has been passed
 */
struct walk {
	struct l2c_ranking ranking;
	u64 (*key)(struct device *dev);
	struct device *dev;
};

static int rank_device(struct device *other, void *data)
{
	struct walk *walk = data;

	return l2c_rank_against(&walk->ranking, walk->key(other));
}

/**
 * l2c_rank() - a device's rank among those of its kind
 * @dev: a platform device
 * @key: gives U64_MAX for a device of another kind
 *
 * Return: how many different keys are lower than that of @dev, or an errno.
 */
int l2c_rank(struct device *dev, u64 (*key)(struct device *dev))
{
	struct walk walk = { { key(dev) }, key };
	int err = bus_for_each_dev(&platform_bus_type, NULL, &walk, rank_device);

	kfree(walk.ranking.lower);
	return err ?: walk.ranking.rank;
}

static int count_device(struct device *other, void *data)
{
	struct walk *walk = data;
	u64 theirs = walk->key(other);

	if (other == walk->dev)
		walk->dev = NULL;
	if (theirs < walk->ranking.ours || (theirs == walk->ranking.ours && walk->dev))
		walk->ranking.rank++;
	return 0;
}

/* The same, but each device counts, and those with equal keys come in probe order. */
unsigned int l2c_probe_order(struct device *dev, u64 (*key)(struct device *dev))
{
	struct walk walk = { { key(dev) }, key, dev };

	bus_for_each_dev(&platform_bus_type, NULL, &walk, count_device);
	return walk.ranking.rank;
}
