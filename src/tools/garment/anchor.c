// Finding the body triangle under each knot, and how it would move the knot.
#include "tools/garment/graph.h"

#define MAX_DETOUR 1.3F // how much further than the closest point an anchor may be
enum {
    PROJECTION_STEPS = 4
};

// The longest edge comes first, since it gives the steadiest frame.
static mu_vertex_binding tie_at(const mu_garment_body *body, mu_hit hit) {
    const uint32_t *corners = body->indices + 3 * (size_t)hit.at.triangle;
    const float shares[] = {1 - hit.at.u - hit.at.v, hit.at.u, hit.at.v};
    uint32_t first = 0;
    float longest = 0;
    for (uint32_t i = 0; i < 3; i++) {
        float length =
            mu_distance(body->rest.positions[corners[i]], body->rest.positions[corners[(i + 1) % 3]]);
        first = length > longest ? i : first;
        longest = MU_MAX(longest, length);
    }
    uint32_t vertices[3];
    float weights[3];
    for (uint32_t i = 0; i < 3; i++) {
        vertices[i] = corners[(first + i) % 3];
        weights[i] = shares[(first + i) % 3];
    }
    return mu_vertex_binding_make(vertices, weights, 3);
}

// The part of the way from a point on the body to the knot that the smooth normal does not cover.
static mu_vec3 sideways(const mu_garment_body *body, mu_hit hit, mu_vec3 position) {
    mu_vec3 offset = mu_sub(position, mu_interpolate(hit.at, body->rest.positions, body->indices));
    mu_vec3 normal = mu_normalize(mu_interpolate(hit.at, body->rest.normals, body->indices));
    return mu_add_scaled(offset, normal, -mu_dot(offset, normal));
}

// Slides along the body until the knot is straight above. The smooth normal is the only axis of a
// frame that is the same from both sides of an edge, so an offset along it cannot crack.
static mu_hit project(const mu_garment_body *body, mu_hit closest, mu_vec3 position) {
    mu_hit best = closest;
    mu_vec3 miss = sideways(body, best, position);
    float stride = 1;
    for (int step = 0; step < PROJECTION_STEPS && mu_length(miss) > 0.01F * closest.distance; step++) {
        mu_vec3 aim =
            mu_add_scaled(mu_interpolate(best.at, body->rest.positions, body->indices), miss, stride);
        mu_hit hit = mu_bvh_closest(&body->search, aim, best.at.triangle);
        mu_vec3 next_miss = sideways(body, hit, position);
        float distance = mu_distance(position, mu_interpolate(hit.at, body->rest.positions, body->indices));
        if (mu_length(next_miss) < mu_length(miss) && distance <= MAX_DETOUR * closest.distance) {
            best = hit;
            miss = next_miss;
        } else {
            stride *= 0.4F;
        }
    }
    return best;
}

typedef struct anchoring {
    mu_cloth *cloth;
    bool smooth;
} anchoring;

static void anchor_knots(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const anchoring *work = context;
    const mu_garment_body *body = work->cloth->body;
    uint32_t hint = MU_NO_TRIANGLE;
    (void)worker;
    for (uint32_t i = begin; i < end; i++) {
        mu_knot *knot = &work->cloth->knots[i];
        mu_hit closest = mu_bvh_closest(&body->search, knot->position, hint);
        hint = closest.at.triangle;
        knot->distance = closest.distance;
        knot->anchor = tie_at(body, work->smooth ? project(body, closest, knot->position) : closest);
        knot->tie = knot->anchor;
        knot->guide = i;
    }
}

void mu_cloth_anchor(mu_cloth *cloth, bool smooth) {
    anchoring work = {cloth, smooth};
    mu_parallel_for(cloth->job->tasks, cloth->knot_count, 256, anchor_knots, &work);
}

// The bones' turn, which is smooth where a triangle's own shears, about the anchored position.
static void move_knots(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const mu_cloth *cloth = context;
    (void)worker;
    for (uint32_t i = begin; i < end; i++) {
        const mu_knot *knot = &cloth->knots[i];
        mu_matrix rest = mu_cloth_frame(cloth, &knot->anchor, MU_NONE);
        mu_vec3 offset = mu_frame_offset(&rest, knot->position);
        for (int32_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
            mu_matrix *motion = &cloth->anchored[i].poses[pose];
            for (uint32_t slot = 0; slot < knot->anchor.count; slot++) {
                const mu_track *track = cloth->tracks[knot->anchor.vertices[slot]];
                mu_matrix_accumulate(motion, &track->turns[pose],
                                     mu_vertex_binding_weight(&knot->anchor, slot));
            }
            mu_matrix frame = mu_cloth_frame(cloth, &knot->anchor, pose);
            mu_vec3 shift = mu_sub(mu_matrix_point(&frame, offset), mu_matrix_point(motion, knot->position));
            mu_motion_shift(&cloth->anchored[i], (uint32_t)pose, shift);
        }
    }
}

static void allocate_tracks(mu_cloth *cloth, bool *used) {
    uint32_t used_count = 0;
    for (uint32_t i = 0; i < cloth->knot_count; i++) {
        for (uint32_t slot = 0; slot < 3; slot++) {
            used_count += !used[cloth->knots[i].anchor.vertices[slot]];
            used[cloth->knots[i].anchor.vertices[slot]] = true;
        }
    }
    mu_track *next = MU_NEW(cloth->arena, mu_track, used_count);
    for (uint32_t vertex = 0; next && vertex < cloth->body->rest.surface.vertex_count; vertex++) {
        cloth->tracks[vertex] = used[vertex] ? next++ : NULL;
    }
}

bool mu_cloth_track(mu_cloth *cloth) {
    uint32_t body_vertex_count = cloth->body->rest.surface.vertex_count;
    bool *used = MU_NEW(cloth->arena, bool, body_vertex_count);
    cloth->tracks = MU_NEW(cloth->arena, mu_track *, body_vertex_count);
    cloth->anchored = MU_NEW(cloth->arena, mu_motion, cloth->knot_count);
    cloth->paths = MU_NEW(cloth->arena, mu_path, cloth->knot_count);
    if (!cloth->arena->failed) {
        allocate_tracks(cloth, used);
    }
    if (!mu_job_check(cloth->job, cloth->arena) ||
        !mu_bind_body_track(cloth->job, cloth->body, cloth->tracks)) {
        return false;
    }
    mu_parallel_for(cloth->job->tasks, cloth->knot_count, 256, move_knots, cloth);
    mu_cloth_trace(cloth, cloth->anchored);
    return true;
}
