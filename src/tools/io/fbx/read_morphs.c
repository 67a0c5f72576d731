// Blend shapes as morphs. A channel with in-between shapes gives a morph for each.
#include "tools/io/common/limits.h"
#include "tools/io/fbx/reader.h"

#include <string.h>

float mu_fbx_morph_weight(const mu_fbx_morph *morph, double percent) {
    bool upward = morph->below == morph->full || (percent > morph->full && morph->above != morph->full);
    double neighbour = upward ? morph->above : morph->below;
    double weight = (percent - neighbour) / (morph->full - neighbour);
    return (float)(neighbour == morph->lowest || neighbour == morph->highest ? weight : fmax(0, weight));
}

// Zero is a target too: the mesh itself.
static void find_neighbours(mu_fbx_morph *morph, const mu_fbx_morph *siblings, size_t count) {
    morph->below = morph->above = morph->lowest = morph->highest = morph->full;
    for (size_t i = 0; i <= count; i++) {
        double other = i < count ? siblings[i].full : 0;
        if (other < morph->full && (morph->below == morph->full || other > morph->below)) {
            morph->below = other;
        }
        if (other > morph->full && (morph->above == morph->full || other < morph->above)) {
            morph->above = other;
        }
        morph->lowest = fmin(morph->lowest, other);
        morph->highest = fmax(morph->highest, other);
    }
}

static bool make_room(mu_fbx_reader *reader, mu_fbx_node *fbx_node, size_t count) {
    if (fbx_node->morphs.count + count > MU_MAX_MORPHS) {
        return MU_JOB_FAIL(reader->job, MUSTER_ERROR_LIMIT,
                           "%s: '%s' has blend shapes past the limit of %d; export fewer",
                           reader->model->path, fbx_node->object->name, MU_MAX_MORPHS);
    }
    return mu_fbx_spend(&reader->document, count + 1, sizeof(mu_fbx_morph) + count) &&
           (MU_LIST_RESERVE(&reader->arena, &fbx_node->morphs, count + 1) ||
            mu_fail_memory(&reader->job->error));
}

// Adds the targets of one channel, which lie in that room.
static bool keep_morphs(mu_fbx_reader *reader, mu_fbx_node *fbx_node, size_t count) {
    mu_fbx_morph *morphs = fbx_node->morphs.items + fbx_node->morphs.count;
    for (size_t i = 0; i < count; i++) {
        find_neighbours(&morphs[i], morphs, count);
        if (!isfinite(morphs[i].at_rest) || !isfinite(mu_fbx_morph_weight(&morphs[i], morphs[i].at_rest))) {
            return MU_FBX_DAMAGED(&reader->document, morphs[i].channel->record->offset,
                                  "the weight of '%s' is NaN or infinite", morphs[i].channel->name);
        }
    }
    fbx_node->morphs.count += count;
    return true;
}

static bool find_channel_morphs(mu_fbx_reader *reader, mu_fbx_node *fbx_node, const mu_fbx_object *channel) {
    size_t count = mu_fbx_count_linked(&channel->members, "Geometry", "Shape");
    mu_fbx_array percents;
    if (!make_room(reader, fbx_node, count) ||
        !mu_fbx_read_array(&reader->document, &reader->arena, channel->record, "FullWeights", &percents)) {
        return false;
    }
    double stored = mu_fbx_number(mu_fbx_child(channel->record, "DeformPercent"), 0, 0);
    const mu_fbx_object own = {.properties = channel->properties};
    mu_fbx_morph *morphs = fbx_node->morphs.items + fbx_node->morphs.count;
    size_t cursor = 0;
    for (size_t i = 0; i < count; i++) {
        bool stated = percents.count == count && percents.items[i] != 0;
        morphs[i] = (mu_fbx_morph){
            .channel = channel,
            .shape = mu_fbx_next_linked(&channel->members, "Geometry", "Shape", &cursor),
            .full = stated ? percents.items[i] : 100.0 * (double)(i + 1) / (double)count,
            .at_rest = mu_fbx_property_number(&own, "DeformPercent", stored),
        };
    }
    mu_arena_release(&reader->arena, percents.items);
    return keep_morphs(reader, fbx_node, count);
}

