// Deciding which anchors to trust. The closest skin may belong to another limb, as at an armpit or a crotch.
#include "base/assert.h"
#include "tools/garment/solver.h"
#include "tools/mesh/disjoint_sets.h"

// Cosines between normals.
#define WRONG_WAY (-0.1F) // cloth against its skin; just past a right angle, so that hems pass
#define SAME_SKIN 0.5F    // the skin under a lining against that under its outer side

// In body sizes.
#define MAX_THICKNESS 0.015F // from a lining to its outer side
#define RESTING_SLACK 0.001F // cloth this much further than the body still counts as closer
#define TEAR_SIZE 0.01F      // an edge has torn when it grows by this much...

#define TEAR_RATIO 1.5F   // ...and by this many of its own lengths, which skin never does
#define STRAY_SHARE 0.02F // a torn-off patch under this share of its component's largest was on another limb
enum {
    SUPPORT_RATIO = 2 // a component can rest only on one with more than this many times its vertices
};

#define NO_GUIDE UINT32_MAX

typedef struct component {
    uint32_t vertex_count;
    uint32_t resting_count; // vertices that are closer to a larger component than to the body
    uint32_t largest_patch;
} component;

typedef struct rejection {
    const mu_binding_problem *problem;
    mu_garment_graph *graph;
    mu_posed_bvh garment_bvh;
    component *components;
    uint32_t vertex; // the one being tested
} rejection;

static component *component_of(const rejection *work, uint32_t vertex) {
    return &work->components[work->graph->components[vertex]];
}

static const uint32_t *corners_of(const rejection *work, uint32_t triangle) {
    return work->graph->indices + 3 * (size_t)triangle;
}

static mu_vec3 skin_normal(const rejection *work, uint32_t vertex) {
    mu_matrix frame = mu_binding_rest_frame(work->problem, &work->problem->anchors[vertex].binding);
    return mu_matrix_column(&frame, 2);
}

static void measure_components(const rejection *work) {
    for (uint32_t i = 0; i < work->graph->vertex_count; i++) {
        component_of(work, i)->vertex_count++;
    }
}

static void link_to_triangle(const rejection *work, uint32_t vertex, uint32_t triangle) {
    for (size_t i = 0; i < 3; i++) {
        mu_garment_edge link = {.from = vertex, .to = corners_of(work, triangle)[i], .is_link = true};
        (void)MU_LIST_PUSH(work->problem->arena, &work->graph->edges, link);
    }
}

static bool is_elsewhere(void *context, uint32_t triangle) {
    const rejection *work = context;
    const uint32_t *corners = corners_of(work, triangle);
    return corners[0] != work->vertex && corners[1] != work->vertex && corners[2] != work->vertex;
}

// Where two trouser legs overlap, each has the other behind it, but they lie on different skin.
static bool lies_on_same_skin(const rejection *work, mu_surface_point other) {
    mu_vec3 normal = skin_normal(work, work->vertex);
    float cosine = 0;
    for (uint32_t i = 0; i < 3; i++) {
        cosine +=
            mu_barycentric(other, i) * mu_dot(normal, skin_normal(work, corners_of(work, other.triangle)[i]));
    }
    return cosine > SAME_SKIN;
}

// A lining faces the body too, but has cloth right behind it where a sleeve has its own limb.
static void reject_if_facing_skin(rejection *work) {
    const mu_garment_body *body = work->problem->body;
    mu_vec3 normal = work->graph->normals[work->vertex];
    if (mu_dot(normal, skin_normal(work, work->vertex)) >= WRONG_WAY) {
        return;
    }
    mu_vec3 behind = mu_scale(normal, -1);
    mu_bvh_query query = {.point = work->graph->positions[work->vertex], .reach = MAX_THICKNESS * body->size};
    mu_hit limb = mu_bvh_cast(&body->bvh, &query, behind);
    query.accept = is_elsewhere;
    query.context = work;
    mu_hit outer = mu_bvh_cast(&work->garment_bvh, &query, behind);
    if (outer.distance < limb.distance && lies_on_same_skin(work, outer.at)) {
        link_to_triangle(work, work->vertex, outer.at.triangle);
    } else {
        work->problem->anchors[work->vertex].rejected = true;
    }
}

static bool is_on_larger_component(void *context, uint32_t triangle) {
    const rejection *work = context;
    return component_of(work, corners_of(work, triangle)[0])->vertex_count >
           SUPPORT_RATIO * component_of(work, work->vertex)->vertex_count;
}

// A button, a pocket or a buckle mostly rests on the cloth, and goes where the cloth goes. `supports` is
// scratch for the triangle that each vertex rests on.
static void link_loose_components(rejection *work, uint32_t *supports) {
    const mu_garment_graph *graph = work->graph;
    mu_anchor *anchors = work->problem->anchors;
    for (uint32_t i = 0; i < graph->vertex_count; i++) {
        component *own = component_of(work, i);
        float reach = anchors[i].distance + RESTING_SLACK * work->problem->body->size;
        mu_bvh_query query = {graph->positions[i], MU_NO_TRIANGLE, reach, is_on_larger_component, work};
        bool may_have_support = (SUPPORT_RATIO + 1) * (size_t)own->vertex_count < graph->vertex_count;
        work->vertex = i;
        supports[i] =
            may_have_support ? mu_bvh_search(&work->garment_bvh, &query).at.triangle : MU_NO_TRIANGLE;
        own->resting_count += supports[i] != MU_NO_TRIANGLE;
    }
    for (uint32_t i = 0; i < graph->vertex_count; i++) {
        if (2 * component_of(work, i)->resting_count > component_of(work, i)->vertex_count) {
            anchors[i].rejected = true;
            if (supports[i] != MU_NO_TRIANGLE) {
                link_to_triangle(work, i, supports[i]);
            }
        }
    }
}

