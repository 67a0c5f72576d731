#include "tools/rig/rig_match.h"

#include "tools/rig/armature.h"
#include "tools/rig/bone_map.h"
#include "tools/rig/find_bone.h"

#include <string.h>

void mu_match_pair(mu_rig_match *match, int32_t source, int32_t target, mu_match_reason reason) {
    if (match->targets[source] != MU_NONE) {
        match->sources[match->targets[source]] = MU_NONE;
    }
    if (target != MU_NONE && match->sources[target] != MU_NONE) {
        match->targets[match->sources[target]] = MU_NONE;
        match->reasons[match->sources[target]] = MU_UNMATCHED;
    }
    if (target != MU_NONE) {
        match->sources[target] = source;
    }
    match->targets[source] = target;
    match->reasons[source] = reason;
}

// One map serves all the files of a run, so a name that this source lacks is no mistake. Only the exact name
// counts, namespaces apart, or an entry for one file could catch a bone of another.
static bool apply_bone_map(muster_job *job, mu_rig_match *match) {
    const mu_model *source = match->source.model;
    const mu_bone_map *map = match->target.model->bone_map;
    for (size_t i = 0; map && i < map->bones.count; i++) {
        const mu_mapped_bone *entry = &map->bones.items[i];
        int32_t found[2];
        size_t count = mu_nodes_named(source, entry->name, NULL, found);
        if (count == 0 || (!strchr(entry->name, '/') &&
                           strcmp(mu_name_without_namespace(source->nodes.items[found[0]].name),
                                  mu_name_without_namespace(entry->name)) != 0)) {
            continue;
        }
        if (count > 1) {
            return MU_JOB_FAIL(
                job, MUSTER_ERROR_DATA,
                "%s: several bones of %s are named '%s'; write its parent too, as in 'Parent/%s'", map->path,
                source->path, entry->name, entry->name);
        }
        int32_t rival = entry->node == MU_NONE ? MU_NONE : match->sources[entry->node];
        if (rival != MU_NONE && rival != found[0]) {
            return MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                               "%s: both '%s' and '%s' of %s are given '%s'; keep one", map->path,
                               mu_rig_name(&match->source, rival), entry->name, source->path,
                               mu_rig_name(&match->target, entry->node));
        }
        mu_match_pair(match, found[0], entry->node, MU_BY_BONE_MAP);
    }
    return true;
}

static bool limbs_pair_up(const mu_rig_match *match) {
    bool paired = true;
    for (int side = 0; side < 2; side++) {
        for (mu_side_bone bone = MU_UPPER_ARM; bone <= MU_FOOT; bone++) {
            int32_t source = match->source_body.sides[side][bone];
            paired &= source == MU_NONE || match->targets[source] == match->target_body.sides[side][bone];
        }
    }
    return paired;
}

// The bone map has the last word on a limb, so the target's own idea of it gives way.
static void follow_bone_map(mu_rig_match *match) {
    for (int side = 0; side < 2; side++) {
        for (mu_side_bone bone = 0; bone < MU_SIDE_BONE_COUNT; bone++) {
            int32_t source = match->source_body.sides[side][bone];
            if (source != MU_NONE && match->reasons[source] == MU_BY_BONE_MAP &&
                match->targets[source] != MU_NONE) {
                match->target_body.sides[side][bone] = match->targets[source];
                if (bone == MU_HAND) {
                    match->target_body.wrists[side] = match->targets[source];
                    match->target_body.wrist_offsets[side] = mu_v3(0, 0, 0);
                }
            }
        }
    }
}

static void pair_body_part(mu_rig_match *match, int32_t source, int32_t target) {
    if (source == MU_NONE || target == MU_NONE || match->targets[source] == target) {
        return;
    }
    int32_t rival = match->sources[target];
    if (match->reasons[source] != MU_BY_BONE_MAP &&
        (rival == MU_NONE || match->reasons[rival] != MU_BY_BONE_MAP)) {
        mu_match_pair(match, source, target, MU_BY_BODY_PART);
    }
}

