// Meshes: vertices, indices, skin weights and morphs.
#include "tools/io/common/limits.h"
#include "tools/io/gltf/reader.h"
#include "tools/model/primitive_transform.h"
#include "tools/model/weights.h"
#include "tools/support/text.h"

#include <stdio.h>
#include <string.h>

// One of a primitive's or a morph's arrays. NULL if it is absent, or on failure. A `*width` of zero
// accepts any vector, and is set.
static float *read_vertex_array(mu_gltf_reader *reader, const json_t *attributes, const char *name,
                                uint32_t vertex_count, uint32_t *width, bool keep) {
    int32_t accessor = mu_gltf_index(reader, attributes, name, "accessors");
    mu_gltf_array array;
    if (accessor == MU_NONE || !mu_gltf_floats(reader, accessor, keep, &array)) {
        return NULL;
    }
    if (array.count != vertex_count) {
        mu_gltf_report(reader, "%s has %u elements for %u vertices", name, array.count, vertex_count);
        return NULL;
    }
    if (*width ? array.width != *width : array.width > 4) {
        mu_gltf_report(reader, "%s has the wrong type, %s", name, mu_gltf_type_name(array.width));
        return NULL;
    }
    *width = array.width;
    return array.values;
}

static mu_vec3 *read_vectors(mu_gltf_reader *reader, const json_t *attributes, const char *name,
                             uint32_t vertex_count) {
    return (mu_vec3 *)read_vertex_array(reader, attributes, name, vertex_count, &(uint32_t){3}, true);
}

static bool has_own_field(const char *name) {
    static const char *const names[] = {"POSITION", "NORMAL", "TANGENT", NULL};
    return mu_gltf_find_name(names, name) != MU_NONE || mu_text_starts_with(name, "JOINTS_") ||
           mu_text_starts_with(name, "WEIGHTS_");
}

static mu_attribute *read_other_attributes(mu_gltf_reader *reader, json_t *attributes, uint32_t vertex_count,
                                           uint32_t *count) {
    MU_LIST(mu_attribute) list = {0};
    for (void *at = json_object_iter(attributes); at; at = json_object_iter_next(attributes, at)) {
        const char *name = json_object_iter_key(at);
        if (has_own_field(name)) {
            continue;
        }
        mu_attribute attribute = {.name = mu_arena_string(reader->arena, name),
                                  .width = mu_text_starts_with(name, "TEXCOORD_") ? 2 : 0};
        attribute.values = read_vertex_array(reader, attributes, name, vertex_count, &attribute.width, true);
        if (attribute.values && mu_text_starts_with(name, "COLOR_") && attribute.width < 3) {
            mu_gltf_report(reader, "%s has fewer than three components", name);
        }
        MU_LIST_PUSH(reader->arena, &list, attribute);
    }
    *count = (uint32_t)list.count;
    return list.items;
}

static bool has_weight_set(const json_t *attributes, uint32_t set) {
    char name[32];
    snprintf(name, sizeof name, "JOINTS_%u", set);
    return json_object_get(attributes, name) != NULL;
}

static bool read_weight_set(mu_gltf_reader *reader, const json_t *attributes, uint32_t set,
                            mu_primitive *primitive) {
    char name[32];
    uint32_t width = 4;
    snprintf(name, sizeof name, "JOINTS_%u", set);
    const float *joints = read_vertex_array(reader, attributes, name, primitive->vertex_count, &width, false);
    snprintf(name, sizeof name, "WEIGHTS_%u", set);
    const float *weights =
        read_vertex_array(reader, attributes, name, primitive->vertex_count, &width, false);
    if (!joints || !weights) {
        return MU_GLTF_FAIL(reader, "JOINTS_%u has no %s", set, name);
    }
    for (size_t i = 0; i < (size_t)primitive->vertex_count * 4; i++) {
        size_t slot = i / 4 * primitive->influence_count + set * 4 + i % 4;
        if (joints[i] < 0 || joints[i] > UINT16_MAX) {
            return MU_GLTF_FAIL(reader, "vertex %zu has a joint index that is out of range", i / 4);
        }
        primitive->joints[slot] = (uint16_t)joints[i];
        primitive->weights[slot] = MU_MIN(weights[i], 1e30F); // so that merging them cannot overflow
    }
    return true;
}

