/* The token without which a GPFS node may not change a folder. */
#pragma once

#include "models/storage/folder.h"

/* At `server`: takes the token from the node that has it, for that of `client`. Nodes get it in the
 * order in which they asked. Runs `granted` there, perhaps at once. */
void folder_token_pass(struct volume *volume, struct folder *folder, struct place server,
                       struct place client, struct callback granted);
