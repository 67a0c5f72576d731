#include "base/sized.h"
#include "muster/inspect.h"
#include "muster/wardrobe.h"
#include "tools/io/load_save.h"
#include "tools/lod/chain.h"
#include "tools/model/posed_mesh.h"
#include "tools/outfit/fitted_wardrobe.h"
#include "tools/outfit/preflight.h"
#include "tools/pipeline/chain_files.h"
#include "tools/support/path.h"
#include "tools/support/text.h"

#include <string.h>

typedef struct dressing {
    muster_job *job;
    muster_dress_options options;
    mu_wardrobe wardrobe;
    MU_LIST(mu_item_placement) placed;
    mu_look_value look[MU_MAX_WARDROBE_PARAMETERS];
    mu_fitted_wardrobe fitted;
    mu_model *dressed;
    muster_chain *chain; // NULL unless its levels are automatic
} dressing;

void muster_dress_options_init(muster_dress_options *options, size_t size) {
    const muster_dress_options defaults = {0};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

// Cuts the next item off a list with commas, which is NULL after the last.
static char *take_item(char **list) {
    char *item = *list;
    char *comma = strchr(item, ',');
    *list = comma ? comma + 1 : NULL;
    if (comma) {
        *comma = '\0';
    }
    return item;
}

static bool add_region(dressing *run, const char *text, uint32_t first_part) {
    mu_wardrobe *wardrobe = &run->wardrobe;
    mu_region region;
    if (!mu_region_from_text(run->job, text, "--replace", &region)) {
        return false;
    }
    region.capped = true;
    // All of these parts are worn, so one can stand for all, unless the region depends on the part.
    size_t end = region.overlap ? wardrobe->parts.count : first_part + 1;
    for (size_t part = first_part; part < end; part++) {
        (void)MU_LIST_PUSH(&wardrobe->arena, &wardrobe->parts.items[part].removes, region);
    }
    return mu_job_check(run->job, &wardrobe->arena);
}

static bool add_parts(dressing *run) {
    mu_arena *arena = &run->wardrobe.arena;
    uint32_t first_part = (uint32_t)run->wardrobe.parts.count;
    bool ok = true;
    for (size_t i = 0; ok && i < run->options.parts.count; i++) {
        ok = mu_wardrobe_add_part(run->job, &run->wardrobe, run->options.parts.items[i]);
    }
    for (size_t i = 0; ok && i < run->options.replaced.count; i++) {
        const char *regions = run->options.replaced.items[i];
        bool is_box = mu_text_starts_with(regions, "box:"); // its commas are between numbers
        ok = !is_box || add_region(run, regions, first_part);
        for (char *list = is_box ? NULL : mu_arena_string(arena, regions); ok && list;) {
            ok = add_region(run, take_item(&list), first_part);
        }
    }
    return ok && mu_job_check(run->job, arena);
}

static bool place_items(dressing *run) {
    mu_arena *arena = &run->wardrobe.arena;
    for (size_t i = 0; i < run->options.items.count; i++) {
        for (char *list = mu_arena_string(arena, run->options.items.items[i]); list && list[0];) {
            mu_item_placement placed;
            if (!mu_wardrobe_place_item(run->job, &run->wardrobe, take_item(&list), run->placed.items,
                                        run->placed.count, &placed)) {
                return false;
            }
            (void)MU_LIST_PUSH(arena, &run->placed, placed);
        }
    }
    mu_wardrobe_resolve_look(&run->wardrobe, run->placed.items, run->placed.count, run->look);
    mu_wardrobe_keep_look(&run->wardrobe, run->look);
    return mu_job_check(run->job, arena);
}

static bool check_visuals(dressing *run) {
    bool done = true;
    for (size_t i = 0; i < run->placed.count; i++) {
        const mu_wardrobe_item *item = &run->wardrobe.items.items[run->placed.items[i].item];
        for (size_t j = 0; done && j < item->visuals.count; j++) {
            const mu_wardrobe_visual *visual = &item->visuals.items[j];
            done = !visual->filter[run->placed.items[i].slot] ||
                   mu_preflight_visual(run->job, &run->wardrobe, &run->fitted.sources,
                                       run->fitted.part_models, NULL, visual);
        }
    }
    return done;
}

// One look is a character like any other, and its visuals merge into its far levels.
static bool add_auto_levels(dressing *run) {
    static const char *const automatic[] = {"auto"};
    muster_lod_options options;
    muster_lod_options_init(&options, sizeof options);
    options.levels = (muster_strings){automatic, 1};
    run->chain =
        mu_chain_build_unmeasured(run->job, run->dressed, &options, (mu_chain_manner){.optional = true});
    if (!run->chain) {
        return false;
    }
    mu_model *plain = run->dressed;
    run->dressed = mu_model_view(run->job, muster_chain_model(run->chain));
    return mu_wardrobe_sources_keep(run->job, &run->fitted.sources, plain) && run->dressed;
}

// Dressing merges materials and numbers them afresh, and these name them by number.
static void warn_of_vrm_materials(muster_job *job, const mu_model *model) {
    static const char *const lists[] = {"\"materialProperties\":[{", "\"materialColorBinds\":[{",
                                        "\"textureTransformBinds\":[{"};
    bool found = false;
    for (size_t i = 0; model->passthrough && i < MU_COUNT(lists); i++) {
        found |= strstr(model->passthrough, lists[i]) != NULL;
    }
    if (found) {
        mu_warn(job,
                "%s: its VRM settings may name materials that were merged or moved; check them in the engine",
                model->path);
    }
}

static bool dress(dressing *run, const char *body_path) {
    muster_job *job = run->job;
    const char *wardrobe_path = run->options.wardrobe_path;
    if (!(wardrobe_path ? mu_wardrobe_read(job, wardrobe_path, &run->wardrobe)
                        : mu_wardrobe_init(job, body_path, &run->wardrobe))) {
        return false;
    }
    mu_wardrobe_set_body(&run->wardrobe, body_path);
    run->wardrobe.default_levels = false; // the body's own levels are the ones wanted here
    run->wardrobe.auto_levels = false;
    run->wardrobe.levels.count = 0;
    if (!add_parts(run) || !place_items(run) ||
        !mu_fitted_wardrobe_open(job, &run->wardrobe, run->options.load, &run->fitted) ||
        !check_visuals(run) || !mu_fitted_wardrobe_fit(job, &run->fitted)) {
        return false;
    }
    run->dressed = mu_wardrobe_dress(job, &run->fitted, run->look);
    if (run->dressed) {
        warn_of_vrm_materials(job, run->dressed);
    }
    return run->dressed &&
           mu_wardrobe_attach_visuals(job, &run->fitted, run->placed.items, run->placed.count,
                                      &run->dressed) &&
           (!run->options.auto_levels || add_auto_levels(run));
}

static json_t *describe_level(const dressing *run, uint32_t number) {
    const mu_model *model = run->dressed;
    const mu_level *level = &model->levels[number];
    json_int_t draws = 0;
    for (size_t i = 0; i < level->parts.count; i++) {
        draws += model->meshes.items[level->parts.items[i].mesh].primitive_count;
    }
    return json_pack(
        "{sI sI sI sI}", "triangles", (json_int_t)mu_level_triangle_count(model, level), "vertices",
        (json_int_t)mu_level_vertex_count(model, level), "draws", draws, "hidden_triangles",
        (json_int_t)(run->chain && number > 0 ? 0
                                              : mu_wardrobe_count_hidden(&run->fitted, run->look, number)));
}

static json_t *describe(const dressing *run, const char *path) {
    const mu_fitted_wardrobe *fitted = &run->fitted;
    json_t *levels = json_array();
    for (uint32_t i = 0; i < run->dressed->level_count; i++) {
        mu_json_append(&levels, describe_level(run, i));
    }
    json_t *separate = json_array();
    for (size_t i = 0; i < fitted->separate.count; i++) {
        const mu_separate_material *kept = &fitted->separate.items[i];
        mu_json_append(&separate, json_pack("{ss ss}", "material", kept->material, "reason", kept->reason));
    }
    json_t *atlas = fitted->atlas_width == 0 ? json_null()
                                             : json_pack("{si si}", "width", (int)fitted->atlas_width,
                                                         "height", (int)fitted->atlas_height);
    return json_pack("{so so so si so}", "file", mu_json_printable(path), "levels", levels, "atlas", atlas,
                     "joints", (int)fitted->skin.joint_count, "separate_materials", separate);
}

// The levels measured against LOD0, which is what Unity's script checks its own figures by.
static json_t *measure_levels(const dressing *run) {
    const mu_model *model = run->dressed;
    muster_result *measured = muster_measure(run->job, model, &model, 1, NULL);
    json_t *json = measured ? json_loads(measured->json, 0, NULL) : NULL;
    if (measured && !json) {
        mu_fail_memory(&run->job->error);
    }
    muster_result_destroy(measured);
    return json;
}

// What describe() gives, and as much of a chain's JSON as holds for levels that were not built here.
static json_t *describe_for_engine(const dressing *run, mu_bounds bounds, const char *path) {
    json_t *json = measure_levels(run);
    if (!json) {
        return NULL;
    }
    json_t *own = describe(run, path);
    bool ok = own != NULL;
    for (uint32_t i = 0; ok && i < run->dressed->level_count; i++) {
        json_t *level = json_array_get(json_object_get(json, "levels"), i);
        json_t *extra = json_incref(json_array_get(json_object_get(own, "levels"), i));
        json_object_del(level, "file");
        json_object_del(level, "level");
        ok = json_object_update_new(level, mu_json_with_switch(extra, run->dressed, bounds, i)) == 0;
    }
    ok = ok && json_object_update_missing(json, own) == 0;
    json_decref(own);
    json = mu_json_with_reference(json, bounds);
    if (!ok || !json) {
        json_decref(json);
        mu_fail_memory(&run->job->error);
        return NULL;
    }
    return json;
}

static bool check_switches(const dressing *run, const char *body_path) {
    const mu_model *model = run->dressed;
    if (model->level_count == 1) {
        mu_warn(run->job,
                "%s: has no levels, so none will switch; add --auto, or dress what `muster lod` makes of it",
                body_path);
    }
    for (uint32_t i = 1; i < model->level_count; i++) {
        if (model->levels[i - 1].screen_height <= model->levels[i].screen_height) {
            return MU_JOB_FAIL(
                run->job, MUSTER_ERROR_DATA,
                "%s: does not say where LOD%u starts; add --auto, or dress what `muster lod` makes of it",
                body_path, i);
        }
    }
    return true;
}

static json_t *dress_for_engine(dressing *run, const char *body_path, const char *folder,
                                muster_result *result) {
    muster_job *job = run->job;
    mu_arena *arena = &result->outputs.arena;
    mu_chain_files files = {folder, mu_path_stem(arena, body_path),
                            .options = {.engine = run->options.engine, .force = run->options.force}};
    mu_posed_mesh rest;
    if (!mu_job_check(job, arena) || !mu_file_protect(job, body_path) ||
        !mu_chain_files_check(job, &files, 0) || !dress(run, body_path) || !check_switches(run, body_path) ||
        !mu_posed_mesh_init(job, &run->dressed->arena, run->dressed, &run->dressed->levels[0], 0, &rest)) {
        return NULL;
    }
    mu_engine_model levels = {run->dressed, mu_posed_mesh_bounds(&rest)};
    const char *name =
        mu_arena_format(arena, "%s.%s", files.stem, mu_engine_find(files.options.engine)->extension);
    json_t *json = mu_job_check(job, arena) ? describe_for_engine(run, levels.bounds, name) : NULL;
    if (json && !mu_chain_files_encode(job, &files, levels, NULL, json, result)) {
        json_decref(json);
        return NULL;
    }
    return json;
}

static bool check_options(muster_job *job, const char *function, const muster_dress_options *options) {
    bool whole = mu_strings_are_whole(options->parts) && mu_strings_are_whole(options->replaced) &&
                 mu_strings_are_whole(options->items);
    return mu_require(job, whole, function, "a text in each entry of its lists") &&
           mu_require(job, mu_engine_find(options->engine) != NULL, function, "a known engine") &&
           mu_require(job, options->items.count == 0 || options->wardrobe_path, function,
                      "a wardrobe to take the items from") &&
           mu_require(job, options->replaced.count == 0 || options->parts.count > 0, function,
                      "a part to put in the place of the replaced regions");
}

muster_result *muster_dress(muster_job *job, const char *body_path, const char *path,
                            const muster_dress_options *options) {
    dressing run = {.job = job};
    if (!MU_SIZED_ACCEPT(muster_dress_options, &run.options, options, &job->error) ||
        !mu_require(job, body_path && path && (run.options.engine || mu_model_can_write(path)), __func__,
                    "a body, and a path that ends in .glb, .gltf or .fbx") ||
        !check_options(job, __func__, &run.options)) {
        return NULL;
    }
    muster_result *result = mu_result_create(job);
    json_t *json = NULL;
    bool ok = result != NULL;
    if (ok && run.options.engine != MUSTER_ENGINE_GLTF) {
        json = dress_for_engine(&run, body_path, path, result);
        ok = json != NULL;
    } else if (ok) {
        ok = dress(&run, body_path) && mu_model_encode(job, run.dressed, path, &result->outputs);
        json = ok ? describe(&run, path) : NULL;
    }
    muster_model_destroy(run.dressed);
    muster_chain_destroy(run.chain);
    mu_fitted_wardrobe_release(&run.fitted);
    mu_arena_clear(&run.wardrobe.arena);
    return mu_result_finish(job, result, ok, json);
}