// Tidies every vertex, then drops the slots that none uses.
static void tidy_weights(mu_primitive *primitive) {
    size_t slots = primitive->influence_count;
    uint32_t most = 1;
    for (size_t i = 0; i < primitive->vertex_count; i++) {
        uint32_t used = mu_weights_tidy(primitive->joints + i * slots, primitive->weights + i * slots,
                                        (uint32_t)slots, (uint32_t)slots, 0);
        most = MU_MAX(most, used);
    }
    for (size_t i = 0; most < slots && i < primitive->vertex_count; i++) {
        memmove(primitive->joints + i * most, primitive->joints + i * slots, most * sizeof(uint16_t));
        memmove(primitive->weights + i * most, primitive->weights + i * slots, most * sizeof(float));
    }
    primitive->influence_count = most;
}

static void read_weights(mu_gltf_reader *reader, const json_t *attributes, mu_primitive *primitive) {
    uint32_t set_count = 0;
    while (has_weight_set(attributes, set_count)) {
        set_count++;
    }
    if (set_count == 0 ||
        !mu_gltf_within_limit(reader, 4 * set_count, MU_MAX_INFLUENCES, "influences per vertex")) {
        return;
    }
    primitive->influence_count = 4 * set_count;
    uint64_t slots = (uint64_t)primitive->vertex_count * primitive->influence_count;
    primitive->joints = mu_gltf_unpack_space(reader, reader->arena, slots, sizeof(uint16_t));
    primitive->weights = mu_gltf_unpack_space(reader, reader->arena, slots, sizeof(float));
    for (uint32_t set = 0; set < set_count; set++) {
        if (!mu_gltf_ok(reader) || !read_weight_set(reader, attributes, set, primitive)) {
            return;
        }
    }
    tidy_weights(primitive);
}

static bool read_vertices(mu_gltf_reader *reader, json_t *attributes, mu_primitive *primitive) {
    int32_t accessor = mu_gltf_required_index(reader, attributes, "POSITION", "accessors");
    uint32_t declared = mu_gltf_integer(reader, mu_gltf_element(reader, "accessors", accessor), "count", 0);
    mu_gltf_array positions;
    if (!mu_gltf_within_limit(reader, declared, MU_MAX_VERTICES, "vertices") ||
        !mu_gltf_floats(reader, accessor, true, &positions)) {
        return false;
    }
    uint32_t count = positions.count;
    primitive->vertex_count = count;
    primitive->positions = read_vectors(reader, attributes, "POSITION", count);
    primitive->normals = read_vectors(reader, attributes, "NORMAL", count);
    primitive->tangents = read_vertex_array(reader, attributes, "TANGENT", count, &(uint32_t){4}, true);
    primitive->attributes = read_other_attributes(reader, attributes, count, &primitive->attribute_count);
    read_weights(reader, attributes, primitive);
    return mu_gltf_ok(reader);
}

// Which of a strip's, a fan's or a loop's `count` indices stands at position `at` of the equal list.
static uint32_t source_of_corner(mu_gltf_mode mode, uint32_t at, uint32_t count) {
    uint32_t triangle = at / 3;
    uint32_t corner = at % 3;
    switch (mode) {
    case MU_GLTF_TRIANGLE_STRIP:
        return triangle + (triangle % 2 && corner ? 3 - corner : corner);
    case MU_GLTF_TRIANGLE_FAN:
        return corner == 2 ? 0 : triangle + corner + 1;
    default:
        return (at / 2 + at % 2) % count;
    }
}

