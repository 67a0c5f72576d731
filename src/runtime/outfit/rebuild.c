#include "runtime/outfit/rebuild.h"

#include "runtime/outfit/rebuild_zones.h"

#include <string.h>

#define ARRAY_ALIGNMENT 16

// A host that ignores `vertices_id` uploads or skins every shared vertex for each look. So a look that draws
// less than this share of a source mesh copies the vertices that it uses.
#define LEAST_SHARE_TO_SHARE 0.125

// Vertices that follow each other in a source mesh, and are all used.
typedef struct vertex_run {
    uint32_t first, count;
} vertex_run;

// What a look takes from one source mesh.
typedef struct selection {
    muster_mesh source;
    const mu_stored_source_mesh *stored;
    mu_zone whole;
    uint32_t index_count;
    uint32_t *remap; // where each vertex that it uses goes

    const muster_mesh *shared; // its vertices; NULL if it copies them
    uint64_t vertices_id;
    const mu_zone_list *zones; // NULL unless it is instanced

    uint8_t *used; // per vertex, where it copies them
    vertex_run *runs;
    uint32_t run_count;
    uint32_t vertex_count;
} selection;

// Hands out a block's arrays. With no block it only adds their sizes up.
typedef struct bump_allocator {
    uint8_t *block;
    size_t size;
} bump_allocator;

typedef struct rebuilder {
    const mu_wardrobe_asset *wardrobe;
    bool *worn;            // per part
    bool *condition_holds; // per condition
    mu_shape shape;
    selection *selections; // per source mesh
} rebuilder;

static void *bump(bump_allocator *memory, size_t size) {
    void *array = memory->block ? memory->block + memory->size : NULL;
    memory->size += (size + ARRAY_ALIGNMENT - 1) / ARRAY_ALIGNMENT * ARRAY_ALIGNMENT;
    return array;
}

static void allocate_scratch(rebuilder *work, bump_allocator *memory) {
    const mu_wardrobe_asset *wardrobe = work->wardrobe;
    uint32_t morph_count = wardrobe->asset->info.morph_count;
    work->selections = bump(memory, wardrobe->source_mesh_count * sizeof(selection));
    work->worn = bump(memory, wardrobe->part_count * sizeof(bool));
    work->condition_holds = bump(memory, wardrobe->condition_count * sizeof(bool));
    work->shape.baked = bump(memory, morph_count * sizeof(bool));
    work->shape.weights = bump(memory, morph_count * sizeof(float));
    for (uint32_t i = 0; i < wardrobe->source_mesh_count; i++) {
        selection chosen = {mu_wardrobe_asset_source_mesh(wardrobe, i),
                            .stored = &wardrobe->source_meshes[i]};
        mu_stored_range ranges = chosen.stored->triangle_ranges;
        chosen.whole =
            (mu_zone){chosen.source.indices, ranges.count ? wardrobe->triangle_ranges + ranges.first : NULL,
                      ranges.count};
        chosen.used = bump(memory, chosen.source.vertex_count);
        chosen.remap = bump(memory, chosen.source.vertex_count * sizeof(uint32_t));
        chosen.runs = bump(memory, (chosen.source.vertex_count / 2 + 1) * sizeof(vertex_run));
        if (memory->block) {
            work->selections[i] = chosen;
        }
    }
}

// Returns how far the float parameters can move a vertex. Unless the key fixes them, each may have any value.
static float read_key(rebuilder *work, const uint32_t *key, bool fixes_floats) {
    const mu_wardrobe_asset *wardrobe = work->wardrobe;
    for (uint32_t part = 0; part < wardrobe->part_count; part++) {
        work->worn[part] = key[part / 32] >> part % 32 & 1;
    }
    mu_wear_conditions_evaluate(wardrobe->conditions, wardrobe->condition_count, work->worn,
                                work->condition_holds);
    memset(work->shape.baked, 0, wardrobe->asset->info.morph_count * sizeof(bool));
    const uint32_t *next_float = key + wardrobe->part_words;
    float margin = 0;
    for (uint32_t i = 0; i < wardrobe->parameter_count; i++) {
        const mu_stored_parameter *parameter = &wardrobe->parameters[i];
        if (parameter->type == MU_LOOK_FLOAT) {
            float *weight = &work->shape.weights[parameter->morph];
            float initial = parameter->initial.numbers[0];
            work->shape.baked[parameter->morph] = true;
            memcpy(weight, next_float++, sizeof *weight);
            float change =
                fixes_floats ? *weight - initial : fmaxf(parameter->high - initial, initial - parameter->low);
            margin += fabsf(change * parameter->reach);
        }
    }
    return margin;
}

