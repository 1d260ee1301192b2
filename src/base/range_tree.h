/* A set of byte ranges that may overlap, searched by overlap. A node is a member of its owner's
 * record, and a tree is a pointer to its root: NULL when it is empty. */
#pragma once

#include "base/range.h"

struct range_node {
    struct range range; /* not empty; fixed while the node is in a tree */
    int64_t reach;      /* the greatest end in this subtree */
    struct range_node *left, *right;
    uint64_t serial; /* orders ranges that begin together, oldest first */
};

void range_tree_add(struct range_node **root, struct range_node *node);
void range_tree_remove(struct range_node **root, struct range_node *node);

/* Visits the nodes that overlap `range`, by ascending begin, until `visit` returns false. Returns
 * the node at which it stopped, or NULL. The tree must not change meanwhile. */
struct range_node *range_tree_visit(struct range_node *root, struct range range,
                                    bool (*visit)(struct range_node *node, void *context),
                                    void *context);

/* The first node that overlaps `range`, and the first that holds all of it; or NULL. */
struct range_node *range_tree_overlapping(struct range_node *root, struct range range);
struct range_node *range_tree_containing(struct range_node *root, struct range range);

#define RANGE_EVERYTHING ((struct range){INT64_MIN, INT64_MAX})
