#include "tools/bake/levels.h"

#include "tools/model/posed_mesh.h"

#define FIRST_THRESHOLD 0.4F // of a chain that gives none; each level after has half
#define CULL_THRESHOLD 0.01F // of the screen's height: about 11 pixels at 1080

#define SCREEN_PIXELS 1080 // that an item's last height assumes
#define HEIGHT_RATIO 0.98F // of the height before, at most

static const char *part_name(const mu_bake_input *input, const mu_part *part) {
    const char *name = mu_bake_node(input, part->node)->name;
    return *name ? name : input->model->meshes.items[part->mesh].name;
}

// `warned` has an entry per node, so that a part in every level is spoken of once.
static bool keeps_part(const mu_bake_rig *rig, const mu_part *part, bool *warned) {
    const mu_bake_input *input = rig->input;
    const mu_mesh *mesh = &input->model->meshes.items[part->mesh];
    bool has_triangles = false;
    bool has_others = false;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        has_triangles |= mesh->primitives[i].topology == MU_TRIANGLES && mesh->primitives[i].index_count >= 3;
        has_others |= mesh->primitives[i].topology != MU_TRIANGLES;
    }
    const char *path = input->model->path;
    const char *name = part_name(input, part);
    mu_node_role role = mu_bake_part_role(rig, part);
    if (!warned[part->node] && has_others) {
        mu_warn(input->job, "%s: skipped the points and lines of '%s'; only triangles are drawn", path, name);
    }
    if (!warned[part->node] && has_triangles && role == MU_ROLE_SCENERY) {
        mu_warn(input->job,
                "%s: skipped '%s', a rigid mesh under no bone; parent it to one, or bake it with --rigid",
                path, name);
    }
    if (!warned[part->node] && has_triangles && role == MU_ROLE_OTHER_RIG) {
        mu_warn(input->job,
                "%s: '%s' belongs to another rig, and is kept without its own animation; bake it separately, "
                "with --skeleton",
                path, name);
    }
    warned[part->node] = true;
    return has_triangles && role != MU_ROLE_SCENERY;
}

