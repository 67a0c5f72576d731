// Choosing what each level keeps, and checking the chain.
#include "tools/bake/steps.h"

#define FIRST_THRESHOLD 0.4F // of a chain that gives none; each level after has half
#define CULL_THRESHOLD 0.01F

static const char *part_name(const mu_baker *baker, const mu_part *part) {
    const char *name = mu_baker_node(baker, part->node)->name;
    return *name ? name : baker->model->meshes.items[part->mesh].name;
}

// `warned` has an entry a node, so that a part in every level is spoken of once.
static bool keeps_part(mu_baker *baker, const mu_part *part, bool *warned) {
    const mu_mesh *mesh = &baker->model->meshes.items[part->mesh];
    bool has_triangles = false;
    bool has_others = false;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        has_triangles |= mesh->primitives[i].topology == MU_TRIANGLES && mesh->primitives[i].index_count >= 3;
        has_others |= mesh->primitives[i].topology != MU_TRIANGLES;
    }
    const char *path = baker->model->path;
    const char *name = part_name(baker, part);
    mu_role role = mu_baker_part_role(baker, part);
    if (!warned[part->node] && has_others) {
        mu_warn(baker->job, "%s: skipped the points and lines of '%s'; only triangles are drawn", path, name);
    }
    if (!warned[part->node] && has_triangles && role == MU_ROLE_SCENERY) {
        mu_warn(baker->job,
                "%s: skipped '%s', a rigid mesh under no bone; parent it to one, or bake it with --rigid",
                path, name);
    }
    if (!warned[part->node] && has_triangles && role == MU_ROLE_OTHER_RIG) {
        mu_warn(baker->job,
                "%s: '%s' belongs to another rig, and is kept without its own animation; bake it separately, "
                "with --skeleton",
                path, name);
    }
    warned[part->node] = true;
    return has_triangles && role != MU_ROLE_SCENERY;
}

static void warn_of_fixtures(mu_baker *baker) {
    for (size_t i = 0; i < baker->model->nodes.count; i++) {
        const mu_node *node = &baker->model->nodes.items[i];
        if (node->fixture && !node->outside_scene) {
            mu_warn(baker->job, "%s: skipped the %s '%s'", baker->model->path, node->fixture, node->name);
        }
    }
}

static bool gives_thresholds(const mu_model *model) {
    bool gives = false;
    for (uint32_t i = 0; i < model->level_count; i++) {
        gives |= model->levels[i].screen_height != 0;
    }
    return gives;
}

static void default_thresholds(mu_baker *baker, float *heights) {
    uint32_t count = baker->model->level_count;
    for (uint32_t i = 0; i < count; i++) {
        heights[i] = FIRST_THRESHOLD / (float)(1U << i);
    }
    heights[count - 1] = MU_MIN(heights[count - 1], CULL_THRESHOLD);
    if (count > 1) {
        mu_warn(baker->job,
                "%s: the levels have no thresholds, so they switch at 0.4, 0.2 and so on; set them with "
                "muster bake --thresholds",
                baker->model->path);
    }
}

static bool choose_thresholds(mu_baker *baker, float *heights) {
    const mu_model *model = baker->model;
    const muster_bake_options *options = &baker->options;
    uint32_t count = model->level_count;
    if (options->threshold_count > 0 && (options->threshold_count != count || !options->thresholds)) {
        return MU_BAKE_FAIL(baker, MUSTER_ERROR_ARGUMENT,
                            "%zu thresholds were given for %u levels; give one a level",
                            options->threshold_count, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        heights[i] = options->threshold_count ? options->thresholds[i] : model->levels[i].screen_height;
    }
    if (options->threshold_count == 0 && !gives_thresholds(model)) {
        default_thresholds(baker, heights);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!(heights[i] > 0) || !isfinite(heights[i])) {
            return MU_BAKE_FAIL(
                baker, MUSTER_ERROR_DATA,
                "the threshold of LOD%u is %g, and must be above zero; set them with --thresholds", i,
                (double)heights[i]);
        }
        if (i > 0 && heights[i] >= heights[i - 1]) {
            return MU_BAKE_FAIL(
                baker, MUSTER_ERROR_DATA,
                "the threshold of LOD%u (%g) is not below that of LOD%u (%g); set descending ones with "
                "--thresholds",
                i, (double)heights[i], i - 1, (double)heights[i - 1]);
        }
    }
    return true;
}

// A part that is outside the chain stands in every level on one node, which is no sharing.
static bool check_sharing(mu_baker *baker, const mu_baked_level *finer, const mu_baked_level *coarser) {
    for (size_t i = 0; i < coarser->level.parts.count; i++) {
        const mu_part *part = &coarser->level.parts.items[i];
        bool shares = false;
        bool is_common = false;
        for (size_t j = 0; j < finer->level.parts.count; j++) {
            const mu_part *other = &finer->level.parts.items[j];
            shares |= other->mesh == part->mesh;
            is_common |= other->mesh == part->mesh && other->node == part->node;
        }
        if (shares && !is_common) {
            return MU_BAKE_FAIL(baker, MUSTER_ERROR_DATA,
                                "LOD%u shares the mesh '%s' with LOD%u; give '%s' a mesh of its own",
                                coarser->source, baker->model->meshes.items[part->mesh].name, finer->source,
                                part_name(baker, part));
        }
    }
    return true;
}

