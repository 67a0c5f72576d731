#include "tools/model/surface.h"

#include "tools/mesh/weld.h"

#include <string.h>

enum {
    MAX_BONES = UINT16_MAX
};

typedef struct gathering {
    mu_arena *arena;
    const mu_model *model;
    MU_LIST(mu_submesh) submeshes;
    MU_LIST(mu_bone) bones;
    uint32_t *skin_ends; // one past each skin's last bone; 0 until a part uses the skin
    size_t vertex_count;
    size_t triangle_count;
    uint32_t influence_count;
} gathering;

static void add_bones(gathering *found, mu_submesh *submesh) {
    if (!submesh->skinned) {
        submesh->first_bone = (uint32_t)found->bones.count;
        submesh->bone_count = 1;
        const mu_submesh *last =
            found->submeshes.count ? &found->submeshes.items[found->submeshes.count - 1] : NULL;
        if (last && !last->skinned && last->part_index == submesh->part_index) {
            submesh->first_bone = last->first_bone;
        } else {
            (void)MU_LIST_PUSH(found->arena, &found->bones,
                               (mu_bone){submesh->part.node, mu_matrix_identity()});
        }
        return;
    }
    const mu_skin *skin = &found->model->skins.items[submesh->part.skin];
    uint32_t *end = &found->skin_ends[submesh->part.skin];
    if (*end == 0) {
        for (uint32_t i = 0; i < skin->joint_count; i++) {
            (void)MU_LIST_PUSH(found->arena, &found->bones,
                               (mu_bone){skin->joints[i], skin->inverse_binds[i]});
        }
        *end = (uint32_t)found->bones.count;
    }
    submesh->first_bone = *end - skin->joint_count;
    submesh->bone_count = skin->joint_count;
}

static void add_part(gathering *found, const mu_part *part, uint32_t part_index) {
    const mu_mesh *mesh = &found->model->meshes.items[part->mesh];
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const mu_primitive *primitive = &mesh->primitives[i];
        if (primitive->topology != MU_TRIANGLES || primitive->index_count < 3) {
            continue;
        }
        mu_submesh submesh = {
            .part = *part,
            .part_index = part_index,
            .primitive_index = i,
            .primitive = primitive,
            .morph_count = mesh->morph_count,
            .first_vertex = (uint32_t)found->vertex_count,
            .first_triangle = (uint32_t)found->triangle_count,
            .skinned = part->skin != MU_NONE && primitive->influence_count > 0,
        };
        add_bones(found, &submesh);
        (void)MU_LIST_PUSH(found->arena, &found->submeshes, submesh);
        found->vertex_count += primitive->vertex_count;
        found->triangle_count += primitive->index_count / 3;
        if (submesh.skinned) {
            found->influence_count = MU_MAX(found->influence_count, primitive->influence_count);
        }
    }
}

static void fill_submesh(mu_surface *surface, const mu_submesh *submesh) {
    const mu_primitive *primitive = submesh->primitive;
    uint32_t *indices = surface->indices + 3 * (size_t)submesh->first_triangle;
    for (uint32_t i = 0; i < primitive->index_count / 3 * 3; i++) {
        indices[i] = submesh->first_vertex + primitive->indices[i];
    }
    for (size_t vertex = 0; vertex < primitive->vertex_count; vertex++) {
        size_t to = (submesh->first_vertex + vertex) * surface->influence_count;
        size_t from = vertex * primitive->influence_count;
        surface->vertex_bones[to] = (uint16_t)submesh->first_bone;
        surface->vertex_weights[to] = 1;
        for (uint32_t i = 0;
             submesh->skinned && i < primitive->influence_count && primitive->weights[from + i] > 0; i++) {
            surface->vertex_bones[to + i] = (uint16_t)(submesh->first_bone + primitive->joints[from + i]);
            surface->vertex_weights[to + i] = primitive->weights[from + i];
        }
    }
}

