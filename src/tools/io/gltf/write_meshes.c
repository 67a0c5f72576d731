// Meshes: vertices, indices, skin weights and morphs.
#include "tools/io/gltf/writer.h"
#include "tools/model/weights.h"

#include <stdio.h>
#include <string.h>

static void set_accessor(mu_gltf_writer *writer, json_t *object, const char *key, mu_gltf_source source) {
    mu_gltf_set_index(writer, object, key, mu_gltf_add_accessor(writer, source));
}

// Writes nothing for NULL values.
static void set_floats(mu_gltf_writer *writer, json_t *attributes, const char *name, const void *values,
                       uint32_t count, uint32_t width, mu_gltf_use use) {
    bool bounded = strcmp(name, "POSITION") == 0;
    set_accessor(writer, attributes, name,
                 (mu_gltf_source){values, count, width, MU_GLTF_FLOAT, use, bounded});
}

static void write_indices(mu_gltf_writer *writer, json_t *json, const mu_primitive *primitive) {
    mu_gltf_source source = {primitive->indices,   primitive->index_count, 1,
                             MU_GLTF_UNSIGNED_INT, MU_GLTF_FOR_INDICES,    false};
    if (primitive->vertex_count <= UINT16_MAX) { // the index 65535 would restart a strip
        uint16_t *narrow = MU_NEW(&writer->scratch, uint16_t, primitive->index_count);
        for (uint32_t i = 0; narrow && i < primitive->index_count; i++) {
            narrow[i] = (uint16_t)primitive->indices[i];
        }
        source.data = narrow;
        source.component = MU_GLTF_UNSIGNED_SHORT;
    }
    set_accessor(writer, json, "indices", source);
}

// Writes slots `4 * set` onward of a primitive's weights.
static void write_weight_set(mu_gltf_writer *writer, json_t *attributes, const mu_primitive *primitive,
                             uint32_t set) {
    size_t count = (size_t)primitive->vertex_count * 4;
    uint16_t *joints = MU_NEW(&writer->scratch, uint16_t, count);
    uint8_t *narrow = MU_NEW(&writer->scratch, uint8_t, count);
    float *weights = MU_NEW(&writer->scratch, float, count);
    if (!joints || !narrow || !weights) {
        return;
    }
    bool fits = true;
    for (size_t i = 0; i < count; i++) {
        size_t slot = 4 * set + i % 4;
        if (slot < primitive->influence_count) {
            size_t from = i / 4 * primitive->influence_count + slot;
            joints[i] = primitive->joints[from];
            narrow[i] = (uint8_t)joints[i];
            weights[i] = primitive->weights[from];
            fits &= joints[i] <= UINT8_MAX;
        }
    }
    char name[32];
    snprintf(name, sizeof name, "JOINTS_%u", set);
    set_accessor(writer, attributes, name,
                 (mu_gltf_source){fits ? (const void *)narrow : joints, primitive->vertex_count, 4,
                                  fits ? MU_GLTF_UNSIGNED_BYTE : MU_GLTF_UNSIGNED_SHORT, MU_GLTF_FOR_VERTICES,
                                  false});
    snprintf(name, sizeof name, "WEIGHTS_%u", set);
    set_floats(writer, attributes, name, weights, primitive->vertex_count, 4, MU_GLTF_FOR_VERTICES);
}

static void write_weights(mu_gltf_writer *writer, json_t *attributes, const mu_primitive *primitive) {
    uint32_t slots = primitive->influence_count;
    size_t count = (size_t)primitive->vertex_count * slots;
    mu_primitive tidy = *primitive;
    tidy.joints = MU_COPY(&writer->scratch, uint16_t, primitive->joints, count);
    tidy.weights = MU_COPY(&writer->scratch, float, primitive->weights, count);
    uint32_t most = 0;
    for (size_t at = 0; tidy.joints && tidy.weights && at < count; at += slots) {
        uint32_t used =
            mu_weights_tidy(tidy.joints + at, tidy.weights + at, slots, slots, MU_SMALLEST_WEIGHT);
        most = MU_MAX(most, used);
    }
    for (uint32_t set = 0; 4 * set < most; set++) {
        write_weight_set(writer, attributes, &tidy, set);
    }
    mu_arena_release(&writer->scratch, tidy.joints);
    mu_arena_release(&writer->scratch, tidy.weights);
}

