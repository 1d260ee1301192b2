#include "engine/wait_list.h"

static struct wait_list list;
static struct join join;
static GString *history;

/* Notes a name and the time, as in "a@5 ". */
static void note(void *name)
{
    g_string_append_printf(history, "%s@%d ", (const char *)name, (int)engine_now());
}

#define NOTE(name) CALLBACK(note, name)

static void reset(void)
{
    engine_reset();
    g_string_truncate(history, 0);
}

static void signal_list(G_GNUC_UNUSED void *arg)
{
    wait_list_signal(&list);
}

static void signal_wakes_the_oldest(void)
{
    reset();
    wait_list_signal(&list); /* is not remembered */
    wait_list_add(&list, NOTE("a"));
    wait_list_wait(&list, CAUSE_STORAGE, NOTE("b"));
    wait_list_signal(&list);
    g_assert_cmpstr(history->str, ==, "a@0 ");
    wait_list_signal(&list);
    g_assert_null(wait_list_first(&list));
    g_assert_cmpstr(history->str, ==, "a@0 ");
    engine_run();
    g_assert_cmpstr(history->str, ==, "a@0 b@0 ");
}

static void wait_again(void *name)
{
    note(name);
    wait_list_add(&list, NOTE("again"));
}

static void broadcast_leaves_later_waiters(void)
{
    reset();
    wait_list_add(&list, CALLBACK(wait_again, "a"));
    wait_list_add(&list, NOTE("b"));
    wait_list_broadcast(&list);
    g_assert_cmpstr(history->str, ==, "a@0 b@0 ");
    wait_list_broadcast(&list);
    g_assert_cmpstr(history->str, ==, "a@0 b@0 again@0 ");
}

static void the_owner_picks_and_cancels(void)
{
    reset();
    struct waiter *first = wait_list_add(&list, NOTE("a"));
    wait_list_add(&list, NOTE("b"));
    wait_list_add(&list, NOTE("c"))->amount = 7;
    waiter_wake(waiter_next(first));
    waiter_cancel(first);
    g_assert_cmpint(wait_list_first(&list)->amount, ==, 7);
    g_assert_null(waiter_next(wait_list_first(&list)));
    wait_list_broadcast(&list);
    g_assert_cmpstr(history->str, ==, "b@0 c@0 ");
}

/* The deadline of "a" passes after it has left, when "later" could have taken over its memory. */
static void a_deadline_wakes_only_its_own_waiter(void)
{
    reset();
    waiter_set_deadline(wait_list_add(&list, NOTE("a")), 20, CAUSE_STORAGE);
    waiter_set_deadline(wait_list_add(&list, NOTE("b")), 30, CAUSE_STORAGE);
    wait_list_signal(&list);
    wait_list_add(&list, NOTE("later"));
    engine_after(40, CAUSE_COMPUTE, CALLBACK(signal_list, NULL));
    engine_run();
    g_assert_cmpstr(history->str, ==, "a@0 b@30 later@40 ");
}

static void check_path_is_all(enum cause cause, site_id site)
{
    g_autoptr(GArray) parts = path_parts(engine.path);
    g_assert_cmpuint(parts->len, ==, 1);
    g_assert_cmpint(g_array_index(parts, struct path_part, 0).cause, ==, cause);
    g_assert_cmpint(g_array_index(parts, struct path_part, 0).site, ==, site);
    g_assert_cmpint(g_array_index(parts, struct path_part, 0).duration, ==, 100);
}

static void check_waiter_path(void *name)
{
    note(name);
    check_path_is_all(CAUSE_FILE_LOCK, 1);
}

static void signal_and_check_own_path(void *name)
{
    note(name);
    wait_list_signal(&list);
    check_path_is_all(CAUSE_COMPUTE, 2);
}

static void a_wait_is_charged_to_its_cause(void)
{
    reset();
    engine_set_site(1);
    wait_list_wait(&list, CAUSE_FILE_LOCK, CALLBACK(check_waiter_path, "waiter"));
    engine_set_site(2);
    engine_after(100, CAUSE_COMPUTE, CALLBACK(signal_and_check_own_path, "waker"));
    engine_run();
    g_assert_cmpstr(history->str, ==, "waker@100 waiter@100 ");
}

static void start_second_stage(void *name)
{
    note(name);
    engine_after(4, CAUSE_COMPUTE, join_branch(&join));
    join_then(&join, NOTE("second"));
}

static void a_join_ends_with_its_last_branch(void)
{
    reset();
    callback_run(join_branch(&join));
    join_then(&join, NOTE("at-once"));
    engine_after(9, CAUSE_COMPUTE, join_branch(&join));
    engine_after(3, CAUSE_COMPUTE, join_branch(&join));
    join_then(&join, CALLBACK(start_second_stage, "first"));
    engine_run();
    g_assert_cmpstr(history->str, ==, "at-once@0 first@9 second@13 ");
    g_assert_cmpuint(engine.events_run, ==, 3);
}

static void an_open_join_ends_in_an_event(void)
{
    reset();
    struct join *empty = join_open(NOTE("empty")), *busy = join_open(NOTE("busy"));
    callback_run(join_branch(busy));
    engine_after(5, CAUSE_COMPUTE, join_branch(busy));
    join_close(busy);
    join_close(empty);
    g_assert_cmpstr(history->str, ==, "");
    engine_run();
    g_assert_cmpstr(history->str, ==, "empty@0 busy@5 ");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    history = g_string_new(NULL);
    g_test_add_func("/wait-list/signal-wakes-the-oldest", signal_wakes_the_oldest);
    g_test_add_func("/wait-list/broadcast-leaves-later-waiters", broadcast_leaves_later_waiters);
    g_test_add_func("/wait-list/the-owner-picks-and-cancels", the_owner_picks_and_cancels);
    g_test_add_func("/wait-list/a-deadline-wakes-only-its-own-waiter",
                    a_deadline_wakes_only_its_own_waiter);
    g_test_add_func("/wait-list/a-wait-is-charged-to-its-cause", a_wait_is_charged_to_its_cause);
    g_test_add_func("/wait-list/a-join-ends-with-its-last-branch",
                    a_join_ends_with_its_last_branch);
    g_test_add_func("/wait-list/an-open-join-ends-in-an-event", an_open_join_ends_in_an_event);
    return g_test_run();
}
