// What the targets do with a model that loads.
#include "fuzz/support/fuzz.h"
#include "tools/model/posed_mesh.h"

#include <stdio.h>
#include <stdlib.h>

static void pose_level(muster_job *job, const mu_model *model, const mu_level *level) {
    mu_arena scratch = mu_job_arena(job);
    mu_posed_mesh mesh;
    if (mu_posed_mesh_init(job, &scratch, model, level, MU_WITH_NORMALS, &mesh)) {
        for (int32_t clip = MU_NONE; clip < (int32_t)MU_MIN(model->clips.count, 3); clip++) {
            mu_posed_mesh_sample(&mesh, (mu_moment){clip, 0.3F});
            mu_posed_mesh_bounds(&mesh);
        }
    }
    mu_arena_clear(&scratch);
}

mu_model *fuzz_load(muster_job *job, const char *path, const uint8_t *data, size_t size) {
    mu_model *model = mu_model_create(job, path);
    if (model && mu_model_decode(job, model, fuzz_file(job, data, size), false) &&
        mu_model_find_levels(job, model)) {
        return model;
    }
    muster_model_destroy(model);
    return NULL;
}

static void abort_on_wrong_data(const muster_error *error) {
    if (error->status == MUSTER_ERROR_DATA) {
        fprintf(stderr, "what was written does not read: %s\n", error->message);
        abort();
    }
}

void fuzz_write_and_read(muster_job *job, const mu_model *model) {
    static const char *const paths[] = {FUZZ_LINKED "written.glb", FUZZ_LINKED "written.fbx"};
    for (size_t i = 0; i < MU_COUNT(paths); i++) {
        mu_outputs outputs = mu_outputs_make(job);
        mu_model *copy = mu_model_create(job, paths[i]);
        if (copy && mu_model_encode(job, model, paths[i], &outputs)) {
            mu_bytes written = outputs.files.items[0].bytes;
            if (!mu_model_decode(job, copy, written, false)) {
                abort_on_wrong_data(&job->error);
            }
        }
        muster_model_destroy(copy);
        mu_arena_clear(&outputs.arena);
    }
}

void fuzz_check_baked(muster_job *job, muster_baked *baked) {
    if (!baked) {
        return;
    }
    size_t size;
    const void *data = muster_baked_data(baked, &size);
    muster_asset *asset = muster_asset_load(data, size, &job->options.allocator, &job->error);
    if (!asset) {
        abort_on_wrong_data(&job->error);
    }
    muster_asset_destroy(asset);
    muster_baked_destroy(baked);
}

void fuzz_model(const char *path, const uint8_t *data, size_t size) {
    muster_job *job = fuzz_job_create();
    mu_model *model = fuzz_load(job, path, data, size);
    if (model) {
        for (uint32_t i = 0; i < model->level_count; i++) {
            pose_level(job, model, &model->levels[i]);
        }
        fuzz_write_and_read(job, model);
    }
    muster_model_destroy(model);
    muster_job_destroy(job);
}
