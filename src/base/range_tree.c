/* A treap, in which each node also knows how far its subtree reaches. A GTree cannot keep that
 * up to date, and so cannot search ranges that overlap. */
#include "base/range_tree.h"

#include <glib.h>

static uint64_t priority(const struct range_node *node)
{
    uint64_t mixed = node->serial * UINT64_C(0x9e3779b97f4a7c15);
    return (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93);
}

static bool precedes(const struct range_node *a, const struct range_node *b)
{
    return a->range.begin != b->range.begin ? a->range.begin < b->range.begin
                                            : a->serial < b->serial;
}

static struct range_node *refresh(struct range_node *node)
{
    node->reach = node->range.end;
    if (node->left)
        node->reach = MAX(node->reach, node->left->reach);
    if (node->right)
        node->reach = MAX(node->reach, node->right->reach);
    return node;
}

static void split(struct range_node *tree, const struct range_node *at, struct range_node **before,
                  struct range_node **after)
{
    if (!tree) {
        *before = *after = NULL;
        return;
    }
    if (precedes(tree, at)) {
        *before = tree;
        split(tree->right, at, &tree->right, after);
    } else {
        *after = tree;
        split(tree->left, at, before, &tree->left);
    }
    refresh(tree);
}

static struct range_node *join(struct range_node *before, struct range_node *after)
{
    if (!before || !after)
        return before ? before : after;
    if (priority(before) > priority(after)) {
        before->right = join(before->right, after);
        return refresh(before);
    }
    after->left = join(before, after->left);
    return refresh(after);
}

void range_tree_add(struct range_node **root, struct range_node *node)
{
    static uint64_t serial;
    node->serial = ++serial;
    while (*root && priority(*root) > priority(node)) {
        (*root)->reach = MAX((*root)->reach, node->range.end);
        root = precedes(node, *root) ? &(*root)->left : &(*root)->right;
    }
    split(*root, node, &node->left, &node->right);
    *root = refresh(node);
}

void range_tree_remove(struct range_node **root, struct range_node *node)
{
    struct range_node *here = *root;
    if (here == node) {
        *root = join(node->left, node->right);
        return;
    }
    range_tree_remove(precedes(node, here) ? &here->left : &here->right, node);
    if (here->reach == node->range.end)
        refresh(here);
}

struct range_node *range_tree_visit(struct range_node *root, struct range range,
                                    bool (*visit)(struct range_node *node, void *context),
                                    void *context)
{
    for (; root && root->reach > range.begin; root = root->right) {
        struct range_node *stopped = range_tree_visit(root->left, range, visit, context);
        if (stopped || root->range.begin >= range.end)
            return stopped;
        if (root->range.end > range.begin && !visit(root, context))
            return root;
    }
    return NULL;
}

static bool stop(G_GNUC_UNUSED struct range_node *node, G_GNUC_UNUSED void *context)
{
    return false;
}

struct range_node *range_tree_overlapping(struct range_node *root, struct range range)
{
    return range_tree_visit(root, range, stop, NULL);
}

static bool lacks(struct range_node *node, void *range)
{
    return !range_contains(node->range, *(struct range *)range);
}

struct range_node *range_tree_containing(struct range_node *root, struct range range)
{
    return range_tree_visit(root, range, lacks, &range);
}
