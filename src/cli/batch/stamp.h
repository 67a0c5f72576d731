// What a batch remembers of a step that it has built: its result, with the files that it read and wrote, and
// a checksum of all that it came from. It goes by content, so a fresh checkout or a copy builds nothing
// again.
#ifndef CLI_BATCH_STAMP_H
#define CLI_BATCH_STAMP_H

#include "cli/batch/cast.h"

typedef struct stamp {
    cli *call;
    const cast *all;
    const cast_step *step;
    const char *path;  // without an extension, in the output's hidden folder
    json_t *result;    // the stored one, or NULL
    uint32_t at_start; // the checksum of the inputs that were known when it was opened
} stamp;

stamp stamp_open(cli *call, const cast *all, const cast_member *member, const cast_step *step);

// Whether its inputs, its options, this Muster and its outputs are as they were.
bool stamp_is_current(const stamp *built);

// Takes over the step's new result, and stores it, unless it failed or an input has changed meanwhile.
void stamp_replace(stamp *built, json_t *result);

#endif
