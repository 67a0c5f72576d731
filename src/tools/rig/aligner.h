// What the two halves of mu_match_align() share.
#ifndef MU_TOOLS_RIG_ALIGNER_H
#define MU_TOOLS_RIG_ALIGNER_H

#include "tools/rig/rig_match.h"

#define MU_SHORT_BONE 1e-3F // of the rig's size: it has no direction
#define MU_MOST_BONES 0.8F

// A matched bone, from its nearest matched ancestor. The nodes are the target's.
typedef struct mu_matched_bone {
    int32_t head;
    int32_t tail;
    float ratio; // of its length to the source's
} mu_matched_bone;

typedef struct mu_aligner {
    mu_rig_match *match;
    mu_matched_bone *bones; // sorted by `head`
    uint32_t *first_bone;   // per target node, and one more
    int32_t top;            // the target's matched bone with the most under it
    float scale;
} mu_aligner;

static inline mu_vec3 mu_match_source_point(const mu_rig_match *match, int32_t target) {
    return mu_matrix_column(&match->source_pose[match->sources[target]], 3);
}

static inline mu_vec3 mu_match_source_vector(const mu_rig_match *match, int32_t from, int32_t to) {
    return mu_sub(mu_match_source_point(match, to), mu_match_source_point(match, from));
}

static inline mu_vec3 mu_match_target_vector(const mu_rig_match *match, int32_t from, int32_t to) {
    return mu_sub(mu_matrix_column(&match->target_pose[to], 3),
                  mu_matrix_column(&match->target_pose[from], 3));
}

// Fills the match's `axes`, `same_axes` and `guessed`. `turns` is scratch, per target node.
void mu_match_find_axes(mu_aligner *work, mu_quat *turns);

#endif
