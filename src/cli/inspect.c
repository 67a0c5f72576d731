#include "cli/commands.h"

#include <math.h>
#include <string.h>

#define LINE_WIDTH 100 // a list of names wraps before this column

static const char *shown(const char *name) {
    return name[0] ? name : "(no name)";
}

// Prints a list of names on as many lines as it takes.
static void print_names(cli *call, const char *indent, const json_t *names) {
    char line[LINE_BYTES];
    size_t length = 0;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *next = json_string_value(json_array_get(names, i + 1));
        length += (size_t)snprintf(line + length, sizeof line - length, "%s%s%s", length > 0 ? " " : indent,
                                   shown(json_string_value(json_array_get(names, i))), next ? "," : "");
        if (!next || length + strlen(next) + 2 > LINE_WIDTH) {
            cli_print(call, "%s", line);
            length = 0;
        }
    }
}

// Returns the list. An empty one gets no heading.
static const json_t *begin_section(cli *call, const json_t *described, const char *key, const char *heading) {
    const json_t *list = json_object_get(described, key);
    if (json_array_size(list) > 0) {
        cli_print(call, "%s", "");
        cli_print(call, "%s", heading);
    }
    return list;
}

static void print_levels(cli *call, const json_t *described) {
    const json_t *levels = begin_section(call, described, "levels",
                                         "Level  Triangles   Vertices  Bones  Influences  Screen height");
    for (size_t i = 0; i < json_array_size(levels); i++) {
        const json_t *level = json_array_get(levels, i);
        const json_t *height = json_object_get(level, "screen_height");
        char height_text[32] = "-";
        if (json_is_number(height)) {
            snprintf(height_text, sizeof height_text, "%.4g", json_number_value(height));
        }
        cli_print(call, "LOD%zu  %10.0f %10.0f %6.0f %11.0f %14s", i, cli_number(level, "triangles"),
                  cli_number(level, "vertices"), cli_number(level, "bones"), cli_number(level, "influences"),
                  height_text);
    }
}

static void print_meshes(cli *call, const json_t *described) {
    const json_t *levels = json_object_get(described, "levels");
    const json_t *meshes = begin_section(call, json_array_get(levels, 0), "meshes", "Meshes of LOD0");
    for (size_t i = 0; i < json_array_size(meshes); i++) {
        const json_t *mesh = json_array_get(meshes, i);
        const json_t *morphs = json_object_get(mesh, "morphs");
        cli_print(call, "  %-32s %8.0f triangles, %s%s", shown(cli_text(mesh, "name")),
                  cli_number(mesh, "triangles"),
                  json_is_true(json_object_get(mesh, "skinned")) ? "skinned" : "rigid",
                  json_array_size(morphs) > 0 ? ", with the morphs" : "");
        print_names(call, "    ", morphs);
    }
}

static void print_groups(cli *call, const json_t *described) {
    const char *group;
    json_t *names;
    cli_print(call, "%s", "");
    cli_print(call, "Bone groups that a level can drop");
    json_object_foreach(json_object_get(described, "groups"), group, names) {
        cli_print(call, "  %s (%zu)", group, json_array_size(names));
        print_names(call, "    ", names);
    }
}

// The fingers are only counted, to keep it short.
static void print_humanoid(cli *call, const json_t *humanoid) {
    const char *role;
    json_t *bone;
    size_t finger_bones = 0;
    cli_print(call, "%s", "");
    cli_print(call, "A humanoid, by its %s", cli_text(humanoid, "by"));
    json_object_foreach(json_object_get(humanoid, "bones"), role, bone) {
        if (strpbrk(role, "123")) {
            finger_bones++;
        } else {
            cli_print(call, "  %-16s %s", role, shown(json_string_value(bone)));
        }
    }
    cli_print(call, "  and %zu bones of fingers", finger_bones);
}

static void print_pairs(cli *call, const json_t *pairs) {
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i);
        bool is_matched = json_is_string(json_object_get(pair, "to"));
        cli_print(call, "  %-32s %-32s %s", shown(cli_text(pair, "from")),
                  is_matched ? shown(cli_text(pair, "to")) : "-", cli_text(pair, "by"));
    }
}

