// One set of morphs for the body and everything worn, matched by name.
#include "tools/outfit/assembly.h"

#include "base/assert.h"
#include "tools/garment/garment_fit.h"
#include "tools/model/posed_mesh.h"
#include "tools/support/sort.h"

#include <stdlib.h>
#include <string.h>

static uint32_t find_morph(const mu_mesh *mesh, const char *name) {
    return (uint32_t)mu_names_find(MU_NAMES("morph", mesh->morph_names, mesh->morph_count), name);
}

static bool is_parameter(const mu_wardrobe *wardrobe, const char *morph) {
    for (size_t i = 0; i < wardrobe->parameters.count; i++) {
        const char *other = wardrobe->parameters.items[i].morph;
        if (other && strcmp(other, morph) == 0) {
            return true;
        }
    }
    return false;
}

static bool has_morph(const mu_model *model, const char *name) {
    for (size_t i = 0; i < model->levels[0].parts.count; i++) {
        const mu_mesh *mesh = &model->meshes.items[model->levels[0].parts.items[i].mesh];
        if (find_morph(mesh, name) < mesh->morph_count) {
            return true;
        }
    }
    return false;
}

// A part that was fitted as a garment has the same vertices, but in the body's space.
static mu_vec3 *offsets_in_own_space(mu_arena *arena, const mu_posed_mesh *own, const mu_posed_mesh *garment,
                                     uint32_t submesh, const mu_vec3 *offsets) {
    const mu_submesh *to = &own->surface.submeshes[submesh];
    mu_vec3 *converted = offsets ? MU_NEW(arena, mu_vec3, to->primitive->vertex_count) : NULL;
    for (uint32_t i = 0; converted && i < to->primitive->vertex_count; i++) {
        uint32_t vertex = to->first_vertex + i;
        mu_matrix to_world = mu_surface_vertex_matrix(&garment->surface, garment->palette, vertex);
        mu_matrix skinning = mu_surface_vertex_matrix(&own->surface, own->palette, vertex);
        mu_matrix to_own;
        (void)mu_matrix_invert(&skinning, &to_own);
        converted[i] = mu_matrix_vector(&to_own, mu_matrix_vector(&to_world, offsets[i]));
    }
    return converted;
}

// Gives each part a mesh of its own, with the `names` as further morphs that move nothing.
static bool add_morphs(muster_job *job, mu_model *view, const char **names, uint32_t count) {
    mu_arena *arena = &view->arena;
    for (size_t i = 0; i < view->levels[0].parts.count; i++) {
        mu_part *part = &view->levels[0].parts.items[i];
        mu_mesh old = view->meshes.items[part->mesh];
        mu_mesh mesh = old;
        mesh.morph_count += count;
        mesh.morph_names = MU_NEW(arena, const char *, mesh.morph_count);
        mesh.morph_weights = MU_NEW(arena, float, mesh.morph_count);
        mesh.primitives = MU_COPY(arena, mu_primitive, old.primitives, old.primitive_count);
        for (uint32_t j = 0; !arena->failed && j < mesh.primitive_count; j++) {
            mu_primitive *primitive = &mesh.primitives[j];
            primitive->positions = MU_COPY(arena, mu_vec3, primitive->positions, primitive->vertex_count);
            primitive->morphs = MU_NEW(arena, mu_morph, mesh.morph_count);
            for (uint32_t k = 0; !arena->failed && k < old.morph_count; k++) {
                primitive->morphs[k] = old.primitives[j].morphs[k];
            }
        }
        const float *weights = part->morph_weights ? part->morph_weights : old.morph_weights;
        for (uint32_t k = 0; !arena->failed && k < mesh.morph_count; k++) {
            mesh.morph_names[k] = k < old.morph_count ? old.morph_names[k] : names[k - old.morph_count];
            mesh.morph_weights[k] = k < old.morph_count ? weights[k] : 0;
        }
        *part = (mu_part){.node = part->node, .mesh = (int32_t)view->meshes.count, .skin = part->skin};
        (void)MU_LIST_PUSH(arena, &view->meshes, mesh);
    }
    return mu_job_check(job, arena);
}

