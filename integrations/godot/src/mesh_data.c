#include "mesh_data.h"

#include <string.h>

#define UNUSED_VERTEX UINT32_MAX

// Godot's Mesh.ArrayType. skinning.gdshaderinc says what the custom ones hold.
enum {
    ARRAY_VERTEX,
    ARRAY_NORMAL,
    ARRAY_TANGENT,
    ARRAY_COLOR,
    ARRAY_TEX_UV,
    ARRAY_TEX_UV2,
    ARRAY_CUSTOM0,
    ARRAY_CUSTOM1,
    ARRAY_CUSTOM2,
    ARRAY_CUSTOM3,
    ARRAY_BONES,
    ARRAY_WEIGHTS,
    ARRAY_INDEX,
    ARRAY_MAX
};

// An outfit's mesh may have vertices that it does not use, and those are left out.
typedef struct builder {
    const muster_mesh *mesh;
    uint32_t *places;  // per vertex of the mesh: its number in Godot's, or UNUSED_VERTEX
    uint32_t *sources; // the reverse
    uint32_t count;
    gd_variant arrays;
    mesh_needs needs;
} builder;

static uint32_t larger(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static void *add_array(const builder *work, int slot, GDExtensionVariantType type, size_t count) {
    void *elements;
    GD_CALL(work->arrays, "set", gd_int(slot), gd_new_array(type, count, (void *)&elements));
    return elements;
}

static uint32_t index_at(const muster_mesh *mesh, uint32_t corner) {
    return mesh->index_size == 2 ? ((const uint16_t *)mesh->indices)[corner]
                                 : ((const uint32_t *)mesh->indices)[corner];
}

static void add_indices(builder *work, bool keeps_all) {
    const muster_mesh *mesh = work->mesh;
    work->places = gd_scratch(mesh->vertex_count, sizeof *work->places);
    work->sources = gd_scratch(mesh->vertex_count, sizeof *work->sources);
    for (uint32_t corner = 0; corner < mesh->index_count; corner++) {
        work->places[index_at(mesh, corner)] = 1;
    }
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        bool is_used = keeps_all || work->places[vertex];
        work->places[vertex] = is_used ? work->count : UNUSED_VERTEX;
        if (is_used) {
            work->sources[work->count++] = vertex;
        }
    }
    uint32_t *indices = add_array(work, ARRAY_INDEX, GD_TYPE(PACKED_INT32_ARRAY), mesh->index_count);
    for (uint32_t corner = 0; corner < mesh->index_count; corner++) { // Godot's front faces are clockwise
        indices[corner] = work->places[index_at(mesh, corner - corner % 3 + 2 - corner % 3)];
    }
}

// Each vertex has `floats` numbers, which make one element of the array, or else one each.
static void copy_stream(const builder *work, int slot, GDExtensionVariantType type, const void *from,
                        size_t floats) {
    size_t size = floats * sizeof(float);
    size_t width = type == GD_TYPE(PACKED_FLOAT32_ARRAY) ? floats : 1;
    char *to = from ? add_array(work, slot, type, width * work->count) : NULL;
    for (size_t i = 0; to && i < work->count; i++) {
        memcpy(to + i * size, (const char *)from + work->sources[i] * size, size);
    }
}

static void add_skin(builder *work) {
    const muster_mesh *mesh = work->mesh;
    size_t influences = mesh->influence_count;
    size_t count = 4 * (size_t)work->count;
    int32_t *bones = add_array(work, ARRAY_BONES, GD_TYPE(PACKED_INT32_ARRAY), count);
    float *weights = add_array(work, ARRAY_WEIGHTS, GD_TYPE(PACKED_FLOAT32_ARRAY), count);
    float *more_bones =
        influences > 4 ? add_array(work, ARRAY_CUSTOM2, GD_TYPE(PACKED_FLOAT32_ARRAY), count) : NULL;
    float *more_weights =
        influences > 4 ? add_array(work, ARRAY_CUSTOM3, GD_TYPE(PACKED_FLOAT32_ARRAY), count) : NULL;
    for (size_t vertex = 0; vertex < work->count; vertex++) {
        for (size_t i = 0; i < influences; i++) {
            size_t from = work->sources[vertex] * influences + i;
            size_t to = 4 * vertex + i % 4;
            work->needs.entries = larger(work->needs.entries, mesh->entries[from] + 1U);
            if (i < 4) {
                bones[to] = mesh->entries[from];
                weights[to] = mesh->weights[from];
            } else {
                more_bones[to] = mesh->entries[from];
                more_weights[to] = mesh->weights[from];
            }
        }
    }
}

