/* The table of calls is whole and consistent, and its lengths are those of the MPI standard. The
 * compiler holds its C types against mpi.h, in src/abi/exports.c. */
#include "calls/call.h"

#include <glib.h>
#include <mpi.h>

static bool is_numbers(const struct call_parameter *parameter, enum call_passing passing)
{
    return call_kinds[parameter->kind].family == CALL_FAMILY_NUMBER &&
           parameter->passing == passing;
}

static bool is_a_length(const struct call_parameter *parameter)
{
    enum call_kind kind = parameter->kind;
    return parameter->passing != CALL_ARRAY &&
           (kind == CALL_KIND_LENGTH || kind == CALL_KIND_COUNT || kind == CALL_KIND_ROOM ||
            kind == CALL_KIND_LARGE_ROOM);
}

static bool basis_fits(enum call_id id, int place)
{
    const struct call_parameter *array = &call_rows[id].parameters[place];
    if (array->length == CALL_LENGTH_CONSTANT)
        return array->basis > 0 && call_kinds[array->kind].family == CALL_FAMILY_TEXT;
    const struct call_parameter *basis = &call_rows[id].parameters[array->basis];
    if (basis == array || (basis->direction == CALL_OUT && array->direction != CALL_OUT))
        return false;
    switch (array->length) {
    case CALL_LENGTH_GIVEN:
        return is_a_length(basis) && array->kind != CALL_KIND_RANGE;
    case CALL_LENGTH_ONE_MORE:
    case CALL_LENGTH_TRIPLES:
        return is_a_length(basis) && is_numbers(basis, CALL_VALUE);
    case CALL_LENGTH_SUM:
    case CALL_LENGTH_LAST:
        return is_numbers(basis, CALL_ARRAY) && array->basis < place;
    case CALL_LENGTH_PARTS:
        return basis->kind == CALL_KIND_TYPE && basis->passing == CALL_VALUE;
    case CALL_LENGTH_PEERS_AT_ROOT:
        return basis->kind == CALL_KIND_ROOT && call_has(id, CALL_KIND_COMM);
    case CALL_LENGTH_PEERS_UNLESS_IN_PLACE:
        return basis->kind == CALL_KIND_BUFFER && basis->direction == CALL_IN &&
               call_has(id, CALL_KIND_COMM);
    default:
        return array->basis == call_find(id, CALL_KIND_COMM) && basis->passing == CALL_VALUE;
    }
}

/* An array that lacks its length would pass for a pointer to one value. In MPI such a pointer to a
 * number or a handle is never only read, but for the request of MPI_Cancel. */
static bool lacks_length(enum call_id id, const struct call_parameter *parameter)
{
    enum call_family family = call_kinds[parameter->kind].family;
    if (parameter->passing != CALL_POINTER)
        return parameter->passing == CALL_ARRAY && parameter->length == CALL_LENGTH_NONE;
    if (parameter->direction != CALL_IN)
        return family == CALL_FAMILY_TEXT;
    return family == CALL_FAMILY_NUMBER || (family == CALL_FAMILY_HANDLE && id != CALL_Cancel);
}

static void test_arrays_have_fitting_rules(void)
{
    int arrays = 0;
    for (enum call_id id = 0; id < CALL_ID_COUNT; id++) {
        for (int i = 0; i < call_rows[id].parameter_count; i++) {
            const struct call_parameter *parameter = &call_rows[id].parameters[i];
            bool array = parameter->passing == CALL_ARRAY;
            arrays += array;
            if (lacks_length(id, parameter) || (array && !basis_fits(id, i)))
                g_test_fail_printf("%s of %s", parameter->name, call_rows[id].name);
        }
    }
    g_assert_cmpint(arrays, >, 100);
}

/* The standard writes "ranks", "indices" or "dims" for arrays, so a plural that points to one value
 * has lost its length. Those that begin with n count something. */
static void test_plural_outputs_are_arrays(void)
{
    for (enum call_id id = 0; id < CALL_ID_COUNT; id++) {
        for (int i = 0; i < call_rows[id].parameter_count; i++) {
            const struct call_parameter *parameter = &call_rows[id].parameters[i];
            const char *name = parameter->name;
            if (parameter->passing == CALL_POINTER &&
                g_regex_match_simple("^[^n].*[^su]s$", name, 0, 0))
                g_test_fail_printf("%s of %s", name, call_rows[id].name);
        }
    }
}

