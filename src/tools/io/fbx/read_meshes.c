// FBX polygons as primitives: one for each material, with a vertex for each distinct corner.
#include "base/assert.h"
#include "tools/image/colour.h"
#include "tools/io/common/corners.h"
#include "tools/io/fbx/polygons.h"
#include "tools/io/fbx/reader.h"
#include "tools/mesh/triangulate.h"

#include <string.h>

enum {
    MOST_SETS = 8, // of texture coordinates, and of colours
    NORMAL = 0,
    TANGENT,
    BINORMAL,
    MATERIAL,
    FIRST_ATTRIBUTE,
    MOST_LAYERS = FIRST_ATTRIBUTE + 2 * MOST_SETS
};

static const mu_fbx_layer_kind single_kinds[FIRST_ATTRIBUTE] = {
    {"LayerElementNormal", "Normals", "NormalsIndex", 3},
    {"LayerElementTangent", "Tangents", "TangentsIndex", 3},
    {"LayerElementBinormal", "Binormals", "BinormalsIndex", 3},
    {"LayerElementMaterial", "Materials", NULL, 1},
};
static const mu_fbx_layer_kind uv_kind = {"LayerElementUV", "UV", "UVIndex", 2};
static const mu_fbx_layer_kind colour_kind = {"LayerElementColor", "Colors", "ColorIndex", 4};

typedef MU_LIST(uint32_t) index_list;

typedef struct builder {
    mu_fbx_mesh_job *work;
    mu_vec3 *positions; // of the points
    mu_fbx_polygons polygons;
    mu_fbx_layer layers[MOST_LAYERS];
    const char *attribute_names[MOST_LAYERS];
    size_t layer_count;
    bool has_normals, has_tangents, mirrored;
    // Per corner of a primitive: the bits of its point's number, then its normal, tangent and attributes.
    float *rows;
    size_t row_width;
    index_list materials;  // the FBX node's slots
    index_list *triangles; // their corners, by slot
} builder;

static bool read_points(builder *build) {
    mu_fbx_mesh_job *work = build->work;
    mu_fbx_array numbers;
    if (!mu_fbx_read_array(&work->reader->document, &work->arena, work->geometry->record, "Vertices",
                           &numbers)) {
        return false;
    }
    work->point_count = numbers.count / 3;
    build->positions = MU_NEW(&work->arena, mu_vec3, work->point_count);
    if (!build->positions) {
        return mu_fail_memory(&work->reader->job->error);
    }
    for (size_t i = 0; i < work->point_count; i++) {
        build->positions[i] = mu_matrix_point(&work->to_node, mu_fbx_vec3(numbers.items + 3 * i));
        if (!isfinite(mu_length(build->positions[i]))) {
            return MU_FBX_DAMAGED(&work->reader->document, work->geometry->record->offset,
                                  "vertex %zu of '%s' is NaN or infinite", i, work->fbx_node->object->name);
        }
    }
    return true;
}

static bool read_sets(builder *build, const mu_fbx_layer_kind *kind, const char *prefix) {
    mu_fbx_mesh_job *work = build->work;
    mu_fbx_reader *reader = work->reader;
    uint32_t set = 0;
    MU_FBX_EACH(record, work->geometry->record) {
        if (!mu_fbx_is(record->name, kind->element)) {
            continue;
        }
        if (set == MOST_SETS) {
            mu_warn(reader->job, "%s: '%s' has more than %d sets of %s; the rest are left out",
                    reader->model->path, work->fbx_node->object->name, MOST_SETS, kind->values);
            break;
        }
        mu_fbx_layer *layer = &build->layers[build->layer_count];
        if (!mu_fbx_read_layer(&reader->document, &work->arena, &build->polygons, record, kind, layer)) {
            return false;
        }
        if (layer->values) {
            build->attribute_names[build->layer_count++] =
                mu_arena_format(&reader->model->arena, "%s_%u", prefix, set++);
            build->row_width += kind->width;
        }
    }
    return true;
}

