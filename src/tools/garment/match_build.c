// Rigs put their joints in different places within the flesh, so joints alone do not line two bodies up. Each
// part of a humanoid is therefore stretched along its bone by the joints, and across it by the centre and the
// spread of its skin, as seen in the T pose.
#include "tools/garment/match_build.h"

#include "tools/rig/rebind.h"
#include "tools/rig/rotation.h"
#include "tools/rig/t_pose.h"

#include <string.h>

#define MOST_STRETCH 3.0F // beyond the ratio of the legs, either way

// Each side's bones follow these two.
enum {
    TORSO,
    HEAD,
    FIRST_SIDE_PART,
    PART_COUNT = FIRST_SIDE_PART + 2 * MU_SIDE_BONE_COUNT
};

typedef struct body_part {
    mu_matrix frame; // from the world to body space, with the part in the T pose and its joint at the origin
    float length;    // to the next joint, or 0
    double area;
    double sums[3];
    double squares[3];
} body_part;

typedef struct figure {
    const mu_rig *rig;
    const mu_humanoid *body;
    mu_t_pose pose;
    int32_t *part_of; // per node
    body_part parts[PART_COUNT];
} figure;

static void place_part(figure *own, int32_t part, int32_t node, mu_vec3 joint, float length) {
    mu_transform frame = {.rotation = own->pose.turns[node], .scale = {1, 1, 1}};
    frame.translation = mu_scale(mu_quat_rotate(frame.rotation, joint), -1);
    own->parts[part] = (body_part){.frame = mu_matrix_from_transform(&frame), .length = length};
    own->part_of[node] = part;
}

static mu_vec3 between_sides(const figure *own, mu_side_bone bone) {
    return mu_lerp(mu_rig_position(own->rig, own->body->sides[MU_LEFT][bone]),
                   mu_rig_position(own->rig, own->body->sides[MU_RIGHT][bone]), 0.5F);
}

// A bone that either body lacks belongs to the part above it, and so do shoulders and toes.
static void find_parts(figure *own, const mu_humanoid *other) {
    const mu_humanoid *body = own->body;
    mu_vec3 hips = between_sides(own, MU_UPPER_LEG);
    place_part(own, TORSO, body->hips, hips, mu_distance(hips, between_sides(own, MU_UPPER_ARM)));
    if (body->head != MU_NONE && other->head != MU_NONE) {
        place_part(own, HEAD, body->head, mu_rig_position(own->rig, body->head), 0);
    }
    for (int i = 0; i < 2 * MU_SIDE_BONE_COUNT; i++) {
        int side = i / MU_SIDE_BONE_COUNT;
        mu_side_bone bone = (mu_side_bone)(i % MU_SIDE_BONE_COUNT);
        int32_t node = body->sides[side][bone];
        if (node != MU_NONE && other->sides[side][bone] != MU_NONE && bone != MU_SHOULDER &&
            bone != MU_TOES) {
            bool is_long = bone < MU_FOOT && bone != MU_HAND;
            float length = is_long ? mu_length(mu_humanoid_limb(body, own->rig->bind, side, bone)) : 0;
            place_part(own, FIRST_SIDE_PART + i, node, mu_rig_position(own->rig, node), length);
        }
    }
    for (int32_t rank = 0; rank < own->rig->count; rank++) {
        int32_t node = own->rig->rest.order[rank];
        int32_t parent = mu_rig_parent(own->rig, node);
        if (own->part_of[node] == MU_NONE) {
            own->part_of[node] = parent == MU_NONE ? TORSO : own->part_of[parent];
        }
    }
}

// `mesh` is in the bind pose. What hangs on a bone without a skin, such as a sword, is no flesh.
static void measure_parts(figure *own, const mu_posed_mesh *mesh) {
    const mu_surface *surface = &mesh->surface;
    for (size_t corner = 0; corner < 3 * (size_t)surface->triangle_count; corner++) {
        uint32_t vertex = surface->indices[corner];
        double area = mu_length(mu_corners_normal(surface->indices + corner / 3 * 3, mesh->positions));
        for (size_t i = 0; i < surface->influence_count; i++) {
            size_t slot = (size_t)vertex * surface->influence_count + i;
            int32_t node = surface->bones[surface->vertex_bones[slot]].node;
            body_part *part = &own->parts[own->part_of[node]];
            double weight = own->rig->nodes[node].is_joint ? area * surface->vertex_weights[slot] : 0;
            mu_vec3 local = mu_matrix_point(&part->frame, mesh->positions[vertex]);
            const float coordinates[] = {local.x, local.y, local.z};
            part->area += weight;
            for (int axis = 0; axis < 3; axis++) {
                part->sums[axis] += weight * coordinates[axis];
                part->squares[axis] += weight * coordinates[axis] * coordinates[axis];
            }
        }
    }
}

static double spread_of(const body_part *part, int axis) {
    double mean = part->sums[axis] / part->area;
    return sqrt(fmax(part->squares[axis] / part->area - mean * mean, 0));
}

