#include "tools/proxy/shell.h"

#include "tools/mesh/bvh.h"
#include "tools/mesh/voxel_shell.h"
#include "tools/model/weights.h"

#include <string.h>

#define VOXELS_ACROSS 110     // the longest side; much finer, and the gaps between pieces stay open
#define MOST_VOXEL_FACES 3e4F // by the source's area, which bounds the work for a bulky model
#define SPACING 0.45F         // of a voxel, between the points that fill them
#define SMOOTHING_PASSES 2
#define SNAP 0.9F // of the way to the source: all of it would flatten a thin sheet's two sides into one
#define SHELL_INFLUENCES 4

typedef struct shell_maker {
    const mu_primitive *source;
    uint32_t morph_count;
    bool *opaque; // per triangle: whether any of it is
    mu_posed_bvh bvh;
    mu_primitive *shell;
} shell_maker;

static float voxel_side(const mu_primitive *source, mu_bounds bounds) {
    float area = 0;
    for (size_t i = 0; i + 2 < source->index_count; i += 3) {
        area += mu_length(mu_corners_normal(source->indices + i, source->positions)) / 2;
    }
    float size = mu_bounds_size(bounds);
    return MU_MAX(size / VOXELS_ACROSS, sqrtf(MU_MIN(area, 6 * size * size) / MOST_VOXEL_FACES));
}

// In rows that run from the first corner's edges, each with as many points as its length needs.
static bool fill_triangle(mu_voxel_grid *grid, const mu_primitive *source, const mu_appearance *appearance,
                          uint32_t triangle) {
    size_t corner = 3 * (size_t)triangle;
    float spacing = SPACING * grid->side;
    float length = MU_MAX(mu_edge_length(source->indices, source->positions, corner),
                          mu_edge_length(source->indices, source->positions, corner + 2));
    float width = mu_edge_length(source->indices, source->positions, corner + 1);
    bool is_flipped = source->indices[corner + 1] != appearance->surface.indices[corner + 1];
    bool any = false;
    for (int row = 0, rows = 1 + (int)(length / spacing); row <= rows; row++) {
        float along = (float)row / (float)rows;
        for (int i = 0, steps = 1 + (int)(along * width / spacing); i <= steps; i++) {
            float v = along * (float)i / (float)steps;
            mu_surface_point at = {triangle, along - v, v};
            if (mu_opacity_at(appearance, is_flipped ? (mu_surface_point){triangle, at.v, at.u} : at) >=
                0.5F) {
                mu_voxel_grid_fill(grid, mu_interpolate(at, source->positions, source->indices));
                any = true;
            }
        }
    }
    return any;
}

static bool smooth(mu_arena *scratch, mu_shell *shell) {
    mu_vec3 *sums = MU_NEW(scratch, mu_vec3, shell->positions.count);
    float *counts = MU_NEW(scratch, float, shell->positions.count);
    for (int pass = 0; !scratch->failed && pass < SMOOTHING_PASSES; pass++) {
        for (uint32_t corner = 0; corner < shell->indices.count; corner++) {
            uint32_t vertex = shell->indices.items[corner];
            sums[vertex] = mu_add(sums[vertex], mu_corners_centre(shell->indices.items + corner / 3 * 3,
                                                                  shell->positions.items));
            counts[vertex]++;
        }
        for (size_t vertex = 0; vertex < shell->positions.count; vertex++) {
            shell->positions.items[vertex] = mu_scale(sums[vertex], 1 / counts[vertex]);
            sums[vertex] = mu_v3(0, 0, 0);
            counts[vertex] = 0;
        }
    }
    return !scratch->failed;
}

static bool is_opaque(void *context, uint32_t triangle) {
    return ((const shell_maker *)context)->opaque[triangle];
}

static void take_weights(const shell_maker *work, mu_surface_point at, size_t vertex) {
    uint16_t joints[3 * SHELL_INFLUENCES] = {0};
    float weights[3 * SHELL_INFLUENCES] = {0};
    size_t slots = work->source->influence_count;
    for (size_t i = 0; i < 3 * MU_MIN(slots, SHELL_INFLUENCES); i++) {
        size_t from = work->source->indices[3 * (size_t)at.triangle + i % 3] * slots + i / 3;
        joints[i] = work->source->joints[from];
        weights[i] = work->source->weights[from] * mu_barycentric(at, (uint32_t)i % 3);
    }
    mu_weights_tidy(joints, weights, MU_COUNT(joints), SHELL_INFLUENCES, 0);
    memcpy(work->shell->joints + vertex * SHELL_INFLUENCES, joints, SHELL_INFLUENCES * sizeof *joints);
    memcpy(work->shell->weights + vertex * SHELL_INFLUENCES, weights, SHELL_INFLUENCES * sizeof *weights);
}

