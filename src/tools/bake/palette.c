// A level's palette: an entry for each joint and correction that its vertices use.
#include "runtime/asset/fold.h"
#include "tools/bake/steps.h"

#include <stdlib.h>

// A correction that moves no vertex by this share of the mesh's size is rounding, and is left out.
#define NEGLIGIBLE 1e-4F

typedef struct bone_use {
    uint32_t bone;
    uint32_t joint;
    bool is_skinned;
    mu_bounds bounds; // of its vertices in the source; empty if it has none
    float mesh_size;
} bone_use;

static void gather_uses(const mu_baker *baker, const mu_baked_level *level, bone_use *uses) {
    const mu_surface *surface = &level->surface;
    for (uint32_t i = 0; i < surface->bone_count; i++) {
        uses[i] = (bone_use){i, level->homes[i].joint, false, mu_bounds_empty(), 0};
    }
    for (uint32_t i = 0; i < surface->section_count; i++) {
        const mu_section *section = &surface->sections[i];
        bool is_skinned = mu_baker_is_skinned(baker, section);
        mu_bounds whole = mu_bounds_empty();
        for (uint32_t vertex = 0; vertex < section->primitive->vertex_count; vertex++) {
            mu_vec3 position = section->primitive->positions[vertex];
            size_t first = (size_t)(section->first_vertex + vertex) * surface->influence_count;
            whole = mu_bounds_include(whole, position);
            for (size_t slot = first;
                 slot < first + surface->influence_count && surface->vertex_weights[slot] > 0; slot++) {
                bone_use *use = &uses[surface->vertex_bones[slot]];
                use->bounds = mu_bounds_include(use->bounds, position);
                use->is_skinned = is_skinned;
            }
        }
        for (uint32_t j = section->first_bone; j < section->first_bone + section->bone_count; j++) {
            uses[j].mesh_size = MU_MAX(uses[j].mesh_size, mu_bounds_size(whole));
        }
    }
}

// The origin comes first, and then the joints in order.
static int compare_uses(const void *left, const void *right) {
    const bone_use *a = left;
    const bone_use *b = right;
    if (a->joint != b->joint) {
        return a->joint + 1 < b->joint + 1 ? -1 : 1;
    }
    return a->bone < b->bone ? -1 : 1;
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
static bool entry_suits(const mu_baker *baker, const mu_palette_entry *entry, const mu_matrix *correction,
                        const bone_use *use) {
    if (entry->correction == MUSTER_NONE) {
        return correction == NULL;
    }
    return correction && act_alike(correction, &baker->corrections.items[entry->correction], use);
}

// Finds or adds the entry among those from `first` on, where this joint's are the last.
static bool find_entry(mu_baker *baker, const mu_baked_level *level, const bone_use *use, size_t first,
                       size_t *found) {
    const mu_matrix identity = mu_matrix_identity();
    mu_joint_frame frame = mu_baker_frame(baker, use->joint);
    mu_matrix correction = mu_frame_matrix(&frame);
    correction = mu_matrix_multiply(&correction, &level->homes[use->bone].to_joint);
    bool corrects = use->is_skinned && !act_alike(&correction, &identity, use);
    for (size_t i = baker->entries.count; i-- > first && baker->entries.items[i].joint == use->joint;) {
        if (entry_suits(baker, &baker->entries.items[i], corrects ? &correction : NULL, use)) {
            *found = i;
            return true;
        }
    }
    *found = baker->entries.count;
    mu_palette_entry entry = {use->joint, corrects ? (uint32_t)baker->corrections.count : MUSTER_NONE};
    return MU_LIST_PUSH(baker->arena, &baker->entries, entry) &&
           (!corrects || MU_LIST_PUSH(baker->arena, &baker->corrections, correction));
}

uint16_t *mu_bake_palette(mu_baker *baker, uint32_t index) {
    const mu_baked_level *level = &baker->levels[index];
    uint32_t count = level->surface.bone_count;
    uint16_t *entries = MU_NEW(baker->arena, uint16_t, count);
    bone_use *uses = MU_NEW(baker->arena, bone_use, count);
    size_t first = baker->entries.count;
    baker->file_levels[index].first_entry = (uint32_t)first;
    if (baker->arena->failed || baker->is_rigid) {
        return baker->arena->failed ? NULL : entries;
    }
    gather_uses(baker, level, uses);
    qsort(uses, count, sizeof *uses, compare_uses);
    for (uint32_t i = 0; i < count; i++) {
        size_t found = first;
        if (uses[i].bounds.min.x <= uses[i].bounds.max.x &&
            !find_entry(baker, level, &uses[i], first, &found)) {
            return NULL;
        }
        entries[uses[i].bone] = (uint16_t)(found - first);
    }
    baker->file_levels[index].entry_count = (uint32_t)(baker->entries.count - first);
    if (baker->file_levels[index].entry_count > MU_MAX_ENTRIES) {
        (void)MU_BAKE_FAIL(baker, MUSTER_ERROR_LIMIT,
                           "LOD%u needs over %d skinning matrices; merge its skins", level->source,
                           MU_MAX_ENTRIES);
        return NULL;
    }
    return entries;
}