bool mu_surface_init(muster_job *job, mu_arena *arena, const mu_model *model, const mu_level *level,
                     mu_surface *surface) {
    gathering found = {.arena = arena, .model = model, .influence_count = 1};
    found.skin_ends = MU_NEW(arena, uint32_t, model->skins.count);
    (void)MU_LIST_RESERVE(arena, &found.submeshes, 1); // loops add to this pointer, so it is never NULL
    for (size_t i = 0; !arena->failed && i < level->parts.count; i++) {
        add_part(&found, &level->parts.items[i], (uint32_t)i);
    }
    if (found.bones.count > MAX_BONES || found.vertex_count > INT32_MAX ||
        found.triangle_count > INT32_MAX / 3) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_LIMIT,
                           "%s: one level has %zu joints and %zu vertices, which is too many; split the "
                           "scene into characters",
                           model->path, found.bones.count, found.vertex_count);
    }
    *surface = (mu_surface){
        .submeshes = found.submeshes.items,
        .submesh_count = (uint32_t)found.submeshes.count,
        .bones = found.bones.items,
        .bone_count = (uint32_t)found.bones.count,
        .vertex_count = (uint32_t)found.vertex_count,
        .triangle_count = (uint32_t)found.triangle_count,
        .influence_count = found.influence_count,
    };
    surface->indices = MU_NEW(arena, uint32_t, 3 * found.triangle_count);
    surface->vertex_bones = MU_NEW(arena, uint16_t, found.vertex_count * found.influence_count);
    surface->vertex_weights = MU_NEW(arena, float, found.vertex_count *found.influence_count);
    if (!mu_job_check(job, arena)) {
        return false;
    }
    for (uint32_t i = 0; i < surface->submesh_count; i++) {
        fill_submesh(surface, &surface->submeshes[i]);
    }
    return true;
}

const mu_submesh *mu_surface_submesh_of_vertex(const mu_surface *surface, uint32_t vertex) {
    uint32_t low = 0;
    uint32_t high = surface->submesh_count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (surface->submeshes[middle].first_vertex <= vertex) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return &surface->submeshes[low];
}

void mu_surface_palette(const mu_surface *surface, const mu_pose *pose, mu_matrix *palette) {
    for (uint32_t i = 0; i < surface->bone_count; i++) {
        const mu_bone *bone = &surface->bones[i];
        palette[i] = mu_matrix_multiply(&pose->worlds[bone->node], &bone->inverse_bind);
    }
}

mu_matrix mu_surface_vertex_matrix(const mu_surface *surface, const mu_matrix *palette, uint32_t vertex) {
    const uint16_t *bones = surface->vertex_bones + (size_t)vertex * surface->influence_count;
    const float *weights = surface->vertex_weights + (size_t)vertex * surface->influence_count;
    mu_matrix blend = {0};
    for (uint32_t i = 0; i < surface->influence_count && weights[i] > 0; i++) {
        mu_matrix_accumulate(&blend, &palette[bones[i]], weights[i]);
    }
    return blend;
}

bool mu_surface_same_skinning(const mu_surface *surface, uint32_t a, uint32_t b) {
    size_t slots = surface->influence_count;
    float shared = 0;
    for (size_t i = a * slots; i < (a + 1) * slots; i++) {
        for (size_t j = b * slots; j < (b + 1) * slots; j++) {
            if (surface->bones[surface->vertex_bones[i]].node ==
                surface->bones[surface->vertex_bones[j]].node) {
                shared += MU_MIN(surface->vertex_weights[i], surface->vertex_weights[j]);
            }
        }
    }
    return shared > 1 - MU_WELD_WEIGHT_TOLERANCE;
}

static void morph_submesh(const mu_submesh *submesh, const mu_pose *pose, bool normals, mu_vec3 *all) {
    const mu_primitive *primitive = submesh->primitive;
    const mu_vec3 *base = normals ? primitive->normals : primitive->positions;
    mu_vec3 *values = all + submesh->first_vertex;
    if (!base) {
        memset(values, 0, primitive->vertex_count * sizeof *values);
        return;
    }
    memcpy(values, base, primitive->vertex_count * sizeof *values);
    for (uint32_t morph = 0; morph < submesh->morph_count; morph++) {
        const mu_vec3 *offsets =
            normals ? primitive->morphs[morph].normals : primitive->morphs[morph].positions;
        float weight = mu_pose_morph_weight(pose, &submesh->part, morph);
        for (uint32_t i = 0; offsets && weight != 0 && i < primitive->vertex_count; i++) {
            values[i] = mu_add_scaled(values[i], offsets[i], weight);
        }
    }
}

void mu_surface_morph(const mu_surface *surface, const mu_pose *pose, mu_vec3 *positions) {
    for (uint32_t i = 0; i < surface->submesh_count; i++) {
        morph_submesh(&surface->submeshes[i], pose, false, positions);
    }
}

void mu_surface_morph_normals(const mu_surface *surface, const mu_pose *pose, mu_vec3 *normals) {
    for (uint32_t i = 0; i < surface->submesh_count; i++) {
        morph_submesh(&surface->submeshes[i], pose, true, normals);
    }
}

mu_bounds mu_surface_bounds(const mu_surface *surface, const mu_vec3 *positions) {
    mu_bounds bounds = mu_bounds_empty();
    for (size_t i = 0; i < 3 * (size_t)surface->triangle_count; i++) {
        bounds = mu_bounds_include(bounds, positions[surface->indices[i]]);
    }
    return bounds;
}
