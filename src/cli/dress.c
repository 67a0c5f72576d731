#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/json.h"

#include "tools/io/load_save.h"
#include "tools/outfit/fitted_wardrobe.h"

#include <string.h>

typedef struct dressing {
    cli *call;
    const char *output;
    mu_wardrobe wardrobe;
    MU_LIST(mu_item_placement) placed;
    mu_look_value look[MU_MAX_WARDROBE_PARAMETERS];
    mu_fitted_wardrobe fitted;
    mu_model *result;
} dressing;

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
    if (!mu_region_from_text(run->call->job, text, "--replace", &region)) {
        return false;
    }
    region.capped = true;
    // All of these parts are worn, so one can stand for all, unless the region depends on the part.
    size_t end = region.overlap ? wardrobe->parts.count : first_part + 1;
    for (size_t part = first_part; part < end; part++) {
        (void)MU_LIST_PUSH(&wardrobe->arena, &wardrobe->parts.items[part].removes, region);
    }
    return mu_job_check(run->call->job, &wardrobe->arena);
}

static bool add_parts(dressing *run) {
    cli *call = run->call;
    uint32_t first_part = (uint32_t)run->wardrobe.parts.count;
    size_t count;
    const char **paths = cli_values(call, "--part", &count);
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        done = mu_wardrobe_add_part(call->job, &run->wardrobe, paths[i]);
    }
    const char **regions = cli_values(call, "--replace", &count);
    for (size_t i = 0; done && i < count; i++) {
        bool is_box = strncmp(regions[i], "box:", strlen("box:")) == 0;
        done = !is_box || add_region(run, regions[i], first_part);
        for (char *list = is_box ? NULL : mu_arena_string(&call->arena, regions[i]); done && list;) {
            done = add_region(run, take_item(&list), first_part);
        }
    }
    return done && mu_job_check(call->job, &call->arena);
}

static bool place_items(dressing *run) {
    cli *call = run->call;
    size_t count;
    const char **lists = cli_values(call, "--wear", &count);
    for (size_t i = 0; i < count; i++) {
        for (char *list = mu_arena_string(&call->arena, lists[i]); list && list[0];) {
            mu_item_placement placed;
            if (!mu_wardrobe_place_item(call->job, &run->wardrobe, take_item(&list), run->placed.items,
                                        run->placed.count, &placed)) {
                return false;
            }
            (void)MU_LIST_PUSH(&call->arena, &run->placed, placed);
        }
    }
    mu_wardrobe_resolve_look(&run->wardrobe, run->placed.items, run->placed.count, run->look);
    return mu_job_check(call->job, &call->arena);
}

static bool dress(dressing *run) {
    cli *call = run->call;
    const char *body = call->operands.items[0];
    const char *wardrobe = cli_value(call, "--wardrobe");
    if (!(wardrobe ? mu_wardrobe_read(call->job, wardrobe, &run->wardrobe)
                   : mu_wardrobe_init(call->job, body, &run->wardrobe))) {
        return false;
    }
    mu_wardrobe_set_body(&run->wardrobe, body);
    run->wardrobe.default_levels = false; // the body's own levels are the ones wanted here
    run->wardrobe.levels.count = 0;
    muster_load_options load;
    if (!add_parts(run) || !place_items(run) || !cli_load_options(call, &load) ||
        !mu_fitted_wardrobe_load(call->job, &run->wardrobe, &load, &run->fitted)) {
        return false;
    }
    run->result = mu_wardrobe_dress(call->job, &run->fitted, run->look);
    return run->result &&
           mu_wardrobe_attach_visuals(call->job, &run->fitted, run->placed.items, run->placed.count,
                                      &run->result) &&
           muster_model_save(call->job, run->result, run->output);
}

typedef struct level_figures {
    size_t triangles;
    size_t vertices;
    size_t draws;
    size_t hidden;
} level_figures;

static level_figures count_level(const dressing *run, uint32_t index) {
    const mu_level *level = &run->result->levels[index];
    level_figures figures = {mu_level_triangle_count(run->result, level),
                             mu_level_vertex_count(run->result, level), 0,
                             mu_wardrobe_count_hidden(&run->fitted, run->look, index)};
    for (size_t i = 0; i < level->parts.count; i++) {
        figures.draws += run->result->meshes.items[level->parts.items[i].mesh].primitive_count;
    }
    return figures;
}

