// Keeping the body inside. A tie cannot react to a collision, but among the ties that give the same
// rest pose there are some that stay further out in the poses where the skin would show.
#include "tools/garment/cover.h"
#include "tools/garment/graph.h"
#include "tools/garment/poser.h"

#include <string.h>

// In body sizes.
#define MARGIN 0.002F   // the clearance sought, or half of that at rest if that is less
#define MAX_LIFT 0.008F // in a round. Anything deeper is one limb passing through another

#define OVERSHOOT 1.5F  // a tie meets its target only in part
#define MAX_STRAIN 1.4F // of a strand's limit
enum {
    ROUNDS = 3,
    UNDO_PASSES = 8
};

typedef struct room {
    mu_poser *body;
    mu_posed_bvh search;
    mu_vec3 *positions; // by knot
    mu_vec3 *lifts;
    bool *lifted; // in any of this thread's poses
} room;

typedef struct lifting {
    mu_cloth *cloth;
    room *rooms;
    float *margins;                  // by body vertex; negative where it is bare
    mu_vertex_binding *earlier_ties; // by knot
    float *earlier_strains;          // by strand
    bool *lifted;
} lifting;

static void find_lifts(const lifting *work, room *own) {
    const mu_cloth *cloth = work->cloth;
    mu_cover cover = {&own->search, own->positions, cloth->indices, cloth->body->size};
    float most = MAX_LIFT * cloth->body->size;
    memset(own->lifts, 0, cloth->knot_count * sizeof *own->lifts);
    for (uint32_t vertex = 0; vertex < cloth->body->rest.surface.vertex_count; vertex++) {
        if (work->margins[vertex] < 0) {
            continue;
        }
        mu_vec3 normal = own->body->normals[vertex];
        mu_vec3 raised = mu_add_scaled(own->body->positions[vertex], normal, work->margins[vertex]);
        mu_hit hit = mu_cover_poke(&cover, raised, normal);
        const float shares[] = {1 - hit.at.u - hit.at.v, hit.at.u, hit.at.v};
        for (size_t corner = 0; hit.at.triangle != MU_NO_TRIANGLE && corner < 3; corner++) {
            mu_vec3 *lift = &own->lifts[cloth->indices[3 * (size_t)hit.at.triangle + corner]];
            float height = MU_MIN(OVERSHOOT * hit.distance, most) * MU_MIN(3 * shares[corner], 1);
            *lift = height > mu_length(*lift) ? mu_scale(normal, height) : *lift;
        }
    }
}

static void lift_poses(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const lifting *work = context;
    const mu_cloth *cloth = work->cloth;
    room *own = &work->rooms[worker];
    for (uint32_t pose = begin; pose < end; pose++) {
        mu_poser_sample(own->body, cloth->body->training.moments[pose]);
        for (uint32_t i = 0; i < cloth->knot_count; i++) {
            own->positions[i] = cloth->paths[i].poses[pose];
        }
        mu_bvh_refit(&own->search, own->positions);
        find_lifts(work, own);
        for (uint32_t i = 0; i < cloth->knot_count; i++) {
            mu_motion_shift(&cloth->relaxed[i], pose, own->lifts[i]);
            own->lifted[i] |= mu_length(own->lifts[i]) > 0;
        }
    }
}

static void trace_tie(const mu_cloth *cloth, uint32_t index) {
    const mu_knot *knot = &cloth->knots[index];
    mu_matrix rest = mu_cloth_frame(cloth, &knot->tie, MU_NONE);
    mu_vec3 offset = mu_frame_offset(&rest, knot->position);
    for (int32_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
        mu_matrix frame = mu_cloth_frame(cloth, &knot->tie, pose);
        cloth->paths[index].poses[pose] = mu_matrix_point(&frame, offset);
    }
}

// A tear is worse than a little skin, so a knot whose new tie overstretches a strand goes back.
static bool undo_tears(const lifting *work) {
    const mu_cloth *cloth = work->cloth;
    bool any = false;
    for (size_t i = 0; i < cloth->strands.count; i++) {
        const mu_strand *strand = &cloth->strands.items[i];
        if (work->lifted[strand->from] &&
            mu_cloth_strain(cloth, strand) > MU_MAX(work->earlier_strains[i], MAX_STRAIN)) {
            cloth->knots[strand->from].tie = work->earlier_ties[strand->from];
            work->lifted[strand->from] = false;
            trace_tie(cloth, strand->from);
            any = true;
        }
    }
    return any;
}

