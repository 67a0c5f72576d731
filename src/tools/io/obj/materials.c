#include "tools/io/obj/materials.h"

#include "tools/io/common/links.h"
#include "tools/io/obj/lines.h"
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

// Options such as "-s 1 1 1" and "-clamp on" come before a texture's path.
static void skip_options(mu_obj_lines *lines) {
    mu_obj_lines ahead = *lines;
    mu_obj_word word;
    while (mu_obj_next_word(&ahead, &word) && *word.start == '-') {
        float numbers[3];
        if (mu_obj_numbers(&ahead, numbers, MU_COUNT(numbers)) == 0) {
            mu_obj_next_word(&ahead, &word);
        }
        *lines = ahead;
    }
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

// Each image has the texture of its own number.
static bool use_texture(muster_job *job, mu_model *model, const char *uri, bool allow_outside_files,
                        mu_material *material) {
    mu_arena *arena = &model->arena;
    size_t index = 0;
    while (index < model->images.count && strcmp(model->images.items[index].uri, uri) != 0) {
        index++;
    }
    if (index == model->images.count) {
        mu_image image = {.name = "", .mime_type = "", .uri = uri};
        if (!mu_link_read_image(job, model, allow_outside_files, &image)) {
            return false;
        }
        MU_LIST_PUSH(arena, &model->images, image);
        MU_LIST_PUSH(arena, &model->textures, (mu_texture){.name = "", .image = (int32_t)index});
    }
    mu_texture_use use = {.slot = MU_SLOT_BASE_COLOUR, .texture = (int32_t)index};
    material->textures = MU_COPY(arena, mu_texture_use, &use, 1);
    material->texture_count = 1;
    return mu_job_check(job, arena);
}

static void read_factor(mu_obj_lines *lines, mu_obj_word keyword, mu_material *material) {
    float values[3];
    size_t count = mu_obj_numbers(lines, values, 3);
    for (size_t i = 0; count == 3 && i < 3; i++) {
        if (mu_obj_word_is(keyword, "Kd")) {
            material->base_colour[i] = mu_clamp(values[i], 0, 1);
        } else if (mu_obj_word_is(keyword, "Ke")) {
            material->emissive[i] = mu_clamp(values[i], 0, 1);
        }
    }
    if (count == 1 && mu_obj_word_is(keyword, "d")) {
        material->base_colour[3] = mu_clamp(values[0], 0, 1);
        material->alpha = values[0] < 1 ? MU_ALPHA_BLEND : MU_ALPHA_OPAQUE;
    }
}

bool mu_obj_parse_library(muster_job *job, mu_model *model, const char *name, mu_bytes file,
                          bool allow_outside_files) {
    mu_obj_lines lines = mu_obj_lines_make(file);
    if (!mu_obj_is_text(&lines)) {
        mu_warn(job, "%s: material library '%s' is UTF-16 or not text at all; save it as UTF-8", model->path,
                name);
        return true;
    }
    int32_t current = MU_NONE;
    bool ok = true;
    while (ok && mu_obj_next_line(&lines)) {
        mu_obj_word keyword;
        mu_obj_next_word(&lines, &keyword);
        if (mu_obj_word_is(keyword, "newmtl")) {
            ok = mu_obj_material(job, model, mu_obj_rest(&lines, &model->arena), &current);
        } else if (current != MU_NONE && mu_obj_word_is(keyword, "map_Kd")) {
            skip_options(&lines);
            const char *uri = path_from_model(&model->arena, name, mu_obj_rest(&lines, &model->arena));
            ok = mu_job_check(job, &model->arena) &&
                 use_texture(job, model, uri, allow_outside_files, &model->materials.items[current]);
        } else if (current != MU_NONE) {
            read_factor(&lines, keyword, &model->materials.items[current]);
        }
    }
    return ok;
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