static void warn_of_cameras_and_lights(const mu_bake_input *input) {
    for (size_t i = 0; i < input->model->nodes.count; i++) {
        const mu_node *node = &input->model->nodes.items[i];
        if (node->camera_or_light && !node->outside_scene) {
            mu_warn(input->job, "%s: skipped the %s '%s'", input->model->path, node->camera_or_light,
                    node->name);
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

static void default_thresholds(const mu_bake_input *input, float *heights) {
    uint32_t count = input->model->level_count;
    for (uint32_t i = 0; i < count; i++) {
        heights[i] = FIRST_THRESHOLD / (float)(1U << i);
    }
    heights[count - 1] = MU_MIN(heights[count - 1], CULL_THRESHOLD);
    if (count > 1) {
        mu_warn(input->job,
                "%s: the levels have no thresholds, so they switch at 0.4, 0.2 and so on; set them with "
                "muster bake --thresholds",
                input->model->path);
    }
}

static bool choose_thresholds(const mu_bake_input *input, const muster_bake_options *options,
                              float *heights) {
    const mu_model *model = input->model;
    uint32_t count = model->level_count;
    if (options->threshold_count > 0 && (options->threshold_count != count || !options->thresholds)) {
        return MU_BAKE_FAIL(input, MUSTER_ERROR_ARGUMENT,
                            "%zu thresholds were given for %u levels; give one per level",
                            options->threshold_count, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        heights[i] = options->threshold_count ? options->thresholds[i] : model->levels[i].screen_height;
    }
    if (options->threshold_count == 0 && !gives_thresholds(model)) {
        default_thresholds(input, heights);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!(heights[i] > 0) || !isfinite(heights[i])) {
            return MU_BAKE_FAIL(
                input, MUSTER_ERROR_DATA,
                "the threshold of LOD%u is %g, and must be above zero; set them with --thresholds", i,
                (double)heights[i]);
        }
        if (i > 0 && heights[i] >= heights[i - 1]) {
            return MU_BAKE_FAIL(
                input, MUSTER_ERROR_DATA,
                "the threshold of LOD%u (%g) is not below that of LOD%u (%g); set descending ones with "
                "--thresholds",
                i, (double)heights[i], i - 1, (double)heights[i - 1]);
        }
    }
    return true;
}

// A part that is outside the chain stands in every level on one node, which is no sharing.
static bool check_sharing(const mu_bake_input *input, const mu_baked_level *finer,
                          const mu_baked_level *coarser) {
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
            return MU_BAKE_FAIL(input, MUSTER_ERROR_DATA,
                                "LOD%u shares the mesh '%s' with LOD%u; give '%s' a mesh of its own",
                                coarser->source, input->model->meshes.items[part->mesh].name, finer->source,
                                part_name(input, part));
        }
    }
    return true;
}

static uint32_t draw_count(const mu_model *model, const mu_level *level) {
    uint32_t count = 0;
    for (size_t i = 0; i < level->parts.count; i++) {
        count += model->meshes.items[level->parts.items[i].mesh].primitive_count;
    }
    return count;
}

// Merging a level into one draw lightens it too, though its new seams may add vertices.
static bool check_lighter(const mu_bake_input *input, const mu_baked_level *finer,
                          const mu_baked_level *coarser) {
    static const char *const nouns[] = {"triangles", "vertices"};
    size_t (*const counters[])(const mu_model *, const mu_level *) = {mu_level_triangle_count,
                                                                      mu_level_vertex_count};
    bool is_merged =
        draw_count(input->model, &coarser->level) == 1 && draw_count(input->model, &finer->level) > 1;
    for (size_t i = 0; !is_merged && i < MU_COUNT(counters); i++) {
        size_t before = counters[i](input->model, &finer->level);
        size_t after = counters[i](input->model, &coarser->level);
        if (after >= before) {
            return MU_BAKE_FAIL(
                input, MUSTER_ERROR_DATA,
                "LOD%u has %zu %s and LOD%u has %zu; each level needs fewer than the one before",
                coarser->source, after, nouns[i], finer->source, before);
        }
    }
    return true;
}

static bool add_level(const mu_bake_rig *rig, uint32_t source, float height, bool *warned,
                      mu_baked_levels *levels) {
    const mu_bake_input *input = rig->input;
    const mu_level *level = &input->model->levels[source];
    if (level->parts.count == 0 && !level->has_camera_or_light && input->model->level_count > 1) {
        return MU_BAKE_FAIL(input, MUSTER_ERROR_DATA,
                            "LOD%u is empty; give it a mesh, or take it out of the chain", source);
    }
    mu_baked_level *baked = &levels->items[levels->count];
    *baked = (mu_baked_level){.source = source, .level.screen_height = height};
    for (size_t i = 0; i < level->parts.count; i++) {
        const mu_part *part = &level->parts.items[i];
        if (keeps_part(rig, part, warned) && !MU_LIST_PUSH(input->arena, &baked->level.parts, *part)) {
            return false;
        }
    }
    baked->drawn_parts = (uint32_t)baked->level.parts.count;
    if (baked->drawn_parts == 0) {
        if (input->model->level_count > 1) {
            mu_warn(input->job,
                    "%s: left out LOD%u, which holds nothing that can be baked; later levels are renumbered",
                    input->model->path, source);
        }
        return true;
    }
    for (const mu_baked_level *finer = levels->items; finer < baked; finer++) {
        if (!check_sharing(input, finer, baked)) {
            return false;
        }
    }
    levels->count++;
    return true;
}

// Seen from all round, a closed surface covers at most a quarter of its area, and a two-sided sheet a half.
static float mean_cover(const mu_model *model, const mu_posed_mesh *rest) {
    float cover = 0;
    for (uint32_t i = 0; i < rest->surface.submesh_count; i++) {
        const mu_submesh *submesh = &rest->surface.submeshes[i];
        int32_t material = submesh->primitive->material;
        float share = material != MU_NONE && model->materials.items[material].double_sided ? 0.5F : 0.25F;
        const uint32_t *corners = rest->surface.indices + 3 * (size_t)submesh->first_triangle;
        for (uint32_t j = 0; j + 2 < submesh->primitive->index_count; j += 3) {
            cover += share * mu_length(mu_corners_normal(corners + j, rest->positions)) / 2;
        }
    }
    return cover;
}

// An item is gone once it covers less than a pixel, which a blade does while it is still several long.
static void cull_unseen_item(float cover, mu_baked_levels *levels) {
    mu_level *last = &levels->items[levels->count - 1].level;
    float unseen = levels->reference_size / sqrtf(MU_MAX(cover, MU_TINY)) / SCREEN_PIXELS;
    float before = levels->items[levels->count - 2].level.screen_height;
    last->screen_height = MU_MAX(last->screen_height, MU_MIN(unseen, HEIGHT_RATIO * before));
}

static bool measure_reference(const mu_bake_rig *rig, const muster_bake_options *options,
                              mu_baked_levels *levels) {
    const mu_bake_input *input = rig->input;
    mu_level drawn = levels->items[0].level;
    drawn.parts.count = levels->items[0].drawn_parts;
    mu_arena scratch = mu_job_arena(input->job);
    mu_posed_mesh rest;
    if (!mu_posed_mesh_init(input->job, &scratch, input->model, &drawn, 0, &rest)) {
        mu_arena_clear(&scratch);
        return false;
    }
    if (rig->rigid_bone != MU_NONE) {
        mu_matrix to_bone;
        mu_matrix_invert(&input->rest.worlds[rig->rigid_bone], &to_bone);
        for (uint32_t i = 0; i < rest.surface.vertex_count; i++) {
            rest.positions[i] = mu_matrix_point(&to_bone, rest.positions[i]);
        }
    }
    mu_bounds bounds = mu_posed_mesh_bounds(&rest);
    levels->reference_size = mu_bounds_size(bounds);
    if (options->rigid && input->model->levels_by_picture && options->threshold_count == 0 &&
        levels->count > 1) {
        cull_unseen_item(mean_cover(input->model, &rest), levels);
    }
    mu_arena_clear(&scratch);
    levels->reference_point = mu_bounds_centre(bounds);
    return (levels->reference_size > 0 && isfinite(levels->reference_size)) ||
           MU_BAKE_FAIL(input, MUSTER_ERROR_DATA,
                        "the model's size at rest is %g m; check the scale of its nodes",
                        (double)levels->reference_size);
}

bool mu_bake_choose_levels(const mu_bake_rig *rig, const muster_bake_options *options,
                           const mu_part_list *outfit_parts, mu_baked_levels *levels) {
    const mu_bake_input *input = rig->input;
    levels->count = 0;
    float heights[MUSTER_MAX_LEVELS] = {0};
    bool *warned = MU_NEW(input->arena, bool, input->model->nodes.count);
    bool done = !input->arena->failed && choose_thresholds(input, options, heights);
    warn_of_cameras_and_lights(input);
    for (uint32_t i = 0; done && i < input->model->level_count; i++) {
        done = add_level(rig, i, heights[i], warned, levels);
    }
    if (done && levels->count == 0) {
        return MU_BAKE_FAIL(
            input, MUSTER_ERROR_DATA, "there is no mesh to bake; %s",
            "export one with triangles, skinned or under a bone, or bake a prop with --rigid");
    }
    for (uint32_t i = 0; done && i < levels->count; i++) {
        mu_baked_level *baked = &levels->items[i];
        for (size_t j = 0; done && outfit_parts && j < outfit_parts[baked->source].count; j++) {
            done = MU_LIST_PUSH(input->arena, &baked->level.parts, outfit_parts[baked->source].items[j]);
        }
        // The outfit parts count, since a wardrobe's level may save all its triangles on the clothes.
        // Far levels by picture hold many copies of each triangle, and were weighed look by look.
        bool is_weighed = i == 0 || (outfit_parts && input->model->levels_by_picture);
        done = done && (is_weighed || check_lighter(input, baked - 1, baked)) &&
               mu_surface_init(input->job, input->arena, input->model, &baked->level, &baked->surface);
    }
    return done && measure_reference(rig, options, levels);
}