// glTF holds COLOR_0 to 0 to 1, and a fit can overshoot.
static const float *clamped_colours(mu_gltf_writer *writer, const float *values, size_t count) {
    float *clamped = MU_NEW(&writer->scratch, float, count);
    for (size_t i = 0; clamped && i < count; i++) {
        clamped[i] = mu_clamp(values[i], 0, 1);
    }
    return clamped;
}

static const float *conformed_tangents(mu_gltf_writer *writer, const mu_primitive *primitive) {
    size_t count = (size_t)primitive->vertex_count * 4;
    const float *unit = mu_gltf_unit_vectors(writer, primitive->tangents, primitive->vertex_count, 4, 3);
    float *tangents = MU_COPY(&writer->scratch, float, unit, count);
    for (size_t i = 3; tangents && i < count; i += 4) {
        tangents[i] = tangents[i] < 0 ? -1.0F : 1.0F;
    }
    return tangents;
}

// glTF forbids a texture without its coordinates, which FBX and OBJ allow.
static void write_missing_coordinates(mu_gltf_writer *writer, json_t *json, const mu_primitive *primitive) {
    enum {
        MOST_SETS = 8
    };
    if (primitive->material == MU_NONE) {
        return;
    }
    const mu_material *material = &writer->model->materials.items[primitive->material];
    uint32_t set_count = 0;
    for (uint32_t i = 0; i < material->texture_count; i++) {
        uint32_t set = material->textures[i].uv_set;
        set_count = set < MOST_SETS ? MU_MAX(set_count, set + 1) : set_count;
    }
    for (uint32_t set = 0; set < set_count; set++) {
        char name[32];
        snprintf(name, sizeof name, "TEXCOORD_%u", set);
        if (!json_object_get(json, name)) {
            const float *zeros = MU_NEW(&writer->scratch, float, 2 * (size_t)primitive->vertex_count);
            set_floats(writer, json, name, zeros, primitive->vertex_count, 2, MU_GLTF_FOR_VERTICES);
        }
    }
}

static void write_vertices(mu_gltf_writer *writer, json_t *json, const mu_primitive *primitive) {
    uint32_t count = primitive->vertex_count;
    const float *normals = mu_gltf_unit_vectors(writer, (const float *)primitive->normals, count, 3, 3);
    set_floats(writer, json, "POSITION", primitive->positions, count, 3, MU_GLTF_FOR_VERTICES);
    set_floats(writer, json, "NORMAL", normals, count, 3, MU_GLTF_FOR_VERTICES);
    set_floats(writer, json, "TANGENT", conformed_tangents(writer, primitive), count, 4,
               MU_GLTF_FOR_VERTICES);
    for (uint32_t i = 0; i < primitive->attribute_count; i++) {
        const mu_attribute *attribute = &primitive->attributes[i];
        const float *values = attribute->values;
        if (strcmp(attribute->name, "COLOR_0") == 0) {
            values = clamped_colours(writer, values, (size_t)count * attribute->width);
        }
        set_floats(writer, json, attribute->name, values, count, attribute->width, MU_GLTF_FOR_VERTICES);
    }
    write_missing_coordinates(writer, json, primitive);
    write_weights(writer, json, primitive);
}

// three.js takes a missing array of offsets to be the base array, so if one morph has normals, all
// get them; and all get positions.
static void write_morphs(mu_gltf_writer *writer, json_t *json, const mu_primitive *primitive,
                         uint32_t morph_count) {
    uint32_t count = primitive->vertex_count;
    const mu_vec3 *zeros = MU_NEW(&writer->scratch, mu_vec3, count);
    bool has_normals = false;
    for (uint32_t i = 0; i < morph_count; i++) {
        has_normals |= primitive->normals && primitive->morphs[i].normals;
    }
    for (uint32_t i = 0; i < morph_count; i++) {
        const mu_morph *morph = &primitive->morphs[i];
        json_t *target = json_object();
        set_floats(writer, target, "POSITION", morph->positions ? morph->positions : zeros, count, 3,
                   MU_GLTF_FOR_MORPH);
        if (has_normals) {
            set_floats(writer, target, "NORMAL", morph->normals ? morph->normals : zeros, count, 3,
                       MU_GLTF_FOR_MORPH);
        }
        if (primitive->tangents) {
            set_floats(writer, target, "TANGENT", morph->tangents, count, 3, MU_GLTF_FOR_MORPH);
        }
        for (uint32_t j = 0; j < morph->attribute_count; j++) {
            const mu_attribute *offsets = &morph->attributes[j];
            if (mu_primitive_find_attribute(primitive, offsets->name)) {
                set_floats(writer, target, offsets->name, offsets->values, count, offsets->width,
                           MU_GLTF_FOR_MORPH);
            }
        }
        mu_gltf_append(writer, json, "targets", target);
    }
}

