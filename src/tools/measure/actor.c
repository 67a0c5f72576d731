#include "tools/measure/actor.h"

#include <string.h>

#define SAME_PLACE 1e-3F // of the body's size

// Exporters round a clip to whole frames.
static bool is_same_clip(const mu_clip *a, const mu_clip *b) {
    return strcmp(a->name, b->name) == 0 && fabsf((a->end - a->start) - (b->end - b->start)) < 0.05F;
}

static int32_t find_own_clip(const mu_model *model, const mu_clip *wanted, size_t place) {
    const mu_clip *clips = model->clips.items;
    if (place < model->clips.count && is_same_clip(&clips[place], wanted)) {
        return (int32_t)place;
    }
    int32_t found = MU_NONE;
    for (size_t i = 0; i < model->clips.count; i++) {
        if (is_same_clip(&clips[i], wanted)) {
            if (found != MU_NONE) {
                return MU_NONE; // the name settles nothing
            }
            found = (int32_t)i;
        }
    }
    return found;
}

static int32_t find_leader(const mu_model *source, const mu_model *model, size_t node) {
    const char *name = model->nodes.items[node].name;
    if (node < source->nodes.count && strcmp(source->nodes.items[node].name, name) == 0) {
        return (int32_t)node;
    }
    return name[0] ? mu_model_find_node(source, name) : MU_NONE;
}

static void find_leaders(mu_actor *actor, const mu_pose *rest, const mu_pose *source_rest) {
    for (size_t node = 0; node < actor->model->nodes.count; node++) {
        int32_t leader = find_leader(source_rest->model, actor->model, node);
        actor->leaders[node] = leader;
        actor->offsets[node] = mu_matrix_identity();
        mu_matrix undo;
        if (leader != MU_NONE &&
            memcmp(&source_rest->worlds[leader], &rest->worlds[node], sizeof undo) != 0 &&
            mu_matrix_invert(&source_rest->worlds[leader], &undo)) {
            actor->offsets[node] = mu_matrix_multiply(&undo, &rest->worlds[node]);
        }
    }
}

// Whether every bone has a leader in the same place at rest, and every mesh with morphs a leader too.
static bool shares_skeleton(const mu_stance *rest, const mu_pose *source_rest) {
    const mu_actor *actor = rest->actor;
    const mu_surface *surface = &actor->surface;
    float slack = SAME_PLACE * mu_bounds_size(mu_surface_bounds(surface, rest->positions));
    for (uint32_t i = 0; i < surface->bone_count; i++) {
        int32_t node = surface->bones[i].node;
        int32_t leader = actor->leaders[node];
        if (leader == MU_NONE || mu_distance(mu_matrix_column(&rest->pose.worlds[node], 3),
                                             mu_matrix_column(&source_rest->worlds[leader], 3)) > slack) {
            return false;
        }
    }
    for (const mu_section *section = surface->sections; section < surface->sections + surface->section_count;
         section++) {
        if (section->morph_count > 0 && actor->leaders[section->part.node] == MU_NONE) {
            return false;
        }
    }
    return true;
}

static bool has_any_leader(const mu_actor *actor) {
    for (uint32_t i = 0; i < actor->surface.bone_count; i++) {
        if (actor->leaders[actor->surface.bones[i].node] != MU_NONE) {
            return true;
        }
    }
    return false;
}

// Following comes first, because exporters resample clips, and that is no error of the level's.
static bool choose_motion(muster_job *job, mu_arena *arena, const mu_model *source, const mu_stance *rest,
                          mu_actor *actor) {
    const mu_model *model = actor->model;
    actor->own_clips = MU_NEW(arena, int32_t, source->clips.count);
    actor->leaders = MU_NEW(arena, int32_t, model->nodes.count);
    actor->offsets = MU_NEW(arena, mu_matrix, model->nodes.count);
    mu_pose source_rest;
    if (!mu_pose_init(&source_rest, arena, source)) {
        return mu_fail_memory(&job->error);
    }
    find_leaders(actor, &rest->pose, &source_rest);
    bool shared = shares_skeleton(rest, &source_rest);
    bool can_follow = model->skins.count == 0 || has_any_leader(actor);
    for (size_t clip = 0; clip < source->clips.count; clip++) {
        actor->own_clips[clip] = shared ? MU_NONE : find_own_clip(model, &source->clips.items[clip], clip);
        if (actor->own_clips[clip] == MU_NONE && !can_follow) {
            return MU_JOB_FAIL(
                job, MUSTER_ERROR_DATA,
                "%s: has neither the clips nor the bone names of %s; export it on the same skeleton",
                model->path, source->path);
        }
    }
    return true;
}

