#include "view/sampled_frame.h"

#include "view/camera.h"

#include <muster/sampler.h>
#include <muster/skinning.h>

#include <stdlib.h>

#define FLOATS_IN_A_MATRIX 12

void sampled_frame_begin(sampled_frame *sampled) {
    sampled->frame = (muster_frame){.changed = &sampled->changed,
                                    .changed_count = 1,
                                    .instances = sampled->instances,
                                    .instance_stride = sizeof(muster_instance),
                                    .batch_stride = sizeof(muster_batch)};
}

// Writes the level's palette, then its morph weights. Returns the instance that reads them.
static muster_instance pose(sampled_frame *sampled, asset_level shown, uint32_t clip, float seconds) {
    const muster_asset_info *info = muster_asset_get_info(shown.asset);
    uint32_t palette = sampled->frame.palette_count;
    uint32_t morphs = palette + muster_asset_level(shown.asset, shown.level)->entry_count;
    uint32_t end = morphs + info->morph_count / FLOATS_IN_A_MATRIX + 1;
    sampled->palettes =
        reserve(sampled->palettes, &sampled->palette_capacity, end, sizeof *sampled->palettes);
    sampled->locals =
        reserve(sampled->locals, &sampled->local_capacity, info->joint_count + 1, sizeof *sampled->locals);
    sampled->joints =
        reserve(sampled->joints, &sampled->joint_capacity, info->joint_count + 1, sizeof *sampled->joints);

    if (!muster_sample(shown.asset, clip, seconds, sampled->locals, (float *)(sampled->palettes + morphs))) {
        give_up("cannot sample clip %u at %g s", clip, (double)seconds);
    }
    muster_locals_to_model(shown.asset, sampled->locals, sampled->joints);
    muster_model_to_palette(shown.asset, shown.level, sampled->joints, sampled->palettes + palette);

    sampled->frame.palettes = sampled->palettes;
    sampled->frame.palette_count = sampled->changed.count = end;
    return (muster_instance){.palette = palette,
                             .previous_palette = palette,
                             .morph_weights = morphs * FLOATS_IN_A_MATRIX,
                             .tint = 0xFFFFFFFF};
}

void sampled_frame_add(sampled_frame *sampled, asset_level shown, uint32_t clip, float seconds,
                       muster_matrix transform) {
    muster_frame *frame = &sampled->frame;
    muster_instance instance = pose(sampled, shown, clip, seconds);
    instance.transform = instance.previous_transform = transform;

    uint32_t mesh_count = muster_asset_level(shown.asset, shown.level)->mesh_count;
    sampled->batches = reserve(sampled->batches, &sampled->batch_capacity,
                               frame->batch_count + VIEW_COUNT * mesh_count, sizeof *sampled->batches);
    for (uint32_t view = 0; view < VIEW_COUNT; view++) {
        for (uint32_t mesh = 0; mesh < mesh_count; mesh++) {
            sampled->batches[frame->batch_count++] =
                (muster_batch){.mesh = muster_asset_mesh(shown.asset, shown.level, mesh),
                               .mesh_id = (uint64_t)shown.id << 32 | mesh,
                               .vertices_id = (uint64_t)shown.id << 32 | mesh,
                               .view = view,
                               .level = shown.level,
                               .first_instance = frame->instance_count,
                               .instance_count = 1};
        }
    }
    frame->batches = sampled->batches;
    sampled->instances[frame->instance_count++] = instance;
}

void sampled_frame_free(sampled_frame *sampled) {
    free(sampled->batches);
    free(sampled->palettes);
    free(sampled->locals);
    free(sampled->joints);
}

float *sampled_frame_morph_weights(sampled_frame *sampled, uint32_t instance) {
    return (float *)sampled->palettes + sampled->instances[instance].morph_weights;
}

static float lowest_vertex(const muster_mesh *mesh, const muster_matrix *palette) {
    muster_error error;
    muster_skinner *skinner = muster_skinner_create(mesh, NULL, &error);
    if (!skinner) {
        give_up("%s", error.message);
    }
    vec3 *positions = allocate(mesh->vertex_count, sizeof *positions);
    muster_skin(skinner, palette, NULL, positions, NULL, NULL);
    float lowest = INFINITY;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        lowest = fminf(lowest, positions[i].y);
    }
    free(positions);
    muster_skinner_destroy(skinner);
    return lowest;
}

float sampled_frame_lowest_point(const muster_asset *asset) {
    sampled_frame sampled = {0};
    pose(&sampled, (asset_level){.asset = asset}, MUSTER_REST_POSE, 0);
    float lowest = muster_asset_get_info(asset)->reference_point.y;
    const muster_mesh *mesh;
    for (uint32_t i = 0; (mesh = muster_asset_mesh(asset, 0, i)); i++) {
        lowest = fminf(lowest, lowest_vertex(mesh, sampled.palettes));
    }
    sampled_frame_free(&sampled);
    return lowest;
}

static muster_matrix multiply(const muster_matrix *a, const muster_matrix *b) {
    muster_matrix product;
    for (int row = 0; row < 3; row++) {
        vec3 left = {a->m[row][0], a->m[row][1], a->m[row][2]};
        for (int column = 0; column < 4; column++) {
            product.m[row][column] = dot(left, matrix_column(b, column)) + (column == 3 ? a->m[row][3] : 0);
        }
    }
    return product;
}

muster_matrix sampled_frame_socket(const sampled_frame *sampled, const muster_socket *socket) {
    muster_matrix model = socket->joint == MUSTER_NONE
                              ? socket->local
                              : multiply(&sampled->joints[socket->joint], &socket->local);
    return multiply(&sampled->instances[sampled->frame.instance_count - 1].transform, &model);
}
