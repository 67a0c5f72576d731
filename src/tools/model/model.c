#include "tools/model/model.h"

#include "base/assert.h"
#include "tools/model/name_match.h"

#include <string.h>

mu_model *mu_model_create(muster_job *job, const char *path) {
    mu_arena arena = mu_job_arena(job);
    mu_model *model = MU_NEW(&arena, mu_model, 1);
    const char *kept_path = mu_arena_string(&arena, path);
    if (!mu_job_check(job, &arena)) {
        mu_arena_clear(&arena);
        return NULL;
    }
    *model = (mu_model){.arena = arena, .path = kept_path, .level_count = 1};
    return model;
}

void muster_model_destroy(muster_model *model) {
    if (model) {
        mu_arena_clear(&model->arena);
    }
}

#define DETACH_LIST(arena, list)                                                                             \
    ((list).items = mu_arena_copy(arena, (list).items, (list).count, sizeof *(list).items),                  \
     (list).capacity = (list).count)

mu_model *mu_model_view(muster_job *job, const mu_model *source) {
    mu_model *view = mu_model_create(job, source->path);
    if (!view) {
        return NULL;
    }
    mu_arena own = view->arena;
    *view = *source;
    view->arena = own;
    mu_arena *arena = &view->arena;
    DETACH_LIST(arena, view->nodes);
    DETACH_LIST(arena, view->skins);
    DETACH_LIST(arena, view->meshes);
    DETACH_LIST(arena, view->materials);
    DETACH_LIST(arena, view->textures);
    DETACH_LIST(arena, view->images);
    DETACH_LIST(arena, view->clips);
    DETACH_LIST(arena, view->empty_clips);
    DETACH_LIST(arena, view->other_parts);
    for (uint32_t i = 0; i < MUSTER_MAX_LEVELS; i++) {
        DETACH_LIST(arena, view->levels[i].parts);
    }
    if (!mu_job_check(job, arena)) {
        muster_model_destroy(view);
        return NULL;
    }
    return view;
}

int32_t *mu_model_node_order(const mu_model *model, mu_arena *arena) {
    int32_t count = (int32_t)model->nodes.count;
    const mu_node *nodes = model->nodes.items;
    int32_t *order = MU_NEW(arena, int32_t, count);
    int32_t *links = MU_NEW(arena, int32_t, 2 * (size_t)count + 1);
    if (!order || !links) {
        return NULL;
    }
    int32_t *first_child = links + 1; // so that MU_NONE indexes the first root
    int32_t *next_sibling = first_child + count;
    for (int32_t node = MU_NONE; node < count; node++) {
        first_child[node] = MU_NONE;
    }
    for (int32_t node = count - 1; node >= 0; node--) {
        next_sibling[node] = first_child[nodes[node].parent];
        first_child[nodes[node].parent] = node;
    }
    size_t ordered = 0;
    for (int32_t node = first_child[MU_NONE]; node != MU_NONE;) {
        order[ordered++] = node;
        int32_t next = first_child[node];
        for (; next == MU_NONE && node != MU_NONE; node = nodes[node].parent) {
            next = next_sibling[node];
        }
        node = next;
    }
    MU_ASSERT(ordered == model->nodes.count); // or there is a cycle
    mu_arena_release(arena, links);
    return order;
}

bool *mu_joint_flags(const mu_model *model, mu_arena *arena) {
    bool *flags = MU_NEW(arena, bool, model->nodes.count);
    for (size_t i = 0; flags && i < model->skins.count; i++) {
        const mu_skin *skin = &model->skins.items[i];
        for (uint32_t j = 0; j < skin->joint_count; j++) {
            flags[skin->joints[j]] = true;
        }
    }
    return flags;
}

bool mu_model_is_joint(const mu_model *model, int32_t node) {
    for (size_t i = 0; i < model->skins.count; i++) {
        const mu_skin *skin = &model->skins.items[i];
        for (uint32_t j = 0; j < skin->joint_count; j++) {
            if (skin->joints[j] == node) {
                return true;
            }
        }
    }
    return false;
}

bool mu_model_holds_mesh(const mu_model *model, int32_t node) {
    for (const mu_level *level = model->levels; level < model->levels + model->level_count; level++) {
        for (size_t i = 0; i < level->parts.count; i++) {
            if (level->parts.items[i].node == node) {
                return true;
            }
        }
    }
    return false;
}