// A primitive that came from another model may name variants that this one lacks.
static void drop_dangling_variants(const mu_gltf_writer *writer, json_t *json) {
    static const char name[] = "KHR_materials_variants";
    const json_t *mappings = json_object_get(mu_gltf_extension(json, name), "mappings");
    const json_t *variants = json_object_get(mu_gltf_extension(writer->root, name), "variants");
    bool valid = true;
    for (size_t i = 0; i < json_array_size(mappings); i++) {
        const json_t *mapping = json_array_get(mappings, i);
        const json_t *chosen = json_object_get(mapping, "variants");
        valid &= mu_gltf_is_index(json_object_get(mapping, "material"),
                                  json_object_get(writer->root, "materials"));
        for (size_t j = 0; j < json_array_size(chosen); j++) {
            valid &= mu_gltf_is_index(json_array_get(chosen, j), variants);
        }
    }
    if (!valid) {
        mu_gltf_remove(json, "extensions", name);
    }
}

static json_t *write_primitive(mu_gltf_writer *writer, const mu_primitive *primitive, uint32_t morph_count) {
    json_t *json = mu_gltf_begin(writer, NULL, primitive->passthrough);
    write_vertices(writer, mu_gltf_member(writer, json, "attributes"), primitive);
    write_indices(writer, json, primitive);
    mu_gltf_set_index(writer, json, "material", primitive->material);
    if (primitive->topology != MU_TRIANGLES) {
        mu_gltf_set_integer(writer, json, "mode",
                            primitive->topology == MU_LINES ? MU_GLTF_LINES : MU_GLTF_POINTS);
    }
    if (morph_count > 0) {
        write_morphs(writer, json, primitive, morph_count);
    }
    drop_dangling_variants(writer, json);
    return json;
}

static void write_morph_list(mu_gltf_writer *writer, json_t *json, const mu_mesh *mesh) {
    bool named = false;
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        named |= mesh->morph_names[i][0] != '\0';
    }
    for (uint32_t i = 0; named && i < mesh->morph_count; i++) {
        const char *name = mesh->morph_names[i]; // Blender cannot import an empty one
        mu_gltf_append(writer, mu_gltf_member(writer, json, "extras"), "targetNames",
                       name[0] ? json_string(name) : json_sprintf("target_%u", i));
    }
    mu_gltf_set_numbers(writer, json, "weights", mesh->morph_weights, mesh->morph_count, NULL);
}

static int32_t write_mesh(mu_gltf_writer *writer, const mu_mesh *mesh) {
    json_t *json = mu_gltf_begin(writer, mesh->name, mesh->passthrough);
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        if (mesh->primitives[i].index_count > 0) {
            mu_gltf_append(writer, json, "primitives",
                           write_primitive(writer, &mesh->primitives[i], mesh->morph_count));
        }
    }
    if (!json_object_get(json, "primitives")) {
        json_decref(json);
        return MU_NONE;
    }
    write_morph_list(writer, json, mesh);
    return mu_gltf_append(writer, writer->root, "meshes", json);
}

static void mark_used(const mu_part_list *parts, bool *used) {
    for (size_t i = 0; i < parts->count; i++) {
        used[parts->items[i].mesh] = true;
    }
}

// In the model's order, so that their numbers change only if one is left out.
void mu_gltf_write_meshes(mu_gltf_writer *writer) {
    const mu_model *model = writer->model;
    bool *used = MU_NEW(&writer->scratch, bool, model->meshes.count);
    if (!used) {
        return;
    }
    mark_used(&model->other_parts, used);
    for (uint32_t i = 0; i < model->level_count; i++) {
        mark_used(&model->levels[i].parts, used);
    }
    for (size_t i = 0; i < model->meshes.count; i++) {
        writer->mesh_numbers[i] = used[i] ? write_mesh(writer, &model->meshes.items[i]) : MU_NONE;
    }
}
