// A part's primitives as one FBX mesh. Each vertex is a point of its own, in our order.
#include "tools/image/colour.h"
#include "tools/io/fbx/writer.h"

#include <stdio.h>
#include <string.h>

#define SMOOTHING "LayerElementSmoothing"

enum {
    MOST_SETS = 8
};

typedef enum layer_type {
    NORMALS,
    TANGENTS,
    BINORMALS,
    UVS,
    COLOURS,
    LAYER_TYPE_COUNT
} layer_type;

// Those with indices list a value per vertex. Autodesk's reader wants directions by corner.
static const struct {
    const char *element, *values, *indices, *attribute, *name;
    size_t width;
} layer_types[LAYER_TYPE_COUNT] = {
    {"LayerElementNormal", "Normals", NULL, NULL, NULL, 3},
    {"LayerElementTangent", "Tangents", NULL, NULL, "UV", 3},
    {"LayerElementBinormal", "Binormals", NULL, NULL, "UV", 3},
    {"LayerElementUV", "UV", "UVIndex", "TEXCOORD", "UV", 2},
    {"LayerElementColor", "Colors", "ColorIndex", "COLOR", "Color", 4},
};

typedef struct mesh_writer {
    mu_fbx_writer *writer;
    const mu_mesh *mesh;
    const mu_matrix *to_node;
    bool mirrored;
    size_t vertex_count;
    size_t corner_count;
    int32_t *corners;           // the vertex of each
    double *numbers;            // room for four per vertex or corner
    MU_LIST(int32_t) materials; // by slot
    uint32_t set_counts[LAYER_TYPE_COUNT];
} mesh_writer;

// The primitive's vertex at a corner. A mirror would turn the triangles over, so it reverses them.
static uint32_t vertex_at(const mesh_writer *out, const mu_primitive *primitive, size_t corner) {
    return primitive->indices[out->mirrored ? corner - corner % 3 + (3 - corner % 3) % 3 : corner];
}

static void write_polygons(mesh_writer *out) {
    size_t vertex = 0;
    size_t corner = 0;
    for (uint32_t p = 0; p < out->mesh->primitive_count; p++) {
        const mu_primitive *primitive = &out->mesh->primitives[p];
        for (uint32_t i = 0; i < mu_fbx_corner_count(primitive); i++) {
            out->corners[corner++] = (int32_t)(vertex + vertex_at(out, primitive, i));
        }
        for (uint32_t i = 0; i < mu_fbx_vertex_count(primitive); i++) {
            mu_vec3 position = mu_matrix_point(out->to_node, primitive->positions[i]);
            mu_fbx_store_vec3(out->numbers + 3 * vertex++, position, MU_FBX_UNITS_PER_METRE);
        }
    }
    mu_fbx_array_record(&out->writer->emit, "Vertices", 'd', out->numbers, 3 * out->vertex_count);
    int32_t *closed = MU_COPY(&out->writer->arena, int32_t, out->corners, out->corner_count);
    for (size_t last = 2; closed && last < out->corner_count; last += 3) {
        closed[last] = ~closed[last];
    }
    if (closed) {
        mu_fbx_array_record(&out->writer->emit, "PolygonVertexIndex", 'i', closed, out->corner_count);
    }
    mu_arena_release(&out->writer->arena, closed);
}

static mu_vec3 direction_at(const mesh_writer *out, const mu_primitive *primitive, layer_type type,
                            size_t corner) {
    uint32_t vertex = vertex_at(out, primitive, corner);
    const uint32_t *triangle = primitive->indices + (corner - corner % 3);
    const mu_vec3 *positions = primitive->positions;
    mu_vec3 normal = primitive->normals
                         ? primitive->normals[vertex]
                         : mu_normalize(mu_triangle_normal(positions[triangle[0]], positions[triangle[1]],
                                                           positions[triangle[2]]));
    if (type == NORMALS) {
        return mu_matrix_normal(out->to_node, normal);
    }
    const float *stored = primitive->tangents + 4 * (size_t)vertex;
    mu_vec3 tangent = mu_v3(stored[0], stored[1], stored[2]);
    mu_vec3 direction = type == TANGENTS ? tangent : mu_scale(mu_cross(normal, tangent), stored[3]);
    return mu_normalize(mu_matrix_vector(out->to_node, direction));
}

static const mu_attribute *find_set(const mu_primitive *primitive, layer_type type, uint32_t set) {
    char name[32];
    snprintf(name, sizeof name, "%s_%u", layer_types[type].attribute, set);
    return mu_primitive_find_attribute(primitive, name);
}

