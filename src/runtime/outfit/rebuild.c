#include "runtime/outfit/rebuild.h"

#include <string.h>

#define ARRAY_ALIGNMENT 16

// Vertices that follow each other in a source mesh, and are all used.
typedef struct vertex_run {
    uint32_t first, count;
} vertex_run;

// What a look takes from one source mesh.
typedef struct selection {
    const muster_mesh *source;
    const mu_stored_source_mesh *stored;
    uint8_t *used;   // per vertex
    uint32_t *remap; // where each used vertex goes
    vertex_run *runs;
    uint32_t run_count;
    uint32_t vertex_count;
    uint32_t index_count;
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
    bool *baked;           // per morph: it belongs to a float parameter
    float *weights;        // per morph, where it is baked
    selection *selections;
    uint32_t selection_count;
} rebuilder;

static void *bump(bump_allocator *memory, size_t size) {
    void *array = memory->block ? memory->block + memory->size : NULL;
    memory->size += (size + ARRAY_ALIGNMENT - 1) / ARRAY_ALIGNMENT * ARRAY_ALIGNMENT;
    return array;
}

static void allocate_scratch(rebuilder *work, bump_allocator *memory) {
    const muster_asset *asset = work->wardrobe->asset;
    work->selection_count = 0;
    for (uint32_t level = 0; level < asset->info.level_count; level++) {
        work->selection_count += asset->levels[level].source_mesh_count;
    }
    work->selections = bump(memory, work->selection_count * sizeof(selection));
    work->worn = bump(memory, work->wardrobe->part_count * sizeof(bool));
    work->condition_holds = bump(memory, work->wardrobe->condition_count * sizeof(bool));
    work->baked = bump(memory, asset->info.morph_count * sizeof(bool));
    work->weights = bump(memory, asset->info.morph_count * sizeof(float));
    uint32_t count = 0;
    for (const mu_asset_level *level = asset->levels; level < asset->levels + asset->info.level_count;
         level++) {
        for (uint32_t i = 0; i < level->source_mesh_count; i++, count++) {
            selection chosen = {.source = &level->meshes[level->info.mesh_count + i],
                                .stored = &work->wardrobe->source_meshes[count]};
            chosen.used = bump(memory, chosen.source->vertex_count);
            chosen.remap = bump(memory, chosen.source->vertex_count * sizeof(uint32_t));
            chosen.runs = bump(memory, (chosen.source->vertex_count / 2 + 1) * sizeof(vertex_run));
            if (memory->block) {
                work->selections[count] = chosen;
            }
        }
    }
}

