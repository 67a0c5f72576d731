#include "tools/pipeline/engine.h"

#include "tools/io/fbx/fbx.h"
#include "tools/io/load_save.h"
#include "tools/support/path.h"
#include "tools/support/platform.h"

bool mu_engine_encode_plain(muster_job *job, mu_engine_model levels, const char *path, mu_outputs *outputs) {
    return mu_model_encode(job, levels.model, path, outputs);
}

// A hidden mesh is in no level, so an importer would draw it with every level, or merge it into LOD0.
bool mu_engine_encode_fbx(muster_job *job, mu_engine_model levels, bool lod_group, const char *path,
                          mu_outputs *outputs) {
    mu_model shown = *levels.model;
    shown.other_parts.count = 0;
    mu_bytes bytes;
    return mu_fbx_write(job, &outputs->arena, &shown, &(mu_fbx_options){.lod_group = lod_group}, &bytes) &&
           mu_outputs_add(job, outputs, path, bytes);
}

static bool encode_lod_group(muster_job *job, mu_engine_model levels, const char *path, mu_outputs *outputs) {
    return mu_engine_encode_fbx(job, levels, true, path, outputs);
}

const mu_engine *mu_engine_find(muster_engine engine) {
    static const mu_engine gltf = {.extension = "glb", .encode = mu_engine_encode_plain};
    static const mu_engine unreal = {.extension = "fbx", .encode = encode_lod_group};
    switch (engine) {
    case MUSTER_ENGINE_GLTF:
        return &gltf;
    case MUSTER_ENGINE_WEB:
        return mu_engine_web();
    case MUSTER_ENGINE_UNITY:
        return mu_engine_unity();
    case MUSTER_ENGINE_UNREAL:
        return &unreal;
    case MUSTER_ENGINE_GODOT:
        return mu_engine_godot();
    }
    return NULL;
}

const char *mu_engine_path(const mu_engine_folder *folder, const char *name) {
    const char *path = mu_path_join(folder->arena, folder->path, name);
    return path ? path : "";
}

bool mu_engine_read_existing(const mu_engine_folder *folder, mu_arena *arena, const char *name,
                             mu_bytes *bytes) {
    muster_job *job = folder->job;
    const char *path = mu_engine_path(folder, name);
    size_t input_count = job->inputs.count;
    bool found =
        mu_platform_examine(path, NULL) == MU_PATH_FILE && mu_file_read_from_disk(job, arena, path, bytes);
    job->inputs.count = input_count;
    return found;
}
