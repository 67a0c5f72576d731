// The baker, for tools that add to a .muster file:
//
//     mu_baker baker;
//     bool done = mu_baker_run(&baker, job, arena, model, options, NULL) &&
//                 mu_baker_add_section(&baker, tag, version, bytes) && mu_baker_write(&baker, arena, &file);
//
// Each triangle primitive becomes one mesh, with its vertices and triangles in their order, unless the
// options merge them.
#ifndef MU_TOOLS_BAKE_BAKE_H
#define MU_TOOLS_BAKE_BAKE_H

#include "muster/bake.h"
#include "muster/lod.h"
#include "tools/bake/clip_set.h"
#include "tools/bake/mesh_set.h"

// The results of the steps, in their order. Each is made from those above it, and points at them, so a
// baker must not be moved. Only the writer and the bounds change after their own step.
typedef struct mu_baker {
    mu_bake_input input;
    mu_section_writer writer;
    muster_animation_lod animation_lod;
    muster_texture_storage textures;
    bool merges_meshes;
    mu_bake_rig rig;
    mu_baked_levels levels;
    mu_socket_sources sockets;
    mu_baked_skeleton skeleton;
    mu_baked_morphs morphs;
    mu_baked_mesh_set mesh_set;
    mu_baked_bounds bounds;
    mu_baked_clip_set clip_set;
    mu_bytes controller;
} mu_baker;

// Everything lives in `arena`. `options` may be NULL. `outfit_parts` is NULL, or a list of parts for each of
// the model's levels, which are baked like the level's own and share its palette, but are not drawn.
bool mu_baker_run(mu_baker *baker, muster_job *job, mu_arena *arena, const mu_model *model,
                  const muster_bake_options *options, const mu_part_list *outfit_parts);

// The options' list, checked. mu_baker_run() leaves it to its caller.
bool mu_bake_excluded_meshes(muster_job *job, const muster_bake_options *options, muster_strings *excluded);

// The bytes are not copied until the file is written.
bool mu_baker_add_section(mu_baker *baker, uint32_t tag, uint32_t version, mu_bytes bytes);

// Stores the images, lays the file out in `arena`, and checks that the runtime accepts it. Call it once.
bool mu_baker_write(mu_baker *baker, mu_arena *arena, mu_bytes *file);

// Makes the public result out of mu_baker_write(). NULL on failure.
muster_baked *mu_baker_finish(mu_baker *baker);

#endif
