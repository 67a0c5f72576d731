#include "base/sized.h"
#include "tools/bake/animation_lod.h"
#include "tools/bake/controller_draft.h"
#include "tools/bake/steps.h"
#include "tools/support/file.h"

struct muster_baked {
    mu_arena arena;
    mu_bytes file;
};

void muster_bake_options_init(muster_bake_options *options, size_t size) {
    muster_bake_options defaults = {0};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

static bool check_options(mu_baker *baker) {
    const muster_bake_options *options = &baker->options;
    if (options->rigid && (options->controller_path || options->skeleton)) {
        return MU_BAKE_FAIL(baker, MUSTER_ERROR_ARGUMENT,
                            "rigid equipment does not animate; bake it without a %s",
                            options->skeleton ? "skeleton" : "controller");
    }
    for (size_t i = 0; i < options->socket_count; i++) {
        if (!options->sockets || !options->sockets[i].key || !options->sockets[i].bone) {
            return MU_BAKE_FAIL(baker, MUSTER_ERROR_ARGUMENT,
                                "socket %zu of the options needs a key and a bone", i);
        }
    }
    return mu_bake_policy(options->animation_lod, &baker->info, &baker->job->error);
}

static uint32_t *make_unnumbered(mu_arena *arena, size_t count) {
    uint32_t *numbers = MU_NEW(arena, uint32_t, count);
    for (size_t i = 0; numbers && i < count; i++) {
        numbers[i] = MUSTER_NONE;
    }
    return numbers;
}

static bool start(mu_baker *baker, const mu_model *source) {
    mu_model *model = baker->model = MU_COPY(baker->arena, mu_model, source, 1);
    if (!model) {
        return false;
    }
    model->clips.items = MU_COPY(baker->arena, mu_clip, source->clips.items, source->clips.count);
    model->clips.count = baker->options.rigid ? 0 : source->clips.count;
    baker->material_numbers = make_unnumbered(baker->arena, source->materials.count);
    baker->image_numbers = make_unnumbered(baker->arena, source->images.count);
    mu_baker_add_text(baker, "");
    return (!baker->options.rigid || mu_bake_freeze_morphs(baker)) &&
           mu_pose_init(&baker->rest, baker->arena, model);
}

// The rig's own bones come first, since a mesh or another rig's bone may bear the same name.
static bool offer_bones(const mu_baker *baker, mu_controller_draft *draft) {
    int32_t count = (int32_t)baker->model->nodes.count;
    bool done = true;
    for (int32_t i = 0; done && i < count; i++) {
        done = baker->roles[i] != MU_ROLE_RIG || !baker->is_bone[i] || mu_controller_offer_bone(draft, i);
    }
    for (int32_t i = 0; done && i < count; i++) {
        done =
            baker->roles[i] == MU_ROLE_OTHER_RIG || baker->is_bone[i] || mu_controller_offer_bone(draft, i);
    }
    return done;
}

static bool read_controller(mu_baker *baker, mu_controller_draft *draft) {
    const char *path = baker->options.controller_path;
    mu_config file = {0};
    bool done =
        mu_controller_draft_init(draft, baker->arena, baker->model) &&
        (!path || (offer_bones(baker, draft) && mu_config_read(baker->job, baker->arena, path, &file) &&
                   mu_controller_draft_read(draft, &file)));
    mu_config_close(&file);
    return done;
}

bool mu_baker_run(mu_baker *baker, muster_job *job, mu_arena *arena, const mu_model *model,
                  const muster_bake_options *options, const mu_part_list *reserve) {
    *baker =
        (mu_baker){.job = job, .arena = arena, .text = mu_buffer_make(arena), .data = mu_buffer_make(arena)};
    if (!MU_SIZED_ACCEPT(muster_bake_options, &baker->options, options, &job->error)) {
        return false;
    }
    mu_controller_draft draft;
    // The controller comes early, since it takes root motion out of the clips.
    bool done = start(baker, model) && check_options(baker) && mu_bake_choose_rig(baker) &&
                read_controller(baker, &draft) && mu_bake_choose_levels(baker, reserve) &&
                mu_bake_skeleton(baker) && mu_bake_sockets(baker) && mu_bake_morphs(baker) &&
                mu_bake_meshes(baker) && mu_bake_clips(baker);
    if (done) {
        baker->controller =
            mu_controller_draft_write(&draft, baker->joint_nodes.items, (uint32_t)baker->joints.count);
    }
    return mu_job_check(job, arena) && done;
}

muster_baked *mu_baker_finish(mu_baker *baker) {
    mu_arena arena = mu_job_arena(baker->job);
    muster_baked *baked = MU_NEW(&arena, muster_baked, 1);
    if (!mu_job_check(baker->job, &arena) || !mu_baker_write(baker, &arena, &baked->file)) {
        mu_arena_clear(&arena);
        return NULL;
    }
    baked->arena = arena;
    return baked;
}

muster_baked *muster_bake(muster_job *job, const muster_model *model, const muster_bake_options *options) {
    if (!model) {
        mu_error_set(&job->error, MUSTER_ERROR_ARGUMENT, "there is no model to bake; load one first");
        return NULL;
    }
    mu_arena arena = mu_job_arena(job);
    mu_baker baker;
    bool done = mu_baker_run(&baker, job, &arena, model, options, NULL) && mu_baker_sort_vertices(&baker);
    muster_baked *baked = done ? mu_baker_finish(&baker) : NULL;
    mu_arena_clear(&arena);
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
        mu_arena arena = baked->arena;
        mu_arena_clear(&arena);
    }
}
