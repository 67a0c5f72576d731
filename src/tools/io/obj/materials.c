#include "tools/io/obj/materials.h"

#include "tools/io/common/links.h"
#include "tools/io/common/opacity.h"
#include "tools/io/obj/lines.h"
#include "tools/support/names.h"
#include "tools/support/path.h"

#include <string.h>

bool mu_obj_material(muster_job *job, mu_model *model, const char *name, int32_t *material) {
    for (*material = 0; (size_t)*material < model->materials.count; ++*material) {
        if (strcmp(model->materials.items[*material].name, name) == 0) {
            return true;
        }
    }
    if (*material == MU_OBJ_MAX_MATERIALS) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_LIMIT, "%s: has over %d materials; merge some", model->path,
                           MU_OBJ_MAX_MATERIALS);
    }
    mu_material added = mu_material_default();
    added.name = name;
    added.metallic = 0;
    MU_LIST_PUSH(&model->arena, &model->materials, added);
    return mu_job_check(job, &model->arena);
}

#define MOST_USES 4 // the slots below

static const struct {
    const char *keyword;
    const char *slot; // NULL: glTF has no place for it
} maps[] = {
    {"map_Kd", MU_SLOT_BASE_COLOUR},
    {"map_d", MU_SLOT_OPACITY},
    {"map_Ke", MU_SLOT_EMISSIVE},
    {"norm", MU_SLOT_NORMAL},
    {"map_Kn", MU_SLOT_NORMAL},
    {"map_bump", NULL},
    {"bump", NULL},
    {"disp", NULL},
    {"map_disp", NULL},
    {"decal", NULL},
    {"map_Ks", NULL},
    {"map_Ns", NULL},
    {"map_Tr", NULL},
    {"map_Pr", NULL},
    {"map_Pm", NULL},
    {"map_Ps", NULL},
};

typedef struct library_reader {
    muster_job *job;
    mu_model *model;
    const char *name;
    bool allow_outside_files;
    mu_obj_lines lines;
    bool by_blender;    // which writes a normal map as a bump map
    bool has_opacity;   // the material has a "d", which outranks "Tr"
    bool has_roughness; // a "Pr", which outranks "Ns"
} library_reader;

// Options such as "-s 1 1 1" and "-clamp on" come before a texture's path. V runs the other way in OBJ.
static void read_options(mu_obj_lines *lines, mu_texture_use *use, mu_texture *texture) {
    float scale[3] = {1, 1, 1};
    float offset[3] = {0, 0, 0};
    mu_obj_lines ahead = *lines;
    mu_obj_word option;
    while (mu_obj_next_word(&ahead, &option) && *option.start == '-') {
        float unused[3];
        float *numbers = mu_obj_word_is(option, "-s")   ? scale
                         : mu_obj_word_is(option, "-o") ? offset
                                                        : unused;
        mu_obj_word value;
        if (mu_obj_numbers(&ahead, numbers, 3) == 0 && mu_obj_next_word(&ahead, &value) &&
            mu_obj_word_is(option, "-clamp") && mu_obj_word_is(value, "on")) {
            texture->wrap[0] = texture->wrap[1] = MU_TEXTURE_CLAMP;
        }
        *lines = ahead;
    }
    const float rows[2][3] = {{scale[0], 0, offset[0]}, {0, scale[1], 1 - scale[1] - offset[1]}};
    memcpy(use->uv_transform, rows, sizeof rows);
    use->transformed = scale[0] != 1 || scale[1] != 1 || offset[0] != 0 || offset[1] != 0;
}

// A texture's path starts at its library's folder, and the model's links at the model's.
static const char *path_from_model(mu_arena *arena, const char *library, const char *name) {
    int folder_length = 0;
    for (int i = 0; library[i]; i++) {
        folder_length = library[i] == '/' || library[i] == '\\' ? i + 1 : folder_length;
    }
    bool stands_alone = mu_path_is_absolute(name) || mu_link_is_remote(name);
    return stands_alone ? name : mu_arena_format(arena, "%.*s%s", folder_length, library, name);
}

// Until all are read, an image is named after the path that the library states, which may not be where it
// lay.
static bool find_image(library_reader *reader, const char *uri, int32_t *index) {
    mu_model *model = reader->model;
    *index = (int32_t)mu_names_find(MU_NAMES("image", model->images.items, model->images.count), uri);
    mu_image image = {.name = uri, .mime_type = "", .uri = uri};
    return (size_t)*index < model->images.count ||
           (mu_link_read_image(reader->job, model, reader->allow_outside_files, &image) &&
            (MU_LIST_PUSH(&model->arena, &model->images, image) || mu_fail_memory(&reader->job->error)));
}

static int32_t find_texture(mu_model *model, mu_texture texture) {
    for (size_t i = 0; i < model->textures.count; i++) {
        if (model->textures.items[i].image == texture.image &&
            model->textures.items[i].wrap[0] == texture.wrap[0]) {
            return (int32_t)i;
        }
    }
    MU_LIST_PUSH(&model->arena, &model->textures, texture);
    return (int32_t)model->textures.count - 1;
}

