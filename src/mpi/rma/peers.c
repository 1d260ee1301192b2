/* Each rank has a table for each window. With one peer it takes 96 bytes, and a GHashTable 330. */
#include "mpi/rma/peers.h"

#include <glib.h>

enum { KEPT_CAPACITY = 16 };

static int home_of(const struct peers *peers, int key)
{
    return (int)((uint64_t)((uint32_t)key * 0x9e3779b1U) * (uint32_t)peers->capacity >> 32);
}

static int after(const struct peers *peers, int index)
{
    return (index + 1) & (peers->capacity - 1);
}

/* The key's slot, or the free one where it belongs. */
static struct peer *probe(const struct peers *peers, int key)
{
    int index = home_of(peers, key);
    while (peers->slots[index].key && peers->slots[index].key != key)
        index = after(peers, index);
    return &peers->slots[index];
}

struct peer *peers_find(const struct peers *peers, int rank)
{
    if (peers->count == 0)
        return NULL;
    struct peer *peer = probe(peers, rank + 1);
    return peer->key ? peer : NULL;
}

const void *peers_home(const struct peers *peers, int rank)
{
    return peers->slots ? &peers->slots[home_of(peers, rank + 1)] : (const void *)peers;
}

static void grow(struct peers *peers)
{
    struct peers old = *peers;
    peers->capacity = MAX(2 * old.capacity, 4);
    peers->slots = g_new0(struct peer, (size_t)peers->capacity);
    for (int i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *probe(peers, old.slots[i].key) = old.slots[i];
    g_free(old.slots);
}

struct peer *peers_get(struct peers *peers, int rank)
{
    if (peers->count >= peers->capacity / 4 * 3)
        grow(peers);
    struct peer *peer = probe(peers, rank + 1);
    if (!peer->key) {
        peer->key = rank + 1;
        peers->count++;
    }
    return peer;
}

void peers_tidy(struct peers *peers, struct peer *peer)
{
    if (peer->lock != PEER_UNLOCKED || peer->posts || peer->completes || peer->last_accumulate)
        return;
    /* Entries that had to pass the hole move back into it. */
    int mask = peers->capacity - 1, hole = (int)(peer - peers->slots);
    for (int next = after(peers, hole); peers->slots[next].key; next = after(peers, next)) {
        if (((next - home_of(peers, peers->slots[next].key)) & mask) >= ((next - hole) & mask)) {
            peers->slots[hole] = peers->slots[next];
            hole = next;
        }
    }
    peers->slots[hole] = (struct peer){0};
    if (--peers->count == 0 && peers->capacity > KEPT_CAPACITY)
        peers_clear(peers);
}

void peers_forget_lock(struct peers *peers, int rank)
{
    struct peer *peer = peers_find(peers, rank);
    peer->lock = PEER_UNLOCKED;
    peers_tidy(peers, peer);
}

void peers_clear(struct peers *peers)
{
    g_free(peers->slots);
    *peers = (struct peers){0};
}
