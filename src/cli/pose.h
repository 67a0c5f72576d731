// What the two halves of `muster pose` share: the one for models, and the one for baked assets.
#ifndef CLI_POSE_H
#define CLI_POSE_H

#include "cli/cli.h"
#include "tools/io/obj/obj.h"

typedef struct cli_pose_request {
    const char *input;
    const char *output;
    const char *clip; // NULL: the rest pose
    float time;       // from the clip's start; it may be past the end
    uint32_t level;
} cli_pose_request;

// False, with the job's error set, if the input has no such level.
bool cli_pose_check_level(cli *call, const cli_pose_request *request, uint32_t level_count);

// Writes the OBJ and prints the result, or the failure.
cli_status cli_pose_finish(cli *call, const cli_pose_request *request, const mu_obj_piece *pieces,
                           size_t count);

cli_status cli_pose_asset(cli *call, const cli_pose_request *request);

#endif
