#include "inputs.h"

#include "support/shapes.h"
#include "support/testing.h"

#include <stdio.h>

int write_inputs(void **state) {
    (void)state;
    muster_job *job = muster_job_create(NULL, NULL);
    mu_model *tube = test_tube(job, RINGS, SIDES);
    muster_baked *baked = muster_bake(job, tube, NULL);
    bool saved = baked && muster_baked_save(job, baked, BODY_ASSET) && muster_model_save(job, tube, BODY);
    tube->meshes.items[0].primitives[0] = test_tube_primitive(&tube->arena, RINGS, SIDES, SLEEVE_RADIUS);
    saved = saved && muster_model_save(job, tube, SLEEVE);
    muster_baked_destroy(baked);
    muster_model_destroy(tube);
    muster_job_destroy(job);
    return saved ? 0 : -1;
}

muster_model *load(muster_job *job, const char *path) {
    muster_model *model = muster_model_load(job, path, NULL);
    assert_done(job, model);
    return model;
}

bool exists(const char *path) {
    FILE *file = fopen(path, "rb");
    return file && fclose(file) == 0;
}
