#include "runtime/skin/skinner.h"

#include "base/math.h"
#include "base/sized.h"
#include "runtime/asset/format.h"

void muster_skinner_options_init(muster_skinner_options *options, size_t size) {
    muster_skinner_options defaults = {.normalize = true};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

typedef struct block_bones {
    uint32_t count; // at least 1
    uint16_t entries[MU_SKIN_BLOCK * MU_MAX_BAKED_INFLUENCES];
    mu_skin_lanes weights[MU_SKIN_BLOCK * MU_MAX_BAKED_INFLUENCES];
} block_bones;

static void find_block_bones(const muster_mesh *mesh, uint32_t block, block_bones *found) {
    found->count = 0;
    found->entries[0] = 0;
    uint32_t lane_count = MU_MIN(MU_SKIN_BLOCK, mesh->vertex_count - block * MU_SKIN_BLOCK);
    for (uint32_t lane = 0; lane < lane_count; lane++) {
        size_t first = ((size_t)block * MU_SKIN_BLOCK + lane) * mesh->influence_count;
        for (size_t slot = first; slot < first + mesh->influence_count; slot++) {
            if (mesh->weights[slot] == 0) {
                continue;
            }
            uint32_t bone = 0;
            while (bone < found->count && found->entries[bone] != mesh->entries[slot]) {
                bone++;
            }
            if (bone == found->count) {
                found->entries[bone] = mesh->entries[slot];
                found->weights[found->count++] = (mu_skin_lanes){{0}};
            }
            found->weights[bone].values[lane] += mesh->weights[slot];
        }
    }
    found->count = MU_MAX(found->count, 1);
}

static void add_bones(muster_skinner *skinner, const muster_mesh *mesh, uint32_t block) {
    block_bones found;
    find_block_bones(mesh, block, &found);
    skinner->blocks[block].bone_count = found.count;
    for (uint32_t bone = 0; bone < found.count; bone++) {
        (void)MU_LIST_PUSH(&skinner->arena, &skinner->entries, found.entries[bone]);
        if (found.count > 1) {
            (void)MU_LIST_PUSH(&skinner->arena, &skinner->weights, found.weights[bone]);
        }
    }
}

static void set_lane(mu_skin_vectors *vectors, uint32_t lane, const float *xyz) {
    for (int axis = 0; axis < 3; axis++) {
        vectors->xyz[axis][lane] = xyz[axis];
    }
}

static void copy_vertices(muster_skinner *skinner, const muster_mesh *mesh) {
    const float *sources[] = {(const float *)mesh->positions, (const float *)mesh->normals, mesh->tangents};
    for (int attribute = 0; attribute < MU_SKIN_ATTRIBUTES; attribute++) {
        size_t width = attribute == MU_SKIN_TANGENTS ? 4 : 3;
        mu_skin_vectors *vectors =
            sources[attribute] ? MU_NEW(&skinner->arena, mu_skin_vectors, skinner->block_count) : NULL;
        for (uint32_t i = 0; vectors && i < mesh->vertex_count; i++) {
            set_lane(&vectors[i / MU_SKIN_BLOCK], i % MU_SKIN_BLOCK, sources[attribute] + width * i);
        }
        skinner->vectors[attribute] = vectors;
    }
    skinner->handedness =
        mesh->tangents ? MU_NEW(&skinner->arena, mu_skin_lanes, skinner->block_count) : NULL;
    for (uint32_t i = 0; skinner->handedness && i < mesh->vertex_count; i++) {
        skinner->handedness[i / MU_SKIN_BLOCK].values[i % MU_SKIN_BLOCK] = mesh->tangents[4 * (size_t)i + 3];
    }
}

static const muster_vec3 *offsets_of(const muster_morph_target *target, int attribute) {
    const muster_vec3 *offsets[] = {target->positions, target->normals, target->tangents};
    return offsets[attribute];
}

typedef struct delta_builder {
    uint32_t *last_target; // one more than the latest to touch each block
    size_t *ends;          // of each block's deltas so far
} delta_builder;

static void allocate_deltas(muster_skinner *skinner, const muster_mesh *mesh, const delta_builder *work) {
    bool changes[MU_SKIN_ATTRIBUTES] = {false};
    for (uint32_t i = 0; i < mesh->morph_target_count; i++) {
        const muster_morph_target *target = &mesh->morph_targets[i];
        for (uint32_t j = 0; j < target->count; j++) {
            uint32_t block = target->vertices[j] / MU_SKIN_BLOCK;
            skinner->blocks[block].delta_count += work->last_target[block] != i + 1;
            work->last_target[block] = i + 1;
        }
        for (int attribute = 0; attribute < MU_SKIN_ATTRIBUTES; attribute++) {
            changes[attribute] |= offsets_of(target, attribute) != NULL;
        }
    }
    size_t total = 0;
    for (uint32_t block = 0; block < skinner->block_count; block++) {
        work->last_target[block] = 0;
        work->ends[block] = total;
        total += skinner->blocks[block].delta_count;
    }
    skinner->delta_morphs = MU_NEW(&skinner->arena, uint32_t, total);
    for (int attribute = 0; attribute < MU_SKIN_ATTRIBUTES; attribute++) {
        skinner->deltas[attribute] =
            changes[attribute] ? MU_NEW(&skinner->arena, mu_skin_vectors, total) : NULL;
    }
}

static void fill_deltas(muster_skinner *skinner, const muster_mesh *mesh, uint32_t index,
                        const delta_builder *work) {
    const muster_morph_target *target = &mesh->morph_targets[index];
    for (uint32_t i = 0; i < target->count; i++) {
        uint32_t block = target->vertices[i] / MU_SKIN_BLOCK;
        uint32_t lane = target->vertices[i] % MU_SKIN_BLOCK;
        work->ends[block] += work->last_target[block] != index + 1;
        work->last_target[block] = index + 1;
        size_t delta = work->ends[block] - 1;
        skinner->delta_morphs[delta] = target->morph;
        for (int attribute = 0; attribute < MU_SKIN_ATTRIBUTES; attribute++) {
            const muster_vec3 *offsets = offsets_of(target, attribute);
            if (offsets) {
                set_lane(&skinner->deltas[attribute][delta], lane, (const float *)&offsets[i]);
            }
        }
    }
}

static void add_deltas(muster_skinner *skinner, const muster_mesh *mesh, mu_arena *scratch) {
    delta_builder work;
    work.last_target = MU_NEW(scratch, uint32_t, skinner->block_count);
    work.ends = MU_NEW(scratch, size_t, skinner->block_count);
    if (scratch->failed) {
        return;
    }
    allocate_deltas(skinner, mesh, &work);
    for (uint32_t i = 0; !skinner->arena.failed && i < mesh->morph_target_count; i++) {
        fill_deltas(skinner, mesh, i, &work);
    }
}

static bool lay_out(muster_skinner *skinner, const muster_mesh *mesh, muster_error *error) {
    mu_arena scratch = mu_arena_make(&skinner->arena.allocator);
    skinner->blocks = MU_NEW(&skinner->arena, mu_skin_block, skinner->block_count);
    if (!skinner->arena.failed && mesh->vertex_count > 0) {
        for (uint32_t block = 0; block < skinner->block_count; block++) {
            add_bones(skinner, mesh, block);
        }
        copy_vertices(skinner, mesh);
        add_deltas(skinner, mesh, &scratch);
    }
    bool done = mu_arena_ok(&scratch, error) && mu_arena_ok(&skinner->arena, error);
    mu_arena_clear(&scratch);
    return done;
}

muster_skinner *muster_skinner_create(const muster_mesh *mesh, const muster_skinner_options *given,
                                      muster_error *error) {
    if (!mesh || mesh->influence_count > MU_MAX_BAKED_INFLUENCES || mesh->vertex_count > INT32_MAX) {
        mu_error_set(error, MUSTER_ERROR_ARGUMENT,
                     "a skinner needs a mesh, from muster_asset_mesh() or a batch");
        return NULL;
    }
    muster_skinner_options options;
    muster_skinner_options_init(&options, sizeof options);
    if (!MU_SIZED_ACCEPT(muster_skinner_options, &options, given, error)) {
        return NULL;
    }
    mu_arena arena = mu_arena_make(&options.allocator);
    muster_skinner *skinner = MU_NEW(&arena, muster_skinner, 1);
    if (!mu_arena_ok(&arena, error)) {
        return NULL;
    }
    *skinner = (muster_skinner){
        .arena = arena,
        .kernel = MU_PICK_KERNEL(!options.portable_kernel && mu_cpu_has_avx2(), mu_skin_blocks),
        .normalizes = options.normalize,
        .has_palette = mesh->influence_count > 0,
        .vertex_count = mesh->vertex_count,
        .block_count = (mesh->vertex_count + MU_SKIN_BLOCK - 1) / MU_SKIN_BLOCK,
    };
    if (!lay_out(skinner, mesh, error)) {
        muster_skinner_destroy(skinner);
        return NULL;
    }
    return skinner;
}

void muster_skinner_destroy(muster_skinner *skinner) {
    if (skinner) {
        mu_arena_clear(&skinner->arena);
    }
}

void muster_skin(const muster_skinner *skinner, const muster_matrix *palette, const float *morph_weights,
                 muster_vec3 *positions, muster_vec3 *normals, float *tangents) {
    const mu_matrix identity = mu_matrix_identity();
    mu_skin_call call = {
        .palette = skinner->has_palette ? palette : &identity,
        .morph_weights = morph_weights,
        .outputs = {(float *)positions, (float *)normals, tangents},
    };
    for (int attribute = 0; attribute < MU_SKIN_ATTRIBUTES; attribute++) {
        call.outputs[attribute] = skinner->vectors[attribute] ? call.outputs[attribute] : NULL;
    }
    skinner->kernel(skinner, &call);
}
