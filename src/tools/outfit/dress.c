// One look of a fitted wardrobe, as a model.
#include "base/assert.h"
#include "tools/model/copy_material.h"
#include "tools/model/primitive_transform.h"
#include "tools/outfit/fitting.h"

#include <string.h>

#define UNUSED_VERTEX UINT32_MAX

mu_primitive mu_merged_level_select(mu_arena *arena, const mu_fitted_wardrobe *fitted,
                                    const mu_merged_level *merged, const uint32_t *triangles,
                                    uint32_t triangle_count, uint32_t **vertices) {
    uint32_t *new_indices = mu_arena_unset_indices(arena, merged->primitive.vertex_count);
    uint32_t *indices = MU_NEW(arena, uint32_t, 3 * (size_t)triangle_count);
    *vertices = MU_NEW(arena, uint32_t, MU_MIN(merged->primitive.vertex_count, 3 * (size_t)triangle_count));
    if (arena->failed) {
        return (mu_primitive){0};
    }
    uint32_t count = 0;
    for (size_t i = 0; i < 3 * (size_t)triangle_count; i++) {
        uint32_t vertex = merged->primitive.indices[3 * (size_t)triangles[i / 3] + i % 3];
        if (new_indices[vertex] == UNUSED_VERTEX) {
            (*vertices)[count] = vertex;
            new_indices[vertex] = count++;
        }
        indices[i] = new_indices[vertex];
    }
    mu_arena_release(arena, new_indices);
    mu_primitive primitive = mu_primitive_select(arena, &merged->primitive,
                                                 (uint32_t)fitted->morphs.names.count, *vertices, count);
    primitive.indices = indices;
    primitive.index_count = 3 * triangle_count;
    return primitive;
}

typedef struct dresser {
    muster_job *job;
    const mu_fitted_wardrobe *fitted;
    const mu_look_value *look;
    mu_model *result;
    bool *worn;  // per part
    bool *holds; // per condition
    mu_material_copier materials;
    bool uncut;
    uint32_t **origins; // per level
} dresser;

static void add_morph(mu_primitive *primitive, const mu_morph *morph, float weight) {
    for (size_t i = 0; weight != 0 && i < primitive->vertex_count; i++) {
        if (morph->positions) {
            primitive->positions[i] = mu_add_scaled(primitive->positions[i], morph->positions[i], weight);
        }
        if (morph->normals) {
            primitive->normals[i] = mu_add_scaled(primitive->normals[i], morph->normals[i], weight);
        }
        if (morph->tangents && primitive->tangents) {
            float *tangent = primitive->tangents + 4 * i;
            mu_vec3 moved =
                mu_add_scaled(mu_v3(tangent[0], tangent[1], tangent[2]), morph->tangents[i], weight);
            memcpy(tangent, &moved, sizeof moved);
        }
    }
}

static void apply_floats(const mu_fitted_wardrobe *fitted, const mu_look_value *look,
                         mu_primitive *primitive) {
    for (size_t i = 0; i < fitted->wardrobe->parameters.count; i++) {
        const char *morph = fitted->wardrobe->parameters.items[i].morph;
        uint32_t index = morph ? mu_outfit_morphs_find(&fitted->morphs, morph) : MUSTER_NONE;
        if (index < fitted->morphs.names.count) {
            add_morph(primitive, &primitive->morphs[index], look[i].numbers[0]);
        }
    }
    for (size_t i = 0;
         fitted->morphs.animated_count < fitted->morphs.names.count && i < primitive->vertex_count; i++) {
        primitive->normals[i] = mu_normalize(primitive->normals[i]);
    }
}

const mu_attribute *mu_primitive_require_colours(mu_arena *arena, mu_primitive *primitive) {
    const mu_attribute *found = mu_primitive_find_attribute(primitive, "COLOR_0");
    if (found) {
        return found;
    }
    const mu_attribute *white = mu_primitive_add_attribute(arena, primitive, "COLOR_0", 3);
    for (size_t i = 0; white && i < 3 * (size_t)primitive->vertex_count; i++) {
        white->values[i] = 1;
    }
    return white;
}