static void add_colours(builder *work) {
    const muster_mesh *mesh = work->mesh;
    float *colours =
        mesh->colours ? add_array(work, ARRAY_COLOR, GD_TYPE(PACKED_COLOR_ARRAY), work->count) : NULL;
    for (size_t i = 0; colours && i < 4 * (size_t)work->count; i++) {
        // Godot rounds down on the way back to a byte.
        colours[i] = ((float)mesh->colours[4 * (size_t)work->sources[i / 4] + i % 4] + 0.25F) / UINT8_MAX;
    }
    float *tints =
        mesh->tints ? add_array(work, ARRAY_TEX_UV2, GD_TYPE(PACKED_VECTOR2_ARRAY), work->count) : NULL;
    for (size_t i = 0; tints && i < work->count; i++) {
        const uint8_t *tint = mesh->tints + 2 * (size_t)work->sources[i];
        tints[2 * i] = tint[0];
        tints[2 * i + 1] = (float)tint[1] / UINT8_MAX;
        work->needs.tints = larger(work->needs.tints, tint[1] ? tint[0] + 1U : 0);
    }
}

// As floats, since the Compatibility renderer reads only one byte of four.
static void add_dyes(builder *work) {
    size_t count = 4 * (size_t)work->count;
    float *numbers = add_array(work, ARRAY_CUSTOM0, GD_TYPE(PACKED_FLOAT32_ARRAY), count);
    float *brightness = add_array(work, ARRAY_CUSTOM1, GD_TYPE(PACKED_FLOAT32_ARRAY), count);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *dye = work->mesh->dyes + 8 * (size_t)work->sources[i / 4] + i % 4;
        numbers[i] = dye[0];
        brightness[i] = (float)(dye[4] * dye[4]) / (UINT8_MAX * UINT8_MAX);
        work->needs.tints = larger(work->needs.tints, dye[0] + 1U);
    }
}

// The texels that skinning.gdshaderinc reads by vertex, where Muster lists offsets by morph.
static gd_variant pack_morphs(builder *work) {
    const muster_mesh *mesh = work->mesh;
    const muster_morph_target *end = mesh->morph_targets + mesh->morph_target_count;
    uint32_t *next = gd_scratch(work->count, sizeof *next);
    size_t total = work->count;
    for (const muster_morph_target *target = mesh->morph_targets; target < end; target++) {
        for (uint32_t i = 0; i < target->count; i++) {
            uint32_t vertex = work->places[target->vertices[i]];
            if (vertex != UNUSED_VERTEX) {
                next[vertex]++;
                total += 2;
            }
        }
    }
    float(*texels)[4];
    gd_variant bytes = gd_new_array(GD_TYPE(PACKED_BYTE_ARRAY), total * sizeof *texels, (void *)&texels);
    for (uint32_t vertex = 0, first = work->count; vertex < work->count; vertex++) {
        uint32_t count = next[vertex];
        memcpy(texels[vertex], (float[4]){(float)(first >> 16), (float)(first & 0xFFFF), (float)count},
               sizeof *texels);
        next[vertex] = first;
        first += 2 * count;
    }
    for (const muster_morph_target *target = mesh->morph_targets; target < end; target++) {
        work->needs.morph_weights = larger(work->needs.morph_weights, target->morph + 1);
        for (uint32_t i = 0; i < target->count; i++) {
            uint32_t vertex = work->places[target->vertices[i]];
            if (vertex != UNUSED_VERTEX) {
                float(*pair)[4] = texels + next[vertex];
                memcpy(pair[0], &target->positions[i], sizeof(muster_vec3));
                pair[0][3] = (float)target->morph;
                memcpy(pair[1], target->normals ? &target->normals[i] : &(muster_vec3){0},
                       sizeof(muster_vec3));
                next[vertex] += 2;
            }
        }
    }
    return bytes;
}

static gd_variant describe_texture(const muster_world *world, const muster_texture *texture,
                                   gd_variant renderer) {
    const muster_image *image = texture->image;
    gd_variant id = gd_int((int64_t)muster_get_image_id(world, image));
    if (!gd_to_bool(GD_CALL(renderer, "has_image", id))) {
        GD_CALL(renderer, "add_image", id, gd_int(image->encoding), gd_int(image->width),
                gd_int(image->height), gd_bytes(image->data, image->size));
    }
    gd_variant fields = gd_empty(GD_TYPE(DICTIONARY));
    gd_set_field(fields, "image", id);
    gd_set_field(
        fields, "sampler",
        gd_wrap(GD_TYPE(VECTOR3I), (int32_t[]){texture->wrap[0], texture->wrap[1], texture->nearest}));
    return fields;
}

