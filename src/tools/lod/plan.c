// From the options to a plan for each level.
#include "tools/lod/bone_choice.h"
#include "tools/lod/chain_builder.h"
#include "tools/lod/selection.h"
#include "tools/model/name_match.h"
#include "tools/support/text.h"

static bool check_ranges(muster_job *job, const muster_lod_options *options) {
    bool valid = options->pixel_budget > 0 && isfinite(options->pixel_budget) &&
                 options->screen_pixels >= 1 && isfinite(options->screen_pixels) &&
                 options->cull_below >= 0 && options->cull_below <= MU_MAX_CULL_BELOW &&
                 options->cull_below_pixels >= 0 && options->rounds <= MU_MAX_ROUNDS &&
                 (unsigned)options->switch_by <= MUSTER_SWITCH_BY_PICTURE;
    return valid ||
           MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT,
                       "a chain needs a positive pixel budget and screen height, a cull height from 0 to "
                       "0.5, a known switch rule, and at most %d rounds",
                       MU_MAX_ROUNDS);
}

// A number, and whether "px" follows it. False for anything else.
static bool read_measure(const char *text, double *value, bool *in_pixels) {
    const char *rest = mu_text_number(text, text + strlen(text), value);
    *in_pixels = rest && strcmp(rest, "px") == 0;
    return rest && (*in_pixels || !*rest) && *value > 0;
}

static bool read_switch_heights(mu_chain_builder *work, mu_arena *arena) {
    mu_string_list texts = {0};
    for (size_t i = 0; i < work->options.switch_heights.count; i++) {
        mu_split_at_commas(arena, work->options.switch_heights.items[i], &texts);
    }
    if (texts.count > 0 && (work->plans[0].spec.optional || texts.count != work->plan_count)) {
        return MU_JOB_FAIL(
            work->job, MUSTER_ERROR_ARGUMENT,
            "give one switch height for each level after LOD0, and list the levels yourself, since "
            "'auto' may leave some out");
    }
    for (size_t i = 0; i < texts.count; i++) {
        double value;
        bool in_pixels;
        bool is_read = read_measure(texts.items[i], &value, &in_pixels);
        float start = is_read ? (float)(in_pixels ? value / work->options.screen_pixels : value) : 0;
        if (start <= work->cull_below || start > 1 || (i > 0 && start >= work->plans[i - 1].start)) {
            return MU_JOB_FAIL(
                work->job, MUSTER_ERROR_ARGUMENT,
                "switch height '%s': give a share of the screen (0.25) or pixels (120px), below the "
                "one before, at most the screen's height, and above the cull height",
                texts.items[i]);
        }
        work->plans[i].start = start;
    }
    return mu_job_check(work->job, arena);
}

// MESH@LEVEL or MESH@SIZEpx. Gives the first plan that does without the mesh.
static bool read_dropped_mesh(const mu_chain_builder *work, const char *text, uint32_t *first) {
    const char *at = strrchr(text, '@');
    double value = 0;
    bool in_pixels = false;
    bool is_read = at && at > text && read_measure(at + 1, &value, &in_pixels);
    for (*first = 0; is_read && *first < work->plan_count; ++*first) {
        const mu_level_spec *spec = &work->plans[*first].spec;
        if (in_pixels ? spec->unit == MU_SIZE_PIXELS && spec->size <= value
                      : !spec->optional && *first + 1 == value) {
            return true;
        }
    }
    return MU_JOB_FAIL(
        work->job, MUSTER_ERROR_ARGUMENT,
        "'%s': give a mesh and one of the levels, as in Cape@2; with 'auto', give a size, as in "
        "Cape@64px",
        text);
}

bool mu_plan_levels(mu_chain_builder *work, mu_arena *arena, muster_switch_rule *switch_by) {
    const muster_lod_options *options = &work->options;
    mu_level_specs specs;
    if (!mu_level_specs_parse(work->job, arena, options->levels, &specs) ||
        !check_ranges(work->job, options) || !mu_check_selectors(work->job, options)) {
        return false;
    }
    bool any_in_pixels = false;
    for (work->plan_count = 0; work->plan_count < specs.count; work->plan_count++) {
        work->plans[work->plan_count] = (mu_level_plan){.spec = specs.items[work->plan_count]};
        any_in_pixels |= specs.items[work->plan_count].unit == MU_SIZE_PIXELS;
    }
    *switch_by = options->switch_by ? options->switch_by
                 : any_in_pixels    ? MUSTER_SWITCH_BY_PICTURE
                                    : MUSTER_SWITCH_BY_DISTANCE;
    work->cull_below = any_in_pixels
                           ? MU_MIN(options->cull_below_pixels / options->screen_pixels, MU_MAX_CULL_BELOW)
                           : options->cull_below;
    uint32_t first;
    for (size_t i = 0; i < options->dropped_meshes.count; i++) {
        if (!read_dropped_mesh(work, options->dropped_meshes.items[i], &first)) {
            return false;
        }
    }
    return read_switch_heights(work, arena);
}

