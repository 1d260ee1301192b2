#include "models/storage/folder_token.h"

struct folder_token {
    struct place holder;
    struct slots passing; /* one pass at a time */
};

struct pass {
    struct volume *volume;
    struct folder_token *token;
    struct place server, client;
    struct callback granted;
};

static struct pool passes = POOL_OF(struct pass);

static void grant(void *arg)
{
    struct pass pass = *(struct pass *)arg;
    pool_give(&passes, arg);
    pass.token->holder = pass.client;
    slots_give(&pass.token->passing);
    callback_run(pass.granted);
}

static void hand_back(void *arg)
{
    struct pass *pass = arg;
    volume_send(pass->token->holder, pass->server, 0, TRAFFIC_METADATA, CALLBACK(grant, pass));
}

static void give_up(void *arg)
{
    struct pass *pass = arg;
    engine_after(pass->volume->settings->fs_folder_time, CAUSE_METADATA, CALLBACK(hand_back, pass));
}

static void recall(void *arg)
{
    struct pass *pass = arg;
    if (pass->token->holder.host == pass->client.host)
        grant(pass);
    else
        volume_send(pass->server, pass->token->holder, 0, TRAFFIC_METADATA,
                    CALLBACK(give_up, pass));
}

void folder_token_pass(struct volume *volume, struct folder *folder, struct place server,
                       struct place client, struct callback granted)
{
    if (!folder->token) {
        folder->token = g_new(struct folder_token, 1);
        *folder->token = (struct folder_token){.holder = client};
    }
    struct pass *pass = pool_take(&passes);
    *pass = (struct pass){volume, folder->token, server, client, granted};
    slots_take(&folder->token->passing, 1, CAUSE_METADATA, CALLBACK(recall, pass));
}