// Rigs count their spines differently, so the names there mean nothing between two skeletons.
static void pair_body_parts(mu_rig_match *match) {
    const mu_humanoid *from = &match->source_body;
    const mu_humanoid *to = &match->target_body;
    for (uint32_t i = 0; i < from->spine_count; i++) {
        if (match->reasons[from->spine[i]] != MU_BY_BONE_MAP) {
            mu_match_pair(match, from->spine[i], MU_NONE, MU_UNMATCHED);
        }
    }
    for (uint32_t role = 0; role < MU_ROLE_COUNT; role++) {
        pair_body_part(match, mu_humanoid_bone(from, role), mu_humanoid_bone(to, role));
    }
    uint32_t fewer = MU_MIN(from->neck_start, to->neck_start);
    for (uint32_t i = 1; i + 1 < fewer; i++) {
        pair_body_part(match, from->spine[i * (from->neck_start - 1) / (fewer - 1)],
                       to->spine[i * (to->neck_start - 1) / (fewer - 1)]);
    }
}

static void match_humanoids(mu_rig_match *match) {
    match->source_body = mu_find_humanoid(&match->source);
    match->target_body = mu_find_humanoid(&match->target);
    // The pairs so far, and above all a bone map, may know better than a shape.
    mu_humanoid *bodies[] = {&match->source_body, &match->target_body};
    for (int i = 0; i < 2; i++) {
        const mu_humanoid *known = bodies[1 - i];
        if (known->found && (!bodies[i]->found || bodies[i]->by_shape)) {
            mu_humanoid told = i == 0 ? mu_humanoid_from_counterparts(&match->source, known, match->sources)
                                      : mu_humanoid_from_counterparts(&match->target, known, match->targets);
            bool is_same_naming = known->by_shape && bodies[i]->found && !match->target.model->bone_map;
            *bodies[i] = told.found && !is_same_naming ? told : *bodies[i];
        }
    }
    if (mu_match_is_humanoid(match)) {
        follow_bone_map(match);
        match->other_skeleton = !limbs_pair_up(match) ||
                                match->source_body.spine_count != match->target_body.spine_count ||
                                match->targets[match->source_body.hips] != match->target_body.hips;
    }
    if (match->other_skeleton) {
        pair_body_parts(match);
    }
}

// Fills all but the two rigs.
static bool match_nodes(muster_job *job, mu_arena *arena, mu_rig_match *match) {
    *match = (mu_rig_match){.source = match->source,
                            .target = match->target,
                            .targets = mu_arena_unset_indices(arena, match->source.count),
                            .sources = mu_arena_unset_indices(arena, match->target.count),
                            .reasons = MU_NEW(arena, mu_match_reason, match->source.count),
                            .axes = MU_NEW(arena, mu_matrix, match->target.count),
                            .guessed = MU_NONE};
    if (!mu_job_check(job, arena) || !apply_bone_map(job, match)) {
        return false;
    }
    mu_match_pair_nodes(match, arena);
    match_humanoids(match);
    mu_match_align(match, arena);
    return mu_job_check(job, arena);
}

bool mu_match_rigs(muster_job *job, mu_arena *arena, const mu_model *source, const mu_model *target,
                   mu_rig_match *match) {
    if (!mu_rig_init(&match->source, arena, source) || !mu_rig_init(&match->target, arena, target)) {
        return mu_fail_memory(&job->error);
    }
    return match_nodes(job, arena, match);
}

bool mu_match_even_rigs(muster_job *job, mu_arena *arena, const mu_model *source, const mu_model *target,
                        mu_rig_match *match) {
    if (!mu_match_rigs(job, arena, source, target, match)) {
        return false;
    }
    mu_rig_match even = *match;
    bool changed = mu_rig_even_armature(&even.source, &match->source_body, arena);
    changed |= mu_rig_even_armature(&even.target, &match->target_body, arena);
    if (!mu_job_check(job, arena) || (changed && !match_nodes(job, arena, &even))) {
        return false;
    }
    // One file's bones may have the scale that the other's armature has, and then they agree as they were.
    if (even.same_pose || !match->same_pose || match->other_skeleton) {
        *match = even;
    }
    return true;
}

bool mu_match_check_ambiguity(muster_job *job, const mu_rig_match *match, const bool *matters) {
    for (int32_t node = 0; node < match->source.count; node++) {
        if (matters[node] && match->reasons[node] == MU_AMBIGUOUS) {
            return MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                               "%s: its bone '%s' could be any of several in %s; export it with its whole "
                               "skeleton, or say which with --bone-map",
                               match->source.model->path, mu_rig_name(&match->source, node),
                               match->target.model->path);
        }
    }
    return true;
}
