#include "base/range_tree.h"

#include <glib.h>

enum { NODES = 200 };

static struct range random_range(GRand *random)
{
    int begin = g_rand_int_range(random, -500, 500);
    return (struct range){begin, begin + g_rand_int_range(random, 1, 60)};
}

static bool collect(struct range_node *node, void *found)
{
    GPtrArray *nodes = found;
    if (nodes->len > 0)
        g_assert_cmpint(((struct range_node *)nodes->pdata[nodes->len - 1])->range.begin, <=,
                        node->range.begin);
    g_ptr_array_add(nodes, node);
    return true;
}

static void test_against_a_list(void)
{
    struct range_node nodes[NODES], *root = NULL;
    bool present[NODES] = {0};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int step = 0; step < 5000; step++) {
        int chosen = g_rand_int_range(random, 0, NODES);
        if (!present[chosen])
            nodes[chosen].range = random_range(random);
        (present[chosen] ? range_tree_remove : range_tree_add)(&root, &nodes[chosen]);
        present[chosen] = !present[chosen];

        struct range asked = random_range(random);
        g_autoptr(GPtrArray) found = g_ptr_array_new();
        range_tree_visit(root, asked, collect, found);
        bool contained = false;
        for (int i = 0; i < NODES; i++) {
            g_assert_cmpint(g_ptr_array_find(found, &nodes[i], NULL), ==,
                            present[i] && range_overlaps(nodes[i].range, asked));
            contained |= present[i] && range_contains(nodes[i].range, asked);
        }
        g_assert_cmpint(range_tree_containing(root, asked) != NULL, ==, contained);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/range-tree/against-a-list", test_against_a_list);
    return g_test_run();
}
