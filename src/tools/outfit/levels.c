// Levels for an assembly's meshes. All are simplified as one job, which keeps their shared borders closed.
#include "tools/outfit/assembly.h"

#include "base/assert.h"
#include "tools/lod/chain.h"
#include "tools/mesh/weld.h"
#include "tools/model/posed_mesh.h"
#include "tools/simplify/simplify.h"

#define FEWEST_BORDER_VERTICES 3 // one or two may coincide by chance

static bool build_chain(muster_job *job, mu_wardrobe_assembly *assembly) {
    const mu_wardrobe *wardrobe = assembly->wardrobe;
    mu_model *model = assembly->model;
    muster_lod_options options;
    muster_lod_options_init(&options, sizeof options);
    options.levels = (muster_strings){wardrobe->levels.items, wardrobe->levels.count};
    model->level_count = 1;
    if (wardrobe->auto_levels) { // its near levels
        static const char *const sizes[] = {"512px", "256px"};
        options.levels = (muster_strings){sizes, MU_COUNT(sizes)};
    }
    assembly->sources->chain =
        wardrobe->auto_levels
            ? mu_chain_build_unmeasured(job, model, &options, (mu_chain_manner){true, true, true})
            : muster_chain_build(job, model, &options);
    if (!assembly->sources->chain) {
        if (job->error.status == MUSTER_ERROR_ARGUMENT && wardrobe->levels_origin) {
            mu_error_set(&job->error, MUSTER_ERROR_DATA, "%s: %s", wardrobe->levels_origin,
                         job->error.message);
        }
        return false;
    }
    const mu_model *result = muster_chain_model(assembly->sources->chain);
    model->meshes.count = 0;
    for (size_t i = 0; i < result->meshes.count; i++) {
        (void)MU_LIST_PUSH(&model->arena, &model->meshes, result->meshes.items[i]);
    }
    model->level_count = result->level_count;
    for (uint32_t level = 0; level < result->level_count; level++) {
        model->levels[level] = result->levels[level];
    }
    return mu_job_check(job, &model->arena);
}

// The meshes of LOD0 that are, or are not, the body's.
static mu_level choose_part_meshes(mu_arena *arena, const mu_wardrobe_assembly *assembly, bool of_body) {
    const mu_part_list *parts = &assembly->model->levels[0].parts;
    mu_level level = {0};
    for (size_t i = 0; i < parts->count; i++) {
        if ((assembly->part_meshes.items[parts->items[i].skin].part == MU_BODY) == of_body) {
            (void)MU_LIST_PUSH(arena, &level.parts, parts->items[i]);
        }
    }
    return level;
}

// Whether parts have vertices in common with the body, as in a modular character.
static bool find_shared_border(muster_job *job, mu_arena *arena, const mu_model *model, const mu_level *body,
                               const mu_level *parts, bool *shared) {
    mu_posed_mesh skin;
    mu_posed_mesh cloth;
    if (!mu_posed_mesh_init(job, arena, model, body, MU_WITH_BVH, &skin) ||
        !mu_posed_mesh_init(job, arena, model, parts, 0, &cloth)) {
        return false;
    }
    float reach = MU_WELD_TOLERANCE * mu_bounds_size(mu_posed_mesh_bounds(&skin));
    size_t count = 0;
    for (uint32_t vertex = 0; vertex < cloth.surface.vertex_count; vertex++) {
        mu_bvh_query query = {.point = cloth.positions[vertex], .hint = MU_NO_TRIANGLE, .reach = reach};
        size_t triangle = mu_bvh_search(&skin.bvh, &query).at.triangle;
        for (size_t i = 0; triangle != MU_NO_TRIANGLE && i < 3; i++) {
            count +=
                mu_distance(skin.positions[skin.surface.indices[3 * triangle + i]], query.point) <= reach;
        }
    }
    *shared = count >= FEWEST_BORDER_VERTICES;
    return true;
}

// Sets the flag of each node that moves a vertex of the level. Returns the most on one vertex.
static uint32_t flag_moving_nodes(const mu_model *model, const mu_level *level, bool value, bool *flags) {
    uint32_t most = 1;
    for (size_t i = 0; i < level->parts.count; i++) {
        const mu_mesh *mesh = &model->meshes.items[level->parts.items[i].mesh];
        const mu_skin *skin = &model->skins.items[level->parts.items[i].skin];
        for (uint32_t j = 0; j < mesh->primitive_count; j++) {
            const mu_primitive *primitive = &mesh->primitives[j];
            for (size_t slot = 0; slot < (size_t)primitive->vertex_count * primitive->influence_count;
                 slot++) {
                if (primitive->weights[slot] > 0) {
                    flags[skin->joints[primitive->joints[slot]]] = value;
                    most = MU_MAX(most, (uint32_t)(slot % primitive->influence_count) + 1);
                }
            }
        }
    }
    return most;
}

