// For Godot: a GLB with every level in its scene, the import settings, and the script that they name.
#include "tools/pipeline/engine.h"

#include "tools/io/load_save.h"
#include "tools/pipeline/godot_scene.h"
#include "tools/support/text.h"

#include <string.h>

#define SCRIPT_NAME "muster_levels.gd"
#define SCRIPT_KEY "import_script/path="
#define LEVELS_KEY "meshes/generate_lods="
#define PARAMETERS "[params]"
// Godot takes the script's path from the model's folder, so the folder can go anywhere in a project.
#define OUR_SETTINGS LEVELS_KEY "false\n" SCRIPT_KEY "\"" SCRIPT_NAME "\"\n"

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (line[0] == '\n');
}

// The first line that starts so, or NULL.
static const char *find_line(const char *text, const char *start) {
    while (text[0] && !mu_text_starts_with(text, start)) {
        text = next_line(text);
    }
    return text[0] ? text : NULL;
}

// Godot fills in every setting that is left out.
static mu_bytes merge_settings(mu_arena *arena, const char *existing) {
    mu_buffer merged = mu_buffer_make(arena);
    const char *parameters = find_line(existing, PARAMETERS);
    if (!parameters) {
        existing = "[remap]\n\nimporter=\"scene\"\nimporter_version=1\n\n" PARAMETERS "\n";
        parameters = find_line(existing, PARAMETERS);
    }
    mu_buffer_append(&merged, existing, (size_t)(parameters - existing));
    mu_buffer_text(&merged, PARAMETERS "\n\n" OUR_SETTINGS);
    for (const char *line = next_line(parameters); line[0]; line = next_line(line)) {
        if (!mu_text_starts_with(line, SCRIPT_KEY) && !mu_text_starts_with(line, LEVELS_KEY)) {
            mu_buffer_append(&merged, line, (size_t)(next_line(line) - line));
        }
    }
    return mu_buffer_bytes(&merged);
}

// Godot's editor may have put the script's path or its id in place of its name.
static bool names_our_script(const mu_engine_folder *folder, const char *line) {
    const char *value = mu_arena_format(folder->arena, "%.*s", (int)strcspn(line, "\r\n"), line);
    mu_bytes bytes;
    if (!value || strstr(value, SCRIPT_NAME "\"")) {
        return true;
    }
    const char *id = mu_engine_read_existing(folder, folder->arena, SCRIPT_NAME ".uid", &bytes)
                         ? (const char *)bytes.data
                         : "";
    id = mu_arena_format(folder->arena, "\"%.*s\"", (int)strcspn(id, "\r\n"), id);
    return !id || strstr(value, id);
}

// A file that names a script is the user's, and stays as it is. One that Godot made for an earlier model
// gets our two settings, and keeps the rest.
static bool add_files(mu_engine_folder *folder) {
    static const uint8_t script[] = {
#include "godot_script.inc"
    };
    mu_arena *arena = folder->arena;
    (void)MU_LIST_PUSH(arena, &folder->files,
                       (mu_engine_file){SCRIPT_NAME, {script, sizeof script}, MU_MARK_NAME});
    const char *name = mu_arena_format(arena, "%s.import", folder->model_name);
    mu_bytes bytes;
    const char *existing =
        name && mu_engine_read_existing(folder, arena, name, &bytes) ? (const char *)bytes.data : "";
    const char *named = find_line(existing, SCRIPT_KEY);
    if (!named || mu_text_starts_with(named, SCRIPT_KEY "\"\"")) {
        mu_engine_file settings = {name, merge_settings(arena, existing), MU_MARK_NONE};
        (void)MU_LIST_PUSH(arena, &folder->files, settings);
    } else if (folder->is_trial && !names_our_script(folder, named)) {
        mu_warn(folder->job,
                "%s: names an import script of your own, and is kept; for levels to switch, that must "
                "extend " SCRIPT_NAME " and call super(scene), with meshes/generate_lods off",
                mu_engine_path(folder, name));
    }
    return true;
}

static bool encode(muster_job *job, mu_engine_model levels, const char *path, mu_outputs *outputs) {
    mu_model *scene = mu_godot_scene(job, levels.model, levels.bounds);
    bool ok = scene && mu_model_encode(job, scene, path, outputs);
    muster_model_destroy(scene);
    return ok;
}

const mu_engine *mu_engine_godot(void) {
    static const mu_engine engine = {.extension = "glb", .add_files = add_files, .encode = encode};
    return &engine;
}