// Writes the primitive's values, and returns the position after them.
static double *fill_set(const mu_primitive *primitive, layer_type type, uint32_t set, double *to) {
    const mu_attribute *attribute = find_set(primitive, type, set);
    for (size_t vertex = 0; vertex < mu_fbx_vertex_count(primitive); vertex++) {
        for (size_t i = 0; i < layer_types[type].width; i++) {
            bool present = attribute && i < attribute->width;
            float value = present ? attribute->values[vertex * attribute->width + i] : type == COLOURS;
            if (type == UVS) {
                *to++ = i == 1 ? 1.0 - value : value;
            } else {
                *to++ = i < 3 ? mu_srgb_from_linear(value) : value;
            }
        }
    }
    return to;
}

static void open_element(mu_fbx_emitter *emit, const char *element, uint32_t set, const char *name,
                         const char *mapping, bool indexed) {
    mu_fbx_open(emit, element);
    mu_fbx_put_int(emit, (int32_t)set);
    mu_fbx_int_record(emit, "Version", strcmp(element, SMOOTHING) == 0 ? 102 : 101);
    mu_fbx_text_record(emit, "Name", name);
    mu_fbx_text_record(emit, "MappingInformationType", mapping);
    mu_fbx_text_record(emit, "ReferenceInformationType", indexed ? "IndexToDirect" : "Direct");
}

static void write_element(mesh_writer *out, layer_type type, uint32_t set) {
    mu_fbx_emitter *emit = &out->writer->emit;
    bool indexed = layer_types[type].indices;
    double *to = out->numbers;
    for (uint32_t p = 0; p < out->mesh->primitive_count; p++) {
        const mu_primitive *primitive = &out->mesh->primitives[p];
        to = indexed ? fill_set(primitive, type, set, to) : to;
        for (size_t corner = 0; !indexed && corner < mu_fbx_corner_count(primitive); corner++, to += 3) {
            mu_fbx_store_vec3(to, direction_at(out, primitive, type, corner), 1);
        }
    }
    char name[32] = "";
    if (layer_types[type].name) {
        snprintf(name, sizeof name, "%s%u", layer_types[type].name, set);
    }
    open_element(emit, layer_types[type].element, set, name, "ByPolygonVertex", indexed);
    mu_fbx_array_record(emit, layer_types[type].values, 'd', out->numbers, (size_t)(to - out->numbers));
    if (indexed) {
        mu_fbx_array_record(emit, layer_types[type].indices, 'i', out->corners, out->corner_count);
    }
    mu_fbx_close(emit);
}

static void count_sets(mesh_writer *out) {
    uint32_t *counts = out->set_counts;
    counts[NORMALS] = counts[TANGENTS] = counts[BINORMALS] = 1;
    for (uint32_t p = 0; p < out->mesh->primitive_count; p++) {
        const mu_primitive *primitive = &out->mesh->primitives[p];
        if (primitive->topology != MU_TRIANGLES) {
            mu_warn(out->writer->job, "%s: the lines and points of '%s' are left out of the FBX file",
                    out->writer->model->path, out->mesh->name);
            continue;
        }
        if (!primitive->tangents) {
            counts[TANGENTS] = counts[BINORMALS] = 0;
        }
        for (layer_type type = UVS; type <= COLOURS; type++) {
            while (counts[type] < MOST_SETS && find_set(primitive, type, counts[type])) {
                counts[type]++;
            }
        }
    }
}

static int32_t slot_of(mesh_writer *out, const mu_primitive *primitive) {
    for (size_t slot = 0; slot < out->materials.count; slot++) {
        if (out->materials.items[slot] == primitive->material) {
            return (int32_t)slot;
        }
    }
    MU_LIST_PUSH(&out->writer->arena, &out->materials, primitive->material);
    return (int32_t)out->materials.count - 1;
}

// A vertex has one normal, so one group serves all smooth faces. Unreal warns of a mesh with no groups.
static int32_t smoothing_group_of(mesh_writer *out, const mu_primitive *primitive) {
    (void)out;
    return primitive->normals != NULL;
}

// A number for each triangle, from its primitive. NULL if memory ran out.
static int32_t *number_triangles(mesh_writer *out,
                                 int32_t (*number_of)(mesh_writer *, const mu_primitive *)) {
    int32_t *numbers = MU_NEW(&out->writer->arena, int32_t, out->corner_count / 3);
    int32_t *next = numbers;
    for (uint32_t p = 0; numbers && p < out->mesh->primitive_count; p++) {
        const mu_primitive *primitive = &out->mesh->primitives[p];
        uint32_t count = mu_fbx_corner_count(primitive) / 3;
        int32_t number = count > 0 ? number_of(out, primitive) : 0;
        for (uint32_t i = 0; i < count; i++) {
            *next++ = number;
        }
    }
    return numbers;
}

