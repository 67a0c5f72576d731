// Which copies a far triangle needs. The parts that can show on it are tested in turn, as a tree with a copy
// at each leaf. Every part gets one, and so do their combinations, as far as a limit allows that grows in
// line with the parts.
#include "tools/outfit/far/levels.h"

#include "tools/support/sort.h"

#include <stdlib.h>
#include <string.h>

enum {
    SAMPLES = MU_FAR_SAMPLES, // each is a bit of a mask
    FEWEST_SAMPLES = 2,       // that a part must show on
    FEWEST_ALLOWED = 24,      // copies of a triangle
    ALLOWED_PER_PART = 3
};

typedef struct candidate {
    uint32_t part;
    uint32_t host;  // of a variant: the part that it retextures, or MU_BODY for any
    uint32_t shows; // the samples at which it changes what is seen
    uint32_t hides; // those at which it removes the triangle's own part
    uint32_t layer;
    bool is_variant;
    double rank; // the lowest is tested first
} candidate;

typedef struct copy_finder {
    mu_far_source *source;
    const mu_far_shape *shape;
    bool cuts[MU_MAX_WARDROBE_PARTS]; // per part: it takes the triangle away
    mu_far_copy_list *copies;         // NULL while they are only counted
    uint32_t options[MU_MAX_WARDROBE_PARTS];
    uint32_t *variants;                     // per condition of LOD0: the variant that it asks for, or MU_BODY
    uint32_t places[MU_MAX_WARDROBE_PARTS]; // per part: one more than its place among the candidates
    candidate candidates[MU_MAX_WARDROBE_PARTS];
    uint32_t candidate_count;
    uint32_t triangle, owner;
    uint32_t sample; // the bit of the one in hand
    mu_vec3 normal;
    uint32_t least_combined; // samples that a part must show on, to be tested under another
    uint32_t count, allowed;
} copy_finder;

static uint32_t count_bits(uint32_t bits) {
    uint32_t count = 0;
    for (; bits; bits &= bits - 1) {
        count++;
    }
    return count;
}

static candidate *note(copy_finder *finder, uint32_t part, uint32_t host) {
    const mu_wardrobe_part *parts = finder->source->fitted->wardrobe->parts.items;
    if (finder->source->fixed[part] || part == finder->owner || finder->cuts[part]) {
        return NULL;
    }
    uint32_t layer = parts[parts[part].path ? part : host].layer;
    host = parts[part].path || finder->source->fixed[host] ? MU_BODY : host;
    if (!finder->places[part]) {
        finder->candidates[finder->candidate_count++] =
            (candidate){part, host, .layer = layer, .is_variant = !parts[part].path};
        finder->places[part] = finder->candidate_count;
    }
    candidate *found = &finder->candidates[finder->places[part] - 1];
    found->host = found->host == host ? host : MU_BODY;
    found->shows |= finder->sample;
    return found;
}

// It accepts nothing, so that the ray meets every triangle.
static bool note_hit(void *context, uint32_t triangle) {
    copy_finder *finder = context;
    const mu_far_source *source = finder->source;
    const mu_posed_mesh *rest = &source->all.rest;
    mu_vec3 face = mu_posed_mesh_face_normal(rest, triangle);
    if (mu_dot(face, finder->normal) > 0 ||
        mu_look_of(&source->all.appearance, triangle)->material.double_sided) {
        uint32_t part = mu_far_part_of(source, triangle);
        (void)note(finder, part, MU_BODY);
        (void)note(finder, finder->variants[source->fitted->levels[0].conditions[source->origins[triangle]]],
                   part);
    }
    return false;
}

// The parts that take away or retexture what the site shows when nothing else is worn.
static void note_removers(copy_finder *finder, const mu_worn_parts *own, const mu_sample_site *site) {
    const mu_far_source *source = finder->source;
    const mu_wear_condition *conditions = source->fitted->conditions.items;
    uint32_t triangle = mu_far_sample(source, own, site).at.triangle;
    if (triangle == MU_NO_TRIANGLE) {
        return;
    }
    for (uint32_t at = source->fitted->levels[0].conditions[source->origins[triangle]]; at != 0;
         at = conditions[at].parent) {
        candidate *found =
            conditions[at].worn ? NULL : note(finder, conditions[at].part, mu_far_part_of(source, triangle));
        // Where the owner has cut the shell, only another solid part can take its place.
        const bool *is_solid = finder->shape->is_solid;
        if (found && !found->is_variant && finder->owner != MU_BODY &&
            (!is_solid[finder->owner] || is_solid[found->part])) {
            found->hides |= finder->sample;
        }
    }
}

