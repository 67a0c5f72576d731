#include "tools/rig/bone_map.h"

#include "tools/rig/find_bone.h"
#include "tools/support/config_json.h"

#define VERSION 1

static bool check_entry(const mu_config *file, const json_t *entries, const char *key) {
    const json_t *value = json_object_get(entries, key);
    return json_is_string(value) || json_is_null(value) ||
           MU_CONFIG_FAIL(file, entries, "'%s' must be given a name from the model, or null", key);
}

static bool read_bones(const mu_config *file, json_t *entries, mu_model *model, mu_bone_map *map) {
    const char *key;
    json_t *value;
    json_object_foreach(entries, key, value) {
        mu_mapped_bone bone = {mu_arena_string(&model->arena, key), MU_NONE};
        muster_error error;
        if (!check_entry(file, entries, key)) {
            return false;
        }
        if (json_is_string(value) &&
            !mu_find_bone(file->job, model, json_string_value(value), NULL, &bone.node, &error)) {
            return error.status == MUSTER_ERROR_MEMORY
                       ? mu_fail_memory(&file->job->error)
                       : MU_CONFIG_FAIL(file, value, "in %s, %s", model->path, error.message);
        }
        (void)MU_LIST_PUSH(&model->arena, &map->bones, bone);
    }
    return true;
}

static bool read_morphs(const mu_config *file, json_t *entries, mu_model *model, mu_bone_map *map) {
    mu_string_list names = {0};
    for (size_t i = 0; i < model->meshes.count; i++) {
        for (uint32_t morph = 0; morph < model->meshes.items[i].morph_count; morph++) {
            (void)MU_LIST_PUSH(&model->arena, &names, model->meshes.items[i].morph_names[morph]);
        }
    }
    const char *key;
    json_t *value;
    json_object_foreach(entries, key, value) {
        const char *own_name = json_string_value(value);
        uint32_t index;
        if (!mu_job_check(file->job, &model->arena) || !check_entry(file, entries, key) ||
            (own_name &&
             !mu_config_choose(file, value, own_name, MU_NAMES("morph", names.items, names.count), &index))) {
            return false;
        }
        mu_mapped_morph morph = {mu_arena_string(&model->arena, key),
                                 mu_arena_string(&model->arena, own_name)};
        (void)MU_LIST_PUSH(&model->arena, &map->morphs, morph);
    }
    return true;
}

static bool read_map(const mu_config *file, mu_model *model, mu_bone_map *map) {
    static const char *const keys[] = {"version", "bones", "morphs", NULL};
    if (!json_object_get(file->root, "version") && !json_is_object(json_object_get(file->root, "bones"))) {
        return read_bones(file, file->root, model, map); // the short form
    }
    json_t *bones = NULL;
    json_t *morphs = NULL;
    return mu_config_version(file, VERSION) && mu_config_keys(file, file->root, "a bone map", keys) &&
           mu_config_object(file, file->root, "bones", &bones) &&
           mu_config_object(file, file->root, "morphs", &morphs) && read_bones(file, bones, model, map) &&
           read_morphs(file, morphs, model, map);
}

bool mu_bone_map_read(muster_job *job, const char *path, mu_model *model) {
    mu_bone_map *map = MU_NEW(&model->arena, mu_bone_map, 1);
    if (!mu_job_check(job, &model->arena)) {
        return false;
    }
    map->path = mu_arena_string(&model->arena, path);
    mu_arena scratch = mu_job_arena(job);
    mu_config file;
    bool ok = mu_config_read(job, &scratch, path, &file) && read_map(&file, model, map) &&
              mu_job_check(job, &model->arena);
    mu_config_close(&file);
    mu_arena_clear(&scratch);
    model->bone_map = ok ? map : NULL;
    return ok;
}