static void print_match(cli *call, const json_t *match) {
    cli_print(call, "%s", "");
    cli_print(call, "Match of %s: %.0f of its %zu bones, at a scale of %.4g, with %s axes and %s proportions",
              cli_text(match, "file"), cli_number(match, "matched"),
              json_array_size(json_object_get(match, "bones")), cli_number(match, "scale"),
              json_is_true(json_object_get(match, "same_axes")) ? "the same" : "other",
              json_is_true(json_object_get(match, "same_proportions")) ? "the same" : "other");
    print_pairs(call, json_object_get(match, "bones"));
    print_pairs(call, json_object_get(match, "morphs"));
    const char *const uses[] = {"clips", "meshes"};
    for (size_t i = 0; i < COUNT(uses); i++) {
        if (cli_text(match, uses[i])[0]) {
            cli_print(call, "  Its %s would be %s", uses[i], cli_text(match, uses[i]));
        }
    }
    if (cli_text(match, "problem")[0]) {
        cli_print(call, "  %s", cli_text(match, "problem"));
    }
}

static void print_model(cli *call, const json_t *described) {
    const json_t *size = json_object_get(described, "size_m");
    cli_print(call, "%s", cli_text(described, "file"));
    cli_print(call, "%.3g m wide, %.3g m tall, %.3g m deep", json_number_value(json_array_get(size, 0)),
              json_number_value(json_array_get(size, 1)), json_number_value(json_array_get(size, 2)));
    cli_print(call, "nodes %.0f, skins %.0f, joints %.0f, clips %zu, images %.0f",
              cli_number(described, "nodes"), cli_number(described, "skins"), cli_number(described, "joints"),
              json_array_size(json_object_get(described, "clips")), cli_number(described, "images"));
    print_levels(call, described);
    print_meshes(call, described);
    print_names(call, "  ", begin_section(call, described, "materials", "Materials"));
    const json_t *clips = begin_section(call, described, "clips", "Clips");
    for (size_t i = 0; i < json_array_size(clips); i++) {
        const json_t *clip = json_array_get(clips, i);
        cli_print(call, "  #%-3zu %-36s %7.3f s", i, shown(cli_text(clip, "name")),
                  cli_number(clip, "duration"));
    }
    const json_t *sockets = begin_section(call, described, "sockets", "Sockets");
    for (size_t i = 0; i < json_array_size(sockets); i++) {
        const json_t *socket = json_array_get(sockets, i);
        cli_print(call, "  %s on %s", cli_text(socket, "key"), shown(cli_text(socket, "bone")));
    }
    if (cli_number(described, "joints") > 0) {
        print_groups(call, described);
    }
    if (json_is_object(json_object_get(described, "humanoid"))) {
        print_humanoid(call, json_object_get(described, "humanoid"));
    }
    const json_t *matches = json_object_get(described, "matches");
    for (size_t i = 0; i < json_array_size(matches); i++) {
        print_match(call, json_array_get(matches, i));
    }
    const json_t *skipped =
        begin_section(call, described, "skipped", "Skipped when building levels and baking");
    for (size_t i = 0; i < json_array_size(skipped); i++) {
        cli_print(call, "  %s", cli_text(json_array_get(skipped, i), "text"));
    }
}

void cli_print_asset_summary(cli *call, const json_t *asset) {
    cli_print(call, "%s: a %s of %.3g m, %.0f kB", cli_text(asset, "file"), cli_text(asset, "kind"),
              cli_number(asset, "reference_size_m"), ceil(cli_number(asset, "bytes") / 1000));
    cli_print(call, "joints %.0f, clips %zu (%.0f kB), morphs %zu, sockets %zu, materials %zu, images %.0f",
              cli_number(asset, "joints"), json_array_size(json_object_get(asset, "clips")),
              round(cli_number(asset, "clip_bytes") / 1000),
              json_array_size(json_object_get(asset, "morphs")),
              json_array_size(json_object_get(asset, "sockets")),
              json_array_size(json_object_get(asset, "materials")), cli_number(asset, "images"));
    print_levels(call, asset);
}

// A line per entry, which is a name, or an object with a name and a type.
static void print_list(cli *call, const json_t *described, const char *key, const char *heading) {
    const json_t *list = begin_section(call, described, key, heading);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        if (json_is_string(entry)) {
            cli_print(call, "  %s", json_string_value(entry));
        } else {
            cli_print(call, "  %s (%s)", cli_text(entry, "name"), cli_text(entry, "type"));
        }
    }
}

