#include "muster/inspect.h"
#include "tools/io/skipped.h"
#include "tools/model/bone_groups.h"
#include "tools/model/posed_mesh.h"
#include "tools/pipeline/result.h"
#include "tools/rig/humanoid.h"
#include "tools/support/text.h"

static json_t *describe_part(const mu_model *model, mu_part part) {
    const mu_mesh *mesh = &model->meshes.items[part.mesh];
    mu_level alone = {.parts = {.items = &part, .count = 1}};
    json_t *morphs = json_array();
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        mu_json_append(&morphs, json_string(mesh->morph_names[i]));
    }
    return json_pack("{ss ss sI sI sb si so}", "name", model->nodes.items[part.node].name, "mesh", mesh->name,
                     "triangles", (json_int_t)mu_level_triangle_count(model, &alone), "vertices",
                     (json_int_t)mu_level_vertex_count(model, &alone), "skinned", part.skin != MU_NONE,
                     "influences", (int)mu_level_influence_count(model, &alone), "morphs", morphs);
}

static json_int_t count_flags(const bool *flags, size_t count) {
    json_int_t set = 0;
    for (size_t i = 0; flags && i < count; i++) {
        set += flags[i];
    }
    return set;
}

static json_t *describe_level(muster_job *job, const mu_model *model, const mu_level *level) {
    mu_level_counts counts;
    if (!mu_count_level(job, model, level, &counts)) {
        return NULL;
    }
    json_t *meshes = json_array();
    for (size_t i = 0; i < level->parts.count; i++) {
        mu_json_append(&meshes, describe_part(model, level->parts.items[i]));
    }
    json_t *height = level->screen_height > 0 ? json_real(level->screen_height) : json_null();
    return json_pack("{sI sI si si so so}", "triangles", (json_int_t)counts.triangles, "vertices",
                     (json_int_t)counts.vertices, "bones", (int)counts.bones, "influences",
                     (int)counts.influences, "screen_height", height, "meshes", meshes);
}

static json_t *describe_levels(muster_job *job, const mu_model *model) {
    json_t *levels = json_array();
    for (uint32_t i = 0; i < model->level_count; i++) {
        mu_json_append(&levels, describe_level(job, model, &model->levels[i]));
    }
    return levels;
}

static json_t *describe_clips(const mu_model *model) {
    json_t *clips = json_array();
    for (size_t i = 0; i < model->clips.count; i++) {
        const mu_clip *clip = &model->clips.items[i];
        mu_json_append(&clips, json_pack("{ss sf sI}", "name", clip->name, "duration",
                                         (double)clip->end - clip->start, "channels",
                                         (json_int_t)clip->channel_count));
    }
    return clips;
}

static json_t *describe_materials(const mu_model *model) {
    json_t *names = json_array();
    for (size_t i = 0; i < model->materials.count; i++) {
        mu_json_append(&names, json_string(model->materials.items[i].name));
    }
    return names;
}

static json_t *describe_sockets(const mu_model *model) {
    json_t *sockets = json_array();
    for (size_t i = 0; i < model->nodes.count; i++) {
        const mu_node *node = &model->nodes.items[i];
        if (mu_text_starts_with(node->name, MU_SOCKET_PREFIX)) {
            const char *bone = node->parent == MU_NONE ? "" : model->nodes.items[node->parent].name;
            mu_json_append(&sockets, json_pack("{ss ss}", "key", node->name, "bone", bone));
        }
    }
    return sockets;
}

static json_t *describe_groups(mu_arena *arena, const mu_model *model) {
    const uint8_t *bits = mu_bone_groups(model, arena);
    json_t *groups = json_object();
    for (mu_bone_group group = 0; bits && group < MU_GROUP_COUNT; group++) {
        json_t *names = json_array();
        for (size_t i = 0; i < model->nodes.count; i++) {
            if (bits[i] >> group & 1) {
                mu_json_append(&names, json_string(model->nodes.items[i].name));
            }
        }
        arena->failed |= json_object_set_new(groups, mu_bone_group_name(group), names) != 0;
    }
    return groups;
}

static json_t *describe_skipped(mu_arena *arena, const mu_model *model) {
    mu_skipped_list list = {0};
    mu_list_skipped(model, arena, &list);
    json_t *skipped = json_array();
    for (size_t i = 0; i < list.count; i++) {
        const mu_skipped *item = &list.items[i];
        const char *text = mu_arena_format(arena, "%s '%s'", item->what, item->name);
        mu_json_append(&skipped,
                       json_pack("{ss so so}", "kind", item->kind, "name", mu_json_printable(item->name),
                                 "text", text ? mu_json_printable(text) : NULL));
    }
    return skipped;
}

// Null if it is none.
static json_t *describe_humanoid(mu_arena *arena, const mu_model *model) {
    mu_rig rig;
    mu_humanoid humanoid = mu_rig_init(&rig, arena, model) ? mu_find_humanoid(&rig) : (mu_humanoid){0};
    if (!humanoid.found) {
        return json_null();
    }
    json_t *bones = json_object();
    for (uint32_t role = 0; role < MU_ROLE_COUNT; role++) {
        char name[MU_ROLE_NAME_BYTES];
        int32_t node = mu_humanoid_bone(&humanoid, role);
        mu_humanoid_role_name(role, name);
        arena->failed |=
            node != MU_NONE && json_object_set_new(bones, name, json_string(mu_rig_name(&rig, node))) != 0;
    }
    return json_pack("{ss so}", "by", humanoid.by_shape ? "shape" : "names", "bones", bones);
}

// Of LOD0 at rest.
static bool measure_size(muster_job *job, mu_arena *arena, const mu_model *model, mu_vec3 *size) {
    mu_posed_mesh rest;
    if (!mu_posed_mesh_init(job, arena, model, &model->levels[0], 0, &rest)) {
        return false;
    }
    mu_bounds bounds = mu_posed_mesh_bounds(&rest);
    *size = rest.surface.triangle_count > 0 ? mu_sub(bounds.max, bounds.min) : mu_v3(0, 0, 0);
    return isfinite(size->x + size->y + size->z) ||
           MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                       "%s: its rest pose is not finite; check its transforms for extreme values",
                       model->path);
}

static json_t *describe(muster_job *job, mu_arena *arena, const mu_model *model, mu_vec3 size) {
    json_int_t joints = count_flags(mu_joint_flags(model, arena), model->nodes.count);
    return json_pack("{so s[fff] sI sI sI so so so sI so so so so}", "file", mu_json_printable(model->path),
                     "size_m", size.x, size.y, size.z, "nodes", (json_int_t)model->nodes.count, "skins",
                     (json_int_t)model->skins.count, "joints", joints, "levels", describe_levels(job, model),
                     "clips", describe_clips(model), "materials", describe_materials(model), "images",
                     (json_int_t)model->images.count, "sockets", describe_sockets(model), "groups",
                     describe_groups(arena, model), "skipped", describe_skipped(arena, model), "humanoid",
                     describe_humanoid(arena, model));
}

muster_result *muster_inspect_model(muster_job *job, const muster_model *model) {
    muster_result *result =
        mu_require(job, model != NULL, __func__, "a model") ? mu_result_create(job) : NULL;
    mu_arena scratch = mu_job_arena(job);
    mu_vec3 size;
    bool ok = result && measure_size(job, &scratch, model, &size);
    json_t *json = ok ? describe(job, &scratch, model, size) : NULL;
    ok = ok && mu_job_check(job, &scratch);
    mu_arena_clear(&scratch);
    return mu_result_finish(job, result, ok, json);
}
