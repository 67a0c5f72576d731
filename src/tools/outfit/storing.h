// Putting a fitted wardrobe into a .muster file. runtime/asset/wardrobe_format.h describes the sections.
#ifndef MU_TOOLS_OUTFIT_STORING_H
#define MU_TOOLS_OUTFIT_STORING_H

#include "runtime/asset/wardrobe_format.h"
#include "tools/bake/bake.h"
#include "tools/outfit/fitting.h"

// `options` may be NULL.
muster_baked *mu_wardrobe_bake(muster_job *job, mu_fitted_wardrobe *fitted,
                               const muster_bake_options *options);

// Adds to the options a socket for each bone that a visual names in place of one.
bool mu_add_bone_sockets(muster_job *job, mu_arena *arena, const mu_fitted_wardrobe *fitted,
                         muster_bake_options *options);

// Adds the sections of the parameters, slots and items, with their props baked.
bool mu_store_declarations(mu_baker *baker, mu_fitted_wardrobe *fitted);

static inline bool mu_store_section(mu_baker *baker, uint32_t tag, const mu_buffer *buffer) {
    return mu_job_check(baker->input.job, buffer->arena) &&
           (buffer->size == 0 ||
            mu_baker_add_section(baker, tag, MU_SECTION_VERSION, mu_buffer_bytes(buffer)));
}

#endif
