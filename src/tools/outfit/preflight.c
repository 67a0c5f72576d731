#include "tools/outfit/preflight.h"

#include "tools/io/common/mesh_choice.h"
#include "tools/model/name_match.h"
#include "tools/outfit/fitting.h"
#include "tools/rig/find_bone.h"
#include "tools/support/file.h"
#include "tools/support/text.h"

#include <string.h>

typedef struct name_check {
    muster_job *job;
    mu_arena arena;
    const mu_wardrobe *wardrobe;
    const mu_model *const *models;
} name_check;

// The names of the model's meshes, and optionally of all its nodes, for "did you mean".
static mu_names list_meshes(name_check *check, const mu_model *model, const char *what, bool with_nodes) {
    mu_string_list names = {0};
    for (size_t i = 0; i < model->levels[0].parts.count; i++) {
        (void)MU_LIST_PUSH(&check->arena, &names,
                           model->nodes.items[model->levels[0].parts.items[i].node].name);
    }
    for (size_t i = 0; with_nodes && i < model->nodes.count; i++) {
        (void)MU_LIST_PUSH(&check->arena, &names, model->nodes.items[i].name);
    }
    return MU_NAMES(what, names.items, names.count);
}

static bool fail_name(const name_check *check, const mu_region *region, mu_names names, const char *name) {
    const char *nearest = mu_names_nearest(names, name);
    return MU_JOB_FAIL(check->job, MUSTER_ERROR_DATA, "%s: '%s' has no %s '%s'; did you mean '%s'?",
                       region->origin, check->wardrobe->parts.items[region->of].name, names.what, name,
                       nearest ? nearest : "all");
}

static bool has_mesh(const mu_model *model, const char *pattern) {
    for (size_t i = 0; i < model->levels[0].parts.count; i++) {
        if (mu_part_fits(model, &model->levels[0].parts.items[i], pattern)) {
            return true;
        }
    }
    return false;
}

// Bones and materials are looked for in every model, since the fit merges them.
static bool has_bone(name_check *check, const char *pattern) {
    for (size_t i = 0; i < check->wardrobe->parts.count; i++) {
        if (check->models[i] && mu_flag_region_bones(&check->arena, check->models[i], pattern, NULL)) {
            return true;
        }
    }
    return false;
}

static bool has_material(const name_check *check, const char *pattern) {
    for (size_t i = 0; i < check->wardrobe->parts.count; i++) {
        for (size_t j = 0; check->models[i] && j < check->models[i]->materials.count; j++) {
            if (mu_text_matches(check->models[i]->materials.items[j].name, pattern)) {
                return true;
            }
        }
    }
    return false;
}

static bool check_image(name_check *check, mu_origin origin, const char *path) {
    mu_bytes bytes = {0};
    bool done = !path || mu_wardrobe_read_image(check->job, &check->arena, origin, path, &bytes, NULL);
    mu_arena_release(&check->arena, (void *)bytes.data);
    return done;
}

static bool fits_any(const mu_model *model, const mu_part *part, const mu_string_list *patterns) {
    bool any = false;
    for (size_t i = 0; i < patterns->count; i++) {
        any |= mu_part_fits(model, part, patterns->items[i]);
    }
    return any;
}

// By the names of meshes and materials alone, since the other tests need the fit.
static bool may_reach(const name_check *check, const mu_region *region, const mu_part *part,
                      const mu_primitive *primitive) {
    const mu_model *model = check->models[region->of];
    const mu_wardrobe_part *owner = &check->wardrobe->parts.items[region->of];
    bool by_material = region->materials.count == 0;
    for (size_t i = 0; primitive->material != MU_NONE && i < region->materials.count; i++) {
        by_material |=
            mu_text_matches(model->materials.items[primitive->material].name, region->materials.items[i]);
    }
    return by_material && !fits_any(model, part, &owner->excluded_meshes) &&
           (owner->meshes.count == 0 || fits_any(model, part, &owner->meshes)) &&
           (region->meshes.count == 0 || fits_any(model, part, &region->meshes)) &&
           (!region->name || !has_mesh(model, region->name) || mu_part_fits(model, part, region->name));
}

