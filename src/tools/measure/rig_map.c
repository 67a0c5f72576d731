#include "tools/measure/rig_map.h"

#include "tools/model/name_match.h"

#include <string.h>

#define JOINT_TOLERANCE 1e-3F    // of the body's size: a joint any further off is on another skeleton
#define DURATION_TOLERANCE 0.05F // seconds; exporters round a clip to whole frames

static bool is_same_clip(const mu_clip *a, const mu_clip *b) {
    return strcmp(a->name, b->name) == 0 &&
           fabsf((a->end - a->start) - (b->end - b->start)) < DURATION_TOLERANCE;
}

static int32_t find_own_clip(const mu_model *model, const mu_clip *wanted, size_t index) {
    const mu_clip *clips = model->clips.items;
    if (index < model->clips.count && is_same_clip(&clips[index], wanted)) {
        return (int32_t)index;
    }
    int32_t found = MU_NONE;
    for (size_t i = 0; i < model->clips.count; i++) {
        if (is_same_clip(&clips[i], wanted)) {
            if (found != MU_NONE) {
                return MU_NONE; // the name is ambiguous
            }
            found = (int32_t)i;
        }
    }
    return found;
}

// The same index comes first, which tells apart nodes that share a name or have none.
static int32_t find_source_node(const mu_model *source, const mu_model *model, size_t node) {
    const char *name = model->nodes.items[node].name;
    if (node < source->nodes.count && strcmp(source->nodes.items[node].name, name) == 0) {
        return (int32_t)node;
    }
    return mu_match_counterpart(model, (int32_t)node, source);
}

static void map_nodes(mu_rig_map *map, const mu_pose *rest, const mu_pose *source_rest) {
    for (size_t node = 0; node < rest->model->nodes.count; node++) {
        int32_t source_node = find_source_node(source_rest->model, rest->model, node);
        map->source_nodes[node] = source_node;
        map->offsets[node] = mu_matrix_identity();
        mu_matrix inverse;
        if (source_node != MU_NONE &&
            memcmp(&source_rest->worlds[source_node], &rest->worlds[node], sizeof inverse) != 0 &&
            mu_matrix_invert(&source_rest->worlds[source_node], &inverse)) {
            map->offsets[node] = mu_matrix_multiply(&inverse, &rest->worlds[node]);
        }
    }
}

// Whether every bone has a source node at its rest position, and every mesh with morphs has one too.
static bool shares_skeleton(const mu_rig_map *map, const mu_posed_mesh *rest, const mu_pose *source_rest) {
    const mu_surface *surface = &rest->surface;
    float tolerance = JOINT_TOLERANCE * mu_bounds_size(mu_posed_mesh_bounds(rest));
    for (uint32_t i = 0; i < surface->bone_count; i++) {
        int32_t node = surface->bones[i].node;
        int32_t source_node = map->source_nodes[node];
        if (source_node == MU_NONE ||
            mu_distance(mu_matrix_column(&rest->pose.worlds[node], 3),
                        mu_matrix_column(&source_rest->worlds[source_node], 3)) > tolerance) {
            return false;
        }
    }
    for (const mu_submesh *submesh = surface->submeshes;
         submesh < surface->submeshes + surface->submesh_count; submesh++) {
        if (submesh->morph_count > 0 && map->source_nodes[submesh->part.node] == MU_NONE) {
            return false;
        }
    }
    return true;
}

static bool maps_any_bone(const mu_rig_map *map, const mu_surface *surface) {
    for (uint32_t i = 0; i < surface->bone_count; i++) {
        if (map->source_nodes[surface->bones[i].node] != MU_NONE) {
            return true;
        }
    }
    return false;
}

