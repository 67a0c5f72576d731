#include "tools/bake/palette.h"

#include "runtime/asset/fold.h"
#include "tools/support/sort.h"

#include <stdlib.h>

// A correction that moves no vertex by this fraction of the mesh's size is rounding, and is left out.
#define NEGLIGIBLE 1e-4F

typedef struct bone_use {
    uint32_t bone;
    uint32_t joint;
    bool is_skinned;
    mu_bounds bounds; // of its vertices in the source; empty if it has none
    float mesh_size;
} bone_use;

static void gather_uses(const mu_bake_rig *rig, const mu_surface *surface, const mu_joint_binding *bindings,
                        bone_use *uses) {
    for (uint32_t i = 0; i < surface->bone_count; i++) {
        uses[i] = (bone_use){i, bindings[i].joint, false, mu_bounds_empty(), 0};
    }
    for (uint32_t i = 0; i < surface->submesh_count; i++) {
        const mu_submesh *submesh = &surface->submeshes[i];
        bool is_skinned = mu_bake_is_skinned(rig, submesh);
        mu_bounds whole = mu_bounds_empty();
        for (uint32_t vertex = 0; vertex < submesh->primitive->vertex_count; vertex++) {
            mu_vec3 position = submesh->primitive->positions[vertex];
            size_t first = (size_t)(submesh->first_vertex + vertex) * surface->influence_count;
            whole = mu_bounds_include(whole, position);
            for (size_t slot = first;
                 slot < first + surface->influence_count && surface->vertex_weights[slot] > 0; slot++) {
                bone_use *use = &uses[surface->vertex_bones[slot]];
                use->bounds = mu_bounds_include(use->bounds, position);
                use->is_skinned = is_skinned;
            }
        }
        for (uint32_t j = submesh->first_bone; j < submesh->first_bone + submesh->bone_count; j++) {
            uses[j].mesh_size = MU_MAX(uses[j].mesh_size, mu_bounds_size(whole));
        }
    }
}

// The origin comes first, and then the joints in order.
static int compare_uses(const void *left, const void *right) {
    const bone_use *a = left;
    const bone_use *b = right;
    return a->joint != b->joint ? MU_COMPARE(a->joint + 1, b->joint + 1) : MU_COMPARE(a->bone, b->bone);
}

static bool act_alike(const mu_matrix *a, const mu_matrix *b, const bone_use *use) {
    float limit = NEGLIGIBLE * use->mesh_size * mu_matrix_stretch(a);
    bool alike = true;
    for (int corner = 0; corner < 8; corner++) {
        mu_vec3 point = {corner & 1 ? use->bounds.max.x : use->bounds.min.x,
                         corner & 2 ? use->bounds.max.y : use->bounds.min.y,
                         corner & 4 ? use->bounds.max.z : use->bounds.min.z};
        alike &= mu_distance(mu_matrix_point(a, point), mu_matrix_point(b, point)) <= limit;
    }
    return alike;
}

// `correction` is NULL if the bone needs none.
static bool entry_suits(const mu_baked_palettes *palettes, const mu_palette_entry *entry,
                        const mu_matrix *correction, const bone_use *use) {
    if (entry->correction == MUSTER_NONE) {
        return correction == NULL;
    }
    return correction && act_alike(correction, &palettes->corrections.items[entry->correction], use);
}

// Finds or adds the entry among those from `first` on, where this joint's are the last.
static size_t find_entry(const mu_baked_skeleton *skeleton, const mu_joint_binding *binding,
                         const bone_use *use, size_t first, mu_baked_palettes *palettes) {
    const mu_matrix identity = mu_matrix_identity();
    mu_joint_frame frame = mu_skeleton_frame(skeleton, use->joint);
    mu_matrix correction = mu_frame_matrix(&frame);
    correction = mu_matrix_multiply(&correction, &binding->to_joint);
    bool corrects = use->is_skinned && !act_alike(&correction, &identity, use);
    size_t count = palettes->entries.count;
    for (size_t i = count; i-- > first && palettes->entries.items[i].joint == use->joint;) {
        if (entry_suits(palettes, &palettes->entries.items[i], corrects ? &correction : NULL, use)) {
            return i;
        }
    }
    mu_arena *arena = skeleton->rig->input->arena;
    mu_palette_entry entry = {use->joint, corrects ? (uint32_t)palettes->corrections.count : MUSTER_NONE};
    if (!corrects || MU_LIST_PUSH(arena, &palettes->corrections, correction)) {
        (void)MU_LIST_PUSH(arena, &palettes->entries, entry);
    }
    return count;
}

uint16_t *mu_bake_palette(const mu_baked_skeleton *skeleton, const mu_baked_level *level,
                          const mu_joint_binding *bindings, mu_baked_palettes *palettes) {
    const mu_bake_input *input = skeleton->rig->input;
    uint32_t count = level->surface.bone_count;
    uint16_t *entries = MU_NEW(input->arena, uint16_t, count);
    bone_use *uses = MU_NEW(input->arena, bone_use, count);
    if (input->arena->failed || skeleton->rig->is_rigid) {
        return input->arena->failed ? NULL : entries;
    }
    gather_uses(skeleton->rig, &level->surface, bindings, uses);
    qsort(uses, count, sizeof *uses, compare_uses);
    size_t first = palettes->entries.count;
    for (const bone_use *use = uses; use < uses + count; use++) {
        if (use->bounds.min.x <= use->bounds.max.x) {
            entries[use->bone] =
                (uint16_t)(find_entry(skeleton, &bindings[use->bone], use, first, palettes) - first);
        }
    }
    if (palettes->entries.count - first > MU_MAX_ENTRIES) {
        (void)MU_BAKE_FAIL(input, MUSTER_ERROR_LIMIT,
                           "LOD%u needs over %d skinning matrices; merge its skins", level->source,
                           MU_MAX_ENTRIES);
        return NULL;
    }
    return input->arena->failed ? NULL : entries;
}