static void test_every_kind_is_used(void)
{
    for (enum call_kind kind = 0; kind < CALL_KIND_TOTAL; kind++) {
        enum call_id id = 0;
        while (id < CALL_ID_COUNT && !call_has(id, kind))
            id++;
        g_assert_cmpint(id, <, CALL_ID_COUNT);
    }
}

/* Exports tell the two sides of a message or a collective apart by their order. */
static void test_the_sending_side_comes_first(void)
{
    for (enum call_id id = 0; id < CALL_ID_COUNT; id++) {
        const struct call_parameter *parameters = call_rows[id].parameters;
        int first = call_find(id, CALL_KIND_BUFFER), last = call_find_last(id, CALL_KIND_BUFFER);
        if (first != last) {
            g_assert_cmpint(parameters[first].direction, ==, CALL_IN);
            g_assert_cmpint(parameters[last].direction, !=, CALL_IN);
        }
        if (call_has(id, CALL_KIND_SOURCE) && !call_is_local(id))
            g_assert_cmpint(call_find_last(id, CALL_KIND_TAG), ==,
                            call_find(id, CALL_KIND_SOURCE) + 1);
    }
}

static void test_traits_follow_the_standards_names(void)
{
    for (enum call_id id = 0; id < CALL_ID_COUNT; id++) {
        const char *name = call_rows[id].name;
        g_assert_cmpint(call_is(id, CALL_PERSISTENT), ==, g_str_has_suffix(name, "_init"));
        g_assert_cmpint(call_is(id, CALL_BEGINS), ==, g_str_has_suffix(name, "_begin"));
        g_assert_cmpint(call_is(id, CALL_ENDS), ==, g_str_has_suffix(name, "_end"));
        if (g_regex_match_simple("^MPI_File_i?(read|write)", name, 0, 0))
            g_assert_cmpint(call_is(id, CALL_COLLECTIVE), ==,
                            g_regex_match_simple("_all|_ordered", name, 0, 0));
    }
    g_assert_cmpint(call_nonblocking_twin(CALL_Scatterv), ==, CALL_Iscatterv);
    g_assert_cmpint(call_blocking_twin(CALL_Ibarrier), ==, CALL_Barrier);
    g_assert_cmpint(call_blocking_twin(CALL_Bcast_init), ==, CALL_Bcast_init);
    g_assert_cmpint(call_blocking_twin(CALL_Isend), ==, CALL_Isend);
}

/* Rank 1 of 4 in each. The intercommunicator has 7 on its other side. */
enum { INTRA = 1, INTER, GRID, GRAPH };

static struct call_comm_shape comm_shape(int comm)
{
    static const struct call_comm_shape shapes[] = {
        [INTRA] = {1, 4, 4},
        [INTER] = {1, 4, 7, .inter = true},
        [GRID] = {1, 4, 4, .sources = 6, .destinations = 6, .dimensions = 3},
        [GRAPH] = {1, 4, 4, .sources = 2, .destinations = 3}};
    return shapes[comm];
}

static int64_t type_parts(int datatype)
{
    return datatype == MPI_INT ? 0 : 5;
}

static char *lengths_of(const struct call *call)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < call_rows[call->id].parameter_count; i++) {
        const struct call_parameter *parameter = &call_rows[call->id].parameters[i];
        if (parameter->passing == CALL_ARRAY)
            g_string_append_printf(text, "%s%s[%" G_GINT64_FORMAT "]", text->len ? " " : "",
                                   parameter->name, call_array_length(call, i));
    }
    return g_string_free(text, FALSE);
}