typedef struct level_matcher {
    muster_job *job;
    mu_arena arena;
    mu_model *model;
    mu_level body;
    mu_level source; // what is simplified
    bool with_body;
    mu_simplifier *simplifier;
} level_matcher;

// Simplifies as the body's level was: by its ratio, to its influences, and without the bones it dropped.
static bool match_level(level_matcher *matcher, mu_level *level) {
    mu_model *model = matcher->model;
    bool *dropped = MU_NEW(&matcher->arena, bool, model->nodes.count);
    if (!mu_job_check(matcher->job, &matcher->arena)) {
        return false;
    }
    double ratio = (double)mu_level_triangle_count(model, level) /
                   (double)mu_level_triangle_count(model, &matcher->body);
    (void)flag_moving_nodes(model, &matcher->body, true, dropped);
    uint32_t influences = flag_moving_nodes(model, level, false, dropped);
    mu_simplify_request request = {
        .triangle_count = (size_t)ceil(ratio * (double)mu_level_triangle_count(model, &matcher->source)),
        .influences = MU_MIN(influences, MU_MAX_LEVEL_INFLUENCES),
        .dropped_nodes = dropped,
        .keep_morphs = true,
    };
    mu_simplified simplified;
    if (!mu_simplify(matcher->job, matcher->simplifier, &request, &model->arena, &simplified)) {
        return false;
    }
    level->parts.count = matcher->with_body ? 0 : level->parts.count;
    for (size_t i = 0; i < matcher->source.parts.count; i++) {
        mu_part part = matcher->source.parts.items[i];
        part.mesh = (int32_t)model->meshes.count;
        (void)MU_LIST_PUSH(&model->arena, &model->meshes, simplified.fitted[i]);
        (void)MU_LIST_PUSH(&model->arena, &level->parts, part);
    }
    return mu_job_check(matcher->job, &model->arena);
}

static bool match_levels(level_matcher *matcher, const mu_wardrobe_assembly *assembly, mu_moments training) {
    muster_job *job = matcher->job;
    mu_model *model = matcher->model;
    matcher->body = choose_part_meshes(&matcher->arena, assembly, true);
    matcher->source = choose_part_meshes(&matcher->arena, assembly, false);
    if (!mu_job_check(job, &matcher->arena) ||
        !find_shared_border(job, &matcher->arena, model, &matcher->body, &matcher->source,
                            &matcher->with_body)) {
        return false;
    }
    if (matcher->with_body) {
        mu_warn(job,
                "%s: parts share vertices with it, so its levels are built again with theirs, to keep the "
                "borders closed",
                assembly->body->path);
        matcher->source = model->levels[0];
    }
    matcher->simplifier = mu_simplifier_create(job, model, &matcher->source, training.items, training.count);
    bool done = matcher->simplifier != NULL;
    for (uint32_t level = 1; done && level < model->level_count; level++) {
        done = match_level(matcher, &model->levels[level]);
    }
    return done;
}

bool mu_assembly_match_levels(muster_job *job, mu_wardrobe_assembly *assembly, mu_moments training) {
    const mu_wardrobe *wardrobe = assembly->wardrobe;
    MU_ASSERT(assembly->model->skins.count == assembly->part_meshes.count);
    bool body_has_levels = assembly->model->level_count > 1;
    if (wardrobe->auto_levels || wardrobe->levels.count > 0 ||
        (wardrobe->default_levels && !body_has_levels)) {
        return build_chain(job, assembly);
    }
    if (!body_has_levels || assembly->part_meshes.items[assembly->part_meshes.count - 1].part == MU_BODY) {
        return true;
    }
    level_matcher matcher = {.job = job, .arena = mu_job_arena(job), .model = assembly->model};
    bool done = match_levels(&matcher, assembly, training);
    if (matcher.simplifier) {
        mu_simplifier_destroy(matcher.simplifier);
    }
    mu_arena_clear(&matcher.arena);
    return done;
}