static void copy_morph(mu_model *view, const mu_posed_mesh *own, const mu_model *garment_model,
                       const mu_posed_mesh *garment, const char *name) {
    for (uint32_t i = 0; i < own->surface.submesh_count; i++) {
        const mu_submesh *from = &garment->surface.submeshes[i];
        const mu_submesh *to = &own->surface.submeshes[i];
        const mu_mesh *garment_mesh = &garment_model->meshes.items[from->part.mesh];
        uint32_t morph = find_morph(garment_mesh, name);
        if (morph >= from->morph_count) {
            continue;
        }
        mu_vec3 *offsets =
            offsets_in_own_space(&view->arena, own, garment, i, from->primitive->morphs[morph].positions);
        to->primitive->morphs[find_morph(&view->meshes.items[to->part.mesh], name)].positions = offsets;
        // The part was modelled over the body with the morph at its rest weight.
        mu_vec3 *positions = to->primitive->positions;
        for (uint32_t vertex = 0; offsets && vertex < to->primitive->vertex_count; vertex++) {
            positions[vertex] =
                mu_add_scaled(positions[vertex], offsets[vertex], -garment_mesh->morph_weights[morph]);
        }
    }
}

bool mu_assembly_transfer_morphs(muster_job *job, const mu_wardrobe_assembly *assembly, mu_model *view) {
    const char *missing[MU_MAX_WARDROBE_PARAMETERS];
    uint32_t count = 0;
    for (size_t i = 0; i < assembly->wardrobe->parameters.count; i++) {
        const char *morph = assembly->wardrobe->parameters.items[i].morph;
        if (morph && has_morph(assembly->body, morph) && !has_morph(view, morph)) {
            missing[count++] = morph;
        }
    }
    if (count == 0) {
        return true;
    }
    mu_arena scratch = mu_job_arena(job);
    mu_garment_fit fit;
    bool is_fitted = mu_garment_fit_init_for(MU_FIT_MORPHS, job, assembly->body, view, NULL, &fit) &&
                     mu_garment_restore_rest(&fit, fit.garment);
    const mu_model *garment_model = fit.garment;
    mu_posed_mesh own;
    mu_posed_mesh garment;
    bool done = is_fitted && add_morphs(job, view, missing, count) &&
                mu_posed_mesh_init(job, &scratch, view, &view->levels[0], 0, &own) &&
                mu_posed_mesh_init(job, &scratch, garment_model, &garment_model->levels[0], 0, &garment);
    for (uint32_t i = 0; done && i < count; i++) {
        copy_morph(view, &own, garment_model, &garment, missing[i]);
    }
    mu_arena_clear(&scratch);
    mu_garment_fit_release(&fit);
    return done && mu_job_check(job, &view->arena);
}

// Gives morphs that have no name, or the name of an earlier one, a name from their index.
static void name_morphs(mu_arena *arena, mu_mesh *mesh, const char *prefix) {
    mesh->morph_names = MU_COPY(arena, const char *, mesh->morph_names, mesh->morph_count);
    for (uint32_t i = 0; !arena->failed && i < mesh->morph_count; i++) {
        if (!mesh->morph_names[i][0] || find_morph(mesh, mesh->morph_names[i]) < i) {
            mesh->morph_names[i] = mu_arena_format(arena, "%s.%u", prefix, i);
        }
    }
}

// What the unnamed morphs of a level's part are named after: its mesh in LOD0, or else its number.
static const char *morph_prefix(mu_model *body, size_t part) {
    const mu_part_list *finest = &body->levels[0].parts;
    const char *name = part < finest->count ? body->meshes.items[finest->items[part].mesh].name : "";
    bool usable = name[0] != '\0';
    for (size_t i = 0; usable && i < part; i++) {
        usable = strcmp(body->meshes.items[finest->items[i].mesh].name, name) != 0;
    }
    return usable ? name : mu_arena_format(&body->arena, "mesh%zu", part);
}

bool mu_name_body_morphs(muster_job *job, mu_model *body) {
    for (const mu_level *level = body->levels; level < body->levels + body->level_count; level++) {
        for (size_t i = 0; i < level->parts.count; i++) {
            name_morphs(&body->arena, &body->meshes.items[level->parts.items[i].mesh], morph_prefix(body, i));
        }
    }
    return mu_job_check(job, &body->arena);
}