static void warn_of_missing_uvs(const name_check *check, const mu_region *region) {
    const mu_model *model = check->models[region->of];
    for (size_t i = 0; i < model->levels[0].parts.count; i++) {
        const mu_part *part = &model->levels[0].parts.items[i];
        const mu_mesh *mesh = &model->meshes.items[part->mesh];
        for (size_t j = 0; j < mesh->primitive_count; j++) {
            if (!mu_primitive_find_attribute(&mesh->primitives[j], "TEXCOORD_0") &&
                may_reach(check, region, part, &mesh->primitives[j])) {
                mu_warn(
                    check->job,
                    "%s: the mesh '%s' of '%s' has no texture coordinates, so a variant or a mask gives all "
                    "of it one texel; unwrap it, or leave it out of the region with \"meshes\"",
                    region->origin, model->nodes.items[part->node].name,
                    check->wardrobe->parts.items[region->of].name);
                return;
            }
        }
    }
}

static bool check_region(name_check *check, const mu_region *region, bool needs_uvs) {
    const mu_model *model = check->models[region->of];
    if (region->name && !has_mesh(model, region->name) && !has_bone(check, region->name)) {
        return fail_name(check, region, list_meshes(check, model, "mesh or bone", true), region->name);
    }
    for (size_t i = 0; i < region->meshes.count; i++) {
        if (!has_mesh(model, region->meshes.items[i])) {
            return fail_name(check, region, list_meshes(check, model, "mesh", false),
                             region->meshes.items[i]);
        }
    }
    const mu_model *body = check->models[MU_BODY];
    for (size_t i = 0; i < region->bones.count; i++) {
        if (!has_bone(check, region->bones.items[i])) {
            return fail_name(check, region, MU_NAMES("bone", body->nodes.items, body->nodes.count),
                             region->bones.items[i]);
        }
    }
    for (size_t i = 0; i < region->materials.count; i++) {
        if (!has_material(check, region->materials.items[i])) {
            return fail_name(check, region,
                             MU_NAMES("material", model->materials.items, model->materials.count),
                             region->materials.items[i]);
        }
    }
    if (needs_uvs || region->mask) {
        warn_of_missing_uvs(check, region);
    }
    return check_image(check, region->origin, region->mask);
}

static bool check_regions(name_check *check, const mu_region_list *regions, bool needs_uvs) {
    bool done = true;
    for (size_t i = 0; done && i < regions->count; i++) {
        done = !check->models[regions->items[i].of] || check_region(check, &regions->items[i], needs_uvs);
    }
    return done;
}

// Only a name that is in no morph's is refused here. The merge has the last word, since it names morphs too.
static bool check_morph(name_check *check, const mu_wardrobe_parameter *parameter) {
    const char *within = mu_arena_format(&check->arena, "*%s*", parameter->morph);
    mu_string_list names = {0};
    bool may_exist = !within || strchr(parameter->morph, '.');
    for (size_t i = 0; !may_exist && i < check->wardrobe->parts.count; i++) {
        const mu_model *model = check->models[i];
        for (size_t j = 0; model && j < model->meshes.count; j++) {
            for (uint32_t k = 0; k < model->meshes.items[j].morph_count; k++) {
                may_exist |= mu_text_matches(model->meshes.items[j].morph_names[k], within);
                (void)MU_LIST_PUSH(&check->arena, &names, model->meshes.items[j].morph_names[k]);
            }
        }
    }
    if (may_exist || parameter->morph_is_optional || names.count == 0) {
        return true;
    }
    return MU_JOB_FAIL(check->job, MUSTER_ERROR_DATA, "%s: no morph is named '%s'; did you mean '%s'?",
                       parameter->origin, parameter->morph,
                       mu_names_nearest(MU_NAMES("morph", names.items, names.count), parameter->morph));
}

static bool check_part(name_check *check, uint32_t index) {
    const mu_wardrobe_part *part = &check->wardrobe->parts.items[index];
    bool done = check_regions(check, &part->removes, false);
    for (size_t map = 0; done && map < MU_MAP_COUNT; map++) {
        done = check_image(check, part->origin, part->maps[map]);
    }
    if (done && check->models[index]) {
        mu_model *view = mu_model_view(check->job, check->models[index]);
        done = view && mu_wardrobe_choose_meshes(check->job, part, view);
        muster_model_destroy(view);
    }
    return done;
}

