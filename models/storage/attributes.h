/* What a node remembers of names: that they exist or do not, their attributes, and the entries of
 * folders. It holds until somebody changes the name, or for fs.attribute_lifetime. */
#pragma once

#include "models/storage/metadata_client.h"

struct attribute_query {
    struct volume *volume;
    struct metadata_client *node;
    int host;
    struct entry *entry;
    const struct storage_file *file; /* NULL unless the model has met it */
    bool wants_size;
    int64_t entries; /* how many of a folder's it wants, from the first on */
};

enum attribute_answer {
    ATTRIBUTES_UNKNOWN,
    ATTRIBUTES_BUT_SIZE, /* it was not asked for before, or another node has written since */
    ATTRIBUTES_KNOWN,
};

/* Whether a node may keep anything of this entry. If not, none of the others may be called. */
bool attributes_are_kept(const struct volume *volume, const struct entry *entry);

enum attribute_answer attributes_look(const struct attribute_query *query);

/* If the node is fetching that entry, returns true and runs `fetched` when it has. */
bool attributes_await(const struct attribute_query *query, struct callback fetched);

/* Around a request. The node learns how things stood when it began. */
void attributes_begin_fetch(const struct attribute_query *query);
void attributes_end_fetch(const struct attribute_query *query);