static void turn_into_list(mu_gltf_reader *reader, mu_gltf_mode mode, mu_primitive *primitive) {
    uint32_t count = primitive->index_count;
    if (mode == MU_GLTF_POINTS || mode == MU_GLTF_LINES || mode == MU_GLTF_TRIANGLES) {
        static const uint32_t corners[] = {[MU_TRIANGLES] = 3, [MU_LINES] = 2, [MU_POINTS] = 1};
        primitive->index_count -= count % corners[primitive->topology];
        return;
    }
    uint32_t list_count = count < 3 ? 0 : 3 * (count - 2);
    if (primitive->topology == MU_LINES) {
        list_count = count < 2 ? 0 : 2 * (count - (mode == MU_GLTF_LINE_STRIP));
    }
    uint32_t *list = mu_gltf_unpack_space(reader, reader->arena, list_count, sizeof(uint32_t));
    for (uint32_t i = 0; list && i < list_count; i++) {
        list[i] = primitive->indices[source_of_corner(mode, i, count)];
    }
    primitive->indices = list;
    primitive->index_count = list_count;
}

// Draco may have given the indices already.
static bool read_indices(mu_gltf_reader *reader, const json_t *json, mu_primitive *primitive) {
    uint32_t mode =
        primitive->indices ? MU_GLTF_TRIANGLES : mu_gltf_integer(reader, json, "mode", MU_GLTF_TRIANGLES);
    int32_t accessor = mu_gltf_index(reader, json, "indices", "accessors");
    if (mode > MU_GLTF_TRIANGLE_FAN) {
        return MU_GLTF_FAIL(reader, "a primitive has the unknown mode %u", mode);
    }
    if (!primitive->indices && accessor != MU_NONE) {
        mu_gltf_indices(reader, accessor, &primitive->indices, &primitive->index_count);
    } else if (!primitive->indices) {
        primitive->index_count = primitive->vertex_count;
        primitive->indices =
            mu_gltf_unpack_space(reader, reader->arena, primitive->index_count, sizeof(uint32_t));
        for (uint32_t i = 0; primitive->indices && i < primitive->index_count; i++) {
            primitive->indices[i] = i;
        }
    }
    if (!primitive->indices ||
        !mu_gltf_within_limit(reader, primitive->index_count / 3, MU_MAX_TRIANGLES, "triangles")) {
        return false;
    }
    for (uint32_t i = 0; i < primitive->index_count; i++) {
        if (primitive->indices[i] >= primitive->vertex_count) {
            return MU_GLTF_FAIL(reader, "the index %u is out of range: there are %u vertices",
                                primitive->indices[i], primitive->vertex_count);
        }
    }
    primitive->topology = mode >= MU_GLTF_TRIANGLES ? MU_TRIANGLES : MU_LINES;
    primitive->topology = mode == MU_GLTF_POINTS ? MU_POINTS : primitive->topology;
    turn_into_list(reader, (mu_gltf_mode)mode, primitive);
    return mu_gltf_ok(reader);
}

// A primitive with fewer targets than its mesh stays still for the rest.
static void read_morphs(mu_gltf_reader *reader, const json_t *targets, uint32_t morph_count,
                        mu_primitive *primitive) {
    if (morph_count == 0) {
        return;
    }
    primitive->morphs = mu_gltf_unpack_space(reader, reader->arena, morph_count, sizeof(mu_morph));
    for (size_t i = 0; mu_gltf_ok(reader) && i < json_array_size(targets); i++) {
        json_t *target = json_array_get(targets, i);
        mu_morph *morph = &primitive->morphs[i];
        uint32_t count = primitive->vertex_count;
        morph->positions = read_vectors(reader, target, "POSITION", count);
        morph->normals = read_vectors(reader, target, "NORMAL", count);
        morph->tangents = read_vectors(reader, target, "TANGENT", count);
        morph->attributes = read_other_attributes(reader, target, count, &morph->attribute_count);
    }
}

// `users` has a count per accessor, and one more for a bad index.
static uint8_t *users_of(uint8_t *users, size_t accessor_count, const json_t *primitive) {
    json_int_t accessor =
        json_integer_value(json_object_get(json_object_get(primitive, "attributes"), "POSITION"));
    return &users[accessor >= 0 && (size_t)accessor < accessor_count ? (size_t)accessor : accessor_count];
}

