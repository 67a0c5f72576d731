#include "tools/io/load_save.h"

#include "base/sized.h"
#include "tools/image/codec.h"
#include "tools/io/clip_files.h"
#include "tools/io/common/hidden.h"
#include "tools/io/common/limits.h"
#include "tools/io/common/mesh_choice.h"
#include "tools/io/common/named_levels.h"
#include "tools/io/fbx/fbx.h"
#include "tools/io/gltf/gltf.h"
#include "tools/io/obj/obj.h"
#include "tools/rig/bone_map.h"
#include "tools/support/arguments.h"
#include "tools/support/path.h"

#include <string.h>

typedef struct file_format {
    const char *extension;
    const char *signature; // what such a file starts with, or NULL
    mu_reader *read;
    mu_writer *write; // or NULL
} file_format;

static const file_format formats[] = {
    {".glb", "glTF", mu_gltf_read, mu_gltf_write},
    {".gltf", NULL, mu_gltf_read, mu_gltf_write},
    {".vrm", NULL, mu_gltf_read, NULL},
    {".obj", NULL, mu_obj_read, NULL},
    {".fbx", "Kaydara FBX", mu_fbx_read, mu_fbx_save},
};

static const file_format *format_of_path(const char *path) {
    for (size_t i = 0; i < MU_COUNT(formats); i++) {
        if (mu_path_has_extension(path, formats[i].extension)) {
            return &formats[i];
        }
    }
    return NULL;
}

// A signature outranks the extension, so a misnamed file still reads.
static const file_format *format_of_file(const char *path, mu_bytes bytes) {
    for (size_t i = 0; i < MU_COUNT(formats); i++) {
        const char *signature = formats[i].signature;
        if (signature && strncmp((const char *)bytes.data, signature, strlen(signature)) == 0) {
            return &formats[i];
        }
    }
    return format_of_path(path);
}

static void warn_of_vast_images(muster_job *job, const mu_model *model) {
    for (size_t i = 0; i < model->images.count; i++) {
        const mu_image *image = &model->images.items[i];
        muster_error error;
        if (!mu_image_check_size(image->encoded, &error)) {
            mu_warn(job, "%s: image %zu '%s' can be copied but not read: %s", model->path, i,
                    image->uri ? image->uri : image->name, error.message);
        }
    }
}

bool mu_model_decode(muster_job *job, mu_model *model, mu_bytes bytes, bool allow_outside_files) {
    const file_format *format = format_of_file(model->path, bytes);
    if (!format) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_UNSUPPORTED,
                           "%s: is not a kind of model that Muster reads; use .glb, .gltf, .fbx or .obj",
                           model->path);
    }
    if (bytes.size == 0) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: is empty; export it again", model->path);
    }
    bool ok = format->read(job, model, bytes, allow_outside_files) && mu_job_check(job, &model->arena) &&
              mu_check_nodes(job, model);
    if (ok) {
        warn_of_vast_images(job, model);
    }
    return ok;
}

// `given` is the file's bytes, or NULL to read them.
static mu_model *read_model(muster_job *job, const char *path, const mu_bytes *given,
                            bool allow_outside_files) {
    mu_model *model = mu_model_create(job, path);
    mu_arena scratch = mu_job_arena(job);
    mu_bytes bytes;
    bool ok = model && (given ? mu_file_copy(job, &scratch, path, *given, &bytes)
                              : mu_file_read(job, &scratch, path, &bytes));
    ok = ok && mu_model_decode(job, model, bytes, allow_outside_files);
    mu_arena_clear(&scratch);
    if (!ok) {
        muster_model_destroy(model);
        return NULL;
    }
    return model;
}

mu_model *mu_model_read(muster_job *job, const char *path, bool allow_outside_files) {
    static const char *const every[] = {"*"};
    mu_model *model = read_model(job, path, NULL, allow_outside_files);
    if (model && !mu_show_named_meshes(job, (muster_strings){every, 1}, (muster_strings){0}, model)) {
        muster_model_destroy(model);
        return NULL;
    }
    return model;
}