// By the names of their uniforms in surface.gdshaderinc.
static gd_variant describe_textures(const muster_world *world, const muster_mesh *mesh, gd_variant renderer) {
    const muster_material *material = mesh->material;
    const struct {
        const char *name;
        const muster_texture *texture;
    } slots[] = {
        {"albedo", &material->base_colour_texture}, {"finish", &material->metallic_roughness_texture},
        {"normal", &material->normal_texture},      {"occlusion", &material->occlusion_texture},
        {"emission", &material->emissive_texture},  {"dye", mesh->dye_mask}};
    gd_variant textures = gd_empty(GD_TYPE(DICTIONARY));
    for (size_t i = 0; i < COUNT(slots); i++) {
        if (slots[i].texture && slots[i].texture->image) {
            gd_set_field(textures, slots[i].name, describe_texture(world, slots[i].texture, renderer));
        }
    }
    return textures;
}

static void describe_material(const muster_material *material, gd_variant fields, gd_variant uniforms) {
    gd_set_field(fields, "material_name", gd_string(material->name));
    gd_set_field(fields, "alpha_mode", gd_int(material->alpha_mode));
    gd_set_field(fields, "double_sided", gd_bool(material->double_sided));
    gd_set_field(uniforms, "muster_albedo", gd_wrap(GD_TYPE(VECTOR4), material->base_colour));
    gd_set_field(uniforms, "muster_emission", gd_wrap(GD_TYPE(VECTOR3), material->emissive));
    gd_set_field(uniforms, "muster_metallic", gd_float(material->metallic));
    gd_set_field(uniforms, "muster_roughness", gd_float(material->roughness));
    gd_set_field(uniforms, "muster_alpha_cutoff", gd_float(material->alpha_cutoff));
}

gd_variant describe_mesh(const muster_world *world, const muster_batch *batch, gd_variant renderer,
                         mesh_needs *needs) {
    const muster_mesh *mesh = batch->mesh;
    builder work = {mesh, .arrays = gd_empty(GD_TYPE(ARRAY))};
    GD_CALL(work.arrays, "resize", gd_int(ARRAY_MAX));
    add_indices(&work, batch->dynamic != NULL);
    copy_stream(&work, ARRAY_VERTEX, GD_TYPE(PACKED_VECTOR3_ARRAY), mesh->positions, 3);
    copy_stream(&work, ARRAY_NORMAL, GD_TYPE(PACKED_VECTOR3_ARRAY), mesh->normals, 3);
    copy_stream(&work, ARRAY_TANGENT, GD_TYPE(PACKED_FLOAT32_ARRAY), mesh->tangents, 4);
    copy_stream(&work, ARRAY_TEX_UV, GD_TYPE(PACKED_VECTOR2_ARRAY), mesh->uvs, 2);
    add_colours(&work);
    if (mesh->dyes) {
        add_dyes(&work);
    }
    gd_variant fields = gd_empty(GD_TYPE(DICTIONARY));
    gd_variant uniforms = gd_empty(GD_TYPE(DICTIONARY));
    if (!batch->dynamic && mesh->influence_count > 0) {
        add_skin(&work);
        gd_set_field(uniforms, "muster_influences", gd_int(mesh->influence_count));
    }
    if (!batch->dynamic && mesh->morph_target_count > 0) {
        gd_set_field(fields, "morphs", pack_morphs(&work));
    }
    gd_set_field(uniforms, "muster_has_tangents", gd_bool(mesh->tangents != NULL));
    gd_set_field(uniforms, "muster_has_tints", gd_bool(mesh->tints != NULL));
    gd_set_field(uniforms, "muster_has_dyes", gd_bool(mesh->dyes != NULL));
    describe_material(mesh->material, fields, uniforms);
    gd_set_field(fields, "name", gd_format("%s_LOD%u", mesh->name, batch->level));
    gd_set_field(fields, "arrays", work.arrays);
    gd_set_field(fields, "uniforms", uniforms);
    gd_set_field(fields, "textures", describe_textures(world, mesh, renderer));
    *needs = work.needs;
    return fields;
}
