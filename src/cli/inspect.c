#include "cli/assets.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/inspect_model.h"

#include <string.h>

enum {
    LINE_WIDTH = 100
};

static const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static double number_of(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static const char *shown(const char *name) {
    return name[0] ? name : "(no name)";
}

// Prints a list of names on as many lines as it takes.
static void print_names(cli *call, const char *indent, const json_t *names) {
    mu_buffer line = mu_buffer_make(&call->arena);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *next = json_string_value(json_array_get(names, i + 1));
        mu_buffer_text(&line, line.size > 0 ? " " : indent);
        mu_buffer_text(&line, shown(json_string_value(json_array_get(names, i))));
        mu_buffer_text(&line, next ? "," : "");
        if (line.data && (!next || line.size + strlen(next) + 2 > LINE_WIDTH)) {
            cli_print(call, "%s", line.data);
            line.size = 0;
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
        double height = number_of(level, "screen_height");
        const char *height_text = height > 0 ? mu_arena_format(&call->arena, "%.4g", height) : NULL;
        cli_print(call, "LOD%zu  %10.0f %10.0f %6.0f %11.0f %14s", i, number_of(level, "triangles"),
                  number_of(level, "vertices"), number_of(level, "bones"), number_of(level, "influences"),
                  height_text ? height_text : "-");
    }
    const json_t *meshes = begin_section(call, json_array_get(levels, 0), "meshes", "Meshes of LOD0");
    for (size_t i = 0; i < json_array_size(meshes); i++) {
        const json_t *mesh = json_array_get(meshes, i);
        const json_t *morphs = json_object_get(mesh, "morphs");
        cli_print(call, "  %-32s %8.0f triangles, %s%s", shown(text_of(mesh, "name")),
                  number_of(mesh, "triangles"),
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

static void print_model(cli *call, const json_t *described) {
    const json_t *size = json_object_get(described, "size_m");
    cli_print(call, "%s", text_of(described, "file"));
    cli_print(call, "%.3g m wide, %.3g m tall, %.3g m deep", json_number_value(json_array_get(size, 0)),
              json_number_value(json_array_get(size, 1)), json_number_value(json_array_get(size, 2)));
    cli_print(call, "nodes %.0f, skins %.0f, joints %.0f, clips %zu, images %.0f",
              number_of(described, "nodes"), number_of(described, "skins"), number_of(described, "joints"),
              json_array_size(json_object_get(described, "clips")), number_of(described, "images"));
    print_levels(call, described);
    print_names(call, "  ", begin_section(call, described, "materials", "Materials"));
    const json_t *clips = begin_section(call, described, "clips", "Clips");
    for (size_t i = 0; i < json_array_size(clips); i++) {
        const json_t *clip = json_array_get(clips, i);
        cli_print(call, "  #%-3zu %-36s %7.3f s", i, shown(text_of(clip, "name")),
                  number_of(clip, "duration"));
    }
    const json_t *sockets = begin_section(call, described, "sockets", "Sockets");
    for (size_t i = 0; i < json_array_size(sockets); i++) {
        const json_t *socket = json_array_get(sockets, i);
        cli_print(call, "  %s on %s", text_of(socket, "key"), shown(text_of(socket, "bone")));
    }
    if (number_of(described, "joints") > 0) {
        print_groups(call, described);
    }
    const json_t *skipped =
        begin_section(call, described, "skipped", "Skipped when building levels and baking");
    for (size_t i = 0; i < json_array_size(skipped); i++) {
        cli_print(call, "  %s", text_of(json_array_get(skipped, i), "text"));
    }
}

static cli_status inspect_asset(cli *call, const char *path) {
    size_t size;
    muster_asset *asset = cli_load_asset(call, path, &size);
    cli_status status = asset ? cli_describe_asset(call, path, asset, size, true) : cli_fail(call);
    muster_asset_destroy(asset);
    return status;
}

static cli_status run(cli *call) {
    if (cli_is_asset(call->operands.items[0])) {
        return inspect_asset(call, call->operands.items[0]);
    }
    mu_model *model = cli_load_model(call, call->operands.items[0]);
    json_t *described = model ? cli_describe_model(call, model) : NULL;
    muster_model_destroy(model);
    if (!described) {
        return cli_fail(call);
    }
    if (call->json) {
        return cli_print_json(call, described);
    }
    print_model(call, described);
    json_decref(described);
    return mu_job_check(call->job, &call->arena) ? CLI_DONE : cli_fail(call);
}

static const cli_option options[] = {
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
