// The files that an engine imports, with their figures and reports: a model, its levels, or a garment.
#ifndef MUSTER_EXPORT_H
#define MUSTER_EXPORT_H

#include "muster/bind.h"
#include "muster/lod.h"
#include "muster/result.h"

#ifdef __cplusplus
extern "C" {
#endif

// As `muster convert`: the model as .glb, .gltf or .fbx, by the extension of `path`.
MUSTER_API muster_result *muster_export_model(muster_job *job, const muster_model *model, const char *path);

// Later versions may add engines.
typedef enum muster_engine {
    MUSTER_ENGINE_GLTF = 0,   // a GLB, for any engine that reads one
    MUSTER_ENGINE_UNITY = 1,  // an FBX, and the editor script that sets it up
    MUSTER_ENGINE_UNREAL = 2, // an FBX with a LOD group
    MUSTER_ENGINE_GODOT = 3,  // a GLB with every level in its scene, its import settings and their script
    MUSTER_ENGINE_WEB = 4     // for three.js
} muster_engine;

typedef struct muster_export_levels_options {
    uint32_t size; // set by muster_export_levels_options_init()
    muster_engine engine;
    const muster_lod_options *lod; // NULL: the default chain
    muster_strings other_inputs;   // files that no output may replace, beyond those that the job has read
    // If a level is further off than this, the result has an "error" and no files. Infinite by default.
    float max_error_mm;
    bool split;        // also write each level as a plain <name>_LOD<n>.glb
    bool force;        // replace files that Muster did not make
    bool strip;        // the split levels lose the joints, morphs and images that they do not use
    bool lod0_on_node; // for MUSTER_ENGINE_GLTF: LOD0's mesh stays on its node, and does not move to a child
    const char *name;  // of the files, with no folder or extension; NULL: that of the model's file
} muster_export_levels_options;

// Sets the defaults. Pass `sizeof *options`.
MUSTER_API void muster_export_levels_options_init(muster_export_levels_options *options, size_t size);

// As `muster lod`: builds a chain, and gives the model, its .lod.json and its report, in `folder` and
// named after the model's file. It fails before building if it may not replace a file there. Saving also
// removes the split levels that an earlier run left. `options` may be NULL.
MUSTER_API muster_result *muster_export_levels(muster_job *job, const muster_model *model, const char *folder,
                                               const muster_export_levels_options *options);

// As `muster batch`: one HTML page on a cast, from the JSON that `muster batch --json` prints. It links to
// the reports, so `path` should be in their folder.
MUSTER_API muster_result *muster_export_summary(muster_job *job, const char *batch_json, const char *path);

typedef struct muster_export_garment_options {
    uint32_t size;                   // set by muster_export_garment_options_init()
    bool report;                     // also write <name>.wrap.html; true by default
    const muster_bind_options *bind; // NULL: the defaults
} muster_export_garment_options;

// Sets the defaults. Pass `sizeof *options`.
MUSTER_API void muster_export_garment_options_init(muster_export_garment_options *options, size_t size);

// As `muster wrap`: binds a garment, and measures how well it follows the body. A `path` that ends in
// .muster gets what muster_bake_garment() makes, and a model's gets what muster_fit_garment() makes.
// `options` may be NULL.
MUSTER_API muster_result *muster_export_garment(muster_job *job, const muster_model *body,
                                                const muster_model *garment, const char *path,
                                                const muster_export_garment_options *options);

#ifdef __cplusplus
}
#endif

#endif
