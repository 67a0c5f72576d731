// What passes through a model as glTF's JSON has no place in an FBX file.
#include "tools/io/fbx/writer.h"
#include "tools/model/passthrough.h"
#include "tools/support/names.h"
#include "tools/support/text.h"

#define LIST_LENGTH 160

// The file has these in another form, or looks much the same without them.
static const char *const harmless[] = {"EXT_texture_webp", "KHR_materials_ior",
                                       "KHR_materials_pbrSpecularGlossiness", "KHR_materials_specular",
                                       "KHR_xmp_json_ld"};

static void note(mu_fbx_writer *writer, json_t *lost, const char *what) {
    writer->arena.failed |= json_object_set_new(lost, what, json_true()) != 0;
}

// Muster and FBX2glTF write these for their own use.
static bool is_exporters_own(const char *key) {
    return mu_text_starts_with(key, "muster_") || mu_text_starts_with(key, "MSFT_screencoverage") ||
           mu_text_starts_with(key, "fromFBX");
}

static void note_extras(mu_fbx_writer *writer, json_t *lost, json_t *extras) {
    if (extras && !json_is_object(extras)) {
        note(writer, lost, "extras");
    }
    for (void *at = json_object_iter(extras); at; at = json_object_iter_next(extras, at)) {
        const char *key = json_object_iter_key(at);
        if (!is_exporters_own(key)) {
            note(writer, lost, mu_arena_format(&writer->arena, "the property '%s'", key));
        }
    }
}

static void note_members(mu_fbx_writer *writer, json_t *lost, mu_passthrough_json passthrough) {
    json_t *json = passthrough ? mu_passthrough_parse(passthrough) : NULL;
    json_t *extensions = json_object_get(json, "extensions");
    writer->arena.failed |= passthrough && !json;
    for (void *at = json_object_iter(extensions); at; at = json_object_iter_next(extensions, at)) {
        const char *name = json_object_iter_key(at);
        if (mu_names_find(MU_NAMES("extension", harmless, MU_COUNT(harmless)), name) == MU_COUNT(harmless)) {
            note(writer, lost, name);
        }
    }
    if (json_object_get(json, "channels")) {
        note(writer, lost, "KHR_animation_pointer");
    }
    if (json_object_get(json, "camera")) {
        note(writer, lost, "cameras");
    }
    note_extras(writer, lost, json_object_get(json, "extras"));
    json_decref(json);
}

static void note_textures(mu_fbx_writer *writer, json_t *lost) {
    for (size_t i = 0; i < writer->model->textures.count; i++) {
        const mu_texture *texture = &writer->model->textures.items[i];
        note_members(writer, lost, texture->passthrough);
        if (texture->wrap[0] == MU_TEXTURE_MIRROR || texture->wrap[1] == MU_TEXTURE_MIRROR) {
            note(writer, lost, "mirrored texture wrapping");
        }
    }
}

// In as many warnings as it takes, since a long one would be cut off.
static void warn_of(mu_fbx_writer *writer, json_t *lost) {
    for (void *at = json_object_iter(lost); at;) {
        mu_buffer names = mu_buffer_make(&writer->arena);
        for (; at && names.size < LIST_LENGTH; at = json_object_iter_next(lost, at)) {
            mu_buffer_format(&names, "%s%.80s", names.size ? ", " : "", json_object_iter_key(at));
        }
        if (names.size > 0) {
            mu_warn(writer->job, "%s: the FBX file leaves out %s; set that up again in the engine",
                    writer->model->path, names.data);
        }
    }
}

void mu_fbx_warn_of_losses(mu_fbx_writer *writer) {
    const mu_model *model = writer->model;
    json_t *lost = json_object();
    note_members(writer, lost, model->passthrough);
    note_textures(writer, lost);
    for (size_t i = 0; i < model->nodes.count; i++) {
        note_members(writer, lost, model->nodes.items[i].passthrough);
    }
    for (size_t i = 0; i < model->meshes.count; i++) {
        note_members(writer, lost, model->meshes.items[i].passthrough);
    }
    for (size_t i = 0; i < model->materials.count; i++) {
        note_members(writer, lost, model->materials.items[i].passthrough);
    }
    for (size_t i = 0; i < model->clips.count; i++) {
        note_members(writer, lost, model->clips.items[i].passthrough);
    }
    warn_of(writer, lost);
    json_decref(lost);
}