// Vertices that stay joined once the torn edges are cut.
typedef struct patch {
    uint32_t vertex_count;
    bool torn;
} patch;

// Cuts the cloth wherever it would tear. What comes away in small patches was on another limb.
static void reject_strays(const rejection *work, const mu_vertex_path *paths, uint32_t *sets,
                          patch *patches) {
    const mu_garment_graph *graph = work->graph;
    mu_anchor *anchors = work->problem->anchors;
    for (size_t i = 0; i < graph->edges.count; i++) {
        const mu_garment_edge *edge = &graph->edges.items[i];
        float limit = TEAR_RATIO * edge->length + TEAR_SIZE * work->problem->body->size;
        mu_edge_growth growth = mu_measure_growth(work->problem, paths, i);
        if (MU_MAX(growth.authored, growth.synthetic) > limit) {
            patches[edge->from].torn = true;
        } else if (!anchors[edge->from].rejected && !anchors[edge->to].rejected) {
            mu_sets_join(sets, edge->from, edge->to);
        }
    }
    for (uint32_t i = 0; i < graph->vertex_count; i++) {
        patch *whole = &patches[mu_sets_find(sets, i)];
        whole->vertex_count++;
        whole->torn |= patches[i].torn;
        component *own = component_of(work, i);
        own->largest_patch = MU_MAX(own->largest_patch, whole->vertex_count);
    }
    for (uint32_t i = 0; i < graph->vertex_count; i++) {
        const patch *whole = &patches[mu_sets_find(sets, i)];
        float largest = (float)component_of(work, i)->largest_patch;
        anchors[i].rejected |= whole->torn && (float)whole->vertex_count < STRAY_SHARE * largest;
    }
}

static void visit(mu_anchor *anchors, uint32_t vertex, uint32_t guide, uint32_t *queue, uint32_t *queued) {
    if (anchors[vertex].guide == NO_GUIDE) {
        anchors[vertex].guide = guide;
        queue[(*queued)++] = vertex;
    }
}

// Breadth first from the trusted vertices. Links run one way, so they are tried whenever the queue runs dry.
static void find_guides(const mu_garment_graph *graph, mu_anchor *anchors, uint32_t *queue) {
    const mu_garment_edge *edges = graph->edges.items;
    uint32_t queued = 0;
    for (uint32_t i = 0; i < graph->vertex_count; i++) {
        anchors[i].guide = NO_GUIDE;
        if (!anchors[i].rejected) {
            visit(anchors, i, i, queue, &queued);
        }
    }
    for (uint32_t next = 0; next < queued;) {
        for (; next < queued; next++) {
            uint32_t vertex = queue[next];
            for (uint32_t i = graph->first_edges[vertex]; i < graph->first_edges[vertex + 1]; i++) {
                if (!edges[i].is_link) {
                    visit(anchors, edges[i].to, anchors[vertex].guide, queue, &queued);
                }
            }
        }
        for (size_t i = 0; i < graph->edges.count; i++) {
            if (edges[i].is_link && anchors[edges[i].to].guide != NO_GUIDE) {
                visit(anchors, edges[i].from, anchors[edges[i].to].guide, queue, &queued);
            }
        }
    }
    for (uint32_t i = 0; i < graph->vertex_count; i++) {
        if (anchors[i].guide == NO_GUIDE) { // nothing better to follow
            anchors[i].guide = i;
            anchors[i].rejected = false;
        }
        MU_ASSERT(!anchors[anchors[i].guide].rejected);
    }
}

bool mu_reject_anchors(mu_binding_problem *problem, const mu_vertex_motion *anchored) {
    mu_arena *arena = problem->arena;
    mu_garment_graph *graph = &problem->graph;
    const mu_posed_mesh *garment = problem->garment;
    rejection work = {problem, graph, .components = MU_NEW(arena, component, graph->component_count)};
    mu_vertex_path *paths = MU_NEW(arena, mu_vertex_path, graph->vertex_count);
    patch *patches = MU_NEW(arena, patch, graph->vertex_count);
    uint32_t *sets = mu_sets_create(arena, graph->vertex_count);
    uint32_t *scratch = MU_NEW(arena, uint32_t, graph->vertex_count);
    if (!mu_job_check(problem->job, arena) ||
        !mu_posed_bvh_build(problem->job, arena, garment->positions, garment->surface.indices,
                            garment->surface.triangle_count, &work.garment_bvh)) {
        return false;
    }
    measure_components(&work);
    for (work.vertex = 0; work.vertex < graph->vertex_count; work.vertex++) {
        reject_if_facing_skin(&work);
    }
    link_loose_components(&work, scratch);
    mu_garment_graph_sort(graph);
    mu_trace_motions(graph, anchored, paths);
    reject_strays(&work, paths, sets, patches);
    find_guides(graph, problem->anchors, scratch);
    mu_arena_release(arena, paths);
    return mu_job_check(problem->job, arena);
}