static bool leaves_triangles(const mu_model *source, const bool *left_out) {
    const mu_part_list *parts = &source->levels[0].parts;
    for (size_t i = 0; i < parts->count; i++) {
        if (!left_out[i] &&
            mu_level_triangle_count(source, &(mu_level){.parts = {&parts->items[i], 1, 1}}) > 0) {
            return true;
        }
    }
    return false;
}

static bool resolve_meshes(mu_chain_builder *work, uint32_t number) {
    mu_arena *arena = &work->chain->arena;
    const mu_model *source = work->chain->source;
    size_t part_count = source->levels[0].parts.count;
    mu_level_plan *plan = &work->plans[number];
    plan->left_out = number > 0 ? plan[-1].left_out : NULL;
    for (size_t i = 0; i < work->options.dropped_meshes.count; i++) {
        const char *text = work->options.dropped_meshes.items[i];
        uint32_t first;
        if (!read_dropped_mesh(work, text, &first) || first != number) {
            continue;
        }
        bool *flags = plan->left_out ? MU_COPY(arena, bool, plan->left_out, part_count)
                                     : MU_NEW(arena, bool, part_count);
        const char *pattern = mu_arena_substring(arena, text, (size_t)(strrchr(text, '@') - text));
        if (!mu_job_check(work->job, arena) || !mu_flag_parts(work->job, source, pattern, flags)) {
            return false;
        }
        if (!leaves_triangles(source, flags)) {
            return MU_JOB_FAIL(work->job, MUSTER_ERROR_ARGUMENT,
                               "%s: '%s' leaves that level no mesh; drop fewer", source->path, text);
        }
        plan->left_out = flags;
    }
    return true;
}

// What hides a wardrobe's part, and what it could be merged with, depends on the look.
static bool keep_parts_apart(mu_chain_builder *work) {
    for (mu_level_plan *plan = work->plans; work->has_groups && plan < work->plans + work->plan_count;
         plan++) {
        if (strstr(plan->spec.text, "+merge") || strstr(plan->spec.text, "+visible")) {
            return MU_JOB_FAIL(work->job, MUSTER_ERROR_ARGUMENT,
                               "level '%s': a wardrobe merges its parts and hides what they cover for each "
                               "look; leave out +merge and +visible",
                               plan->spec.text);
        }
        plan->spec.separate = true;
        plan->spec.merges = plan->spec.drops_hidden = false;
    }
    return true;
}

bool mu_resolve_plans(mu_chain_builder *work) {
    muster_chain *chain = work->chain;
    size_t node_count = chain->source->nodes.count;
    mu_string_list kept_names = {0};
    for (size_t i = 0; i < work->options.kept_bones.count; i++) {
        mu_split_at_commas(&chain->arena, work->options.kept_bones.items[i], &kept_names);
    }
    bool *kept = MU_NEW(&chain->arena, bool, node_count *MUSTER_MAX_LEVELS);
    chain->kept_nodes = kept;
    bool ok = mu_job_check(work->job, &chain->arena) && keep_parts_apart(work) &&
              mu_flag_bones(work->job, chain->source, kept_names, kept);
    for (size_t i = 0; ok && chain->source->skins.count == 0 && i < node_count * kept_names.count; i++) {
        kept[i % node_count] |= mu_name_fits(chain->source->nodes.items[i % node_count].name,
                                             kept_names.items[i / node_count]); // a turret or a door
    }
    for (uint32_t i = 0; ok && i < work->plan_count; i++) {
        bool *dropped = work->plans[i].dropped_nodes = kept + (i + 1) * node_count;
        ok = mu_flag_bones(work->job, chain->source, work->plans[i].spec.dropped, dropped) &&
             resolve_meshes(work, i);
    }
    return ok;
}
