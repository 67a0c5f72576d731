#include "cli/commands.h"
#include "cli/levels.h"

static void print_dressed(cli *call, const json_t *dressed) {
    const json_t *levels = json_object_get(dressed, "levels");
    cli_print(call, "Level  Triangles   Vertices  Draws  Hidden triangles");
    for (size_t i = 0; i < json_array_size(levels); i++) {
        const json_t *level = json_array_get(levels, i);
        cli_print(call, "LOD%-2zu %10.0f %10.0f %6.0f %17.0f", i, cli_number(level, "triangles"),
                  cli_number(level, "vertices"), cli_number(level, "draws"),
                  cli_number(level, "hidden_triangles"));
    }
    const json_t *atlas = json_object_get(dressed, "atlas");
    if (json_is_object(atlas)) {
        cli_print(call, "Atlas: %.0f x %.0f pixels", cli_number(atlas, "width"), cli_number(atlas, "height"));
    }
    if (json_object_get(dressed, "files")) {
        cli_print_folder(call, dressed);
    } else {
        cli_print(call, "Wrote %s", cli_text(dressed, "file"));
    }
}

static bool read_options(arguments *args, muster_dress_options *chosen) {
    muster_dress_options_init(chosen, sizeof *chosen);
    chosen->parts = arguments_values(args, "--part");
    chosen->replaced = arguments_values(args, "--replace");
    chosen->wardrobe_path = arguments_value(args, "--wardrobe");
    chosen->items = arguments_values(args, "--wear");
    chosen->auto_levels = arguments_has(args, "--auto");
    chosen->force = arguments_has(args, "--force");
    if (!cli_read_engine(args, &chosen->engine)) {
        return false;
    }
    if (chosen->items.count > 0 && !chosen->wardrobe_path) {
        return arguments_refuse(args, "--wear names the items of a wardrobe; add --wardrobe FILE");
    }
    return chosen->replaced.count == 0 || chosen->parts.count > 0 ||
           arguments_refuse(args, "--replace needs something to put there; add --part FILE");
}

static bool check_output(cli *call, const char *path, muster_engine engine) {
    if (engine == MUSTER_ENGINE_GLTF) {
        return cli_check_extension(call, path, CLI_MODEL_EXTENSIONS);
    }
    bool is_model =
        has_extension(path, ".glb") || has_extension(path, ".gltf") || has_extension(path, ".fbx");
    return !is_model ||
           arguments_refuse(call->args, "--for writes several files, so -o names a folder, not '%s'", path);
}

static cli_status run(cli *call) {
    const char *path = cli_output(call);
    muster_dress_options chosen;
    if (!path || !read_options(call->args, &chosen) || !check_output(call, path, chosen.engine)) {
        return CLI_BAD_USAGE;
    }
    muster_load_options load = arguments_load_options(call->args);
    chosen.load = &load;
    const char *body = call->args->operands.items[0];
    bool writable = chosen.engine != MUSTER_ENGINE_GLTF || muster_job_check_output(call->job, path);
    return cli_finish(call, writable ? muster_dress(call->job, body, path, &chosen) : NULL, print_dressed);
}

static const option options[] = {
    {"--output", "PATH", "the .glb, .gltf or .fbx to write, or with --for the folder"},
    {"--part", "FILE", "something to wear, skinned or not; may be repeated"},
    {"--replace", "REGION",
     "remove it from the body: meshes or bones (NAME+ with those below), overlap, all, or box:X,Y,Z,X,Y,Z"},
    {"--wardrobe", "FILE", "take parts and items from this wardrobe"},
    {"--wear", "ITEM,...", "the wardrobe's items, each as ITEM or ITEM@CONTAINER/SLOT"},
    {"--auto", NULL, "give the dressed model the levels of `muster lod --auto`, in place of the body's"},
    CLI_ENGINE_OPTIONS,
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
    .run = run,
};