static void write_material_slots(mesh_writer *out) {
    mu_fbx_emitter *emit = &out->writer->emit;
    int32_t *slots = number_triangles(out, slot_of);
    if (slots) {
        bool same = out->materials.count == 1;
        open_element(emit, "LayerElementMaterial", 0, "", same ? "AllSame" : "ByPolygon", true);
        mu_fbx_array_record(emit, "Materials", 'i', slots, same ? 1 : out->corner_count / 3);
        mu_fbx_close(emit);
    }
    mu_arena_release(&out->writer->arena, slots);
}

static void write_smoothing(mesh_writer *out) {
    mu_fbx_emitter *emit = &out->writer->emit;
    int32_t *groups = number_triangles(out, smoothing_group_of);
    if (groups) {
        open_element(emit, SMOOTHING, 0, "", "ByPolygon", false);
        mu_fbx_array_record(emit, "Smoothing", 'i', groups, out->corner_count / 3);
        mu_fbx_close(emit);
    }
    mu_arena_release(&out->writer->arena, groups);
}

static void list_element(mu_fbx_emitter *emit, const char *element, uint32_t set) {
    mu_fbx_open(emit, "LayerElement");
    mu_fbx_text_record(emit, "Type", element);
    mu_fbx_int_record(emit, "TypedIndex", (int32_t)set);
    mu_fbx_close(emit);
}

static void write_layers(mesh_writer *out) {
    mu_fbx_emitter *emit = &out->writer->emit;
    uint32_t layer_count = 1;
    for (layer_type type = 0; type < LAYER_TYPE_COUNT; type++) {
        for (uint32_t set = 0; set < out->set_counts[type]; set++) {
            write_element(out, type, set);
        }
        layer_count = MU_MAX(layer_count, out->set_counts[type]);
    }
    write_material_slots(out);
    write_smoothing(out);
    for (uint32_t set = 0; set < layer_count; set++) {
        mu_fbx_open(emit, "Layer");
        mu_fbx_put_int(emit, (int32_t)set);
        mu_fbx_int_record(emit, "Version", 100);
        for (layer_type type = 0; type < LAYER_TYPE_COUNT; type++) {
            if (set < out->set_counts[type]) {
                list_element(emit, layer_types[type].element, set);
            }
        }
        if (set == 0) {
            list_element(emit, "LayerElementMaterial", 0);
            list_element(emit, SMOOTHING, 0);
        }
        mu_fbx_close(emit);
    }
}

void mu_fbx_write_mesh(mu_fbx_writer *writer, mu_fbx_out_mesh *mesh) {
    const mu_fbx_out_node *fbx_node = &writer->fbx_nodes.items[mesh->fbx_node];
    mesh_writer out = {writer, &writer->model->meshes.items[mesh->part.mesh], &mesh->to_node,
                       .mirrored = mu_matrix_determinant(&mesh->to_node) < 0};
    for (uint32_t p = 0; p < out.mesh->primitive_count; p++) {
        out.vertex_count += mu_fbx_vertex_count(&out.mesh->primitives[p]);
        out.corner_count += mu_fbx_corner_count(&out.mesh->primitives[p]);
    }
    out.corners = MU_NEW(&writer->arena, int32_t, out.corner_count);
    out.numbers = MU_NEW(&writer->arena, double, 4 * MU_MAX(out.vertex_count, out.corner_count));
    if (writer->arena.failed) {
        return;
    }
    int64_t geometry = mu_fbx_open_object(writer, MU_FBX_GEOMETRY, fbx_node->name, "Geometry", "Mesh");
    mu_fbx_int_record(&writer->emit, "GeometryVersion", 124);
    write_polygons(&out);
    count_sets(&out);
    write_layers(&out);
    mu_fbx_close(&writer->emit);
    mu_arena_release(&writer->arena, out.corners);
    mu_arena_release(&writer->arena, out.numbers);
    mu_fbx_connect(writer, geometry, fbx_node->id, NULL);
    for (size_t slot = 0; slot < out.materials.count; slot++) {
        mu_fbx_connect(writer, mu_fbx_material_id(writer, out.materials.items[slot]), fbx_node->id, NULL);
    }
    mu_fbx_write_deformers(writer, mesh, geometry, out.vertex_count);
}