// If any polygon or edge is marked in that layer element.
static bool warn_if_marked(mu_fbx_mesh_job *work, const char *element, const char *marks,
                           const char *problem) {
    mu_fbx_reader *reader = work->reader;
    double range[2] = {0, 0};
    bool done = mu_fbx_include_range(reader, mu_fbx_child(work->geometry->record, element), marks, range);
    if (done && range[1] > 0) {
        mu_warn(reader->job, "%s: '%s' %s", reader->model->path, work->fbx_node->object->name, problem);
    }
    return done;
}

static bool read_layers(builder *build) {
    mu_fbx_mesh_job *work = build->work;
    for (size_t i = 0; i < FIRST_ATTRIBUTE; i++) {
        const mu_fbx_record *record = mu_fbx_child(work->geometry->record, single_kinds[i].element);
        if (!mu_fbx_read_layer(&work->reader->document, &work->arena, &build->polygons, record,
                               &single_kinds[i], &build->layers[i])) {
            return false;
        }
    }
    if (!warn_if_marked(work, "LayerElementHole", "Hole",
                        "has polygons marked as holes, which are drawn; delete them") ||
        (!build->layers[NORMAL].values &&
         !warn_if_marked(work, "LayerElementSmoothing", "Smoothing",
                         "has smoothing groups, which are not read; export it with normals"))) {
        return false;
    }
    build->layer_count = FIRST_ATTRIBUTE;
    build->has_normals = build->layers[NORMAL].values;
    build->has_tangents =
        build->has_normals && build->layers[TANGENT].values && build->layers[BINORMAL].values;
    build->row_width = 1 + (build->has_normals ? 3 : 0) + (build->has_tangents ? 4 : 0);
    return read_sets(build, &uv_kind, "TEXCOORD") && read_sets(build, &colour_kind, "COLOR");
}

// False if a polygon could only be cut as a fan.
static bool sort_triangles(builder *build, const uint32_t *corner_numbers, const mu_vec3 *corner_positions) {
    bool all_cut = true;
    for (size_t polygon = 0; polygon < build->polygons.count; polygon++) {
        size_t first = build->polygons.starts[polygon];
        size_t count = build->polygons.starts[polygon + 1] - first;
        double slot = mu_fbx_layer_at(&build->layers[MATERIAL], first)[0];
        index_list *list =
            &build->triangles[slot > 0 && slot < (double)build->materials.count ? (size_t)slot : 0];
        if (count >= 3 && MU_LIST_RESERVE(&build->work->arena, list, 3 * (count - 2))) {
            all_cut &=
                mu_triangulate(corner_positions, corner_numbers + first, count, list->items + list->count);
            list->count += 3 * (count - 2);
        }
    }
    return all_cut;
}

static bool triangulate(builder *build) {
    mu_fbx_mesh_job *work = build->work;
    const mu_fbx_object *material;
    size_t cursor = 0;
    while ((material = mu_fbx_next_linked(&work->fbx_node->object->members, "Material", NULL, &cursor))) {
        MU_LIST_PUSH(&work->arena, &build->materials, (uint32_t)material->made);
    }
    if (build->materials.count == 0) {
        MU_LIST_PUSH(&work->arena, &build->materials, (uint32_t)MU_NONE);
    }
    size_t corner_count = build->polygons.corner_count;
    uint32_t *numbers = MU_NEW(&work->arena, uint32_t, corner_count);
    mu_vec3 *positions = MU_NEW(&work->arena, mu_vec3, corner_count);
    build->triangles = MU_NEW(&work->arena, index_list, build->materials.count);
    if (!mu_job_check(work->reader->job, &work->arena)) {
        return false;
    }
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        numbers[corner] = corner;
        positions[corner] = build->positions[build->polygons.points[corner]];
    }
    if (!sort_triangles(build, numbers, positions)) {
        mu_warn(work->reader->job,
                "%s: '%s' has a concave polygon of over %d corners, which may overlap itself; "
                "triangulate it before you export",
                work->reader->model->path, work->fbx_node->object->name, MU_MAX_CONCAVE_CORNERS);
    }
    return mu_job_check(work->reader->job, &work->arena);
}

static mu_vec3 or_else(mu_vec3 direction, mu_vec3 fallback) {
    return mu_length(direction) > 0.5F ? direction : fallback;
}