void mu_apply_look(mu_arena *arena, const mu_fitted_wardrobe *fitted, const mu_merged_level *merged,
                   const mu_look_value *look, const uint32_t *vertices, mu_primitive *primitive) {
    const mu_wardrobe *wardrobe = fitted->wardrobe;
    apply_floats(fitted, look, primitive);
    const mu_look_value *tints[MU_MAX_WARDROBE_COLOURS + 1] = {NULL};
    for (size_t i = 0, count = 0; i < wardrobe->parameters.count; i++) {
        if (wardrobe->parameters.items[i].type == MU_LOOK_COLOUR) {
            tints[++count] = &look[i];
        }
    }
    const mu_attribute *colours = NULL;
    for (size_t i = 0; i < primitive->vertex_count; i++) {
        const mu_look_value *tint = tints[merged->tints[vertices[i]]];
        colours = tint && !colours ? mu_primitive_require_colours(arena, primitive) : colours;
        for (size_t j = 0; tint && colours && j < MU_MIN(colours->width, 3); j++) {
            float *value = &colours->values[i * colours->width + j];
            *value = MU_MIN(*value * tint->numbers[j], 1);
        }
    }
}

static bool add_primitive(dresser *dressing, const mu_merged_level *merged, int32_t material,
                          uint32_t **next_triangles, mu_mesh *mesh) {
    uint32_t *triangles = *next_triangles;
    mu_arena *arena = &dressing->result->arena;
    uint32_t count = 0;
    for (uint32_t triangle = 0; triangle < merged->triangle_count; triangle++) {
        if (merged->materials[triangle] == material && dressing->holds[merged->conditions[triangle]]) {
            triangles[count++] = triangle;
        }
    }
    if (count == 0) {
        return true;
    }
    uint32_t *vertices;
    mu_primitive primitive =
        mu_merged_level_select(arena, dressing->fitted, merged, triangles, count, &vertices);
    if (!mu_job_check(dressing->job, arena) ||
        !mu_copy_material(dressing->job, &dressing->materials, material, &primitive.material) ||
        !mu_tint_far_material(dressing->job, dressing->fitted->wardrobe, merged, dressing->look,
                              dressing->result, &primitive.material)) {
        return false;
    }
    mu_apply_look(arena, dressing->fitted, merged, dressing->look, vertices, &primitive);
    mesh->primitives[mesh->primitive_count++] = primitive;
    *next_triangles += count;
    return true;
}

static bool add_level(dresser *dressing, uint32_t level) {
    const mu_fitted_wardrobe *fitted = dressing->fitted;
    mu_model *result = dressing->result;
    mu_merged_level merged = fitted->levels[level];
    merged.tucks.count = dressing->uncut ? 0 : merged.tucks.count;
    merged = mu_merged_level_tuck(&result->arena, &merged, dressing->worn, dressing->holds);
    mu_mesh mesh = {.name = "Outfit", .morph_count = fitted->morphs.animated_count};
    mesh.morph_names = fitted->morphs.names.items;
    mesh.morph_weights = fitted->morphs.weights;
    mesh.primitives = MU_NEW(&result->arena, mu_primitive, fitted->model->materials.count);
    uint32_t *triangles = dressing->origins[level] = MU_NEW(&result->arena, uint32_t, merged.triangle_count);
    bool done = mu_job_check(dressing->job, &result->arena);
    for (size_t material = 0; done && material < fitted->model->materials.count; material++) {
        done = add_primitive(dressing, &merged, (int32_t)material, &triangles, &mesh);
    }
    if (done && mesh.primitive_count == 0) {
        return MU_JOB_FAIL(dressing->job, MUSTER_ERROR_DATA,
                           "%s: what is worn hides every triangle of LOD%u; check the parts' regions",
                           fitted->wardrobe->path, level);
    }
    mu_arena_release(&result->arena, merged.primitive.positions);
    (void)MU_LIST_PUSH(&result->arena, &result->levels[level].parts,
                       (mu_part){.node = fitted->node, .mesh = (int32_t)result->meshes.count});
    (void)MU_LIST_PUSH(&result->arena, &result->meshes, mesh);
    return done && mu_job_check(dressing->job, &result->arena);
}