static bool check_lighter(mu_baker *baker, const mu_baked_level *finer, const mu_baked_level *coarser) {
    static const char *const nouns[] = {"triangles", "vertices"};
    size_t (*const counters[])(const mu_model *, const mu_level *) = {mu_level_triangle_count,
                                                                      mu_level_vertex_count};
    for (size_t i = 0; i < MU_COUNT(counters); i++) {
        size_t before = counters[i](baker->model, &finer->level);
        size_t after = counters[i](baker->model, &coarser->level);
        if (after >= before) {
            return MU_BAKE_FAIL(
                baker, MUSTER_ERROR_DATA,
                "LOD%u has %zu %s and LOD%u has %zu; each level needs fewer than the one before",
                coarser->source, after, nouns[i], finer->source, before);
        }
    }
    return true;
}

static bool add_level(mu_baker *baker, uint32_t source, float height, bool *warned) {
    const mu_level *level = &baker->model->levels[source];
    if (level->parts.count == 0 && !level->has_fixtures && baker->model->level_count > 1) {
        return MU_BAKE_FAIL(baker, MUSTER_ERROR_DATA,
                            "LOD%u is empty; give it a mesh, or take it out of the chain", source);
    }
    mu_baked_level *baked = &baker->levels[baker->level_count];
    *baked = (mu_baked_level){.source = source, .level.screen_height = height};
    for (size_t i = 0; i < level->parts.count; i++) {
        const mu_part *part = &level->parts.items[i];
        if (keeps_part(baker, part, warned) && !MU_LIST_PUSH(baker->arena, &baked->level.parts, *part)) {
            return false;
        }
    }
    baked->drawn_parts = (uint32_t)baked->level.parts.count;
    if (baked->drawn_parts == 0) {
        if (baker->model->level_count > 1) {
            mu_warn(baker->job,
                    "%s: left out LOD%u, which holds nothing that can be baked; later levels are renumbered",
                    baker->model->path, source);
        }
        return true;
    }
    for (const mu_baked_level *finer = baker->levels; finer < baked; finer++) {
        if (!check_sharing(baker, finer, baked)) {
            return false;
        }
    }
    baker->level_count++;
    return true;
}

static bool measure_reference(mu_baker *baker) {
    const mu_model *model = baker->model;
    mu_level first = baker->levels[0].level;
    first.parts.count = baker->levels[0].drawn_parts;
    mu_surface surface;
    if (!mu_surface_init(baker->job, baker->arena, model, &first, &surface)) {
        return false;
    }
    mu_matrix *palette = MU_NEW(baker->arena, mu_matrix, surface.bone_count);
    mu_vec3 *positions = MU_NEW(baker->arena, mu_vec3, surface.vertex_count);
    if (baker->arena->failed) {
        return false;
    }
    mu_surface_pose(&surface, &baker->rest, palette, positions, NULL);
    if (baker->carrier != MU_NONE) {
        mu_matrix to_carrier;
        mu_matrix_invert(&baker->rest.worlds[baker->carrier], &to_carrier);
        for (uint32_t i = 0; i < surface.vertex_count; i++) {
            positions[i] = mu_matrix_point(&to_carrier, positions[i]);
        }
    }
    mu_bounds bounds = mu_surface_bounds(&surface, positions);
    baker->info.reference_size = mu_bounds_size(bounds);
    baker->info.reference_point = mu_lerp(bounds.min, bounds.max, 0.5F);
    mu_arena_release(baker->arena, positions);
    if (!(baker->info.reference_size > 0) || !isfinite(baker->info.reference_size)) {
        return MU_BAKE_FAIL(baker, MUSTER_ERROR_DATA,
                            "the model's size at rest is %g m; check the scale of its nodes",
                            (double)baker->info.reference_size);
    }
    return true;
}

bool mu_bake_choose_levels(mu_baker *baker, const mu_part_list *reserve) {
    float heights[MUSTER_MAX_LEVELS] = {0};
    bool *warned = MU_NEW(baker->arena, bool, baker->model->nodes.count);
    bool done = !baker->arena->failed && choose_thresholds(baker, heights);
    warn_of_fixtures(baker);
    for (uint32_t i = 0; done && i < baker->model->level_count; i++) {
        done = add_level(baker, i, heights[i], warned);
    }
    if (done && baker->level_count == 0) {
        return MU_BAKE_FAIL(
            baker, MUSTER_ERROR_DATA, "there is no mesh to bake; %s",
            "export one with triangles, skinned or under a bone, or bake a prop with --rigid");
    }
    for (uint32_t i = 0; done && i < baker->level_count; i++) {
        mu_baked_level *baked = &baker->levels[i];
        for (size_t j = 0; done && reserve && j < reserve[baked->source].count; j++) {
            done = MU_LIST_PUSH(baker->arena, &baked->level.parts, reserve[baked->source].items[j]);
        }
        // The reserve counts, since a wardrobe's level may save all its triangles on the clothes.
        done = done && (i == 0 || check_lighter(baker, baked - 1, baked)) &&
               mu_surface_init(baker->job, baker->arena, baker->model, &baked->level, &baked->surface);
    }
    return done && measure_reference(baker);
}
