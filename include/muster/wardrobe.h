// Dressing a body. A wardrobe is a JSON file that names a body, its parts and its items. See
// docs/outfits.md.
#ifndef MUSTER_WARDROBE_H
#define MUSTER_WARDROBE_H

#include "muster/bake.h"
#include "muster/export.h"

#ifdef __cplusplus
extern "C" {
#endif

// Reads the wardrobe and the files that it names, which must lie in its folder tree unless `load`
// allows others. The clips of `load` are for the body, and the controller of `options` takes the place
// of the wardrobe's. Both may be NULL. The result may outlive the job.
MUSTER_API muster_baked *muster_bake_wardrobe(muster_job *job, const char *path,
                                              const muster_load_options *load,
                                              const muster_bake_options *options);

// As `muster wardrobe`: a first wardrobe for the parts and props in `folder`, to finish by hand. `path`
// is where it will be saved, and must not exist yet. `load` says whether the models may name files outside
// their folders, and may be NULL. It lists the folder, so a job with a `read_file` callback is refused.
MUSTER_API muster_result *muster_draft_wardrobe(muster_job *job, const char *body_path, const char *folder,
                                                const char *path, const muster_load_options *load);

// An entry of `replaced` or `items` may hold several, with commas between them.
typedef struct muster_dress_options {
    uint32_t size;                   // set by muster_dress_options_init()
    const muster_load_options *load; // its clips are for the body; NULL: the defaults
    muster_strings parts;            // files to wear, skinned or not
    muster_strings replaced;         // regions that the parts take from the body, as for --replace
    const char *wardrobe_path;       // NULL, or a wardrobe to take parts and items from
    muster_strings items;            // of the wardrobe, each as "ITEM" or "ITEM@CONTAINER/SLOT"
    bool auto_levels;                // the automatic chain, in place of the body's levels
    // Any but MUSTER_ENGINE_GLTF makes `path` a folder, which gets that engine's files, named after the body.
    muster_engine engine;
    bool force; // in that folder, replace files that Muster did not make
} muster_dress_options;

// Sets the defaults. Pass `sizeof *options`.
MUSTER_API void muster_dress_options_init(muster_dress_options *options, size_t size);

// As `muster dress`: the body and what it wears as one mesh per level, in a .glb, .gltf or .fbx at `path`.
// `options` may be NULL.
MUSTER_API muster_result *muster_dress(muster_job *job, const char *body_path, const char *path,
                                       const muster_dress_options *options);

typedef struct muster_check_options {
    uint32_t size;       // set by muster_check_options_init()
    uint32_t look_count; // after the default look; 12 by default, and at most 1000
    uint64_t seed;       // of the first, as for muster_set_random_look(); the rest count on. 1 by default
    const muster_load_options *load; // its clips are for the body; NULL: the defaults
    bool auto_levels;                // as if the wardrobe's "levels" were "auto"
} muster_check_options;

// Sets the defaults. Pass `sizeof *options`.
MUSTER_API void muster_check_options_init(muster_check_options *options, size_t size);

// As `muster check`: an .html page at `page_path` with pictures of random looks at every level, which flags
// holes, lost parts and poke-through. `options` may be NULL.
MUSTER_API muster_result *muster_check_wardrobe(muster_job *job, const char *path, const char *page_path,
                                                const muster_check_options *options);

#ifdef __cplusplus
}
#endif

#endif
