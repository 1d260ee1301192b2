#include "summary/bookings.h"

#include "engine/engine.h"

struct ledger_entry {
    struct ledger_entry *next;
    struct booking booking;
};

static struct pool entries = POOL_OF(struct ledger_entry);

static void count_first(struct ledger *ledger, booking_counter *count, void *resource)
{
    struct ledger_entry *entry = ledger->first;
    ledger->first = entry->next;
    count(resource, &entry->booking, engine_now());
    pool_give(&entries, entry);
}

void ledger_add(struct ledger *ledger, struct booking booking, booking_counter *count,
                void *resource)
{
    while (ledger->first && ledger->first->booking.end <= engine_now())
        count_first(ledger, count, resource);
    struct ledger_entry *entry = pool_take(&entries);
    *entry = (struct ledger_entry){NULL, booking};
    *(ledger->first ? &ledger->last->next : &ledger->first) = entry;
    ledger->last = entry;
}

void ledger_close(struct ledger *ledger, booking_counter *count, void *resource)
{
    while (ledger->first)
        count_first(ledger, count, resource);
}