static void list_morphs(mu_wardrobe_assembly *assembly, bool of_parameters) {
    mu_model *model = assembly->model;
    for (size_t i = 0; i < model->meshes.count; i++) {
        const mu_mesh *mesh = &model->meshes.items[i];
        for (uint32_t j = 0; j < mesh->morph_count; j++) {
            const char *name = mesh->morph_names[j];
            if (is_parameter(assembly->wardrobe, name) == of_parameters &&
                mu_outfit_morphs_find(&assembly->morphs, name) == assembly->morphs.names.count) {
                assembly->morphs.weights[assembly->morphs.names.count] =
                    of_parameters ? 0 : mesh->morph_weights[j];
                (void)MU_LIST_PUSH(&model->arena, &assembly->morphs.names, name);
            }
        }
    }
}

static bool check_parameters(muster_job *job, const mu_wardrobe_assembly *assembly) {
    mu_names morphs = MU_NAMES("morph", assembly->morphs.names.items, assembly->morphs.names.count);
    for (size_t i = 0; i < assembly->wardrobe->parameters.count; i++) {
        const mu_wardrobe_parameter *parameter = &assembly->wardrobe->parameters.items[i];
        if (!parameter->morph || parameter->morph_is_optional ||
            mu_names_find(morphs, parameter->morph) < morphs.count) {
            continue;
        }
        if (morphs.count == 0) {
            return MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                               "%s: there are no morphs, so not '%s' either; export the body with them",
                               parameter->origin, parameter->morph);
        }
        return MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: no morph is named '%s'; did you mean '%s'?",
                           parameter->origin, parameter->morph, mu_names_nearest(morphs, parameter->morph));
    }
    return true;
}

// The mesh of the body whose morphs a channel moves, or NULL.
static const mu_mesh *find_animated_mesh(const mu_model *model, const mu_channel *channel) {
    for (size_t i = 0; channel->target == MU_MORPH_WEIGHTS && i < model->levels[0].parts.count; i++) {
        const mu_part *part = &model->levels[0].parts.items[i];
        if (part->node == channel->node && model->meshes.items[part->mesh].morph_count == channel->width) {
            return &model->meshes.items[part->mesh];
        }
    }
    return NULL;
}

// Gives the channel the keys of all the clip's morph channels. Returns whether they all share them.
static bool merge_keys(mu_model *model, const mu_clip *clip, mu_channel *merged) {
    MU_LIST(float) times = {0};
    bool shared = true;
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        const mu_channel *channel = &clip->channels[i];
        if (!find_animated_mesh(model, channel)) {
            continue;
        }
        if (merged->key_count == 0) {
            merged->interpolation = channel->interpolation;
            merged->key_count = channel->key_count;
            merged->times = channel->times;
        }
        shared = shared && channel->interpolation == merged->interpolation &&
                 channel->key_count == merged->key_count &&
                 memcmp(channel->times, merged->times, merged->key_count * sizeof(float)) == 0;
        for (uint32_t key = 0; key < channel->key_count; key++) {
            // A step needs a key just before it, to stay sharp among linear keys.
            if (channel->interpolation == MU_STEP && key > 0) {
                (void)MU_LIST_PUSH(&model->arena, &times, nextafterf(channel->times[key], 0));
            }
            (void)MU_LIST_PUSH(&model->arena, &times, channel->times[key]);
        }
    }
    if (shared || model->arena.failed) {
        return shared;
    }
    qsort(times.items, times.count, sizeof *times.items, mu_compare_floats);
    *merged = (mu_channel){merged->node, MU_MORPH_WEIGHTS, MU_LINEAR, merged->width, .times = times.items};
    for (size_t i = 0; i < times.count; i++) {
        if (i == 0 || times.items[i] > merged->times[merged->key_count - 1]) {
            merged->times[merged->key_count++] = times.items[i];
        }
    }
    return false;
}