void muster_load_options_init(muster_load_options *options, size_t size) {
    muster_load_options defaults = {0};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

static bool check_has_mesh(muster_job *job, const mu_model *model) {
    for (uint32_t i = 0; i < model->level_count; i++) {
        if (model->levels[i].parts.count > 0) {
            return true;
        }
    }
    const char *cure = model->clips.count > 0
                           ? "export it with its mesh, or add its clips to a model with --clips"
                           : "export it with its mesh selected";
    return MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: has no mesh in its scene; %s", model->path, cure);
}

bool mu_model_find_levels(muster_job *job, mu_model *model) {
    return mu_settle_hidden_parts(job, model) && check_has_mesh(job, model) &&
           mu_find_named_levels(job, model) && mu_check_level_sizes(job, model);
}

static mu_model *load_model(muster_job *job, const char *path, const mu_bytes *given,
                            const muster_load_options *options) {
    muster_load_options chosen = {0};
    if (!MU_SIZED_ACCEPT(muster_load_options, &chosen, options, &job->error)) {
        return NULL;
    }
    if (!mu_require(job, path != NULL, given ? "muster_model_load_memory" : "muster_model_load", "a path")) {
        return NULL;
    }
    mu_model *model = read_model(job, path, given, chosen.allow_outside_files);
    bool search_folder = !given && mu_files_on_disk(job);
    bool ok = model && mu_model_find_levels(job, model) &&
              (!chosen.bone_map_file || mu_bone_map_read(job, chosen.bone_map_file, model)) &&
              mu_add_clip_files(job, model, &chosen, search_folder);
    if (!ok) {
        muster_model_destroy(model);
        return NULL;
    }
    return model;
}

muster_model *muster_model_load(muster_job *job, const char *path, const muster_load_options *options) {
    return load_model(job, path, NULL, options);
}

muster_model *muster_model_load_memory(muster_job *job, const char *path, const void *data, size_t size,
                                       const muster_load_options *options) {
    return load_model(job, path, &(mu_bytes){data, size}, options);
}

bool mu_model_can_read(const char *path) {
    return format_of_path(path) != NULL;
}

bool mu_model_can_write(const char *path) {
    const file_format *format = format_of_path(path);
    return format && format->write;
}

bool mu_model_encode(muster_job *job, const mu_model *model, const char *path, mu_outputs *outputs) {
    const file_format *format = format_of_path(path);
    if (!format || !format->write) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_UNSUPPORTED,
                           "%s: is not a kind of model that Muster writes; end it in .glb, .gltf or .fbx",
                           path);
    }
    return format->write(job, model, path, outputs);
}

bool muster_model_save(muster_job *job, const muster_model *model, const char *path) {
    if (!mu_require(job, model && path, __func__, "a model and a path")) {
        return false;
    }
    mu_outputs outputs = mu_outputs_make(job);
    bool ok = mu_model_encode(job, model, path, &outputs) && mu_outputs_commit(job, &outputs);
    mu_arena_clear(&outputs.arena);
    return ok;
}

bool muster_model_encode(muster_job *job, const muster_model *model, const char *path, muster_file_sink *sink,
                         void *user) {
    if (!mu_require(job, model && path && sink, __func__, "a model, a path and a sink")) {
        return false;
    }
    mu_outputs outputs = mu_outputs_make(job);
    bool ok = mu_model_encode(job, model, path, &outputs);
    for (size_t i = 0; ok && i < outputs.files.count; i++) {
        const mu_output *file = &outputs.files.items[i];
        ok = sink(user, file->path, file->bytes.data, file->bytes.size) ||
             MU_JOB_FAIL(job, MUSTER_ERROR_FILE, "%s: the sink did not take it", file->path);
    }
    mu_arena_clear(&outputs.arena);
    return ok;
}