static bool find_node_morphs(mu_fbx_reader *reader, mu_fbx_node *fbx_node, const mu_fbx_object *geometry) {
    const mu_fbx_object *shape;
    for (size_t cursor = 0; (shape = mu_fbx_next_linked(&geometry->members, "Shape", NULL, &cursor));) {
        mu_fbx_morph morph = {shape, shape, 100, .at_rest = mu_fbx_property_number(geometry, shape->name, 0)};
        if (!make_room(reader, fbx_node, 1)) {
            return false;
        }
        fbx_node->morphs.items[fbx_node->morphs.count] = morph;
        if (!keep_morphs(reader, fbx_node, 1)) {
            return false;
        }
    }
    const mu_fbx_object *deformer;
    for (size_t outer = 0;
         (deformer = mu_fbx_next_linked(&geometry->members, "Deformer", "BlendShape", &outer));) {
        const mu_fbx_object *channel;
        size_t inner = 0;
        while ((channel = mu_fbx_next_linked(&deformer->members, "Deformer", "BlendShapeChannel", &inner))) {
            if (!find_channel_morphs(reader, fbx_node, channel)) {
                return false;
            }
        }
    }
    return true;
}

bool mu_fbx_find_morphs(mu_fbx_reader *reader) {
    for (size_t i = 0; i < reader->fbx_node_count; i++) {
        const mu_fbx_object *geometry = mu_fbx_node_geometry(&reader->fbx_nodes[i]);
        if (geometry && !find_node_morphs(reader, &reader->fbx_nodes[i], geometry)) {
            return false;
        }
    }
    return true;
}

// A shape's offsets, by point.
typedef struct shape {
    mu_vec3 *positions;
    mu_vec3 *normals;
    bool turns_normals;
} shape;

// Blender puts a shape key's vertex group where FBX means the percentages of in-between shapes.
static bool apply_mask(mu_fbx_mesh_job *work, const mu_fbx_morph *morph, mu_fbx_array *positions) {
    mu_fbx_array mask;
    if (!mu_fbx_read_array(&work->reader->document, &work->arena, morph->channel->record, "FullWeights",
                           &mask)) {
        return false;
    }
    bool is_alone = morph->lowest == 0 && morph->below == 0 && morph->full == morph->highest;
    for (size_t i = 0;
         is_alone && mask.count > 1 && 3 * mask.count == positions->count && i < positions->count; i++) {
        positions->items[i] *= mask.items[i / 3] / 100;
    }
    mu_arena_release(&work->arena, mask.items);
    return true;
}

static bool read_shape(mu_fbx_mesh_job *work, const mu_fbx_morph *morph, shape *offsets) {
    const mu_fbx_object *object = morph->shape;
    mu_fbx_document *document = &work->reader->document;
    mu_fbx_array points;
    mu_fbx_array positions;
    mu_fbx_array normals;
    if (!mu_fbx_read_array(document, &work->arena, object->record, "Indexes", &points) ||
        !mu_fbx_read_array(document, &work->arena, object->record, "Vertices", &positions) ||
        !mu_fbx_read_array(document, &work->arena, object->record, "Normals", &normals) ||
        !apply_mask(work, morph, &positions)) {
        return false;
    }
    if (positions.count != 3 * points.count) {
        return MU_FBX_DAMAGED(document, object->record->offset, "shape '%s' has %zu indices and %zu offsets",
                              object->name, points.count, positions.count / 3);
    }
    memset(offsets->positions, 0, work->point_count * sizeof(mu_vec3));
    memset(offsets->normals, 0, work->point_count * sizeof(mu_vec3));
    offsets->turns_normals = false;
    for (size_t i = 0; i < points.count; i++) {
        if (points.items[i] < 0 || points.items[i] >= (double)work->point_count) {
            return MU_FBX_DAMAGED(document, object->record->offset,
                                  "an index of shape '%s' is out of range: vertex %.0f of %zu", object->name,
                                  points.items[i], work->point_count);
        }
        size_t point = (size_t)points.items[i];
        offsets->positions[point] = mu_matrix_vector(&work->to_node, mu_fbx_vec3(positions.items + 3 * i));
        if (!isfinite(mu_length(offsets->positions[point]))) {
            return MU_FBX_DAMAGED(document, object->record->offset, "shape '%s' is infinite", object->name);
        }
        if (normals.count == positions.count) {
            mu_vec3 offset = mu_fbx_vec3(normals.items + 3 * i);
            float length = MU_MIN(mu_length(offset), 2);
            offsets->normals[point] =
                mu_scale(mu_matrix_normal(&work->to_normal_space, mu_normalize(offset)), length);
            offsets->turns_normals |= length > 0;
        }
    }
    mu_arena_release(&work->arena, points.items);
    mu_arena_release(&work->arena, positions.items);
    mu_arena_release(&work->arena, normals.items);
    return true;
}