static void snap_vertices(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const shell_maker *work = context;
    const mu_primitive *source = work->source;
    for (uint32_t vertex = begin; vertex < end; vertex++) {
        mu_vec3 *position = &work->shell->positions[vertex];
        mu_bvh_query query = {*position, MU_NO_TRIANGLE, .accept = is_opaque, .context = context};
        mu_surface_point at = mu_bvh_search(&work->bvh, &query).at;
        *position = mu_lerp(*position, mu_interpolate(at, source->positions, source->indices), SNAP);
        if (source->influence_count > 0) {
            take_weights(work, at, vertex);
        }
        for (uint32_t i = 0; i < work->morph_count; i++) {
            if (source->morphs[i].positions) {
                work->shell->morphs[i].positions[vertex] =
                    mu_interpolate(at, source->morphs[i].positions, source->indices);
            }
        }
    }
}

static bool allocate_primitive(mu_arena *arena, const mu_shell *shell, shell_maker *work) {
    size_t count = shell->positions.count;
    uint32_t slots = work->source->influence_count > 0 ? SHELL_INFLUENCES : 0;
    mu_primitive primitive = {.material = MU_NONE,
                              .vertex_count = (uint32_t)count,
                              .index_count = (uint32_t)shell->indices.count,
                              .indices = shell->indices.items,
                              .positions = shell->positions.items,
                              .influence_count = slots,
                              .joints = slots ? MU_NEW(arena, uint16_t, count * slots) : NULL,
                              .weights = slots ? MU_NEW(arena, float, count *slots) : NULL,
                              .morphs = MU_NEW(arena, mu_morph, work->morph_count)};
    for (uint32_t i = 0; primitive.morphs && i < work->morph_count; i++) {
        primitive.morphs[i].positions =
            work->source->morphs[i].positions ? MU_NEW(arena, mu_vec3, count) : NULL;
    }
    work->shell = MU_COPY(arena, mu_primitive, &primitive, 1);
    return !arena->failed;
}

static bool voxelise(mu_arena *arena, mu_arena *scratch, const mu_appearance *appearance, shell_maker *work,
                     mu_shell *shell) {
    const mu_primitive *source = work->source;
    mu_bounds bounds = mu_surface_bounds(&appearance->surface, source->positions);
    mu_voxel_grid grid;
    *shell = (mu_shell){0};
    if (!isnormal(mu_bounds_size(bounds) * mu_bounds_size(bounds))) {
        return true;
    }
    work->opaque = MU_NEW(scratch, bool, source->index_count / 3);
    if (!work->opaque || !mu_voxel_grid_init(scratch, bounds, voxel_side(source, bounds), &grid)) {
        return false;
    }
    for (uint32_t triangle = 0; triangle < source->index_count / 3; triangle++) {
        work->opaque[triangle] = fill_triangle(&grid, source, appearance, triangle);
    }
    return mu_voxel_shell(arena, &grid, shell) && smooth(scratch, shell);
}

bool mu_make_shell(muster_job *job, mu_model *model, mu_part merged, const mu_appearance *appearance,
                   mu_part *shell) {
    mu_arena scratch = mu_job_arena(job);
    mu_mesh mesh = model->meshes.items[merged.mesh];
    shell_maker work = {.source = mesh.primitives, .morph_count = mesh.morph_count};
    mu_shell voxels;
    *shell = merged;
    shell->mesh = MU_NONE;
    bool ok = voxelise(&model->arena, &scratch, appearance, &work, &voxels);
    if (ok && voxels.indices.count > 0) {
        ok = allocate_primitive(&model->arena, &voxels, &work) &&
             mu_posed_bvh_build(job, &scratch, work.source->positions, work.source->indices,
                                work.source->index_count / 3, &work.bvh);
        if (ok) {
            mu_parallel_for(job->tasks, work.shell->vertex_count, 1024, snap_vertices, &work);
            mesh.primitives = work.shell;
            shell->mesh = (int32_t)model->meshes.count;
        }
        ok = ok && MU_LIST_PUSH(&model->arena, &model->meshes, mesh);
    }
    mu_arena_clear(&scratch);
    return ok || mu_fail_memory(&job->error);
}