bool mu_model_find_clip(muster_job *job, const mu_model *model, const char *name, int32_t *clip) {
    mu_names clips = MU_NAMES("clip", model->clips.items, model->clips.count);
    mu_names empty = MU_NAMES("clip", model->empty_clips.items, model->empty_clips.count);
    if (mu_names_find(clips, name) == clips.count && mu_names_find(empty, name) < empty.count) {
        mu_warn(job, "%s: '%s' has no keys, so it is the rest pose", model->path, name);
        *clip = MU_NONE;
        return true;
    }
    uint32_t found;
    if (!mu_match_clip(clips, name, &found, &job->error)) {
        return MU_JOB_FAIL(job, job->error.status, "%s: %s", model->path, job->error.message);
    }
    *clip = (int32_t)found;
    return true;
}

static size_t count_in_level(const mu_model *model, const mu_level *level, bool triangles) {
    size_t count = 0;
    for (size_t i = 0; i < level->parts.count; i++) {
        const mu_mesh *mesh = &model->meshes.items[level->parts.items[i].mesh];
        for (uint32_t j = 0; j < mesh->primitive_count; j++) {
            const mu_primitive *primitive = &mesh->primitives[j];
            if (primitive->topology == MU_TRIANGLES) {
                count += triangles ? primitive->index_count / 3 : primitive->vertex_count;
            }
        }
    }
    return count;
}

size_t mu_level_triangle_count(const mu_model *model, const mu_level *level) {
    return count_in_level(model, level, true);
}

size_t mu_level_vertex_count(const mu_model *model, const mu_level *level) {
    return count_in_level(model, level, false);
}

static uint32_t slots_in_use(const mu_primitive *primitive) {
    uint32_t most = 0;
    for (size_t slot = 0; slot < (size_t)primitive->vertex_count * primitive->influence_count; slot++) {
        if (primitive->weights[slot] > 0) {
            most = MU_MAX(most, (uint32_t)(slot % primitive->influence_count) + 1);
        }
    }
    return most;
}

uint32_t mu_level_influence_count(const mu_model *model, const mu_level *level) {
    uint32_t most = 0;
    for (size_t i = 0; i < level->parts.count; i++) {
        const mu_part *part = &level->parts.items[i];
        const mu_mesh *mesh = &model->meshes.items[part->mesh];
        for (uint32_t j = 0; part->skin != MU_NONE && j < mesh->primitive_count; j++) {
            uint32_t slots = slots_in_use(&mesh->primitives[j]);
            most = MU_MAX(most, slots);
        }
    }
    return most;
}

mu_material mu_material_default(void) {
    return (mu_material){.name = "",
                         .base_colour = {1, 1, 1, 1},
                         .metallic = 1,
                         .roughness = 1,
                         .alpha_cutoff = 0.5F,
                         .normal_scale = 1,
                         .occlusion_strength = 1};
}

const mu_texture_use *mu_material_find_texture(const mu_material *material, const char *slot) {
    for (uint32_t i = 0; i < material->texture_count; i++) {
        if (strcmp(material->textures[i].slot, slot) == 0) {
            return &material->textures[i];
        }
    }
    return NULL;
}

bool mu_texture_uses_align(const mu_texture_use *a, const mu_texture_use *b) {
    bool aligned = a->uv_set == b->uv_set && a->transformed == b->transformed;
    for (size_t i = 0; a->transformed && i < 6; i++) {
        aligned &= a->uv_transform[i / 3][i % 3] == b->uv_transform[i / 3][i % 3];
    }
    return aligned;
}

const mu_attribute *mu_primitive_find_attribute(const mu_primitive *primitive, const char *name) {
    for (uint32_t i = 0; i < primitive->attribute_count; i++) {
        if (strcmp(primitive->attributes[i].name, name) == 0) {
            return &primitive->attributes[i];
        }
    }
    return NULL;
}

void mu_clip_update_range(mu_clip *clip) {
    clip->start = 0;
    clip->end = 0;
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        const mu_channel *channel = &clip->channels[i];
        float first = channel->times[0];
        float last = channel->times[channel->key_count - 1];
        clip->start = i == 0 ? first : MU_MIN(clip->start, first);
        clip->end = i == 0 ? last : MU_MAX(clip->end, last);
    }
}