// From the world round one body's part to that round the other's.
static mu_matrix map_part(const figure *from, const figure *to, int32_t index) {
    const body_part *a = &from->parts[index];
    const body_part *b = &to->parts[index];
    float scale = to->pose.leg_length / from->pose.leg_length;
    int along = index == TORSO || (index - FIRST_SIDE_PART) % MU_SIDE_BONE_COUNT >= MU_UPPER_LEG ? 1 : 0;
    mu_matrix stretch = {0};
    for (int axis = 0; axis < 3; axis++) {
        float factor = scale;
        if (axis == along && a->length > 0) {
            factor = b->length / a->length;
        } else if (a->area > 0 && b->area > 0 && spread_of(a, axis) > 0) {
            factor = mu_clamp((float)(spread_of(b, axis) / spread_of(a, axis)), scale / MOST_STRETCH,
                              scale * MOST_STRETCH);
            stretch.m[axis][3] = (float)(b->sums[axis] / b->area - factor * a->sums[axis] / a->area);
        }
        stretch.m[axis][axis] = factor;
    }
    stretch = mu_matrix_multiply(&stretch, &a->frame);
    return mu_matrix_relative(&b->frame, &stretch);
}

static bool init_figure(figure *own, mu_arena *arena, const mu_rig *rig, const mu_humanoid *body,
                        const mu_humanoid *other, const mu_posed_mesh *mesh) {
    *own = (figure){.rig = rig, .body = body, .part_of = mu_arena_unset_indices(arena, rig->count)};
    mu_posed_mesh *bound = mu_posed_mesh_copies(arena, mesh, 0, 1);
    if (!mu_t_pose_init(&own->pose, arena, rig, body) || arena->failed) {
        return false;
    }
    memcpy(bound->pose.worlds, rig->bind, (size_t)rig->count * sizeof *rig->bind);
    mu_posed_mesh_update(bound);
    find_parts(own, other);
    measure_parts(own, bound);
    return true;
}

static void match_humanoids(mu_arena *arena, const mu_rig_match *match, const mu_posed_mesh *from,
                            const mu_posed_mesh *to, mu_matrix *worlds) {
    figure *both = MU_NEW(arena, figure, 2);
    if (both &&
        init_figure(&both[0], arena, &match->source, &match->source_body, &match->target_body, from) &&
        init_figure(&both[1], arena, &match->target, &match->target_body, &match->source_body, to)) {
        for (int32_t node = 0; node < match->source.count; node++) {
            mu_matrix map = map_part(&both[0], &both[1], both[0].part_of[node]);
            worlds[node] = mu_matrix_multiply(&map, &match->source.bind[node]);
        }
    }
}

// Matched bones take their matches' places, and the others ride on them.
static void match_bones(const mu_rig_match *match, mu_matrix *worlds) {
    const mu_rig *rig = &match->source;
    for (int32_t rank = 0; rank < rig->count; rank++) {
        int32_t node = rig->rest.order[rank];
        int32_t target = match->targets[node];
        int32_t parent = mu_rig_parent(rig, node);
        mu_matrix above = parent == MU_NONE ? match->space : worlds[parent];
        mu_matrix bound = mu_world_or_identity(rig->bind, parent);
        mu_matrix local = mu_matrix_relative(&bound, &rig->bind[node]);
        if (target != MU_NONE && mu_match_is_bone(match, target)) {
            above = match->target.bind[target];
            (void)mu_matrix_invert(&match->axes[target], &local);
        }
        worlds[node] = mu_matrix_multiply(&above, &local);
    }
}

// With no bones in common, the two are taken to be in one pose, and one's box is fitted to the other's.
static void match_bounds(const mu_posed_mesh *from, const mu_posed_mesh *to, mu_matrix *worlds) {
    mu_bounds a = mu_posed_mesh_bounds(from);
    mu_bounds b = mu_posed_mesh_bounds(to);
    mu_vec3 size = mu_sub(a.max, a.min);
    mu_vec3 other = mu_sub(b.max, b.min);
    mu_transform fit = {.rotation = mu_quat_identity(),
                        .scale = {size.x > 0 ? other.x / size.x : 1, size.y > 0 ? other.y / size.y : 1,
                                  size.z > 0 ? other.z / size.z : 1}};
    fit.translation =
        mu_sub(b.min, mu_v3(a.min.x * fit.scale.x, a.min.y * fit.scale.y, a.min.z * fit.scale.z));
    mu_matrix map = mu_matrix_from_transform(&fit);
    for (size_t node = 0; node < from->pose.model->nodes.count; node++) {
        worlds[node] = mu_matrix_multiply(&map, &from->pose.worlds[node]);
    }
}

bool mu_match_build(muster_job *job, const mu_posed_mesh *from, const mu_posed_mesh *to, mu_matrix *worlds) {
    mu_arena scratch = mu_job_arena(job);
    mu_rig_match match;
    bool ok = mu_match_rigs(job, &scratch, from->pose.model, to->pose.model, &match);
    if (ok && mu_match_is_humanoid(&match)) {
        match_humanoids(&scratch, &match, from, to, worlds);
    } else if (ok && match.source.has_bind && match.target.has_bind) {
        ok = mu_check_part_match(job, &scratch, &match);
        match_bones(&match, worlds);
    } else if (ok) {
        match_bounds(from, to, worlds);
    }
    ok = ok && mu_job_check(job, &scratch);
    mu_arena_clear(&scratch);
    return ok;
}