static void fill_columns(mu_wardrobe_assembly *assembly, const mu_channel *channel, bool same_keys,
                         mu_channel *merged) {
    const mu_mesh *mesh = find_animated_mesh(assembly->model, channel);
    float *sampled = mesh ? MU_NEW(&assembly->model->arena, float, channel->width) : NULL;
    size_t rows = mu_channel_value_count(merged);
    for (size_t row = 0; sampled && row < rows; row++) {
        if (!same_keys) {
            mu_channel_sample(channel, merged->times[row], sampled);
        }
        const float *values = same_keys ? channel->values + row * channel->width : sampled;
        for (uint32_t i = 0; i < channel->width; i++) {
            size_t column = mu_outfit_morphs_find(&assembly->morphs, mesh->morph_names[i]);
            if (column < assembly->morphs.animated_count) {
                merged->values[row * merged->width + column] = values[i];
            }
        }
    }
}

// Replaces a clip's morph channels by one on the assembly's node.
static void merge_channels(mu_wardrobe_assembly *assembly, mu_clip *clip) {
    mu_arena *arena = &assembly->model->arena;
    mu_channel merged = {assembly->node, MU_MORPH_WEIGHTS, .width = (uint32_t)assembly->morphs.names.count};
    bool same_keys = merge_keys(assembly->model, clip, &merged);
    size_t rows_per_key = merged.interpolation == MU_CUBIC ? 3 : 1;
    size_t value_count = rows_per_key * merged.key_count * merged.width;
    merged.values = MU_NEW(arena, float, value_count);
    mu_channel *channels = MU_NEW(arena, mu_channel, clip->channel_count);
    if (arena->failed) {
        return;
    }
    for (size_t key = 0; key < merged.key_count; key++) {
        float *value = merged.values + (key * rows_per_key + rows_per_key / 2) * merged.width;
        memcpy(value, assembly->morphs.weights, merged.width * sizeof *value);
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        if (clip->channels[i].target == MU_MORPH_WEIGHTS) {
            fill_columns(assembly, &clip->channels[i], same_keys, &merged);
        } else {
            channels[count++] = clip->channels[i];
        }
    }
    if (merged.key_count > 0) {
        channels[count++] = merged;
    }
    clip->channels = channels;
    clip->channel_count = count;
}

static void widen_mesh(mu_wardrobe_assembly *assembly, mu_mesh *mesh) {
    uint32_t count = (uint32_t)assembly->morphs.names.count;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        mu_morph *morphs = MU_NEW(&assembly->model->arena, mu_morph, count);
        for (uint32_t j = 0; morphs && j < mesh->morph_count; j++) {
            morphs[mu_outfit_morphs_find(&assembly->morphs, mesh->morph_names[j])] =
                mesh->primitives[i].morphs[j];
        }
        mesh->primitives[i].morphs = morphs;
    }
    mesh->morph_count = count;
    mesh->morph_names = assembly->morphs.names.items;
    mesh->morph_weights = assembly->morphs.weights;
}

bool mu_assembly_merge_morphs(muster_job *job, mu_wardrobe_assembly *assembly) {
    mu_model *model = assembly->model;
    MU_ASSERT(!assembly->morphs.weights);
    size_t most = 0;
    for (size_t i = 0; i < model->meshes.count; i++) {
        mu_mesh *mesh = &model->meshes.items[i];
        name_morphs(&model->arena, mesh, mesh->name);
        most += mesh->morph_count;
    }
    assembly->morphs.weights = MU_NEW(&model->arena, float, most);
    if (!mu_job_check(job, &model->arena)) {
        return false;
    }
    list_morphs(assembly, false);
    assembly->morphs.animated_count = (uint32_t)assembly->morphs.names.count;
    list_morphs(assembly, true);
    if (!mu_job_check(job, &model->arena) || !check_parameters(job, assembly)) {
        return false;
    }
    for (size_t i = 0; i < model->clips.count; i++) {
        merge_channels(assembly, &model->clips.items[i]);
    }
    for (size_t i = 0; i < model->meshes.count; i++) {
        widen_mesh(assembly, &model->meshes.items[i]);
    }
    for (uint32_t level = 0; level < model->level_count; level++) {
        for (size_t i = 0; i < model->levels[level].parts.count; i++) {
            model->levels[level].parts.items[i].node = assembly->node;
        }
    }
    return mu_job_check(job, &model->arena);
}