// Parts that cover most of the triangle come first, from the outside in. A variant follows its host.
static int compare_candidates(const void *left, const void *right) {
    const candidate *a = left;
    const candidate *b = right;
    return a->rank != b->rank ? MU_COMPARE(a->rank, b->rank) : MU_COMPARE(a->part, b->part);
}

static void rank_candidates(copy_finder *finder) {
    for (candidate *found = finder->candidates; found < finder->candidates + finder->candidate_count;
         found++) {
        uint32_t count = count_bits(found->shows);
        double cover = 2 * count >= SAMPLES ? SAMPLES * (found->layer + 1.0) + count : count;
        found->rank = found->is_variant ? 1 : -cover;
        finder->places[found->part] = 0;
    }
    qsort(finder->candidates, finder->candidate_count, sizeof(candidate), compare_candidates);
}

// `lift` is how much further out a part may lie.
static void find_candidates(copy_finder *finder, const mu_posed_mesh *rest, const mu_worn_parts *own,
                            float reach, float lift) {
    finder->candidate_count = 0;
    finder->normal = mu_normalize(mu_posed_mesh_face_normal(rest, finder->triangle));
    for (uint32_t i = 0; i < SAMPLES; i++) {
        finder->sample = 1U << i;
        mu_sample_site site = {.point = mu_posed_mesh_point(rest, mu_far_sample_point(finder->triangle, i)),
                               .normal = finder->normal,
                               .reach = reach};
        mu_bvh_query ray = {mu_add_scaled(site.point, site.normal, reach + lift), MU_NO_TRIANGLE,
                            2 * reach + lift, note_hit, finder};
        (void)mu_bvh_cast(&finder->source->probe.bvh, &ray, mu_scale(site.normal, -1));
        note_removers(finder, own, &site);
    }
    rank_candidates(finder);
}

// The way from the tree's root to one of its nodes.
typedef struct tree_path {
    uint32_t condition;
    mu_worn_parts worn;
    const candidate *chosen[MU_MOST_WORN]; // per worn part; NULL for the triangle's owner
    uint32_t hidden;                       // samples
} tree_path;

static bool is_worth_testing(const copy_finder *finder, const tree_path *path, const candidate *next) {
    const mu_wardrobe_part *parts = finder->source->fitted->wardrobe->parts.items;
    uint32_t shows = next->shows;
    bool is_combined = false;
    for (uint32_t i = 0; i < path->worn.count; i++) {
        uint32_t part = path->worn.parts[i];
        const candidate *chosen = path->chosen[i];
        if (finder->options[part] != MUSTER_NONE && finder->options[part] == finder->options[next->part]) {
            return false;
        }
        if (parts[part].layer > next->layer && parts[part].path && parts[part].covers) {
            shows &= chosen ? ~chosen->shows : 0;
        }
        is_combined |= chosen != NULL;
    }
    uint32_t least = is_combined ? finder->least_combined : FEWEST_SAMPLES;
    return path->worn.count < MU_MOST_WORN &&
           (next->host == MU_BODY || mu_is_among(&path->worn, next->host)) &&
           count_bits(shows | next->hides) >= (next->is_variant ? MU_MIN(least, SAMPLES / 2) : least);
}