// The specification has readers skip a primitive with no positions. Some exporters, VRM's above all, give
// every primitive of a mesh all of its vertices; each then keeps only its own.
static void add_primitive(mu_gltf_reader *reader, json_t *json, bool shares_vertices, mu_mesh *mesh) {
    json_t *attributes = json_object_get(json, "attributes");
    mu_primitive primitive = {.material = mu_gltf_index(reader, json, "material", "materials")};
    if (!json_object_get(attributes, "POSITION") || !mu_gltf_read_draco(reader, json, &primitive) ||
        !read_vertices(reader, attributes, &primitive) || !read_indices(reader, json, &primitive)) {
        return;
    }
    read_morphs(reader, mu_gltf_list(reader, json, "targets"), mesh->morph_count, &primitive);
    primitive.passthrough = mu_gltf_passthrough(reader, json, "attributes indices material mode targets");
    if (primitive.index_count > 0 && mu_gltf_ok(reader) &&
        (!shares_vertices || mu_primitive_compact(reader->arena, &primitive, mesh->morph_count))) {
        mesh->primitives[mesh->primitive_count++] = primitive;
    }
}

static const json_t *target_name(const json_t *holder, size_t index) {
    return json_array_get(json_object_get(json_object_get(holder, "extras"), "targetNames"), index);
}

static void read_morph_list(mu_gltf_reader *reader, json_t *json, const json_t *primitives, mu_mesh *mesh) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        count = MU_MAX(count, json_array_size(json_object_get(json_array_get(primitives, i), "targets")));
    }
    if (count == 0 || !mu_gltf_within_limit(reader, count, MU_MAX_MORPHS, "morphs")) {
        return;
    }
    mesh->morph_count = (uint32_t)count;
    mesh->morph_names = MU_NEW(reader->arena, const char *, count);
    mesh->morph_weights = MU_NEW(reader->arena, float, count);
    if (!mu_gltf_ok(reader)) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const json_t *name = target_name(json, i);
        for (size_t j = 0; json_string_length(name) == 0 && j < json_array_size(primitives); j++) {
            name = target_name(json_array_get(primitives, j), i); // as in VRM
        }
        mesh->morph_names[i] = mu_gltf_text(reader, name);
    }
    for (size_t j = 0; j < json_array_size(primitives); j++) {
        mu_gltf_remove(json_array_get(primitives, j), "extras", "targetNames");
    }
    mu_gltf_numbers(reader, json, "weights", mesh->morph_weights, count);
    mu_gltf_remove(json, "extras", "targetNames");
}

static mu_mesh read_mesh(mu_gltf_reader *reader, json_t *json, uint8_t *users) {
    const json_t *primitives = mu_gltf_list(reader, json, "primitives");
    mu_mesh mesh = {.name = mu_gltf_name(reader, json),
                    .primitives = mu_gltf_unpack_space(reader, reader->arena, json_array_size(primitives),
                                                       sizeof(mu_primitive))};
    read_morph_list(reader, json, primitives, &mesh);
    for (size_t i = 0; mu_gltf_ok(reader) && i < json_array_size(primitives); i++) {
        json_t *primitive = json_array_get(primitives, i);
        add_primitive(reader, primitive, *users_of(users, mu_gltf_count(reader, "accessors"), primitive) > 1,
                      &mesh);
    }
    mesh.passthrough = mu_gltf_passthrough(reader, json, "name primitives weights");
    return mesh;
}

bool mu_gltf_read_meshes(mu_gltf_reader *reader) {
    size_t accessor_count = mu_gltf_count(reader, "accessors");
    uint8_t *users = MU_NEW(reader->arena, uint8_t, accessor_count + 1);
    for (size_t i = 0; users && i < mu_gltf_count(reader, "meshes"); i++) {
        const json_t *primitives =
            json_object_get(mu_gltf_element(reader, "meshes", (int32_t)i), "primitives");
        for (size_t j = 0; j < json_array_size(primitives); j++) {
            uint8_t *count = users_of(users, accessor_count, json_array_get(primitives, j));
            *count += *count < 2;
        }
    }
    for (size_t i = 0; mu_gltf_ok(reader) && i < mu_gltf_count(reader, "meshes"); i++) {
        mu_mesh mesh = read_mesh(reader, mu_gltf_enter(reader, "meshes", i), users);
        MU_LIST_PUSH(reader->arena, &reader->model->meshes, mesh);
    }
    return mu_gltf_ok(reader);
}
