// Finding out about models and .muster files: their contents, poses, errors and speed.
#ifndef MUSTER_INSPECT_H
#define MUSTER_INSPECT_H

#include "muster/lod.h"
#include "muster/result.h"

#ifdef __cplusplus
extern "C" {
#endif

// As `muster inspect`: the model's levels, meshes, clips, sockets and bone groups, and what Muster skips.
MUSTER_API muster_result *muster_inspect_model(muster_job *job, const muster_model *model);

// As `muster inspect --match`: which of the model's bones and morphs stand for those of the file at `path`,
// and what would be done with its clips and its meshes. Only `allow_outside_files` is read from `options`,
// which may be NULL.
MUSTER_API muster_result *muster_inspect_match(muster_job *job, const muster_model *model, const char *path,
                                               const muster_load_options *options);

// As `muster inspect`: a .muster file's levels, clips, sockets, controller and wardrobe.
MUSTER_API muster_result *muster_inspect_asset(muster_job *job, const char *asset_path);

typedef struct muster_pose_options {
    uint32_t size;    // set by muster_pose_options_init()
    uint32_t level;   // 0 by default
    const char *clip; // a name, or a number as in "#0"; NULL: the rest pose
    float seconds;    // from the clip's start; time stops at its end
} muster_pose_options;

// Sets the defaults. Pass `sizeof *options`.
MUSTER_API void muster_pose_options_init(muster_pose_options *options, size_t size);

// As `muster pose`: one level in one pose, as an OBJ file at `path`. `options` may be NULL.
MUSTER_API muster_result *muster_pose_model(muster_job *job, const muster_model *model, const char *path,
                                            const muster_pose_options *options);

// As `muster pose`: a .muster file, posed by the runtime, as an OBJ file at `path`. The vertices are in
// the order of the model that was baked. `options` may be NULL.
MUSTER_API muster_result *muster_pose_asset(muster_job *job, const char *asset_path, const char *path,
                                            const muster_pose_options *options);

typedef struct muster_measure_options {
    uint32_t size; // set by muster_measure_options_init()
    // If a level is further off than this, the result has an "error". Infinite by default.
    float max_error_mm;
    const muster_lod_options *lod; // chooses the source's meshes and clips, as for a chain; NULL: all
    bool visible_only;             // takes no distances from surfaces of the source that no view sees
} muster_measure_options;

// Sets the defaults. Pass `sizeof *options`.
MUSTER_API void muster_measure_options_init(muster_measure_options *options, size_t size);

// As `muster measure`: how far each level of `count` models, made by any tool, is from the source's LOD0
// in motion. `options` may be NULL.
MUSTER_API muster_result *muster_measure(muster_job *job, const muster_model *source,
                                         const muster_model *const *models, size_t count,
                                         const muster_measure_options *options);

typedef struct muster_bench_options {
    uint32_t size;            // set by muster_bench_options_init()
    uint32_t character_count; // 10,000 by default
    uint32_t frame_count;     // to take the median of; 60 by default
    bool portable_kernel;     // do without AVX2 even where the processor has it
} muster_bench_options;

// Sets the defaults. Pass `sizeof *options`.
MUSTER_API void muster_bench_options_init(muster_bench_options *options, size_t size);

// As `muster bench`: times a crowd of a .muster file, with the job's threads. `options` may be NULL.
MUSTER_API muster_result *muster_bench(muster_job *job, const char *asset_path,
                                       const muster_bench_options *options);

#ifdef __cplusplus
}
#endif

#endif