static uint32_t narrow(const copy_finder *finder, uint32_t condition, uint32_t part, bool worn) {
    return finder->copies ? mu_wardrobe_condition(finder->source->fitted, condition, part, worn) : 0;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MU_MOST_WORN deep
static void branch(copy_finder *finder, uint32_t first, tree_path path) {
    if (count_bits(path.hidden) + FEWEST_SAMPLES >= SAMPLES) {
        return;
    }
    for (uint32_t i = first;
         i < finder->candidate_count && (finder->copies || finder->count <= finder->allowed); i++) {
        const candidate *next = &finder->candidates[i];
        if (is_worth_testing(finder, &path, next)) {
            tree_path worn = path;
            worn.condition = narrow(finder, path.condition, next->part, true);
            worn.chosen[worn.worn.count] = next;
            worn.worn.parts[worn.worn.count++] = (uint16_t)next->part;
            worn.hidden |= next->hides;
            branch(finder, i + 1, worn);
            path.condition = narrow(finder, path.condition, next->part, false);
        }
    }
    finder->count++;
    if (finder->copies) {
        (void)MU_LIST_PUSH(&finder->source->arena, finder->copies,
                           (mu_far_copy){finder->triangle, path.condition, path.worn});
    }
}

// The smaller a part's share, the sooner its combinations go.
static void add_copies(copy_finder *finder, const tree_path *root, mu_far_copy_list *copies) {
    finder->copies = NULL;
    finder->allowed = MU_MAX(FEWEST_ALLOWED, ALLOWED_PER_PART * finder->candidate_count);
    for (finder->least_combined = FEWEST_SAMPLES; finder->least_combined <= SAMPLES;
         finder->least_combined *= 2) {
        finder->count = 0;
        branch(finder, 0, *root);
        if (finder->count <= finder->allowed) {
            break;
        }
    }
    finder->copies = copies;
    branch(finder, 0, *root);
}

// Returns the condition under which the triangle shows at all.
static uint32_t note_cuts(copy_finder *finder) {
    const mu_far_shape *shape = finder->shape;
    uint32_t condition = 1 + finder->owner;
    memset(finder->cuts, false, sizeof finder->cuts);
    for (size_t i = 0; finder->owner == MU_BODY && i < shape->cuts.count; i++) {
        mu_far_cut cut = shape->cuts.items[i];
        if (cut.triangle == finder->triangle) {
            finder->cuts[cut.part] = true;
            condition = mu_wardrobe_condition(finder->source->fitted, condition, cut.part, false);
        }
    }
    return condition;
}

static void find_variants(const copy_finder *finder) {
    const mu_fitted_wardrobe *fitted = finder->source->fitted;
    for (size_t i = 1; i < fitted->conditions.count; i++) {
        mu_wear_condition condition = fitted->conditions.items[i];
        bool asks = condition.worn && !fitted->wardrobe->parts.items[condition.part].path;
        finder->variants[i] = asks ? condition.part : finder->variants[condition.parent];
    }
}

bool mu_far_list_copies(mu_far_source *source, const mu_far_shape *shape, mu_far_copy_list *copies) {
    mu_arena scratch = mu_job_arena(source->job);
    copy_finder *finder = MU_NEW(&scratch, copy_finder, 1);
    uint32_t *variants = MU_NEW(&scratch, uint32_t, source->fitted->conditions.count);
    float *lifts = MU_NEW(&scratch, float, shape->mesh.vertex_count);
    mu_posed_mesh rest;
    bool ok = mu_job_check(source->job, &scratch) &&
              mu_far_pose_mesh(source, &shape->mesh, source->chain->animated, &scratch, &rest);
    if (ok) {
        finder->source = source;
        finder->shape = shape;
        finder->variants = variants;
        find_variants(finder);
        mu_wardrobe_find_options(source->fitted->wardrobe, finder->options);
    }
    for (const mu_tuck *move = shape->moves.items; ok && move < shape->moves.items + shape->moves.count;
         move++) {
        mu_matrix skin = mu_surface_vertex_matrix(&rest.surface, rest.palette, move->vertex);
        lifts[move->vertex] = MU_MAX(lifts[move->vertex], mu_length(mu_matrix_vector(&skin, move->offset)));
    }
    for (uint32_t i = 0; ok && i < shape->owners.count; i++) {
        const uint32_t *corners = shape->mesh.indices + 3 * (size_t)i;
        finder->triangle = i;
        finder->owner = shape->owners.items[i];
        tree_path root = {note_cuts(finder), .worn = {{(uint16_t)finder->owner}, finder->owner != MU_BODY}};
        find_candidates(finder, &rest, &root.worn, MU_PROXY_REACH * source->size / shape->size,
                        MU_CLOTH_THICKNESS * source->size +
                            fmaxf(lifts[corners[0]], fmaxf(lifts[corners[1]], lifts[corners[2]])));
        add_copies(finder, &root, copies);
    }
    mu_arena_clear(&scratch);
    return ok && mu_job_check(source->job, &source->arena) &&
           mu_job_check(source->job, &source->fitted->model->arena);
}