// Here and below, a constant index size lets the compiler make a loop for each.
static inline void mark_used(const void *indices, uint32_t index_size, size_t first, size_t end,
                             uint8_t *used) {
    for (size_t i = first; i < end; i += 3) {
        used[mu_index_at(indices, index_size, i)] = 1;
        used[mu_index_at(indices, index_size, i + 1)] = 1;
        used[mu_index_at(indices, index_size, i + 2)] = 1;
    }
}

static void find_runs(selection *chosen) {
    const uint8_t *end = chosen->used + chosen->source.vertex_count;
    for (const uint8_t *at = memchr(chosen->used, 1, chosen->source.vertex_count); at;) {
        const uint8_t *stop = memchr(at, 0, (size_t)(end - at));
        stop = stop ? stop : end;
        vertex_run run = {(uint32_t)(at - chosen->used), (uint32_t)(stop - at)};
        uint32_t *remap = chosen->remap + run.first;
        uint32_t first_vertex = chosen->vertex_count;
        for (uint32_t i = 0; i < run.count; i++) {
            remap[i] = first_vertex + i;
        }
        chosen->runs[chosen->run_count++] = run;
        chosen->vertex_count += run.count;
        at = memchr(stop, 1, (size_t)(end - stop));
    }
}

static uint32_t count_indices(const rebuilder *work, const mu_zone *zone) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < zone->range_count; i++) {
        count += work->condition_holds[zone->ranges[i].condition] ? 3 * zone->ranges[i].triangle_count : 0;
    }
    return count;
}

static void select_vertices(const rebuilder *work, selection *chosen) {
    const muster_mesh *source = &chosen->source;
    memset(chosen->used, 0, source->vertex_count);
    size_t first = 0;
    for (uint32_t i = 0; i < chosen->whole.range_count; i++) {
        const mu_stored_triangle_range *range = &chosen->whole.ranges[i];
        size_t end = first + 3 * (size_t)range->triangle_count;
        if (work->condition_holds[range->condition] && source->index_size == 2) {
            mark_used(source->indices, 2, first, end, chosen->used);
        } else if (work->condition_holds[range->condition]) {
            mark_used(source->indices, 4, first, end, chosen->used);
        }
        first = end;
    }
    find_runs(chosen);
}

// Going backwards leaves each vertex with the first of its tucks that applies.
static void select_tucked_copies(const rebuilder *work, selection *chosen) {
    uint32_t count = chosen->source.vertex_count;
    for (uint32_t i = 0; i < count; i++) {
        chosen->remap[i] = i;
    }
    for (uint32_t i = chosen->stored->tucks.count; i-- > 0;) {
        const mu_tuck *tuck = &work->wardrobe->tucks[chosen->stored->tucks.first + i];
        if (mu_tuck_applies(tuck, work->worn, work->condition_holds)) {
            chosen->remap[tuck->vertex] = count + i;
        }
    }
}

// False if memory ran out.
static bool select_triangles(const rebuilder *work, const mu_rebuild_order *order, uint32_t source) {
    selection *chosen = &work->selections[source];
    chosen->index_count = count_indices(work, &chosen->whole);
    if (chosen->index_count == 0) {
        return true;
    }
    if (order->copies_vertices ||
        (order->shaped && chosen->index_count < LEAST_SHARE_TO_SHARE * chosen->source.index_count)) {
        select_vertices(work, chosen);
        return true;
    }
    select_tucked_copies(work, chosen);
    chosen->shared = mu_tucked_vertices(order->tucked, work->wardrobe, source);
    chosen->vertices_id = (order->shaped ? order->shaped : order->tucked)->first_id + source;
    if (chosen->shared && order->shaped) {
        chosen->shared = mu_shaped_mesh(order->shaped, &work->shape, chosen->shared, source);
    } else if (chosen->shared) {
        chosen->zones = mu_source_zones(order->tucked, work->wardrobe, source);
    }
    return chosen->shared && (order->shaped || chosen->zones);
}

static inline void renumber(const void *from, uint32_t from_size, void *to, uint32_t to_size, size_t count,
                            const uint32_t *remap) {
    for (size_t i = 0; i < count; i++) {
        uint32_t target_vertex = remap[mu_index_at(from, from_size, i)];
        if (to_size == 2) {
            ((uint16_t *)to)[i] = (uint16_t)target_vertex;
        } else {
            ((uint32_t *)to)[i] = target_vertex;
        }
    }
}