static void print_animation_lod(cli *call, const json_t *lod) {
    const json_t *distances = json_object_get(lod, "distances_m");
    const json_t *intervals = json_object_get(lod, "intervals");
    double unseen = cli_number(lod, "unseen_interval");
    if (json_array_size(intervals) == 1 && json_number_value(json_array_get(intervals, 0)) == 1 &&
        unseen == 0) {
        return;
    }
    begin_section(call, lod, "intervals", "Animation LOD");
    for (size_t i = 0; i < json_array_size(intervals); i++) {
        cli_print(call, "  from %g m, an interval of %.0f",
                  i ? json_number_value(json_array_get(distances, i - 1)) : 0,
                  json_number_value(json_array_get(intervals, i)));
    }
    if (unseen > 0) {
        cli_print(call, "  out of sight, an interval of %.0f", unseen);
    }
}

static void print_wardrobe(cli *call, const json_t *wardrobe) {
    const json_t *slots = begin_section(call, wardrobe, "slots", "Containers and slots");
    for (size_t i = 0; i < json_array_size(slots); i++) {
        const json_t *slot = json_array_get(slots, i);
        cli_print(call, "  %s/%s", cli_text(slot, "container"), cli_text(slot, "slot"));
    }
    print_list(call, wardrobe, "items", "Items");
    print_list(call, wardrobe, "parameters", "Parameters of the look");
}

static void print_asset(cli *call, const json_t *asset) {
    cli_print_asset_summary(call, asset);
    const json_t *clips = begin_section(call, asset, "clips", "Clips");
    for (size_t i = 0; i < json_array_size(clips); i++) {
        const json_t *clip = json_array_get(clips, i);
        cli_print(call, "  #%-3zu %-36s %7.3f s %5.0f %s frames", i, cli_text(clip, "name"),
                  cli_number(clip, "duration"), cli_number(clip, "frames"),
                  json_is_true(json_object_get(clip, "even")) ? "even" : "uneven");
    }
    print_list(call, asset, "morphs", "Morphs");
    const json_t *sockets = begin_section(call, asset, "sockets", "Sockets");
    for (size_t i = 0; i < json_array_size(sockets); i++) {
        const json_t *socket = json_array_get(sockets, i);
        const char *bone = cli_text(socket, "bone");
        cli_print(call, "  %s on %s", cli_text(socket, "key"), bone[0] ? bone : "the origin");
    }
    const json_t *controller = json_object_get(asset, "controller");
    print_list(call, controller, "parameters", "Parameters");
    print_list(call, controller, "layers", "Layers");
    print_list(call, controller, "states", "States");
    print_list(call, controller, "events", "Events");
    print_list(call, controller, "ik_chains", "IK chains");
    if (json_is_true(json_object_get(asset, "needs_clip_set"))) {
        cli_print(call, "It plays another file's clips and controller.");
    }
    print_animation_lod(call, json_object_get(asset, "animation_lod"));
    print_wardrobe(call, json_object_get(asset, "wardrobe"));
}

// Gives `described` with the option's files in its "matches", or else the failure.
static json_t *add_matches(cli *call, const muster_model *model, const char *name, json_t *described) {
    muster_load_options options = arguments_load_options(call->args);
    muster_strings paths = cli_find_models(call, arguments_values(call->args, name));
    for (size_t i = 0; i < paths.count && !json_object_get(described, "error"); i++) {
        json_t *match = cli_save(call, muster_inspect_match(call->job, model, paths.items[i], &options));
        if (json_object_get(match, "error")) {
            json_decref(described);
            return match;
        }
        json_object_del(match, "warnings");
        if ((!json_object_get(described, "matches") &&
             json_object_set_new(described, "matches", json_array()) != 0) ||
            json_array_append_new(json_object_get(described, "matches"), match) != 0) {
            out_of_memory();
        }
    }
    return described;
}

static cli_status run(cli *call) {
    const char *path = call->args->operands.items[0];
    if (has_extension(path, ".muster")) {
        return cli_finish(call, muster_inspect_asset(call->job, path), print_asset);
    }
    muster_model *model = cli_load_model(call, path, true);
    json_t *described = cli_save(call, model ? muster_inspect_model(call->job, model) : NULL);
    described = add_matches(call, model, "--match", add_matches(call, model, "--clips", described));
    muster_model_destroy(model);
    return cli_show(call, described, print_model);
}

static const option options[] = {
    {"--match", "FILE", "show how the bones and morphs of a clip, part or level pair with the model's"},
    CLI_INPUT_OPTIONS,
    {0},
};

const cli_command cli_inspect = {
    .name = "inspect",
    .usage = "FILE [OPTIONS]",
    .summary = "Show what a model or a baked asset holds, and what Muster would skip.",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
