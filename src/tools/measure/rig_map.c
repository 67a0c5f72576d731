#include "tools/measure/rig_map.h"

#include "tools/rig/morph_keys.h"
#include "tools/rig/rig_match.h"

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

// Levels that Muster built have the source's own nodes, and need no matching.
static bool has_same_nodes(const mu_model *source, const mu_model *model) {
    bool same = source->nodes.count == model->nodes.count;
    for (size_t node = 0; same && node < model->nodes.count; node++) {
        const mu_node *a = &source->nodes.items[node];
        const mu_node *b = &model->nodes.items[node];
        same = a->parent == b->parent && strcmp(a->name, b->name) == 0 &&
               memcmp(&a->rest, &b->rest, sizeof a->rest) == 0;
    }
    return same;
}

static void find_offsets(mu_rig_map *map, size_t count, const mu_matrix *worlds,
                         const mu_matrix *source_worlds) {
    for (size_t node = 0; node < count; node++) {
        int32_t source_node = map->source_nodes[node];
        map->offsets[node] = mu_matrix_identity();
        mu_matrix inverse;
        if (source_node != MU_NONE &&
            memcmp(&source_worlds[source_node], &worlds[node], sizeof inverse) != 0 &&
            mu_matrix_invert(&source_worlds[source_node], &inverse)) {
            map->offsets[node] = mu_matrix_multiply(&inverse, &worlds[node]);
        }
    }
}

// The offsets come from a pose that the two share, which is the bind pose if only that is the same.
static bool map_nodes(muster_job *job, mu_arena *arena, mu_rig_map *map, const mu_pose *rest,
                      const mu_pose *source_rest) {
    const mu_model *model = rest->model;
    const mu_matrix *worlds = rest->worlds;
    const mu_matrix *source_worlds = source_rest->worlds;
    mu_rig_match match = {0};
    if (!has_same_nodes(source_rest->model, model) &&
        !mu_match_rigs(job, arena, model, source_rest->model, &match)) {
        return false;
    }
    mu_matrix identity = mu_matrix_identity();
    if (match.same_pose && mu_matrix_near(&match.space, &identity, JOINT_TOLERANCE * match.target.size)) {
        worlds = match.source_pose;
        source_worlds = match.target_pose;
        map->rests_otherwise = true; // unless the rest poses turn out to agree too
    }
    for (size_t node = 0; node < model->nodes.count; node++) {
        map->source_nodes[node] = match.targets ? match.targets[node] : (int32_t)node;
    }
    find_offsets(map, model->nodes.count, worlds, source_worlds);
    return true;
}

// Whether every bone has a source node, and every mesh with morphs has one too.
static bool maps_all(const mu_rig_map *map, const mu_surface *surface) {
    bool mapped = true;
    for (uint32_t i = 0; i < surface->bone_count; i++) {
        mapped &= map->source_nodes[surface->bones[i].node] != MU_NONE;
    }
    for (uint32_t i = 0; i < surface->submesh_count; i++) {
        const mu_submesh *submesh = &surface->submeshes[i];
        mapped &= submesh->morph_count == 0 || map->source_nodes[submesh->part.node] != MU_NONE;
    }
    return mapped;
}

// Whether each bone that has a source node rests where that does.
static bool rests_alike(const mu_rig_map *map, const mu_posed_mesh *rest, const mu_pose *source_rest) {
    float tolerance = JOINT_TOLERANCE * mu_bounds_size(mu_posed_mesh_bounds(rest));
    for (uint32_t i = 0; i < rest->surface.bone_count; i++) {
        int32_t node = rest->surface.bones[i].node;
        int32_t source_node = map->source_nodes[node];
        if (source_node != MU_NONE &&
            mu_distance(mu_matrix_column(&rest->pose.worlds[node], 3),
                        mu_matrix_column(&source_rest->worlds[source_node], 3)) > tolerance) {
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
    map->rests_otherwise = false;
    map->own_clips = MU_NEW(arena, int32_t, source->clips.count);
    map->source_nodes = MU_NEW(arena, int32_t, model->nodes.count);
    map->offsets = MU_NEW(arena, mu_matrix, model->nodes.count);
    mu_pose source_rest;
    if (!mu_pose_init(&source_rest, arena, source)) {
        return mu_fail_memory(&job->error);
    }
    if (!map_nodes(job, arena, map, &rest->pose, &source_rest)) {
        return false;
    }
    bool alike = rests_alike(map, rest, &source_rest);
    map->rests_otherwise &= !alike;
    bool shared = (alike || map->rests_otherwise) && maps_all(map, &rest->surface);
    bool can_follow = model->skins.count == 0 || maps_any_bone(map, &rest->surface);
    for (size_t clip = 0; clip < source->clips.count; clip++) {
        map->own_clips[clip] = shared ? MU_NONE : find_own_clip(model, &source->clips.items[clip], clip);
        if (map->own_clips[clip] == MU_NONE && !can_follow) {
            return MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                               "%s: has neither the clips nor the bone names of %s; export it on the same "
                               "skeleton, or pair them with --bone-map",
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
                    "export it with the source's bone names, or pair them with --bone-map",
                    model->path, model->nodes.items[node].name, source->path);
            return;
        }
    }
}

static bool reorder_morphs(mu_arena *arena, const mu_model *source, const mu_model *model,
                           const mu_part *part, mu_rig_map *map) {
    for (size_t i = 0; model->meshes.items[part->mesh].morph_count > 0 && i < source->clips.count; i++) {
        for (uint32_t j = 0; j < source->clips.items[i].channel_count; j++) {
            mu_reordered_channel entry = {.source = &source->clips.items[i].channels[j]};
            if (entry.source->target == MU_MORPH_WEIGHTS &&
                entry.source->node == map->source_nodes[part->node] &&
                mu_reorder_morph_keys(arena, source, entry.source, model, part, &entry.own) &&
                entry.own.values) {
                entry.own.node = part->node;
                (void)MU_LIST_PUSH(arena, &map->reordered, entry);
            }
        }
    }
    return !arena->failed;
}

bool mu_rig_map_init(muster_job *job, mu_arena *arena, const mu_model *source, const mu_level *level,
                     const mu_posed_mesh *rest, mu_rig_map *map) {
    if (!choose_motion(job, arena, source, rest, map)) {
        return false;
    }
    memset(&map->reordered, 0, sizeof map->reordered);
    for (size_t i = 0; i < level->parts.count; i++) {
        if (!reorder_morphs(arena, source, rest->pose.model, &level->parts.items[i], map)) {
            return mu_fail_memory(&job->error);
        }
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
    for (size_t i = 0; i < map->reordered.count; i++) {
        const mu_reordered_channel *entry = &map->reordered.items[i];
        if (pose->morph_channels[entry->own.node] == entry->source) {
            pose->morph_channels[entry->own.node] = &entry->own;
        }
    }
}

void mu_rig_map_pose(const mu_rig_map *map, mu_moment moment, const mu_pose *source, mu_posed_mesh *level) {
    if (moment.clip == MU_NONE && !map->rests_otherwise) {
        mu_pose_sample(&level->pose, moment);
    } else if (moment.clip != MU_NONE && map->own_clips[moment.clip] != MU_NONE) {
        mu_pose_sample(&level->pose, (mu_moment){map->own_clips[moment.clip], moment.time});
    } else {
        follow_source(&level->pose, map, source);
    }
    mu_posed_mesh_update(level);
}
