#include "tools/garment/pack.h"

#include "base/assert.h"

#define SMALLEST_RANGE 1e-9F // metres; keeps the unit of a block's offsets above zero

typedef struct packing {
    const mu_posed_mesh *body;
    const mu_pack_source *source;
    mu_binding_block *blocks;
    mu_binding_morph *morphs;
    uint32_t block_count;
    // For a body too large for 16 bits.
    MU_LIST(uint32_t) map;
    uint32_t *map_ends; // per body vertex: one past its latest index in the map
    uint32_t map_start;
} packing;

static void set_lane(float parts[3][MU_BINDING_BLOCK], uint32_t lane, mu_vec3 value) {
    parts[0][lane] = value.x;
    parts[1][lane] = value.y;
    parts[2][lane] = value.z;
}

// Of the eight nearest codes, the best by direction and by length, since the kernel does not normalise.
static void pack_direction(int8_t parts[3][MU_BINDING_BLOCK], uint32_t lane, mu_vec3 direction) {
    mu_vec3 exact = mu_scale(mu_normalize(direction), MU_BINDING_UNIT);
    float least = INFINITY;
    for (int corner = 0; corner < 8; corner++) {
        mu_vec3 code =
            mu_v3(floorf(exact.x) + (float)(corner & 1), floorf(exact.y) + (float)(corner >> 1 & 1),
                  floorf(exact.z) + (float)(corner >> 2));
        float error = mu_distance(code, exact) + fabsf(mu_length(code) - mu_length(exact));
        if (error < least) {
            least = error;
            parts[0][lane] = (int8_t)mu_clamp(code.x, -MU_BINDING_UNIT, MU_BINDING_UNIT);
            parts[1][lane] = (int8_t)mu_clamp(code.y, -MU_BINDING_UNIT, MU_BINDING_UNIT);
            parts[2][lane] = (int8_t)mu_clamp(code.z, -MU_BINDING_UNIT, MU_BINDING_UNIT);
        }
    }
}

static void pack_offsets(mu_binding_block *block, float offsets[3][MU_BINDING_BLOCK]) {
    float largest = SMALLEST_RANGE;
    for (uint32_t i = 0; i < 3 * MU_BINDING_BLOCK; i++) {
        largest = MU_MAX(largest, fabsf(offsets[i % 3][i / 3]));
    }
    block->offset_unit = largest / INT16_MAX;
    for (uint32_t i = 0; i < 3 * MU_BINDING_BLOCK; i++) {
        block->offsets[i % 3][i / 3] = (int16_t)lroundf(offsets[i % 3][i / 3] / block->offset_unit);
    }
}

// The 16-bit index by which the present block names a body vertex.
static uint16_t block_vertex(packing *work, uint32_t vertex) {
    if (!work->map_ends || !work->map.items) {
        return (uint16_t)vertex;
    }
    if (work->map_ends[vertex] <= work->map_start) {
        work->map.items[work->map.count++] = vertex;
        work->map_ends[vertex] = (uint32_t)work->map.count;
    }
    MU_ASSERT(work->map_ends[vertex] - work->map_start <= MU_BINDING_WINDOW);
    return (uint16_t)(work->map_ends[vertex] - 1 - work->map_start);
}

static void pack_slots(packing *work, mu_binding_block *block, uint32_t lane,
                       const mu_vertex_binding *binding) {
    block->slot_count = MU_MAX(block->slot_count, binding->count);
    for (uint32_t slot = 0; slot < MU_BINDING_SLOTS; slot++) {
        block->vertices[slot][lane] = block_vertex(work, binding->vertices[slot]);
        block->weights[slot][lane] = binding->weights[slot];
        block->touches_end |= binding->vertices[slot] + 1 == work->body->surface.vertex_count;
    }
}

static void pack_morphs(packing *work, uint32_t index, uint32_t lane, uint32_t vertex,
                        const mu_matrix *frame) {
    for (size_t i = 0; i < work->source->morph_count; i++) {
        const mu_morph *morph = &work->source->morphs[i];
        mu_binding_morph *packed = &work->morphs[i * work->block_count + index];
        if (morph->positions) {
            set_lane(packed->offsets, lane, mu_frame_local(frame, morph->positions[vertex]));
        }
        if (morph->normals) {
            set_lane(packed->normals, lane, mu_frame_local(frame, morph->normals[vertex]));
        }
    }
}

static void pack_block(packing *work, uint32_t index) {
    const mu_pack_source *source = work->source;
    mu_binding_block *block = &work->blocks[index];
    float offsets[3][MU_BINDING_BLOCK];
    if (work->map.count - work->map_start > MU_BINDING_WINDOW - MU_BINDING_SLOTS * MU_BINDING_BLOCK) {
        work->map_start = (uint32_t)work->map.count;
    }
    block->map_start = work->map_start;
    for (uint32_t lane = 0; lane < MU_BINDING_BLOCK; lane++) {
        uint32_t vertex = MU_MIN(index * MU_BINDING_BLOCK + lane, source->vertex_count - 1);
        mu_matrix frame = mu_vertex_binding_mesh_frame(&source->bindings[vertex], work->body, source->flat);
        pack_slots(work, block, lane, &source->bindings[vertex]);
        set_lane(offsets, lane, mu_frame_offset(&frame, source->positions[vertex]));
        pack_direction(block->normals, lane, mu_frame_local(&frame, source->normals[vertex]));
        if (source->tangents) {
            const float *tangent = source->tangents + 4 * (size_t)vertex;
            pack_direction(block->tangents, lane,
                           mu_frame_local(&frame, mu_v3(tangent[0], tangent[1], tangent[2])));
            block->left_handed |= (uint8_t)((tangent[3] < 0) << lane);
        }
        pack_morphs(work, index, lane, vertex, &frame);
    }
    pack_offsets(block, offsets);
}

bool mu_binding_pack(muster_job *job, mu_arena *arena, const mu_posed_mesh *body,
                     const mu_pack_source *source, mu_binding *binding) {
    *binding = (mu_binding){.vertex_count = source->vertex_count,
                            .body_vertex_count = body->surface.vertex_count,
                            .morph_count = source->morph_count,
                            .flat = source->flat};
    packing work = {.body = body, .source = source, .block_count = mu_binding_block_count(binding)};
    work.blocks = MU_NEW(arena, mu_binding_block, work.block_count);
    work.morphs = MU_NEW(arena, mu_binding_morph, (size_t)work.block_count * source->morph_count);
    if (binding->body_vertex_count > MU_BINDING_WINDOW) {
        work.map_ends = MU_NEW(arena, uint32_t, binding->body_vertex_count);
        (void)MU_LIST_RESERVE(arena, &work.map,
                              (size_t)work.block_count * MU_BINDING_BLOCK * MU_BINDING_SLOTS);
    }
    if (!mu_job_check(job, arena)) {
        return false;
    }
    for (uint32_t i = 0; i < work.block_count; i++) {
        pack_block(&work, i);
    }
    binding->blocks = work.blocks;
    binding->morphs = work.morphs;
    binding->map = work.map.items;
    binding->map_count = (uint32_t)work.map.count;
    return true;
}
