#include "tools/mesh/voxel_shell.h"

#include "base/hash.h"

#define BORDER 2 // voxels: the outer layer is never entered, and the next is the way round

enum {
    EMPTY,
    FILLED,
    OUTSIDE
};

typedef struct shell_builder {
    mu_arena *arena;
    mu_arena scratch;
    const mu_voxel_grid *grid;
    size_t strides[3];
    mu_hash_map vertices;
    MU_LIST(size_t) corners; // per vertex: the voxel whose lowest corner it is
    mu_shell *shell;
} shell_builder;

bool mu_voxel_grid_init(mu_arena *arena, mu_bounds bounds, float side, mu_voxel_grid *grid) {
    mu_vec3 extent = mu_scale(mu_sub(bounds.max, bounds.min), 1 / side);
    *grid =
        (mu_voxel_grid){mu_add_scaled(bounds.min, mu_v3(1, 1, 1), -(BORDER + 0.5F) * side), side,
                        .counts = {(uint32_t)extent.x + 2 * BORDER + 2, (uint32_t)extent.y + 2 * BORDER + 2,
                                   (uint32_t)extent.z + 2 * BORDER + 2}};
    grid->voxels = MU_NEW(arena, uint8_t, (size_t)grid->counts[0] * grid->counts[1] * grid->counts[2]);
    return grid->voxels != NULL;
}

void mu_voxel_grid_fill(mu_voxel_grid *grid, mu_vec3 point) {
    mu_vec3 at = mu_scale(mu_sub(point, grid->origin), 1 / grid->side);
    grid->voxels[((size_t)at.z * grid->counts[1] + (size_t)at.y) * grid->counts[0] + (size_t)at.x] = FILLED;
}

static void add_corner(shell_builder *work, size_t corner) {
    mu_hash_cursor cursor = mu_hash_map_find(&work->vertices, mu_mix(corner));
    uint32_t vertex;
    while (mu_hash_cursor_next(&cursor, &vertex)) {
        if (work->corners.items[vertex] == corner) {
            (void)MU_LIST_PUSH(work->arena, &work->shell->indices, vertex);
            return;
        }
    }
    size_t cell[3] = {corner % work->strides[1], corner % work->strides[2] / work->strides[1],
                      corner / work->strides[2]};
    mu_vec3 position = mu_add_scaled(work->grid->origin,
                                     mu_v3((float)cell[0], (float)cell[1], (float)cell[2]), work->grid->side);
    vertex = (uint32_t)work->corners.count;
    (void)(MU_LIST_PUSH(&work->scratch, &work->corners, corner) &&
           mu_hash_map_add(&work->scratch, &work->vertices, mu_mix(corner), vertex) &&
           MU_LIST_PUSH(work->arena, &work->shell->positions, position) &&
           MU_LIST_PUSH(work->arena, &work->shell->indices, vertex));
}

// The lowest face of voxel `upper` along an axis.
static void add_face(shell_builder *work, size_t upper, int axis, bool faces_up) {
    size_t first = work->strides[(axis + (faces_up ? 1 : 2)) % 3];
    size_t second = work->strides[(axis + (faces_up ? 2 : 1)) % 3];
    const size_t offsets[6] = {0, first, first + second, 0, first + second, second};
    for (int i = 0; i < 6; i++) {
        add_corner(work, upper + offsets[i]);
    }
}

static void wall_in(mu_voxel_grid *grid) {
    uint8_t *voxel = grid->voxels;
    for (uint32_t z = 0; z < grid->counts[2]; z++) {
        for (uint32_t y = 0; y < grid->counts[1]; y++) {
            for (uint32_t x = 0; x < grid->counts[0]; x++, voxel++) {
                bool is_wall = x % (grid->counts[0] - 1) == 0 || y % (grid->counts[1] - 1) == 0 ||
                               z % (grid->counts[2] - 1) == 0;
                *voxel = is_wall ? OUTSIDE : *voxel;
            }
        }
    }
}

bool mu_voxel_shell(mu_arena *arena, mu_voxel_grid *grid, mu_shell *shell) {
    *shell = (mu_shell){0};
    shell_builder work = {arena,
                          mu_arena_make(&arena->allocator),
                          grid,
                          {1, grid->counts[0], (size_t)grid->counts[0] * grid->counts[1]},
                          .shell = shell};
    wall_in(grid);
    MU_LIST(size_t) pending = {0};
    size_t start = work.strides[0] + work.strides[1] + work.strides[2];
    grid->voxels[start] = OUTSIDE;
    (void)MU_LIST_PUSH(&work.scratch, &pending, start);
    while (pending.count > 0 && !work.scratch.failed && !arena->failed) {
        size_t voxel = pending.items[--pending.count];
        for (int i = 0; i < 6; i++) {
            size_t next = i < 3 ? voxel - work.strides[i] : voxel + work.strides[i - 3];
            if (grid->voxels[next] == FILLED) {
                add_face(&work, MU_MAX(voxel, next), i % 3, i < 3);
            } else if (grid->voxels[next] == EMPTY) {
                grid->voxels[next] = OUTSIDE;
                (void)MU_LIST_PUSH(&work.scratch, &pending, next);
            }
        }
    }
    bool ok = !work.scratch.failed && !arena->failed;
    mu_arena_clear(&work.scratch);
    return ok;
}
