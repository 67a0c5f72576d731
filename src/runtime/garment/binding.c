#include "runtime/garment/binding.h"

enum {
    BLOCKS_PER_TASK = 256
}; // 2,048 vertices: enough to be worth waking a thread

_Static_assert(sizeof(mu_binding_block) == 252, "the block is a stored format");

typedef struct follow_task {
    const mu_follow *pass;
    mu_follow_kernel *kernel;
} follow_task;

mu_follow mu_follow_packed(const mu_binding *binding, const mu_vec3 *body_positions,
                           const mu_vec3 *body_normals, mu_vec3 *positions, mu_vec3 *normals) {
    return (mu_follow){
        .binding = binding,
        .body_positions = (const char *)body_positions,
        .body_normals = (const char *)body_normals,
        .body_stride = sizeof(mu_vec3),
        .positions = positions,
        .normals = normals,
    };
}

static void run_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const follow_task *run = context;
    (void)worker;
    run->kernel(run->pass, begin, end);
}

void mu_follow_run(const mu_follow *pass, mu_tasks *tasks, bool use_avx2) {
    follow_task run = {pass, MU_PICK_KERNEL(use_avx2, mu_follow_blocks)};
    mu_parallel_for(tasks, mu_binding_block_count(pass->binding), BLOCKS_PER_TASK, run_range, &run);
}

static bool block_is_safe(const mu_binding *binding, const mu_binding_block *block) {
    if (block->slot_count < 3 || block->slot_count > MU_BINDING_SLOTS || !isfinite(block->offset_unit)) {
        return false;
    }
    for (uint32_t slot = 0; slot < block->slot_count; slot++) {
        for (uint32_t lane = 0; lane < MU_BINDING_BLOCK; lane++) {
            uint64_t mapped = (uint64_t)block->map_start + block->vertices[slot][lane];
            if (binding->map_count && mapped >= binding->map_count) {
                return false;
            }
            uint64_t read_end = (uint64_t)mu_binding_vertex(binding, block, slot, lane) + 1;
            if (read_end + !block->touches_end > binding->body_vertex_count) {
                return false;
            }
        }
    }
    return true;
}

bool mu_binding_is_safe(const mu_binding *binding) {
    for (uint32_t i = 0; i < mu_binding_block_count(binding); i++) {
        if (!block_is_safe(binding, &binding->blocks[i])) {
            return false;
        }
    }
    return true;
}

mu_binding mu_binding_renumber(const mu_binding *binding, const uint32_t *numbers, uint32_t body_vertex_count,
                               mu_arena *arena) {
    uint32_t *map = MU_COPY(arena, uint32_t, binding->map, binding->map_count);
    mu_binding_block *blocks =
        MU_COPY(arena, mu_binding_block, binding->blocks, mu_binding_block_count(binding));
    for (uint32_t i = 0; !arena->failed && i < mu_binding_block_count(binding); i++) {
        blocks[i].touches_end = false;
        for (uint32_t influence = 0; influence < (uint32_t)blocks[i].slot_count * MU_BINDING_BLOCK;
             influence++) {
            uint32_t slot = influence / MU_BINDING_BLOCK;
            uint32_t lane = influence % MU_BINDING_BLOCK;
            uint32_t number = numbers[mu_binding_vertex(binding, &blocks[i], slot, lane)];
            if (binding->map_count) {
                map[(size_t)blocks[i].map_start + blocks[i].vertices[slot][lane]] = number;
            } else {
                blocks[i].vertices[slot][lane] = (uint16_t)number;
            }
            blocks[i].touches_end |= number + 1 == body_vertex_count;
        }
    }
    mu_binding renumbered = *binding;
    renumbered.blocks = blocks;
    renumbered.map = map;
    renumbered.body_vertex_count = body_vertex_count;
    return renumbered;
}

size_t mu_binding_bytes(const mu_binding *binding) {
    return mu_binding_block_count(binding) * sizeof(mu_binding_block) + binding->map_count * sizeof(uint32_t);
}