// For a mesh that has its vertex count.
static void gather_indices(const rebuilder *work, const selection *chosen, const mu_zone *zone,
                           muster_mesh *mesh, bump_allocator *memory) {
    uint32_t from_size = chosen->source.index_size;
    uint32_t to_size = mesh->index_size = mesh->vertex_count <= UINT16_MAX ? 2 : 4;
    mesh->index_count = count_indices(work, zone);
    const uint8_t *from = zone->indices;
    uint8_t *to = bump(memory, (size_t)mesh->index_count * to_size);
    mesh->indices = to;
    for (uint32_t i = 0; to && i < zone->range_count; i++) {
        const mu_stored_triangle_range *range = &zone->ranges[i];
        size_t count = work->condition_holds[range->condition] ? 3 * (size_t)range->triangle_count : 0;
        if (from_size == 2 && to_size == 2) {
            renumber(from, 2, to, 2, count, chosen->remap);
        } else {
            renumber(from, from_size, to, to_size, count, chosen->remap);
        }
        from += 3 * (size_t)range->triangle_count * from_size;
        to += count * to_size;
    }
}

// NULL gives NULL.
static void *gather_vertices(const selection *chosen, const void *from, size_t vertex_size,
                             bump_allocator *memory) {
    uint8_t *array = from ? bump(memory, chosen->vertex_count * vertex_size) : NULL;
    uint8_t *to = array;
    for (const vertex_run *run = chosen->runs; array && run < chosen->runs + chosen->run_count; run++) {
        memcpy(to, (const uint8_t *)from + run->first * vertex_size, run->count * vertex_size);
        to += run->count * vertex_size;
    }
    return array;
}

static void add_tucks(const rebuilder *work, const selection *chosen, mu_vec3 *positions) {
    mu_stored_range tucks = chosen->stored->tucks;
    uint32_t latest = MUSTER_NONE;
    for (uint32_t i = 0; i < tucks.count; i++) {
        const mu_tuck *tuck = &work->wardrobe->tucks[tucks.first + i];
        if (mu_tuck_applies(tuck, work->worn, work->condition_holds) && tuck->vertex != latest &&
            chosen->used[tuck->vertex]) {
            mu_vec3 *position = &positions[chosen->remap[tuck->vertex]];
            *position = mu_add(*position, tuck->offset);
            latest = tuck->vertex;
        }
    }
}

static const mu_vec3 *gather_offsets(const selection *chosen, const muster_morph_target *target,
                                     const mu_vec3 *from, uint32_t count, bump_allocator *memory) {
    mu_vec3 *offsets = from ? bump(memory, count * sizeof *offsets) : NULL;
    for (uint32_t i = 0, kept = 0; offsets && kept < count; i++) {
        offsets[kept] = from[i];
        kept += chosen->used[target->vertices[i]];
    }
    return offsets;
}

static muster_morph_target gather_target(const selection *chosen, const muster_morph_target *from,
                                         bump_allocator *memory) {
    muster_morph_target target = {.morph = from->morph};
    for (uint32_t i = 0; i < from->count; i++) {
        target.count += chosen->used[from->vertices[i]];
    }
    uint32_t *vertices = bump(memory, target.count * sizeof *vertices);
    for (uint32_t i = 0, kept = 0; vertices && kept < target.count; i++) {
        if (chosen->used[from->vertices[i]]) {
            vertices[kept++] = chosen->remap[from->vertices[i]];
        }
    }
    target.vertices = vertices;
    target.positions = gather_offsets(chosen, from, from->positions, target.count, memory);
    target.normals = gather_offsets(chosen, from, from->normals, target.count, memory);
    target.tangents = gather_offsets(chosen, from, from->tangents, target.count, memory);
    return target;
}

// The morphs that clips and the host move stay morphs.
static void gather_targets(const rebuilder *work, const selection *chosen, muster_mesh *mesh,
                           bump_allocator *memory) {
    const muster_mesh *source = &chosen->source;
    muster_morph_target *targets = bump(memory, source->morph_target_count * sizeof *targets);
    mesh->morph_targets = targets;
    mesh->morph_target_count = 0;
    for (uint32_t i = 0; i < source->morph_target_count; i++) {
        if (!work->shape.baked[source->morph_targets[i].morph]) {
            muster_morph_target target = gather_target(chosen, &source->morph_targets[i], memory);
            if (targets && target.count > 0) {
                targets[mesh->morph_target_count++] = target;
            }
        }
    }
}