static float *fill_frame(const builder *build, size_t corner, float *row) {
    const mu_matrix *turn = &build->work->to_normal_space;
    mu_vec3 normal = mu_fbx_vec3(mu_fbx_layer_at(&build->layers[NORMAL], corner));
    normal = or_else(mu_matrix_normal(turn, normal), mu_v3(0, 1, 0));
    memcpy(row, &normal, sizeof normal);
    if (!build->has_tangents) {
        return row + 3;
    }
    mu_vec3 tangent = mu_matrix_vector(turn, mu_fbx_vec3(mu_fbx_layer_at(&build->layers[TANGENT], corner)));
    mu_vec3 binormal = mu_matrix_vector(turn, mu_fbx_vec3(mu_fbx_layer_at(&build->layers[BINORMAL], corner)));
    tangent = or_else(mu_normalize(tangent), mu_v3(1, 0, 0));
    memcpy(row + 3, &tangent, sizeof tangent);
    row[6] = mu_dot(mu_cross(normal, tangent), binormal) < 0 ? -1 : 1;
    return row + 7;
}

static void fill_row(const builder *build, size_t corner, float *row) {
    memcpy(row++, &build->polygons.points[corner], sizeof(uint32_t));
    row = build->has_normals ? fill_frame(build, corner, row) : row;
    for (size_t i = FIRST_ATTRIBUTE; i < build->layer_count; i++) {
        const double *value = mu_fbx_layer_at(&build->layers[i], corner);
        if (build->layers[i].width == uv_kind.width) {
            *row++ = (float)value[0];
            *row++ = (float)(1 - value[1]);
            continue;
        }
        for (size_t channel = 0; channel < 4; channel++) {
            float level = mu_clamp((float)value[channel], 0, 1);
            *row++ = channel < 3 ? mu_linear_from_srgb(level) : level;
        }
    }
}

// Copies `width` words of each row out from `*column`, and moves that on.
static void *take_columns(mu_arena *arena, const builder *build, size_t count, size_t *column, size_t width) {
    float *values = MU_NEW(arena, float, width *count);
    for (size_t vertex = 0; values && vertex < count; vertex++) {
        memcpy(values + vertex * width, build->rows + vertex * build->row_width + *column,
               width * sizeof(float));
    }
    *column += width;
    return values;
}

// Returns the point of each vertex.
static uint32_t *store_vertices(const builder *build, mu_primitive *primitive) {
    mu_arena *arena = &build->work->reader->model->arena;
    size_t count = primitive->vertex_count;
    size_t column = 0;
    uint32_t *points = take_columns(&build->work->arena, build, count, &column, 1);
    primitive->positions = MU_NEW(arena, mu_vec3, count);
    for (size_t vertex = 0; points && primitive->positions && vertex < count; vertex++) {
        primitive->positions[vertex] = build->positions[points[vertex]];
    }
    primitive->normals = build->has_normals ? take_columns(arena, build, count, &column, 3) : NULL;
    primitive->tangents = build->has_tangents ? take_columns(arena, build, count, &column, 4) : NULL;
    primitive->attribute_count = (uint32_t)(build->layer_count - FIRST_ATTRIBUTE);
    primitive->attributes = MU_NEW(arena, mu_attribute, primitive->attribute_count);
    for (size_t i = FIRST_ATTRIBUTE; primitive->attributes && i < build->layer_count; i++) {
        size_t width = build->layers[i].width;
        primitive->attributes[i - FIRST_ATTRIBUTE] = (mu_attribute){
            build->attribute_names[i], (uint32_t)width, take_columns(arena, build, count, &column, width)};
    }
    MU_ASSERT(column == build->row_width || arena->failed);
    return points;
}

static bool add_primitive(builder *build, const index_list *corners, int32_t material) {
    mu_fbx_mesh_job *work = build->work;
    mu_arena *kept = &work->reader->model->arena;
    build->rows = MU_NEW(&work->arena, float, corners->count * build->row_width);
    mu_primitive primitive = {.material = material,
                              .index_count = (uint32_t)corners->count,
                              .indices = MU_NEW(kept, uint32_t, corners->count)};
    if (!mu_job_check(work->reader->job, &work->arena) || !mu_job_check(work->reader->job, kept)) {
        return false;
    }
    for (size_t i = 0; i < corners->count; i++) {
        uint32_t corner = corners->items[build->mirrored ? i - i % 3 + (3 - i % 3) % 3 : i];
        fill_row(build, corner, build->rows + i * build->row_width);
    }
    primitive.vertex_count = mu_weld_corners(&work->arena, build->rows, primitive.index_count,
                                             build->row_width * sizeof(float), primitive.indices);
    work->vertex_points[work->mesh.primitive_count] = store_vertices(build, &primitive);
    work->mesh.primitives[work->mesh.primitive_count++] = primitive;
    mu_arena_release(&work->arena, build->rows);
    return mu_job_check(work->reader->job, &work->arena) && mu_job_check(work->reader->job, kept);
}

