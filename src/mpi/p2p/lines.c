/* Every message makes and drops a few lines, so the table is chained through pooled records, which
 * lets a line be dropped without looking it up. A GHashTable takes seven times as long. */
#include "mpi/p2p/lines.h"

#include "base/pool.h"

#include <glib.h>
#include <stdint.h>

struct line {
    struct link head;
    struct envelope key;
    struct line *next, **from; /* in its slot's chain */
};

static struct pool pool = POOL_OF(struct line);

/* Neighbouring receivers get neighbouring slots, since ranks tend to run in order. */
static struct line **slot_of(const struct lines *lines, struct envelope key)
{
    uint64_t rest = (uint64_t)(unsigned)(key.source - key.receiver) << 32 | (unsigned)key.tag;
    rest = (rest + (unsigned)key.context * 0xbf58476d1ce4e5b9U) * 0x9e3779b97f4a7c15U;
    rest = (rest ^ rest >> 32) * 0x94d049bb133111ebU;
    return &lines->slots[((unsigned)(rest >> 32) + (unsigned)key.receiver) & (lines->size - 1)];
}

static struct line *find(struct line *line, struct envelope key)
{
    while (line && memcmp(&line->key, &key, sizeof key) != 0)
        line = line->next;
    return line;
}

static void chain(struct line **slot, struct line *line)
{
    line->next = *slot;
    line->from = slot;
    if (line->next)
        line->next->from = &line->next;
    *slot = line;
}

static void grow(struct lines *lines)
{
    struct lines old = *lines;
    lines->size = MAX(2 * old.size, 64);
    lines->slots = g_new0(struct line *, lines->size);
    for (unsigned i = 0; i < old.size; i++) {
        for (struct line *line = old.slots[i], *next; line; line = next) {
            next = line->next;
            chain(slot_of(lines, line->key), line);
        }
    }
    g_free(old.slots);
}

void lines_append(struct lines *lines, struct envelope key, struct link *link)
{
    if (2 * lines->count >= lines->size)
        grow(lines);
    struct line **slot = slot_of(lines, key), *line = find(*slot, key);
    if (!line) {
        line = pool_take(&pool);
        ring_init(&line->head);
        line->key = key;
        chain(slot, line);
        lines->count++;
    }
    ring_append(&line->head, link);
}

void lines_remove(struct lines *lines, struct link *link)
{
    ring_remove(link);
    if (link->next != link->previous)
        return;
    struct line *line = (struct line *)link->next; /* only the head is left */
    *line->from = line->next;
    if (line->next)
        line->next->from = line->from;
    pool_give(&pool, line);
    lines->count--;
}

struct link *lines_first(const struct lines *lines, struct envelope key)
{
    struct line *line = lines->count > 0 ? find(*slot_of(lines, key), key) : NULL;
    return line ? line->head.next : NULL;
}