static bool retie_lifted(const lifting *work) {
    mu_cloth *cloth = work->cloth;
    for (size_t i = 0; i < cloth->strands.count; i++) {
        work->earlier_strains[i] = mu_cloth_strain(cloth, &cloth->strands.items[i]);
    }
    for (uint32_t i = 0; i < cloth->knot_count; i++) {
        work->earlier_ties[i] = cloth->knots[i].tie;
    }
    if (!mu_cloth_retie(cloth, work->lifted)) {
        return false;
    }
    for (uint32_t i = 0; i < cloth->knot_count; i++) {
        if (work->lifted[i]) {
            trace_tie(cloth, i);
        }
    }
    for (int pass = 0; pass < UNDO_PASSES && undo_tears(work); pass++) {
    }
    return true;
}

static bool lift_once(lifting *work) {
    mu_cloth *cloth = work->cloth;
    mu_parallel_for(cloth->job->tasks, MU_GARMENT_POSES, 4, lift_poses, work);
    for (uint32_t i = 0; i < cloth->knot_count; i++) {
        work->lifted[i] = false;
        for (uint32_t worker = 0; worker < mu_tasks_worker_count(cloth->job->tasks); worker++) {
            work->lifted[i] |= work->rooms[worker].lifted[i];
            work->rooms[worker].lifted[i] = false;
        }
    }
    return retie_lifted(work);
}

static void make_rooms(lifting *work, const mu_bvh *tree) {
    const mu_cloth *cloth = work->cloth;
    mu_arena *arena = cloth->arena;
    uint32_t count = mu_tasks_worker_count(cloth->job->tasks);
    work->rooms = MU_NEW(arena, room, count);
    for (uint32_t i = 0; !arena->failed && i < count; i++) {
        room *own = &work->rooms[i];
        own->body = mu_posers_create(arena, cloth->body->training.model, &cloth->body->rest.surface, 1);
        own->positions = MU_NEW(arena, mu_vec3, cloth->knot_count);
        own->lifts = MU_NEW(arena, mu_vec3, cloth->knot_count);
        own->lifted = MU_NEW(arena, bool, cloth->knot_count);
        (void)mu_posed_bvh_init(&own->search, arena, tree);
    }
}

static void set_margins(const lifting *work, const mu_vec3 *positions) {
    const mu_cloth *cloth = work->cloth;
    const mu_rest_shape *body = &cloth->body->rest;
    mu_cover cover = {&work->rooms[0].search, positions, cloth->indices, cloth->body->size};
    float margin = MARGIN * cloth->body->size;
    mu_bvh_refit(&work->rooms[0].search, positions);
    for (uint32_t i = 0; i < body->surface.vertex_count; i++) {
        float clearance = mu_cover_clearance(&cover, body->positions[i], body->normals[i]);
        work->margins[i] = isinf(clearance) || body->spots[i] != i ? -1 : MU_MIN(clearance / 2, margin);
    }
}

bool mu_cloth_lift(mu_cloth *cloth) {
    mu_arena *arena = cloth->arena;
    mu_vec3 *positions = MU_NEW(arena, mu_vec3, cloth->knot_count);
    lifting work = {
        .cloth = cloth,
        .margins = MU_NEW(arena, float, cloth->body->rest.surface.vertex_count),
        .earlier_ties = MU_NEW(arena, mu_vertex_binding, cloth->knot_count),
        .earlier_strains = MU_NEW(arena, float, cloth->strands.count),
        .lifted = MU_NEW(arena, bool, cloth->knot_count),
    };
    if (!mu_job_check(cloth->job, arena)) {
        return false;
    }
    for (uint32_t i = 0; i < cloth->knot_count; i++) {
        positions[i] = cloth->knots[i].position;
        trace_tie(cloth, i);
    }
    const mu_bvh *tree =
        mu_bvh_build(cloth->job, arena, positions, cloth->indices, cloth->rest->surface.triangle_count);
    if (tree) {
        make_rooms(&work, tree);
    }
    if (!tree || arena->failed) {
        return mu_fail_memory(&cloth->job->error);
    }
    set_margins(&work, positions);
    bool ok = true;
    for (int round = 0; ok && round < ROUNDS; round++) {
        ok = lift_once(&work);
    }
    return ok;
}
