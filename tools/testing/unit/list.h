/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's interface to circular lists, as far as the bank uses it. */
#ifndef UNIT_LIST_H
#define UNIT_LIST_H

struct list_head {
	struct list_head *next, *prev;
};

#define INIT_LIST_HEAD(head)		join_nodes(head, head)
#define list_empty(head)		((head)->next == (head))
#define list_is_last(node, head)	((node)->next == (head))
#define list_first_entry(head, type, member) container_of((head)->next, type, member)
#define node_in(item, member)		\
	((struct list_head *)((char *)(item) + offsetof(typeof(*(item)), member)))
#define list_next_entry(item, member)	\
	container_of(node_in(item, member)->next, typeof(*(item)), member)
#define list_for_each_entry(item, head, member)					\
	for (struct list_head *__at = (head)->next;				\
	     __at != (head) && ((item) = container_of(__at, typeof(*(item)), member));	\
	     __at = __at->next)

static inline void join_nodes(struct list_head *left, struct list_head *right)
{
	left->next = right;
	right->prev = left;
}

static inline void list_add_tail(struct list_head *node, struct list_head *head)
{
	join_nodes(head->prev, node);
	join_nodes(node, head);
}

/* Like the kernel's, this leaves the node's pointers unusable. */
static inline void list_del(struct list_head *node)
{
	join_nodes(node->prev, node->next);
	*node = (struct list_head){};
}

#endif /* UNIT_LIST_H */