static bool follows_in_some_clip(const mu_actor *actor, const mu_model *source) {
    for (size_t clip = 0; clip < source->clips.count; clip++) {
        if (actor->own_clips[clip] == MU_NONE) {
            return true;
        }
    }
    return false;
}

// A renamed bone stays at rest, and that would pass for the level's own error.
static void warn_of_leaderless_bone(muster_job *job, const mu_model *source, const mu_actor *actor) {
    const mu_surface *surface = &actor->surface;
    for (size_t i = 0; i < (size_t)surface->vertex_count * surface->influence_count; i++) {
        int32_t node = surface->bones[surface->vertex_bones[i]].node;
        if (surface->vertex_weights[i] > 0 && actor->leaders[node] == MU_NONE &&
            mu_surface_section_of_vertex(surface, (uint32_t)(i / surface->influence_count))->skinned) {
            mu_warn(job,
                    "%s: its bone '%s' is not in %s, so it does not bend and the errors may be too large; "
                    "export it with the source's bone names",
                    actor->model->path, actor->model->nodes.items[node].name, source->path);
            return;
        }
    }
}

static bool init_vertices(mu_stance *stance, mu_arena *arena, const mu_actor *actor) {
    stance->actor = actor;
    stance->palette = MU_NEW(arena, mu_matrix, actor->surface.bone_count);
    stance->positions = MU_NEW(arena, mu_vec3, actor->surface.vertex_count);
    return mu_pose_init(&stance->pose, arena, actor->model);
}

bool mu_actor_init(muster_job *job, mu_arena *arena, const mu_model *source, const mu_model *model,
                   const mu_level *level, mu_actor *actor, mu_stance *stance) {
    *actor = (mu_actor){.model = model};
    mu_surface *surface = &actor->surface;
    if (!mu_surface_init(job, arena, model, level, surface)) {
        return false;
    }
    if (surface->triangle_count == 0) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: has no triangles to measure; export it with its mesh",
                           model->path);
    }
    if (!init_vertices(stance, arena, actor)) {
        return mu_fail_memory(&job->error);
    }
    mu_surface_pose(surface, &stance->pose, stance->palette, stance->positions, NULL);
    actor->tree = mu_bvh_build(job, arena, stance->positions, surface->indices, surface->triangle_count);
    if (!actor->tree || !mu_posed_bvh_init(&stance->tree, arena, actor->tree)) {
        return mu_fail_memory(&job->error);
    }
    mu_bvh_refit(&stance->tree, stance->positions);
    if (!choose_motion(job, arena, source, stance, actor)) {
        return false;
    }
    if (level == &model->levels[0] && follows_in_some_clip(actor, source)) { // once a file
        warn_of_leaderless_bone(job, source, actor);
    }
    return true;
}

bool mu_stance_init(mu_stance *stance, mu_arena *arena, const mu_actor *actor) {
    return init_vertices(stance, arena, actor) && mu_posed_bvh_init(&stance->tree, arena, actor->tree);
}

static void follow(mu_pose *pose, const mu_actor *actor, const mu_pose *source) {
    pose->key_time = source->key_time;
    for (size_t i = 0; i < actor->model->nodes.count; i++) {
        int32_t index = pose->order[i];
        int32_t leader = actor->leaders[index];
        const mu_node *node = &actor->model->nodes.items[index];
        pose->morph_channels[index] = leader == MU_NONE ? NULL : source->morph_channels[leader];
        if (leader != MU_NONE) {
            pose->worlds[index] = mu_matrix_multiply(&source->worlds[leader], &actor->offsets[index]);
            continue;
        }
        mu_matrix local = mu_matrix_from_transform(&node->rest);
        pose->worlds[index] =
            node->parent == MU_NONE ? local : mu_matrix_multiply(&pose->worlds[node->parent], &local);
    }
}

void mu_stance_take(mu_stance *stance, mu_moment moment, const mu_pose *source) {
    const mu_actor *actor = stance->actor;
    if (!source || moment.clip == MU_NONE) {
        mu_pose_sample(&stance->pose, moment);
    } else if (actor->own_clips[moment.clip] != MU_NONE) {
        mu_pose_sample(&stance->pose, (mu_moment){actor->own_clips[moment.clip], moment.time});
    } else {
        follow(&stance->pose, actor, source);
    }
    mu_surface_pose(&actor->surface, &stance->pose, stance->palette, stance->positions, NULL);
    mu_bvh_refit(&stance->tree, stance->positions);
}
