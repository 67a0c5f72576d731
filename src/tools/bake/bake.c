#include "tools/bake/bake.h"

#include "base/sized.h"
#include "runtime/asset/asset.h"
#include "tools/bake/controller_draft.h"
#include "tools/bake/shared_clips.h"
#include "tools/io/common/mesh_choice.h"
#include "tools/support/arguments.h"
#include "tools/support/file.h"

struct muster_baked {
    mu_arena arena;
    mu_bytes file;
};

void muster_bake_options_init(muster_bake_options *options, size_t size) {
    muster_bake_options defaults = {0};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

static bool check_options(const mu_bake_input *input, const muster_bake_options *options,
                          muster_animation_lod *lod) {
    if (options->rigid && (options->controller_path || options->skeleton)) {
        return MU_BAKE_FAIL(input, MUSTER_ERROR_ARGUMENT,
                            "rigid equipment does not animate; bake it without a %s",
                            options->skeleton ? "skeleton" : "controller");
    }
    if (options->clip_set_path && (options->rigid || options->controller_path)) {
        return MU_BAKE_FAIL(
            input, MUSTER_ERROR_ARGUMENT,
            "a body takes its skeleton and its controller from its clip set; bake it without %s",
            options->rigid ? "--rigid" : "a controller");
    }
    if ((uint32_t)options->textures > MUSTER_TEXTURES_BC) {
        return MU_BAKE_FAIL(input, MUSTER_ERROR_ARGUMENT, "the options' textures are %d, which is no %s",
                            (int)options->textures, "muster_texture_storage");
    }
    for (size_t i = 0; i < options->socket_count; i++) {
        if (!options->sockets || !options->sockets[i].key || !options->sockets[i].bone) {
            return MU_BAKE_FAIL(input, MUSTER_ERROR_ARGUMENT,
                                "socket %zu of the options needs a key and a bone", i);
        }
    }
    muster_animation_lod_init(lod, sizeof *lod);
    return MU_SIZED_ACCEPT(muster_animation_lod, lod, options->animation_lod, &input->job->error) &&
           mu_animation_lod_check(lod, &input->job->error);
}

// A shallow copy with clips of its own, for the controller to take root motion out of. NULL if memory ran
// out.
static mu_model *copy_model(mu_arena *arena, const mu_model *source, bool rigid) {
    mu_model *model = MU_COPY(arena, mu_model, source, 1);
    if (!model) {
        return NULL;
    }
    model->clips.items = MU_COPY(arena, mu_clip, source->clips.items, source->clips.count);
    model->clips.count = rigid ? 0 : source->clips.count;
    return !rigid || mu_freeze_morphs(arena, model) ? model : NULL;
}

static bool read_controller(const mu_bake_rig *rig, mu_model *model, const char *path,
                            mu_socket_sources sockets, mu_controller_draft *draft) {
    const mu_bake_input *input = rig->input;
    mu_config file = {0};
    bool done = mu_controller_draft_init(draft, input->arena, model, mu_bake_rank_nodes(rig, true));
    draft->sockets = sockets;
    done = done && (!path || (mu_config_read(input->job, input->arena, path, &file) &&
                              mu_controller_draft_read(draft, &file)));
    mu_config_close(&file);
    return done;
}

static bool run_steps(mu_baker *baker, mu_model *model, const muster_bake_options *options,
                      const mu_part_list *outfit_parts, const muster_asset *clip_set) {
    mu_section_writer *writer = &baker->writer;
    const mu_baked_skeleton *skeleton = &baker->skeleton;
    mu_controller_draft draft;
    bool done = mu_bake_choose_rig(&baker->input, options->rigid, options->skeleton, &baker->rig);
    model->clips.count = clip_set ? 0 : model->clips.count; // they have told what is a bone
    // The controller comes early, since it takes root motion out of the clips.
    done =
        done && mu_bake_find_sockets(&baker->rig, options->sockets, options->socket_count, &baker->sockets) &&
        read_controller(&baker->rig, model, options->controller_path, baker->sockets, &draft) &&
        mu_bake_choose_levels(&baker->rig, options, outfit_parts, &baker->levels) &&
        (clip_set
             ? mu_bake_shared_skeleton(&baker->rig, clip_set, &baker->sockets, writer, &baker->skeleton)
             : mu_bake_skeleton(&baker->rig, &baker->levels, &baker->sockets, writer, &baker->skeleton)) &&
        mu_bake_morphs(&baker->rig, &baker->levels, writer, &baker->morphs) &&
        mu_bake_mesh_set(skeleton, &baker->levels, &baker->morphs, writer, &baker->mesh_set) &&
        (!options->merge_meshes || outfit_parts ||
         mu_mesh_set_merge(baker->input.job, &baker->mesh_set, baker->levels.count,
                           (uint32_t)baker->morphs.sources.count, writer)) &&
        mu_bake_bounds(skeleton, &baker->levels, &baker->morphs, &baker->bounds) &&
        (clip_set
             ? mu_bake_link(&baker->input, clip_set, &baker->bounds, writer, &baker->clip_set)
             : mu_bake_clip_set(skeleton, &baker->morphs, &draft, &baker->bounds, writer, &baker->clip_set));
    if (done && model->levels_by_picture && model->level_count > 1 && options->threshold_count == 0) {
        static const uint32_t yes = 1;
        mu_sections_add(writer, MU_TAG_BY_PICTURE, MU_SECTION_VERSION,
                        (mu_bytes){(const uint8_t *)&yes, sizeof yes});
    }
    if (done) {
        baker->controller = mu_controller_draft_write(
            &draft, skeleton->joint_nodes.items, (uint32_t)skeleton->joints.count, skeleton->sockets.items);
    }
    return done;
}

bool mu_baker_run(mu_baker *baker, muster_job *job, mu_arena *arena, const mu_model *model,
                  const muster_bake_options *options, const mu_part_list *outfit_parts) {
    muster_bake_options chosen = {0};
    if (!MU_SIZED_ACCEPT(muster_bake_options, &chosen, options, &job->error)) {
        return false;
    }
    mu_model *copy = copy_model(arena, model, chosen.rigid);
    *baker = (mu_baker){.input = {.job = job, .arena = arena, .model = copy},
                        .writer = mu_section_writer_make(arena),
                        .textures = chosen.textures,
                        .merges_meshes = chosen.merge_meshes};
    bool done = copy && mu_pose_init(&baker->input.rest, arena, copy) &&
                check_options(&baker->input, &chosen, &baker->animation_lod);
    muster_asset *clip_set = NULL;
    if (done && chosen.clip_set_path) {
        clip_set = mu_bake_open_clip_set(&baker->input, chosen.clip_set_path);
        done = clip_set != NULL;
    }
    done = done && run_steps(baker, copy, &chosen, outfit_parts, clip_set);
    muster_asset_destroy(clip_set);
    return mu_job_check(job, arena) && done;
}

bool mu_baker_add_section(mu_baker *baker, uint32_t tag, uint32_t version, mu_bytes bytes) {
    mu_sections_add(&baker->writer, tag, version, bytes);
    return mu_job_check(baker->input.job, baker->input.arena);
}

muster_baked *mu_baker_finish(mu_baker *baker) {
    mu_arena arena = mu_job_arena(baker->input.job);
    muster_baked *baked = MU_NEW(&arena, muster_baked, 1);
    if (!mu_job_check(baker->input.job, &arena) || !mu_baker_write(baker, &arena, &baked->file)) {
        mu_arena_clear(&arena);
        return NULL;
    }
    baked->arena = arena;
    return baked;
}

bool mu_bake_excluded_meshes(muster_job *job, const muster_bake_options *options, muster_strings *excluded) {
    muster_bake_options chosen = {0};
    bool accepted = MU_SIZED_ACCEPT(muster_bake_options, &chosen, options, &job->error);
    *excluded = (muster_strings){chosen.excluded_meshes, chosen.excluded_mesh_count};
    return accepted &&
           mu_require(job, mu_strings_are_whole(*excluded), "muster_bake", "a text for each excluded mesh");
}

muster_baked *muster_bake(muster_job *job, const muster_model *model, const muster_bake_options *options) {
    if (!model) {
        mu_error_set(&job->error, MUSTER_ERROR_ARGUMENT, "there is no model to bake; load one first");
        return NULL;
    }
    muster_bake_options chosen = {0};
    if (MU_SIZED_ACCEPT(muster_bake_options, &chosen, options, &job->error) && chosen.auto_levels) {
        mu_error_set(&job->error, MUSTER_ERROR_ARGUMENT,
                     "%s: only a wardrobe is baked with --auto; bake what `muster lod --auto` makes of it",
                     model->path);
        return NULL;
    }
    mu_arena arena = mu_job_arena(job);
    mu_baker baker;
    mu_model *view = mu_model_view(job, model);
    muster_strings excluded;
    bool done = view && mu_bake_excluded_meshes(job, options, &excluded) &&
                mu_choose_meshes(job, model->path, (muster_strings){0}, excluded, view) &&
                mu_baker_run(&baker, job, &arena, view, options, NULL) &&
                mu_mesh_set_sort_vertices(job, &baker.mesh_set, &baker.writer);
    muster_baked *baked = done ? mu_baker_finish(&baker) : NULL;
    mu_arena_clear(&arena);
    muster_model_destroy(view);
    return baked;
}

const void *muster_baked_data(const muster_baked *baked, size_t *size) {
    *size = baked->file.size;
    return baked->file.data;
}

bool muster_baked_save(muster_job *job, const muster_baked *baked, const char *path) {
    return mu_file_write(job, path, baked->file);
}

void muster_baked_destroy(muster_baked *baked) {
    if (baked) {
        mu_arena_clear(&baked->arena);
    }
}
