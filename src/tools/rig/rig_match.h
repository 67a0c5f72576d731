// The one way to match two rigs: which node stands for which, and how their spaces differ.
// docs/rigs.md describes it for users.
#ifndef MU_TOOLS_RIG_RIG_MATCH_H
#define MU_TOOLS_RIG_RIG_MATCH_H

#include "tools/rig/humanoid.h"

// Why a node has its match, or has none.
typedef enum mu_match_reason {
    MU_UNMATCHED,
    MU_AMBIGUOUS,
    MU_BY_BONE_MAP, // which may say that it has none
    MU_BY_NAME,
    MU_BY_SIMILAR_NAME,
    MU_BY_PLACE,
    MU_BY_BODY_PART
} mu_match_reason;

typedef struct mu_rig_match {
    mu_rig source;
    mu_rig target;
    int32_t *targets;         // per source node: the target's that no other has, or MU_NONE
    int32_t *sources;         // the same pairs, per target node
    mu_match_reason *reasons; // per source node
    mu_humanoid source_body;
    mu_humanoid target_body;
    bool other_skeleton; // both are humanoids, but their limbs' names do not pair up

    // With the rigs in one pose, a target bone's world matrix is  space * source bone's * axes[target bone],
    // apart from their proportions.
    mu_matrix space;
    mu_matrix *axes; // per target node; no translation
    // The poses that `axes` come from: per node, the bind pose's or the rest pose's world matrix.
    const mu_matrix *source_pose;
    const mu_matrix *target_pose;
    bool same_pose;        // their joints coincide
    bool known_pose;       // they do, or the source's is a bind pose, and not any frame of a clip
    bool same_axes;        // as far as can be told
    bool unknown_axes;     // the pose hides how most bones are rolled
    bool same_proportions; // nearly every bone is as long as its match, at the scale of `space`
    uint32_t bone_count;   // the pairs whose lengths could be compared
    uint32_t misfit_count; // those of them that are far from that scale
    int32_t guessed;       // a source bone whose axes could not be told from its pose, or MU_NONE
} mu_rig_match;

// Uses the target's bone map. It fails for lack of memory, or for a bone map that does not fit the source.
bool mu_match_rigs(muster_job *job, mu_arena *arena, const mu_model *source, const mu_model *target,
                   mu_rig_match *match);

// As mu_match_rigs(), but without an armature's mirror or stretch, so that the target's applies on top of
// what is carried across. The match's models may be copies; see armature.h.
bool mu_match_even_rigs(muster_job *job, mu_arena *arena, const mu_model *source, const mu_model *target,
                        mu_rig_match *match);

// Fails with its name if a source bone that `matters`, per node, could be either of two.
bool mu_match_check_ambiguity(muster_job *job, const mu_rig_match *match, const bool *matters);

static inline bool mu_match_is_humanoid(const mu_rig_match *match) {
    return match->source_body.found && match->target_body.found;
}

// Names in common, but another creature. Humanoids and a bone map are taken at their word.
static inline bool mu_match_is_misshapen(const mu_rig_match *match) {
    return match->bone_count >= 3 && 3 * match->misfit_count > match->bone_count &&
           !mu_match_is_humanoid(match) && !match->target.model->bone_map;
}

// Whether a target node and its match are bones. Armatures and mesh nodes match too, but say nothing of a
// pose.
static inline bool mu_match_is_bone(const mu_rig_match *match, int32_t target) {
    return match->sources[target] != MU_NONE && match->target.nodes[target].is_bone;
}

// The steps of mu_match_rigs().

// Parts both nodes from any earlier match. `target` may be MU_NONE.
void mu_match_pair(mu_rig_match *match, int32_t source, int32_t target, mu_match_reason reason);

// Pairs what is still free by name, by its place in the hierarchy, and by its position.
void mu_match_pair_nodes(mu_rig_match *match, mu_arena *arena);

// Fills `space` and all after it.
void mu_match_align(mu_rig_match *match, mu_arena *arena);

#endif