static cli_status print_json(dressing *run) {
    cli *call = run->call;
    const mu_fitted_wardrobe *fitted = &run->fitted;
    json_t *levels = json_array();
    for (uint32_t i = 0; i < run->result->level_count; i++) {
        level_figures figures = count_level(run, i);
        cli_json_append(&levels,
                        json_pack("{sIsIsIsI}", "triangles", (json_int_t)figures.triangles, "vertices",
                                  (json_int_t)figures.vertices, "draws", (json_int_t)figures.draws,
                                  "hidden_triangles", (json_int_t)figures.hidden));
    }
    json_t *separate = json_array();
    for (size_t i = 0; i < fitted->separate.count; i++) {
        const mu_separate_material *section = &fitted->separate.items[i];
        cli_json_append(&separate,
                        json_pack("{ssss}", "material", section->material, "reason", section->reason));
    }
    json_t *atlas = fitted->atlas_width == 0 ? json_null()
                                             : json_pack("{sisi}", "width", (int)fitted->atlas_width,
                                                         "height", (int)fitted->atlas_height);
    return cli_print_json(call,
                          json_pack("{sosososiso so}", "file", cli_json_text(call, run->output), "levels",
                                    levels, "atlas", atlas, "joints", (int)fitted->skin.joint_count,
                                    "separate_materials", separate, "warnings", cli_json_warnings(call)));
}

static cli_status print_table(dressing *run) {
    cli *call = run->call;
    cli_print(call, "Level  Triangles   Vertices  Draws  Hidden triangles");
    for (uint32_t i = 0; i < run->result->level_count; i++) {
        level_figures figures = count_level(run, i);
        cli_print(call, "LOD%-2u %10zu %10zu %6zu %17zu", i, figures.triangles, figures.vertices,
                  figures.draws, figures.hidden);
    }
    if (run->fitted.atlas_width > 0) {
        cli_print(call, "Atlas: %u x %u pixels", run->fitted.atlas_width, run->fitted.atlas_height);
    }
    cli_print(call, "Wrote %s", run->output);
    return CLI_DONE;
}

static cli_status run_command(cli *call) {
    dressing run = {.call = call};
    if (!cli_required(call, "--output", &run.output)) {
        return CLI_BAD_USAGE;
    }
    if (!mu_model_can_write(run.output)) {
        return cli_usage_error(call, "the output '%s' must end in .glb, .gltf or .fbx", run.output);
    }
    if (cli_has(call, "--wear") && !cli_has(call, "--wardrobe")) {
        return cli_usage_error(call, "--wear names the items of a wardrobe; add --wardrobe FILE");
    }
    if (cli_has(call, "--replace") && !cli_has(call, "--part")) {
        return cli_usage_error(call, "--replace needs something to put there; add --part FILE");
    }
    cli_status status = CLI_FAILED;
    if (!dress(&run)) {
        cli_fail(call);
    } else {
        status = call->json ? print_json(&run) : print_table(&run);
    }
    muster_model_destroy(run.result);
    mu_fitted_wardrobe_release(&run.fitted);
    mu_arena_clear(&run.wardrobe.arena);
    return status;
}

static const cli_option options[] = {
    {"--output", "FILE", "the .glb, .gltf or .fbx to write"},
    {"--part", "FILE", "something to wear, skinned or not; may be repeated"},
    {"--replace", "REGION",
     "remove it from the body: meshes or bones (NAME+ with those below), overlap, all, or box:X,Y,Z,X,Y,Z"},
    {"--wardrobe", "FILE", "take parts and items from this wardrobe"},
    {"--wear", "ITEM,...", "the wardrobe's items, each as ITEM or ITEM@CONTAINER/SLOT"},
    CLI_INPUT_OPTIONS,
    {0},
};

const cli_command cli_dress = {
    .name = "dress",
    .usage = "BODY [--part FILE]... [--replace REGION]... [--wardrobe FILE --wear ITEM,...] -o OUT.glb",
    .summary = "Merge clothes and armour into a body's mesh.\n"
               "Skin that they cover in every pose is removed, and their textures share one atlas.",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_command,
};