/* Arguments that are not given are 0. */
#define EXPECT(expected, Name, ...) \
    do { \
        const intptr_t words[CALL_MOST_PARAMETERS] = {__VA_ARGS__}; \
        g_autofree char *found = lengths_of(&(struct call){CALL_##Name, .arguments = words}); \
        g_assert_cmpstr(found, ==, expected); \
    } while (0)
#define INTS(...) \
    (intptr_t)(const int[]) \
    { \
        __VA_ARGS__ \
    }

static void test_lengths_of_collectives(void)
{
    EXPECT("recvcounts[4] displs[4]", Gatherv, [7] = 1, INTRA);
    EXPECT("recvcounts[0] displs[0]", Igatherv, [7] = 2, INTRA);
    EXPECT("sendcounts[7] displs[7]", Scatterv, [7] = MPI_ROOT, INTER);
    EXPECT("sendcounts[0] displs[0]", Scatterv_init, [7] = 1, INTER);
    EXPECT("recvcounts[7] displs[7]", Allgatherv, [7] = INTER);
    EXPECT("recvcounts[4]", Reduce_scatter, [5] = INTER);
    EXPECT("sendcounts[7] sdispls[7] recvcounts[7] rdispls[7]", Alltoallv, [8] = INTER);
    EXPECT("sendcounts[0] sdispls[0] sendtypes[0] recvcounts[4] rdispls[4] recvtypes[4]", Alltoallw,
           (intptr_t)MPI_IN_PLACE, [8] = INTRA);
    EXPECT("recvcounts[2] displs[2]", Neighbor_allgatherv, [7] = GRAPH);
    EXPECT("sendcounts[3] sdispls[3] recvcounts[2] rdispls[2]", Ineighbor_alltoallv, [8] = GRAPH);
}

static void test_lengths_of_topologies(void)
{
    /* The standard's example: four nodes with the neighbours 1 3, 0, 3 and 0 2. */
    EXPECT("index[4] edges[6]", Graph_create, INTRA, 4, INTS(2, 3, 4, 6));
    EXPECT("index[0] edges[0]", Graph_create, INTRA, 0);
    EXPECT("sources[4] degrees[4] destinations[6] weights[6]", Dist_graph_create, INTRA, 4,
           INTS(0, 1, 2, 3), INTS(2, 1, 1, 2));
    EXPECT("sources[2] sourceweights[2] destinations[3] destweights[3]", Dist_graph_create_adjacent,
           INTRA, 2, [4] = 3);
    EXPECT("dims[2] periods[2]", Cart_create, INTRA, 2);
    EXPECT("remain_dims[3]", Cart_sub, GRID);
    EXPECT("coords[3]", Cart_rank, GRID);
}

static void test_other_lengths(void)
{
    EXPECT("ranges[6]", Group_range_incl, [1] = 2);
    EXPECT("ranks[0]", Group_incl, [1] = -1);
    EXPECT("gsizes[3] distribs[3] dargs[3] psizes[3]", Type_create_darray, 8, 5, 3);
    EXPECT("integers[9] addresses[8] datatypes[5]", Type_get_contents, 1, 9, 8, 7);
    EXPECT("requests[5] indices[2] statuses[2]", Waitsome, 5, [2] = INTS(2));
    EXPECT("requests[5] indices[0] statuses[0]", Testsome, 5, [2] = INTS(MPI_UNDEFINED));
    EXPECT("value[11]", Info_get, [2] = 10);
    EXPECT("name[" G_STRINGIFY(MPI_MAX_PROCESSOR_NAME) "]", Get_processor_name, 0);
}

static void test_elements_widen_in_large_calls(void)
{
    const intptr_t narrow[] = {2, INTS(3, 4)};
    const intptr_t large[] = {2, (intptr_t)(const MPI_Count[]){3, INT64_C(1) << 40}};
    g_assert_cmpint(call_element(&(struct call){CALL_Type_indexed, false, 0, narrow}, 1, 1), ==, 4);
    g_assert_cmpint(call_element(&(struct call){CALL_Type_indexed, true, 0, large}, 1, 1), ==,
                    INT64_C(1) << 40);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    call_queries = (struct call_queries){comm_shape, type_parts};
    g_test_add_func("/calls/arrays_have_fitting_rules", test_arrays_have_fitting_rules);
    g_test_add_func("/calls/plural_outputs_are_arrays", test_plural_outputs_are_arrays);
    g_test_add_func("/calls/every_kind_is_used", test_every_kind_is_used);
    g_test_add_func("/calls/the_sending_side_comes_first", test_the_sending_side_comes_first);
    g_test_add_func("/calls/traits_follow_the_standards_names",
                    test_traits_follow_the_standards_names);
    g_test_add_func("/calls/lengths_of_collectives", test_lengths_of_collectives);
    g_test_add_func("/calls/lengths_of_topologies", test_lengths_of_topologies);
    g_test_add_func("/calls/other_lengths", test_other_lengths);
    g_test_add_func("/calls/elements_widen_in_large_calls", test_elements_widen_in_large_calls);
    return g_test_run();
}
