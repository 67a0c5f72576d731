// What a model may hold. docs/files.md lists these.
#ifndef MU_TOOLS_IO_COMMON_LIMITS_H
#define MU_TOOLS_IO_COMMON_LIMITS_H

#include "tools/model/model.h"

#define MU_MAX_NODES 65535 // and so joints
#define MU_MAX_NODE_DEPTH 1024
#define MU_MAX_VERTICES (1U << 24)  // in a level, counting a mesh each time it is instanced
#define MU_MAX_TRIANGLES (1U << 25) // in a level, counted the same way
#define MU_MAX_KEYS (1U << 24)      // in a channel
#define MU_MAX_MORPHS 4096          // in a mesh
#define MU_MAX_INFLUENCES 64        // on a vertex

// The most that files of `file_bytes` in all may unpack to. Sparse morphs are the worst honest case.
static inline uint64_t mu_unpacked_limit(uint64_t file_bytes) {
    return MU_MIN(((uint64_t)256 << 20) + 256 * file_bytes, (uint64_t)8 << 30);
}

// Refuses too many nodes, a cycle of them, and nesting past the limit.
bool mu_check_nodes(muster_job *job, const mu_model *model);

// Refuses a level with too many vertices or triangles.
bool mu_check_level_sizes(muster_job *job, const mu_model *model);

#endif
