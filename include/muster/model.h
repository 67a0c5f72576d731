// A model is a character or a prop as an artist's file holds it: nodes, meshes, materials, clips
// and levels. Paths are UTF-8.
#ifndef MUSTER_MODEL_H
#define MUSTER_MODEL_H

#include "muster/job.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct muster_model muster_model;

typedef struct muster_load_options {
    uint32_t size;            // set by muster_load_options_init()
    bool allow_outside_files; // read buffers and textures from outside the model's folder tree
    // Files whose clips are added to the model's, and retargeted if they are another humanoid's. Each may be
    // a folder or a pattern, as for muster_find_models().
    const char *const *clip_files;
    size_t clip_file_count;
    // NULL, or a JSON file that says which of the model's bones and morphs other names mean. The model keeps
    // it, for clips, parts, levels, sockets and controllers. docs/rigs.md has its format.
    const char *bone_map_file;
} muster_load_options;

// Sets the defaults. Pass `sizeof *options`.
MUSTER_API void muster_load_options_init(muster_load_options *options, size_t size);

// Reads glTF, FBX or OBJ, with the clips of each `<name>@<clip>.fbx` beside it on the disk. `options` may
// be NULL. The model may outlive the job.
MUSTER_API muster_model *muster_model_load(muster_job *job, const char *path,
                                           const muster_load_options *options);

// Reads a model from a file's bytes, which need not outlive the call. `path` names it in messages, gives
// its format by the extension, and is where its linked files are looked for. Clips come from the bytes
// and from `options` alone.
MUSTER_API muster_model *muster_model_load_memory(muster_job *job, const char *path, const void *data,
                                                  size_t size, const muster_load_options *options);

// The models in a folder, or those that fit a pattern with `*` and `?`, sorted. Any other path gives itself.
// `*count` may be zero; NULL means failure. The paths belong to the job.
MUSTER_API const char *const *muster_find_models(muster_job *job, const char *path, size_t *count);

// Writes .glb, .gltf or .fbx, by the path's extension. Refuses to overwrite a file that the job read.
MUSTER_API bool muster_model_save(muster_job *job, const muster_model *model, const char *path);

// Receives one file, whose path and bytes last until it returns. Return false to fail the call.
typedef bool muster_file_sink(void *user, const char *path, const void *data, size_t size);

// Gives `sink` each file that muster_model_save() would write, and writes none. The file at `path` comes
// last; only a .gltf has others before it, for its buffer and its images.
MUSTER_API bool muster_model_encode(muster_job *job, const muster_model *model, const char *path,
                                    muster_file_sink *sink, void *user);

// The body's LOD0 with a prop's meshes as rigid parts of it, on a socket or a bone, so that its levels
// include the prop. The prop has no skin. Both models must outlive the result.
MUSTER_API muster_model *muster_model_attach(muster_job *job, const muster_model *body,
                                             const muster_model *prop, const char *node);

// Frees the model. NULL is ignored.
MUSTER_API void muster_model_destroy(muster_model *model);

#ifdef __cplusplus
}
#endif

#endif