// Following comes first, because exporters resample clips, and that is no error of the level's.
static bool choose_motion(muster_job *job, mu_arena *arena, const mu_model *source, const mu_posed_mesh *rest,
                          mu_rig_map *map) {
    const mu_model *model = rest->pose.model;
    map->own_clips = MU_NEW(arena, int32_t, source->clips.count);
    map->source_nodes = MU_NEW(arena, int32_t, model->nodes.count);
    map->offsets = MU_NEW(arena, mu_matrix, model->nodes.count);
    mu_pose source_rest;
    if (!mu_pose_init(&source_rest, arena, source)) {
        return mu_fail_memory(&job->error);
    }
    map_nodes(map, &rest->pose, &source_rest);
    bool shared = shares_skeleton(map, rest, &source_rest);
    bool can_follow = model->skins.count == 0 || maps_any_bone(map, &rest->surface);
    for (size_t clip = 0; clip < source->clips.count; clip++) {
        map->own_clips[clip] = shared ? MU_NONE : find_own_clip(model, &source->clips.items[clip], clip);
        if (map->own_clips[clip] == MU_NONE && !can_follow) {
            return MU_JOB_FAIL(
                job, MUSTER_ERROR_DATA,
                "%s: has neither the clips nor the bone names of %s; export it on the same skeleton",
                model->path, source->path);
        }
    }
    return true;
}

static bool follows_in_some_clip(const mu_rig_map *map, const mu_model *source) {
    for (size_t clip = 0; clip < source->clips.count; clip++) {
        if (map->own_clips[clip] == MU_NONE) {
            return true;
        }
    }
    return false;
}

// A renamed bone stays at rest, and that would pass for the level's own error.
static void warn_of_unmapped_bone(muster_job *job, const mu_model *source, const mu_posed_mesh *level,
                                  const mu_rig_map *map) {
    const mu_model *model = level->pose.model;
    const mu_surface *surface = &level->surface;
    for (size_t i = 0; i < (size_t)surface->vertex_count * surface->influence_count; i++) {
        int32_t node = surface->bones[surface->vertex_bones[i]].node;
        if (surface->vertex_weights[i] > 0 && map->source_nodes[node] == MU_NONE &&
            mu_surface_submesh_of_vertex(surface, (uint32_t)(i / surface->influence_count))->skinned) {
            mu_warn(job,
                    "%s: its bone '%s' is not in %s, so it does not bend and the errors may be too large; "
                    "export it with the source's bone names",
                    model->path, model->nodes.items[node].name, source->path);
            return;
        }
    }
}

bool mu_rig_map_init(muster_job *job, mu_arena *arena, const mu_model *source, const mu_level *level,
                     const mu_posed_mesh *rest, mu_rig_map *map) {
    if (!choose_motion(job, arena, source, rest, map)) {
        return false;
    }
    if (level == &rest->pose.model->levels[0] && follows_in_some_clip(map, source)) { // once per file
        warn_of_unmapped_bone(job, source, rest, map);
    }
    return true;
}

static void follow_source(mu_pose *pose, const mu_rig_map *map, const mu_pose *source) {
    pose->key_time = source->key_time;
    for (size_t i = 0; i < pose->model->nodes.count; i++) {
        int32_t index = pose->order[i];
        int32_t source_node = map->source_nodes[index];
        const mu_node *node = &pose->model->nodes.items[index];
        pose->morph_channels[index] = source_node == MU_NONE ? NULL : source->morph_channels[source_node];
        if (source_node != MU_NONE) {
            pose->worlds[index] = mu_matrix_multiply(&source->worlds[source_node], &map->offsets[index]);
            continue;
        }
        mu_matrix local = mu_matrix_from_transform(&node->rest);
        pose->worlds[index] =
            node->parent == MU_NONE ? local : mu_matrix_multiply(&pose->worlds[node->parent], &local);
    }
}

void mu_rig_map_pose(const mu_rig_map *map, mu_moment moment, const mu_pose *source, mu_posed_mesh *level) {
    if (moment.clip == MU_NONE) {
        mu_pose_sample(&level->pose, moment);
    } else if (map->own_clips[moment.clip] != MU_NONE) {
        mu_pose_sample(&level->pose, (mu_moment){map->own_clips[moment.clip], moment.time});
    } else {
        follow_source(&level->pose, map, source);
    }
    mu_posed_mesh_update(level);
}