static bool read_map(library_reader *reader, const char *slot, mu_material *material) {
    mu_arena *arena = &reader->model->arena;
    mu_texture texture = {.name = ""};
    mu_texture_use use = {.slot = slot};
    read_options(&reader->lines, &use, &texture);
    const char *uri = path_from_model(arena, reader->name, mu_obj_rest(&reader->lines, arena));
    material->textures = material->textures ? material->textures : MU_NEW(arena, mu_texture_use, MOST_USES);
    if (!mu_job_check(reader->job, arena) || !find_image(reader, uri, &texture.image)) {
        return false;
    }
    use.texture = find_texture(reader->model, texture);
    const mu_texture_use *earlier = mu_material_find_texture(material, slot);
    material->textures[earlier ? (uint32_t)(earlier - material->textures) : material->texture_count++] = use;
    return mu_job_check(reader->job, arena);
}

static void read_factor(library_reader *reader, mu_obj_word keyword, mu_material *material) {
    float values[3];
    size_t count = mu_obj_numbers(&reader->lines, values, 3);
    if (count != 1 && count != 3) {
        return;
    }
    float *colour = mu_obj_word_is(keyword, "Kd") ? material->base_colour : material->emissive;
    for (size_t i = 0; i < 3 && (mu_obj_word_is(keyword, "Kd") || mu_obj_word_is(keyword, "Ke")); i++) {
        colour[i] = mu_clamp(values[i % count], 0, 1);
    }
    float fraction = mu_clamp(values[0], 0, 1);
    if (mu_obj_word_is(keyword, "d")) {
        material->base_colour[3] = fraction;
        reader->has_opacity = true;
    } else if (mu_obj_word_is(keyword, "Tr") && !reader->has_opacity) {
        material->base_colour[3] = fraction < 1 ? 1 - fraction : 1; // some exporters write one for opaque
    } else if (mu_obj_word_is(keyword, "Pm")) {
        material->metallic = fraction;
    } else if (mu_obj_word_is(keyword, "Pr")) {
        material->roughness = fraction;
        reader->has_roughness = true;
    } else if (mu_obj_word_is(keyword, "Ns") && !reader->has_roughness) {
        material->roughness = 1 - sqrtf(mu_clamp(values[0] / 1000, 0, 1)); // as Blender has it
    }
    material->alpha = material->base_colour[3] < 1 ? MU_ALPHA_BLEND : MU_ALPHA_OPAQUE;
}

static bool read_statement(library_reader *reader, mu_obj_word keyword, mu_material *material) {
    size_t map = 0;
    while (map < MU_COUNT(maps) && !mu_obj_word_is(keyword, maps[map].keyword)) {
        map++;
    }
    if (map == MU_COUNT(maps)) {
        read_factor(reader, keyword, material);
        return true;
    }
    const char *slot =
        reader->by_blender && mu_obj_word_is(keyword, "map_bump") ? MU_SLOT_NORMAL : maps[map].slot;
    if (!slot) {
        mu_warn(reader->job,
                "%s: material '%s' has a texture on %s that is left out; set it again in the engine",
                reader->model->path, material->name, maps[map].keyword);
    }
    return !slot || read_map(reader, slot, material);
}

bool mu_obj_parse_library(muster_job *job, mu_model *model, const char *name, mu_bytes file,
                          bool allow_outside_files) {
    static const char heading[] = "# Blender";
    library_reader reader = {job,
                             model,
                             name,
                             allow_outside_files,
                             mu_obj_lines_make(file),
                             .by_blender = file.size >= strlen(heading) &&
                                           memcmp(file.data, heading, strlen(heading)) == 0};
    if (!mu_obj_is_text(&reader.lines)) {
        mu_warn(job, "%s: material library '%s' is UTF-16 or not text at all; save it as UTF-8", model->path,
                name);
        return true;
    }
    int32_t current = MU_NONE;
    bool ok = true;
    while (ok && mu_obj_next_line(&reader.lines)) {
        mu_obj_word keyword;
        mu_obj_next_word(&reader.lines, &keyword);
        if (mu_obj_word_is(keyword, "newmtl")) {
            ok = mu_obj_material(job, model, mu_obj_rest(&reader.lines, &model->arena), &current);
            reader.has_opacity = reader.has_roughness = false;
        } else if (current != MU_NONE) {
            ok = read_statement(&reader, keyword, &model->materials.items[current]);
        }
    }
    return ok;
}

// Exporters leave a factor at zero where a map of opacity or of emission stands in its place.
bool mu_obj_finish_materials(muster_job *job, mu_model *model) {
    for (size_t i = 0; i < model->images.count; i++) {
        model->images.items[i].name = "";
    }
    for (size_t i = 0; i < model->materials.count; i++) {
        mu_material *material = &model->materials.items[i];
        float *glow = material->emissive;
        if (mu_material_find_texture(material, MU_SLOT_EMISSIVE) && glow[0] + glow[1] + glow[2] == 0) {
            glow[0] = glow[1] = glow[2] = 1;
        }
        if (mu_material_find_texture(material, MU_SLOT_OPACITY) && material->base_colour[3] == 0) {
            material->base_colour[3] = 1;
        }
    }
    return mu_merge_opacity_maps(job, model);
}

bool mu_obj_read_library(muster_job *job, mu_model *model, const char *name, bool allow_outside_files) {
    mu_arena scratch = mu_job_arena(job);
    mu_link link;
    bool ok = mu_link_read(job, &scratch, model->path, name, allow_outside_files, &link);
    if (ok && link.state == MU_LINK_FOUND) {
        ok = mu_obj_parse_library(job, model, name, link.bytes, allow_outside_files);
    } else if (ok) {
        mu_warn(job, "%s: material library '%s' %s", model->path, name, mu_link_problem(link.state));
    }
    mu_arena_clear(&scratch);
    return ok;
}
