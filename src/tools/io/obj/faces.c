#include "tools/io/obj/faces.h"

#include "tools/io/common/corners.h"
#include "tools/support/sort.h"

#include <stdlib.h>

static int compare_triangles(const void *left, const void *right) {
    const mu_obj_triangle *a = left;
    const mu_obj_triangle *b = right;
    if (a->object != b->object) {
        return MU_COMPARE(a->object, b->object);
    }
    return a->material != b->material ? MU_COMPARE(a->material, b->material)
                                      : MU_COMPARE(a->number, b->number);
}

static int compare_corners(const void *left, const void *right) {
    const mu_obj_corner *a = left;
    const mu_obj_corner *b = right;
    size_t list = 0;
    while (list + 1 < MU_OBJ_LIST_COUNT && a->indices[list] == b->indices[list]) {
        list++;
    }
    return MU_COMPARE(a->indices[list], b->indices[list]);
}

// Sets the primitive's indices and vertex count, and returns the corner that each vertex stands for.
static const mu_obj_corner *index_corners(mu_arena *scratch, const mu_obj_triangle *triangles,
                                          mu_primitive *primitive) {
    mu_obj_corner *welded = MU_NEW(scratch, mu_obj_corner, primitive->index_count);
    if (!welded || !primitive->indices) {
        return NULL;
    }
    for (uint32_t i = 0; i < primitive->index_count; i++) {
        welded[i] = triangles[i / 3].corners[i % 3];
    }
    uint32_t count =
        mu_weld_corners(scratch, welded, primitive->index_count, sizeof *welded, primitive->indices);
    mu_obj_corner *sorted = MU_COPY(scratch, mu_obj_corner, welded, count);
    if (scratch->failed) {
        return NULL;
    }
    // Vertices keep the order of the file's positions.
    qsort(sorted, count, sizeof *sorted, compare_corners);
    for (uint32_t i = 0; i < primitive->index_count; i++) {
        const mu_obj_corner *found =
            bsearch(&welded[primitive->indices[i]], sorted, count, sizeof *sorted, compare_corners);
        primitive->indices[i] = (uint32_t)(found - sorted);
    }
    primitive->vertex_count = count;
    return sorted;
}

static uint32_t count_with(const mu_obj_corner *vertices, uint32_t count, size_t list) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        found += vertices[i].indices[list] != 0;
    }
    return found;
}

// The entry of `values` that each vertex names in `list`, or zeros.
static mu_vec3 *gather(mu_arena *arena, const mu_vec3 *values, const mu_obj_corner *vertices, uint32_t count,
                       size_t list) {
    mu_vec3 *gathered = MU_NEW(arena, mu_vec3, count);
    for (uint32_t i = 0; gathered && i < count; i++) {
        if (vertices[i].indices[list]) {
            gathered[i] = values[vertices[i].indices[list] - 1];
        }
    }
    return gathered;
}

// OBJ starts at an image's bottom left.
static float *flip_uvs(mu_arena *arena, const mu_vec3 *uvs, size_t count) {
    float *flipped = uvs ? MU_NEW(arena, float, 2 * count) : NULL;
    for (size_t i = 0; flipped && i < count; i++) {
        flipped[2 * i] = uvs[i].x;
        flipped[2 * i + 1] = 1 - uvs[i].y;
    }
    return flipped;
}

static mu_primitive build_primitive(mu_model *model, mu_arena *scratch, const mu_obj_faces *faces,
                                    const mu_obj_triangle *triangles, size_t triangle_count) {
    mu_arena *arena = &model->arena;
    mu_primitive primitive = {.material = triangles->material,
                              .index_count = (uint32_t)(3 * triangle_count),
                              .indices = MU_NEW(arena, uint32_t, 3 * triangle_count),
                              .attributes = MU_NEW(arena, mu_attribute, 2)};
    const mu_obj_corner *vertices = index_corners(scratch, triangles, &primitive);
    if (!vertices || !primitive.attributes) {
        return primitive;
    }
    uint32_t count = primitive.vertex_count;
    primitive.positions =
        gather(arena, faces->lists[MU_OBJ_POSITION].items, vertices, count, MU_OBJ_POSITION);
    if (count_with(vertices, count, MU_OBJ_NORMAL) == count) {
        primitive.normals = gather(arena, faces->lists[MU_OBJ_NORMAL].items, vertices, count, MU_OBJ_NORMAL);
    }
    bool is_textured =
        primitive.material != MU_NONE && model->materials.items[primitive.material].texture_count > 0;
    if (is_textured || count_with(vertices, count, MU_OBJ_UV) > 0) {
        const mu_vec3 *uvs = gather(scratch, faces->lists[MU_OBJ_UV].items, vertices, count, MU_OBJ_UV);
        primitive.attributes[primitive.attribute_count++] =
            (mu_attribute){"TEXCOORD_0", 2, flip_uvs(arena, uvs, count)};
    }
    if (faces->has_colours) {
        float *colours = (float *)gather(arena, faces->colours.items, vertices, count, MU_OBJ_POSITION);
        primitive.attributes[primitive.attribute_count++] = (mu_attribute){"COLOR_0", 3, colours};
    }
    return primitive;
}

// Builds the object that the triangle at `first` is in, and returns where the next starts.
static size_t build_object(mu_model *model, mu_arena *scratch, const mu_obj_faces *faces, size_t first) {
    mu_arena *arena = &model->arena;
    const mu_obj_triangle *triangles = faces->triangles.items;
    uint32_t object = triangles[first].object;
    MU_LIST(mu_primitive) primitives = {0};
    while (first < faces->triangles.count && triangles[first].object == object) {
        size_t end = first;
        while (end < faces->triangles.count && triangles[end].object == object &&
               triangles[end].material == triangles[first].material) {
            end++;
        }
        mu_primitive primitive = build_primitive(model, scratch, faces, triangles + first, end - first);
        MU_LIST_PUSH(arena, &primitives, primitive);
        first = end;
    }
    const char *name = faces->objects.items[object];
    mu_part part = {
        .node = (int32_t)model->nodes.count, .mesh = (int32_t)model->meshes.count, .skin = MU_NONE};
    mu_node node = {.name = name, .parent = MU_NONE, .rest = mu_transform_identity()};
    mu_mesh mesh = {
        .name = name, .primitives = primitives.items, .primitive_count = (uint32_t)primitives.count};
    MU_LIST_PUSH(arena, &model->nodes, node);
    MU_LIST_PUSH(arena, &model->meshes, mesh);
    MU_LIST_PUSH(arena, &model->levels[0].parts, part);
    return first;
}

void mu_obj_build_parts(mu_model *model, mu_arena *scratch, mu_obj_faces *faces) {
    if (faces->triangles.count > 0) {
        qsort(faces->triangles.items, faces->triangles.count, sizeof(mu_obj_triangle), compare_triangles);
    }
    for (size_t first = 0; first < faces->triangles.count;) {
        first = build_object(model, scratch, faces, first);
    }
}