// Takes the morphs of float parameters, which come last, out of a clip.
static void narrow_clip(mu_arena *arena, uint32_t width, mu_clip *clip) {
    const mu_channel *channels = clip->channels;
    uint32_t count = clip->channel_count;
    clip->channels = MU_NEW(arena, mu_channel, count);
    clip->channel_count = 0;
    for (uint32_t i = 0; clip->channels && i < count; i++) {
        mu_channel channel = channels[i];
        if (channel.target == MU_MORPH_WEIGHTS) {
            size_t rows = mu_channel_value_count(&channel);
            channel.width = width;
            size_t value_count = rows * width;
            channel.values = MU_NEW(arena, float, value_count);
            for (size_t row = 0; channel.values && row < rows; row++) {
                memcpy(channel.values + row * width, channels[i].values + row * channels[i].width,
                       width * sizeof(float));
            }
        }
        if (channel.width > 0) {
            clip->channels[clip->channel_count++] = channel;
        }
    }
}

// A cap's condition asks for a second part with a model to be worn. Variants apply as ever.
static void hold_uncut(const dresser *dressing) {
    const mu_fitted_wardrobe *fitted = dressing->fitted;
    for (size_t i = 1; i < fitted->conditions.count; i++) {
        mu_wear_condition condition = fitted->conditions.items[i];
        bool counts = condition.parent == 0 || !fitted->wardrobe->parts.items[condition.part].path;
        dressing->holds[i] =
            dressing->holds[condition.parent] &&
            (counts ? dressing->worn[condition.part] == (condition.worn != 0) : !condition.worn);
    }
}

static bool dress(dresser *dressing) {
    const mu_fitted_wardrobe *fitted = dressing->fitted;
    mu_model *result = dressing->result;
    MU_ASSERT(fitted->conditions.count > 0 && result->meshes.count == 0 && result->skins.count == 0);
    result->materials.count = 0;
    result->textures.count = 0;
    result->images.count = 0;
    (void)MU_LIST_PUSH(&result->arena, &result->skins, fitted->skin);
    for (size_t i = 0; fitted->morphs.animated_count < fitted->morphs.names.count && i < result->clips.count;
         i++) {
        narrow_clip(&result->arena, fitted->morphs.animated_count, &result->clips.items[i]);
    }
    dressing->worn = MU_NEW(&result->arena, bool, fitted->wardrobe->parts.count);
    dressing->holds = MU_NEW(&result->arena, bool, fitted->conditions.count);
    bool done = mu_job_check(dressing->job, &result->arena);
    if (done) {
        mu_wardrobe_find_worn(fitted->wardrobe, dressing->look, dressing->worn);
        mu_fitted_wardrobe_evaluate(fitted, dressing->worn, dressing->holds);
    }
    if (done && dressing->uncut) {
        hold_uncut(dressing);
        result->level_count = 1;
    }
    for (uint32_t level = 0; done && level < result->level_count; level++) {
        done = add_level(dressing, level);
    }
    return done;
}

mu_model *mu_wardrobe_dress_traced(muster_job *job, const mu_fitted_wardrobe *fitted,
                                   const mu_look_value *look, bool uncut, uint32_t **origins) {
    mu_model *result = mu_model_view(job, fitted->model);
    dresser dressing = {job,
                        fitted,
                        look,
                        result,
                        .materials = {.from = fitted->model, .to = result},
                        .uncut = uncut,
                        .origins = origins};
    if (result && !dress(&dressing)) {
        muster_model_destroy(result);
        return NULL;
    }
    return result;
}

mu_model *mu_wardrobe_dress(muster_job *job, const mu_fitted_wardrobe *fitted, const mu_look_value *look) {
    uint32_t *origins[MUSTER_MAX_LEVELS];
    return mu_wardrobe_dress_traced(job, fitted, look, false, origins);
}

size_t mu_wardrobe_count_hidden(const mu_fitted_wardrobe *fitted, const mu_look_value *look, uint32_t level) {
    bool worn[MU_MAX_WARDROBE_PARTS];
    mu_wardrobe_find_worn(fitted->wardrobe, look, worn);
    const mu_merged_level *merged = &fitted->levels[level];
    size_t count = 0;
    for (uint32_t triangle = 0; triangle < merged->triangle_count; triangle++) {
        bool present = true;
        bool hidden = false;
        for (uint32_t at = merged->conditions[triangle]; at != 0; at = fitted->conditions.items[at].parent) {
            const mu_wear_condition *condition = &fitted->conditions.items[at];
            present &= !condition->worn || worn[condition->part];
            bool is_variant = !fitted->wardrobe->parts.items[condition->part].path;
            present &= condition->worn || !is_variant || !worn[condition->part];
            hidden |= !condition->worn && worn[condition->part];
        }
        count += present && hidden;
    }
    return count;
}
