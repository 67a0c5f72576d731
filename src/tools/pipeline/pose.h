// What muster_pose_model() and muster_pose_asset() share.
#ifndef MU_TOOLS_PIPELINE_POSE_H
#define MU_TOOLS_PIPELINE_POSE_H

#include "muster/inspect.h"
#include "tools/io/obj/obj.h"

typedef struct mu_pose_request {
    muster_job *job;
    mu_arena *scratch;
    const char *input; // its path, for messages
    muster_pose_options options;
    mu_obj_piece *pieces; // the posed meshes, in the scratch arena
    size_t piece_count;
} mu_pose_request;

// Takes the caller's options, which may be NULL, for an input with this many levels.
bool mu_pose_request_accept(mu_pose_request *request, const muster_pose_options *options,
                            uint32_t level_count);

// The pieces as an OBJ file.
muster_result *mu_pose_request_finish(const mu_pose_request *request, const char *path);

#endif