// Returns how far the float parameters can move a vertex.
static float read_key(rebuilder *work, const uint32_t *key) {
    const mu_wardrobe_asset *wardrobe = work->wardrobe;
    for (uint32_t part = 0; part < wardrobe->part_count; part++) {
        work->worn[part] = key[part / 32] >> part % 32 & 1;
    }
    mu_wear_conditions_evaluate(wardrobe->conditions, wardrobe->condition_count, work->worn,
                                work->condition_holds);
    memset(work->baked, 0, wardrobe->asset->info.morph_count * sizeof(bool));
    const uint32_t *next_float = key + wardrobe->part_words;
    float margin = 0;
    for (uint32_t i = 0; i < wardrobe->parameter_count; i++) {
        const mu_stored_parameter *parameter = &wardrobe->parameters[i];
        if (parameter->type == MU_LOOK_FLOAT) {
            work->baked[parameter->morph] = true;
            memcpy(&work->weights[parameter->morph], next_float++, sizeof(float));
            margin +=
                fabsf((work->weights[parameter->morph] - parameter->initial.numbers[0]) * parameter->reach);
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
    const uint8_t *end = chosen->used + chosen->source->vertex_count;
    for (const uint8_t *at = memchr(chosen->used, 1, chosen->source->vertex_count); at;) {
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

static void select_triangles(const rebuilder *work, selection *chosen) {
    const muster_mesh *source = chosen->source;
    memset(chosen->used, 0, source->vertex_count);
    size_t first = 0;
    for (uint32_t i = 0; i < chosen->stored->triangle_ranges.count; i++) {
        const mu_stored_triangle_range *range =
            &work->wardrobe->triangle_ranges[chosen->stored->triangle_ranges.first + i];
        size_t end = first + 3 * (size_t)range->triangle_count;
        if (work->condition_holds[range->condition] && source->index_size == 2) {
            mark_used(source->indices, 2, first, end, chosen->used);
        } else if (work->condition_holds[range->condition]) {
            mark_used(source->indices, 4, first, end, chosen->used);
        }
        chosen->index_count += work->condition_holds[range->condition] ? 3 * range->triangle_count : 0;
        first = end;
    }
    find_runs(chosen);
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

static const void *gather_indices(const rebuilder *work, const selection *chosen, uint32_t index_size,
                                  bump_allocator *memory) {
    uint8_t *indices = bump(memory, (size_t)chosen->index_count * index_size);
    uint32_t from_size = chosen->source->index_size;
    const uint8_t *from = chosen->source->indices;
    uint8_t *to = indices;
    for (uint32_t i = 0; indices && i < chosen->stored->triangle_ranges.count; i++) {
        const mu_stored_triangle_range *range =
            &work->wardrobe->triangle_ranges[chosen->stored->triangle_ranges.first + i];
        size_t count = work->condition_holds[range->condition] ? 3 * (size_t)range->triangle_count : 0;
        if (from_size == 2) {
            renumber(from, 2, to, 2, count, chosen->remap);
        } else if (index_size == 2) {
            renumber(from, 4, to, 2, count, chosen->remap);
        } else {
            renumber(from, 4, to, 4, count, chosen->remap);
        }
        from += 3 * (size_t)range->triangle_count * from_size;
        to += count * index_size;
    }
    return indices;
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

static inline void add_offset(float *vector, mu_vec3 offset, float weight) {
    vector[0] += offset.x * weight;
    vector[1] += offset.y * weight;
    vector[2] += offset.z * weight;
}

static void add_target(const selection *chosen, muster_morph_target target, float weight, mu_vec3 *positions,
                       mu_vec3 *normals, float *tangents) {
    const uint8_t *used = chosen->used;
    const uint32_t *remap = chosen->remap;
    for (uint32_t i = 0; i < target.count; i++) {
        if (!used[target.vertices[i]]) {
            continue;
        }
        size_t target_vertex = remap[target.vertices[i]];
        positions[target_vertex] = mu_add_scaled(positions[target_vertex], target.positions[i], weight);
        if (target.normals) {
            normals[target_vertex] = mu_add_scaled(normals[target_vertex], target.normals[i], weight);
        }
        if (target.tangents && tangents) {
            add_offset(tangents + 4 * target_vertex, target.tangents[i], weight);
        }
    }
}

static void apply_float_parameters(const rebuilder *work, const selection *chosen, mu_vec3 *positions,
                                   mu_vec3 *normals, float *tangents) {
    bool normals_changed = false;
    for (uint32_t i = 0; i < chosen->source->morph_target_count; i++) {
        const muster_morph_target *target = &chosen->source->morph_targets[i];
        float weight = work->baked[target->morph] ? work->weights[target->morph] : 0;
        if (weight != 0) {
            add_target(chosen, *target, weight, positions, normals, tangents);
            normals_changed |= target->normals != NULL;
        }
    }
    for (uint32_t i = 0; normals_changed && i < chosen->vertex_count; i++) {
        normals[i] = mu_scale(normals[i], 1 / sqrtf(mu_dot(normals[i], normals[i]) + MU_TINY));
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
    const muster_mesh *source = chosen->source;
    muster_morph_target *targets = bump(memory, source->morph_target_count * sizeof *targets);
    mesh->morph_targets = targets;
    mesh->morph_target_count = 0;
    for (uint32_t i = 0; i < source->morph_target_count; i++) {
        if (!work->baked[source->morph_targets[i].morph]) {
            muster_morph_target target = gather_target(chosen, &source->morph_targets[i], memory);
            if (targets && target.count > 0) {
                targets[mesh->morph_target_count++] = target;
            }
        }
    }
}

static void gather_dyes(const rebuilder *work, const selection *chosen, muster_mesh *mesh,
                        bump_allocator *memory) {
    const mu_wardrobe_asset *wardrobe = work->wardrobe;
    const mu_stored_dyed_mesh *dyed =
        wardrobe->dyed_meshes ? &wardrobe->dyed_meshes[chosen->stored - wardrobe->source_meshes] : NULL;
    if (dyed && dyed->mask != MUSTER_NONE) {
        mesh->dye_mask = &muster_asset_material(wardrobe->asset, dyed->mask)->base_colour_texture;
        mesh->dyes = gather_vertices(chosen, wardrobe->dyes + dyed->first_dye, MU_DYE_BYTES, memory);
    }
}

static muster_mesh gather_mesh(const rebuilder *work, const selection *chosen, bump_allocator *memory) {
    const muster_mesh *source = chosen->source;
    uint32_t first_tint = chosen->stored->first_tint;
    muster_mesh mesh = *source;
    mesh.source_vertices = NULL;
    mesh.vertex_count = chosen->vertex_count;
    mesh.index_count = chosen->index_count;
    mesh.index_size = mesh.vertex_count <= UINT16_MAX ? 2 : source->index_size;
    mesh.indices = gather_indices(work, chosen, mesh.index_size, memory);
    mu_vec3 *positions = gather_vertices(chosen, source->positions, sizeof(mu_vec3), memory);
    mu_vec3 *normals = gather_vertices(chosen, source->normals, sizeof(mu_vec3), memory);
    float *tangents = gather_vertices(chosen, source->tangents, 4 * sizeof(float), memory);
    if (memory->block) {
        add_tucks(work, chosen, positions);
        apply_float_parameters(work, chosen, positions, normals, tangents);
    }
    mesh.positions = positions;
    mesh.normals = normals;
    mesh.tangents = tangents;
    mesh.uvs = gather_vertices(chosen, source->uvs, 2 * sizeof(float), memory);
    mesh.colours = gather_vertices(chosen, source->colours, 4, memory);
    mesh.tints = gather_vertices(
        chosen, first_tint == MUSTER_NONE ? NULL : work->wardrobe->tints + first_tint, 2, memory);
    gather_dyes(work, chosen, &mesh, memory);
    mesh.entries =
        gather_vertices(chosen, source->entries, source->influence_count * sizeof(uint16_t), memory);
    mesh.weights = gather_vertices(chosen, source->weights, source->influence_count * sizeof(float), memory);
    gather_targets(work, chosen, &mesh, memory);
    return mesh;
}

static mu_merged_meshes *gather_levels(const rebuilder *work, bump_allocator *memory) {
    const muster_asset *asset = work->wardrobe->asset;
    mu_merged_meshes *result = bump(memory, sizeof *result);
    mu_merged_meshes merged = {0};
    const selection *chosen = work->selections;
    for (uint32_t level = 0; level < asset->info.level_count; level++) {
        muster_mesh *meshes = bump(memory, asset->levels[level].source_mesh_count * sizeof *meshes);
        merged.meshes[level] = meshes;
        for (uint32_t i = 0; i < asset->levels[level].source_mesh_count; i++, chosen++) {
            if (chosen->index_count == 0) {
                continue;
            }
            muster_mesh mesh = gather_mesh(work, chosen, memory);
            if (meshes) {
                meshes[merged.mesh_counts[level]++] = mesh;
            }
        }
    }
    merged.size = memory->size;
    if (result) {
        *result = merged;
    }
    return result;
}

mu_merged_meshes *mu_rebuild(const mu_wardrobe_asset *wardrobe, const uint32_t *key,
                             const muster_allocator *allocator) {
    rebuilder work = {.wardrobe = wardrobe};
    bump_allocator scratch = {0};
    allocate_scratch(&work, &scratch);
    scratch = (bump_allocator){mu_allocate(allocator, scratch.size, 1), 0};
    if (!scratch.block) {
        return NULL;
    }
    allocate_scratch(&work, &scratch);
    float margin = read_key(&work, key);
    for (uint32_t i = 0; i < work.selection_count; i++) {
        select_triangles(&work, &work.selections[i]);
    }
    bump_allocator output = {0};
    (void)gather_levels(&work, &output);
    output = (bump_allocator){mu_allocate(allocator, output.size, 1), 0};
    mu_merged_meshes *merged = output.block ? gather_levels(&work, &output) : NULL;
    if (merged) {
        merged->margin = margin;
    }
    mu_release(allocator, scratch.block);
    return merged;
}