bool mu_preflight_names(muster_job *job, const mu_wardrobe *wardrobe, const mu_model *const *models) {
    name_check check = {job, mu_job_arena(job), wardrobe, models};
    bool done = true;
    for (uint32_t i = 0; done && i < wardrobe->parts.count; i++) {
        done = wardrobe->parts.items[i].left_out || check_part(&check, i);
    }
    for (size_t i = 0; done && i < wardrobe->parameters.count; i++) {
        const mu_wardrobe_parameter *parameter = &wardrobe->parameters.items[i];
        done = check_regions(&check, &parameter->regions,
                             parameter->type == MU_LOOK_OPTION || parameter->dye.mask) &&
               check_image(&check, parameter->origin, parameter->dye.mask) &&
               (!parameter->morph || check_morph(&check, parameter));
    }
    done = mu_job_check(job, &check.arena) && done;
    mu_arena_clear(&check.arena);
    return done;
}

bool mu_preflight_visual(muster_job *job, const mu_wardrobe *wardrobe, mu_wardrobe_sources *sources,
                         const mu_model *const *models, const muster_bake_options *bake,
                         const mu_wardrobe_visual *visual) {
    bool found = bake && mu_names_find(MU_NAMES("socket", bake->sockets, bake->socket_count),
                                       visual->socket) < bake->socket_count;
    for (size_t i = 0; !found && i < wardrobe->parts.count; i++) {
        found = models[i] && mu_match_node(models[i], visual->socket) != MU_NONE;
    }
    return (found || mu_wardrobe_find_socket(job, visual, models[MU_BODY], &(int32_t){0})) &&
           mu_wardrobe_sources_load(job, sources, visual->path, visual->origin);
}

// Whether the job's error quotes the name of a bone that only a part has.
static bool blames_a_parts_bone(muster_job *job, const mu_wardrobe *wardrobe, const mu_model *const *models) {
    for (size_t part = MU_BODY + 1; part < wardrobe->parts.count; part++) {
        for (size_t node = 0; models[part] && node < models[part]->nodes.count; node++) {
            const char *name = models[part]->nodes.items[node].name;
            const char *at = name[0] ? strstr(job->error.message, name) : NULL;
            if (at && at > job->error.message && at[-1] == '\'' && at[strlen(name)] == '\'' &&
                mu_match_node(models[MU_BODY], name) == MU_NONE) {
                return true;
            }
        }
    }
    return false;
}

// Bakes the body alone, at one level and with no images. The real bake repeats any warning.
static bool bake_body(muster_job *job, const mu_model *body, muster_bake_options options) {
    mu_model *view = mu_model_view(job, body);
    if (!view) {
        return false;
    }
    view->level_count = 1;
    for (size_t i = 0; i < view->images.count; i++) {
        view->images.items[i].encoded.size = 0;
    }
    options.threshold_count = options.excluded_mesh_count = 0;
    mu_job_quiet quiet = mu_job_begin_quiet(job);
    muster_baked *baked = muster_bake(job, view, &options);
    mu_job_end_quiet(job, quiet);
    bool done = baked != NULL;
    muster_baked_destroy(baked);
    muster_model_destroy(view);
    return done;
}

bool mu_preflight_bake(muster_job *job, const mu_wardrobe *wardrobe, mu_wardrobe_sources *sources,
                       const mu_model *const *models, const muster_bake_options *options) {
    bool has_names = options->controller_path || options->skeleton || options->socket_count > 0;
    bool done =
        !has_names || bake_body(job, models[MU_BODY], *options) || blames_a_parts_bone(job, wardrobe, models);
    for (size_t i = 0; i < wardrobe->items.count; i++) {
        const mu_wardrobe_item *item = &wardrobe->items.items[i];
        for (size_t j = 0; done && j < item->visuals.count; j++) {
            done = mu_preflight_visual(job, wardrobe, sources, models, options, &item->visuals.items[j]);
        }
    }
    return done;
}