static mu_vec3 *by_vertex(mu_arena *arena, const mu_vec3 *by_point, const uint32_t *points, size_t count) {
    mu_vec3 *values = MU_NEW(arena, mu_vec3, count);
    for (size_t vertex = 0; values && vertex < count; vertex++) {
        values[vertex] = by_point[points[vertex]];
    }
    return values;
}

static bool store_morph(mu_fbx_mesh_job *work, uint32_t index, const shape *offsets) {
    mu_arena *kept = &work->reader->model->arena;
    const mu_fbx_morph *morph = &work->fbx_node->morphs.items[index];
    bool in_between = morph->full < morph->highest && morph->highest > 0;
    work->mesh.morph_weights[index] = mu_fbx_morph_weight(morph, morph->at_rest);
    work->mesh.morph_names[index] =
        in_between ? mu_arena_format(kept, "%s.%s", morph->channel->name, morph->shape->name)
                   : mu_arena_string(kept, morph->channel->name);
    for (uint32_t p = 0; p < work->mesh.primitive_count; p++) {
        mu_primitive *primitive = &work->mesh.primitives[p];
        size_t count = primitive->vertex_count;
        if (!mu_fbx_spend(&work->reader->document, count, sizeof(mu_vec3))) {
            return false;
        }
        primitive->morphs[index].positions =
            by_vertex(kept, offsets->positions, work->vertex_points[p], count);
        if (offsets->turns_normals && primitive->normals) {
            primitive->morphs[index].normals =
                by_vertex(kept, offsets->normals, work->vertex_points[p], count);
        }
    }
    return mu_job_check(work->reader->job, kept);
}

bool mu_fbx_read_morphs(mu_fbx_mesh_job *work) {
    mu_fbx_reader *reader = work->reader;
    mu_arena *kept = &reader->model->arena;
    uint32_t count = (uint32_t)work->fbx_node->morphs.count;
    if (count == 0) {
        return true;
    }
    if (!mu_fbx_spend(&reader->document, count,
                      work->mesh.primitive_count * sizeof(mu_morph) + work->point_count)) {
        return false;
    }
    work->mesh.morph_count = count;
    work->mesh.morph_names = MU_NEW(kept, const char *, count);
    work->mesh.morph_weights = MU_NEW(kept, float, count);
    for (uint32_t p = 0; p < work->mesh.primitive_count; p++) {
        work->mesh.primitives[p].morphs = MU_NEW(kept, mu_morph, count);
    }
    shape offsets = {.positions = MU_NEW(&work->arena, mu_vec3, work->point_count),
                     .normals = MU_NEW(&work->arena, mu_vec3, work->point_count)};
    bool done = mu_job_check(reader->job, kept) && mu_job_check(reader->job, &work->arena);
    for (uint32_t i = 0; done && i < count; i++) {
        done = read_shape(work, &work->fbx_node->morphs.items[i], &offsets) && store_morph(work, i, &offsets);
    }
    return done;
}
