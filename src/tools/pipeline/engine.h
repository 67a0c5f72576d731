// What each engine needs in its folder. `muster lod` and `muster dress` both write through this.
#ifndef MU_TOOLS_PIPELINE_ENGINE_H
#define MU_TOOLS_PIPELINE_ENGINE_H

#include "muster/export.h"
#include "tools/model/model.h"
#include "tools/support/file.h"

// How a file that is already there shows that Muster may replace it.
typedef enum mu_file_mark {
    MU_MARK_VERSION, // it says "Muster" and a version
    MU_MARK_NAME,    // it says "Muster": a script, which stays the same from one version to the next
    MU_MARK_LISTED,  // the last build's JSON lists it: a binary file, which has no place for the name
    MU_MARK_NONE     // the engine has merged it into the new bytes
} mu_file_mark;

typedef struct mu_engine_file {
    const char *name; // relative to the folder
    mu_bytes bytes;   // none, if the engine's `encode` writes it
    mu_file_mark mark;
} mu_engine_file;

typedef struct mu_engine_folder {
    muster_job *job;
    mu_arena *arena; // lasts as long as the outputs. The caller checks it
    const char *path;
    const char *stem;       // of the files' names
    const char *model_name; // the stem and the engine's extension
    bool is_trial;          // the levels are yet to be built. Warn only then, so that it is early and once
    MU_LIST(mu_engine_file) files;
} mu_engine_folder;

typedef struct mu_engine_model {
    const mu_model *model; // every level has its screen height; an only level may have 0
    mu_bounds bounds;      // of LOD0 at rest: the reference size and point
} mu_engine_model;

typedef struct mu_engine {
    const char *extension; // of the model's file, without the dot
    // Adds what goes beside the model and its JSON to `files`. May be NULL.
    bool (*add_files)(mu_engine_folder *folder);
    bool (*encode)(muster_job *job, mu_engine_model levels, const char *path, mu_outputs *outputs);
} mu_engine;

// NULL if there is no such engine.
const mu_engine *mu_engine_find(muster_engine engine);

const mu_engine *mu_engine_unity(void);
const mu_engine *mu_engine_godot(void);
const mu_engine *mu_engine_web(void);

// Encodes the model as it is, by the path's extension.
bool mu_engine_encode_plain(muster_job *job, mu_engine_model levels, const char *path, mu_outputs *outputs);

// Encodes the levels without the model's hidden meshes, under an FBX LOD group if `lod_group`.
bool mu_engine_encode_fbx(muster_job *job, mu_engine_model levels, bool lod_group, const char *path,
                          mu_outputs *outputs);

// The path of a file in the folder. It is "" if the arena has failed.
const char *mu_engine_path(const mu_engine_folder *folder, const char *name);

// Reads a file that may be about to be replaced, without making it one of the job's inputs. False if there
// is none.
bool mu_engine_read_existing(const mu_engine_folder *folder, mu_arena *arena, const char *name,
                             mu_bytes *bytes);

#endif
