#include "outfit/drawn.h"

#include "runtime/asset/format.h"
#include "tools/support/sort.h"

#include <stdlib.h>
#include <string.h>

#define TOLERANCE 2e-4F

static void add_morphs(const muster_mesh *mesh, const float *weights, test_corner *vertices) {
    for (uint32_t i = 0; i < mesh->morph_target_count; i++) {
        const muster_morph_target *target = &mesh->morph_targets[i];
        for (uint32_t j = 0; j < target->count; j++) {
            assert_true(j == 0 || target->vertices[j] > target->vertices[j - 1]);
            test_corner *vertex = &vertices[target->vertices[j]];
            vertex->position = mu_add_scaled(vertex->position, target->positions[j], weights[target->morph]);
            if (target->normals) {
                vertex->normal = mu_add_scaled(vertex->normal, target->normals[j], weights[target->morph]);
            }
        }
    }
}

static void skin(const muster_mesh *mesh, const mu_matrix *palette, size_t index, test_corner *vertex) {
    mu_vec3 position = {0};
    mu_vec3 normal = {0};
    for (size_t i = index * mesh->influence_count; i < (index + 1) * mesh->influence_count; i++) {
        const mu_matrix *matrix = &palette[mesh->entries[i]];
        position = mu_add_scaled(position, mu_matrix_point(matrix, vertex->position), mesh->weights[i]);
        normal = mu_add_scaled(normal, mu_matrix_vector(matrix, vertex->normal), mesh->weights[i]);
    }
    vertex->position = position;
    vertex->normal = mu_normalize(normal);
}

static void paint(const muster_mesh *mesh, const float *tints, size_t index, test_corner *vertex) {
    if (mesh->uvs) {
        memcpy(vertex->uv, mesh->uvs + 2 * index, sizeof vertex->uv);
    }
    if (mesh->tints) {
        memcpy(vertex->tint, tints + 4 * (size_t)mesh->tints[2 * index], sizeof vertex->tint);
        vertex->tint[3] = mesh->tints[2 * index + 1];
    }
    for (size_t i = 0; i < 4; i++) {
        vertex->colour[i] = mesh->colours ? mesh->colours[4 * index + i] : UINT8_MAX;
        if (mesh->dyes) {
            memcpy(vertex->dyes[i], tints + 4 * (size_t)mesh->dyes[8 * index + i], 4 * sizeof(float));
            vertex->dyes[i][4] = mesh->dyes[8 * index + 4 + i];
        }
    }
}

static void draw_instance(mu_arena *arena, const muster_frame *frame, const muster_batch *batch,
                          const muster_instance *instance, test_drawing *drawing) {
    const muster_mesh *mesh = batch->mesh;
    const float *floats = (const float *)frame->palettes;
    test_corner *vertices = MU_NEW(arena, test_corner, mesh->vertex_count);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        vertices[i] = (test_corner){mesh->positions[i], .normal = mesh->normals[i]};
    }
    add_morphs(mesh, floats + instance->morph_weights, vertices);
    for (size_t i = 0; i < mesh->index_count; i += 3) {
        test_triangle triangle = {.material = mesh->material, .dye_mask = mesh->dye_mask};
        for (size_t j = 0; j < 3; j++) {
            uint32_t index = mu_index_at(mesh->indices, mesh->index_size, i + j);
            assert_true(index < mesh->vertex_count);
            test_corner *corner = &triangle.corners[j];
            *corner = vertices[index];
            skin(mesh, frame->palettes + instance->palette + batch->first_entry, index, corner);
            corner->position = mu_matrix_point(&instance->transform, corner->position);
            paint(mesh, floats + instance->tints, index, corner);
        }
        assert_true(MU_LIST_PUSH(arena, drawing, triangle));
    }
    mu_arena_release(arena, vertices);
}

test_drawing test_draw(mu_arena *arena, const muster_frame *frame, muster_character character) {
    test_drawing drawing = {0};
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        const muster_batch *batch = muster_frame_batch(frame, i);
        for (uint32_t j = 0;
             batch->view == 0 && batch->mesh->influence_count > 0 && j < batch->instance_count; j++) {
            const muster_instance *instance = muster_frame_instance(frame, batch->first_instance + j);
            if (instance->character.index == character.index) {
                draw_instance(arena, frame, batch, instance, &drawing);
            }
        }
    }
    return drawing;
}

static float sort_key(const test_triangle *triangle) {
    return mu_dot(triangle->corners[0].position, mu_v3(0.3F, 0.5F, 0.2F));
}

static int compare_triangles(const void *a, const void *b) {
    return MU_COMPARE(sort_key(a), sort_key(b));
}

static bool is_alike(const test_triangle *a, const test_triangle *b) {
    float numbers[2][3 * sizeof(test_corner) / sizeof(float)];
    memcpy(numbers[0], a->corners, sizeof a->corners);
    memcpy(numbers[1], b->corners, sizeof b->corners);
    bool alike = a->material == b->material && a->dye_mask == b->dye_mask;
    for (size_t i = 0; alike && i < MU_COUNT(numbers[0]); i++) {
        alike = fabsf(numbers[0][i] - numbers[1][i]) <= TOLERANCE;
    }
    return alike;
}

size_t test_count_unmatched(mu_arena *arena, test_drawing first, test_drawing second) {
    assert_true(first.count > 0 && second.count > 0);
    qsort(first.items, first.count, sizeof *first.items, compare_triangles);
    qsort(second.items, second.count, sizeof *second.items, compare_triangles);
    bool *taken = MU_NEW(arena, bool, second.count);
    size_t matched = 0;
    for (size_t i = 0, start = 0; i < first.count; i++) {
        float key = sort_key(&first.items[i]);
        while (start < second.count && sort_key(&second.items[start]) < key - TOLERANCE) {
            start++;
        }
        for (size_t j = start; j < second.count && sort_key(&second.items[j]) <= key + TOLERANCE; j++) {
            if (!taken[j] && is_alike(&first.items[i], &second.items[j])) {
                taken[j] = true;
                matched++;
                break;
            }
        }
    }
    return first.count + second.count - 2 * matched;
}