static muster_mesh copy_mesh(const rebuilder *work, const selection *chosen, bump_allocator *memory) {
    const muster_mesh *source = &chosen->source;
    muster_mesh mesh = *source;
    mesh.vertex_count = chosen->vertex_count;
    gather_indices(work, chosen, &chosen->whole, &mesh, memory);
    mu_shaped_vertices copy = {chosen->used, chosen->remap, .count = chosen->vertex_count};
    mesh.positions = copy.positions = gather_vertices(chosen, source->positions, sizeof(mu_vec3), memory);
    mesh.normals = copy.normals = gather_vertices(chosen, source->normals, sizeof(mu_vec3), memory);
    mesh.tangents = copy.tangents = gather_vertices(chosen, source->tangents, 4 * sizeof(float), memory);
    if (memory->block) {
        add_tucks(work, chosen, copy.positions);
        mu_shape_apply(&work->shape, source, &copy);
    }
    mesh.uvs = gather_vertices(chosen, source->uvs, 2 * sizeof(float), memory);
    mesh.colours = gather_vertices(chosen, source->colours, 4, memory);
    mesh.tints = gather_vertices(chosen, source->tints, 2, memory);
    mesh.dyes = gather_vertices(chosen, source->dyes, MU_DYE_BYTES, memory);
    mesh.entries =
        gather_vertices(chosen, source->entries, source->influence_count * sizeof(uint16_t), memory);
    mesh.weights = gather_vertices(chosen, source->weights, source->influence_count * sizeof(float), memory);
    gather_targets(work, chosen, &mesh, memory);
    return mesh;
}

static muster_mesh index_mesh(const rebuilder *work, const selection *chosen, const mu_zone *zone,
                              bump_allocator *memory) {
    _Static_assert(sizeof(mu_piece_header) == ARRAY_ALIGNMENT, "the indices follow it with no gap");
    mu_piece_header *header = chosen->zones ? bump(memory, sizeof *header) : NULL;
    muster_mesh mesh = *chosen->shared;
    gather_indices(work, chosen, zone, &mesh, memory);
    if (header) {
        header->vertices_id = chosen->vertices_id;
        header->hash =
            mu_hash_words(chosen->vertices_id, mesh.indices, (size_t)mesh.index_count * mesh.index_size);
    }
    return mesh;
}

static mu_merged_meshes gather_levels(const rebuilder *work, muster_mesh *meshes, mu_mesh_sharing *sharing,
                                      bump_allocator *memory) {
    const muster_asset *asset = work->wardrobe->asset;
    mu_merged_meshes merged = {.meshes = meshes, .sharing = sharing};
    const selection *chosen = work->selections;
    for (uint32_t level = 0; level < asset->info.level_count; level++) {
        for (uint32_t i = 0; i < asset->levels[level].source_mesh_count; i++, chosen++) {
            for (uint32_t j = 0; j < (chosen->zones ? chosen->zones->count : 1); j++) {
                const mu_zone *zone = chosen->zones ? &chosen->zones->zones[j] : &chosen->whole;
                if (count_indices(work, zone) == 0) {
                    continue;
                }
                muster_mesh mesh =
                    chosen->shared ? index_mesh(work, chosen, zone, memory) : copy_mesh(work, chosen, memory);
                if (meshes) {
                    meshes[merged.mesh_count] = mesh;
                    sharing[merged.mesh_count] = (mu_mesh_sharing){chosen->vertices_id, NULL};
                }
                merged.mesh_count++;
                merged.mesh_counts[level]++;
            }
        }
    }
    return merged;
}

// The first pass only measures.
static mu_merged_meshes *gather_look(const rebuilder *work, const muster_allocator *allocator) {
    bump_allocator output = {0};
    size_t count = gather_levels(work, NULL, NULL, &output).mesh_count;
    size_t tables_size = sizeof(mu_merged_meshes) + count * (sizeof(muster_mesh) + sizeof(mu_mesh_sharing));
    (void)bump(&output, tables_size);
    output = (bump_allocator){mu_allocate(allocator, output.size, 1), 0};
    mu_merged_meshes *merged = bump(&output, tables_size);
    if (merged) {
        mu_mesh_sharing *sharing = (mu_mesh_sharing *)(merged + 1);
        *merged = gather_levels(work, (muster_mesh *)(sharing + count), sharing, &output);
        merged->size = output.size;
    }
    return merged;
}

mu_merged_meshes *mu_rebuild(const mu_rebuild_order *order) {
    rebuilder work = {.wardrobe = order->wardrobe};
    bump_allocator scratch = {0};
    allocate_scratch(&work, &scratch);
    scratch = (bump_allocator){mu_allocate(order->allocator, scratch.size, 1), 0};
    if (!scratch.block) {
        return NULL;
    }
    allocate_scratch(&work, &scratch);
    float margin = read_key(&work, order->key, order->shaped != NULL);
    bool selected = true;
    for (uint32_t i = 0; selected && i < work.wardrobe->source_mesh_count; i++) {
        selected = select_triangles(&work, order, i);
    }
    mu_merged_meshes *merged = selected ? gather_look(&work, order->allocator) : NULL;
    if (merged) {
        merged->margin = margin;
    }
    mu_release(order->allocator, scratch.block);
    return merged;
}