static bool read_primitives(mu_fbx_mesh_job *work) {
    mu_fbx_reader *reader = work->reader;
    builder build = {.work = work, .mirrored = mu_matrix_determinant(&work->to_normal_space) < 0};
    if (!read_points(&build) ||
        !mu_fbx_read_polygons(&reader->document, &work->arena, work->geometry, work->point_count,
                              &build.polygons) ||
        !read_layers(&build) || !triangulate(&build)) {
        return false;
    }
    work->mesh.primitives = MU_NEW(&reader->model->arena, mu_primitive, build.materials.count);
    work->vertex_points = MU_NEW(&work->arena, uint32_t *, build.materials.count);
    bool done = (work->mesh.primitives && work->vertex_points) || mu_fail_memory(&reader->job->error);
    for (size_t slot = 0; done && slot < build.materials.count; slot++) {
        if (build.triangles[slot].count > 0) {
            done = add_primitive(&build, &build.triangles[slot], (int32_t)build.materials.items[slot]);
        }
    }
    return done;
}

// A geometric transform moves an FBX node's mesh and not its children, so it goes into the vertices.
static void read_geometric_transform(mu_fbx_mesh_job *work) {
    double translation[3] = {0, 0, 0};
    double rotation[3] = {0, 0, 0};
    double scale[3] = {1, 1, 1};
    mu_fbx_property_vector(work->fbx_node->object, "GeometricTranslation", translation);
    mu_fbx_property_vector(work->fbx_node->object, "GeometricRotation", rotation);
    mu_fbx_property_vector(work->fbx_node->object, "GeometricScaling", scale);
    mu_transform transform = {mu_fbx_vec3(translation), mu_fbx_euler(rotation, 0), mu_fbx_vec3(scale)};
    work->to_normal_space = mu_matrix_from_transform(&transform);
    mu_matrix_accumulate(&work->to_node, &work->to_normal_space, (float)work->reader->metres);
}

static bool read_mesh(mu_fbx_mesh_job *work) {
    mu_model *model = work->reader->model;
    const mu_fbx_object *object = work->fbx_node->object;
    read_geometric_transform(work);
    if (!read_primitives(work)) {
        return false;
    }
    if (work->mesh.primitive_count == 0) {
        return true;
    }
    if (!mu_fbx_read_skin(work) || !mu_fbx_read_morphs(work)) {
        return false;
    }
    work->fbx_node->part_node = work->skin == MU_NONE ? work->fbx_node->scale_node : object->made;
    work->mesh.name = model->nodes.items[object->made].name;
    mu_part part = {work->fbx_node->part_node, (int32_t)model->meshes.count, .skin = work->skin};
    MU_LIST_PUSH(&model->arena, &model->meshes, work->mesh);
    mu_part_list *parts = work->fbx_node->is_hidden ? &model->other_parts : &model->levels[0].parts;
    MU_LIST_PUSH(&model->arena, parts, part);
    return mu_job_check(work->reader->job, &model->arena);
}

bool mu_fbx_read_meshes(mu_fbx_reader *reader) {
    bool done = true;
    for (size_t i = 0; done && i < reader->fbx_node_count; i++) {
        mu_fbx_node *fbx_node = &reader->fbx_nodes[i];
        mu_fbx_mesh_job work = {reader, mu_job_arena(reader->job), fbx_node, mu_fbx_node_geometry(fbx_node),
                                .skin = MU_NONE};
        fbx_node->part_node = MU_NONE;
        done = !work.geometry || read_mesh(&work);
        mu_arena_clear(&work.arena);
    }
    return done;
}
