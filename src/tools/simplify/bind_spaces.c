// Meshes that were skinned with different object transforms have different inverse binds. A border
// between them can only be welded once they are stored in one space.
#include "tools/model/primitive_transform.h"
#include "tools/simplify/source.h"

#define BIND_TOLERANCE 1e-5F // relative: rounding in a file's matrices

bool mu_same_bind(const mu_matrix *a, const mu_matrix *b) {
    float scale = mu_length(mu_matrix_column(a, 0));
    for (int column = 0; column < 4; column++) {
        mu_vec3 axis = mu_matrix_column(a, column);
        if (mu_distance(axis, mu_matrix_column(b, column)) >
            BIND_TOLERANCE * MU_MAX(scale, mu_length(axis))) {
            return false;
        }
    }
    return true;
}

static uint32_t strongest_bone(const mu_surface *surface, const mu_submesh *submesh, uint32_t vertex) {
    return surface->vertex_bones[(size_t)(submesh->first_vertex + vertex) * surface->influence_count];
}

// `users` has, for each node, one more than a bone on it that an earlier submesh uses. Returns whether
// the submesh has to move to agree with such a bone.
static bool find_move(const mu_surface *surface, const mu_submesh *submesh, const uint32_t *users,
                      mu_bind_space *space) {
    for (uint32_t vertex = 0; vertex < submesh->primitive->vertex_count; vertex++) {
        const mu_bone *own = &surface->bones[strongest_bone(surface, submesh, vertex)];
        if (!users[own->node]) {
            continue;
        }
        const mu_matrix *shared = &surface->bones[users[own->node] - 1].inverse_bind;
        mu_matrix bind;
        if (mu_same_bind(shared, &own->inverse_bind) || !mu_matrix_invert(shared, &bind)) {
            return false;
        }
        space->to_shared = mu_matrix_multiply(&bind, &own->inverse_bind);
        return mu_matrix_invert(&space->to_shared, &space->to_own);
    }
    return false;
}

// Moves every submesh that has this one's bones, and the bones with them.
static bool move_skin(mu_source *source, mu_arena *arena, const mu_submesh *first, mu_bind_space space) {
    mu_surface *surface = &source->surface;
    for (uint32_t bone = first->first_bone; bone < first->first_bone + first->bone_count; bone++) {
        mu_matrix *inverse_bind = &surface->bones[bone].inverse_bind;
        *inverse_bind = mu_matrix_multiply(inverse_bind, &space.to_own);
    }
    for (uint32_t i = 0; i < surface->submesh_count; i++) {
        mu_submesh *submesh = &surface->submeshes[i];
        if (submesh->first_bone != first->first_bone) {
            continue;
        }
        mu_primitive *moved = MU_COPY(arena, mu_primitive, submesh->primitive, 1);
        if (!moved || !mu_primitive_transform(arena, moved, submesh->morph_count, &space.to_shared, 1)) {
            return false;
        }
        source->bind_spaces[i] = space;
        source->bind_spaces[i].unmoved = submesh->primitive;
        submesh->primitive = moved;
    }
    source->has_moved_submeshes = true;
    return true;
}

bool mu_source_share_bind_space(mu_source *source, mu_arena *arena) {
    const mu_surface *surface = &source->surface;
    source->bind_spaces = MU_NEW(arena, mu_bind_space, surface->submesh_count);
    uint32_t *users = MU_NEW(arena, uint32_t, source->model->nodes.count);
    bool *settled = MU_NEW(arena, bool, surface->bone_count); // per skin, at its first bone
    bool ok = !arena->failed;
    for (uint32_t i = 0; ok && i < surface->submesh_count; i++) {
        const mu_submesh *submesh = &surface->submeshes[i];
        if (!submesh->skinned) {
            continue;
        }
        mu_bind_space space = {0};
        if (!settled[submesh->first_bone] && find_move(surface, submesh, users, &space)) {
            ok = move_skin(source, arena, submesh, space);
        }
        settled[submesh->first_bone] = true;
        for (uint32_t vertex = 0; vertex < submesh->primitive->vertex_count; vertex++) {
            uint32_t bone = strongest_bone(surface, submesh, vertex);
            users[surface->bones[bone].node] = bone + 1;
        }
    }
    return ok;
}
