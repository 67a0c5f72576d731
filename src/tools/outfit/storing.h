// Putting a fitted wardrobe into a .muster file. runtime/asset/wardrobe_format.h describes the sections.
#ifndef MU_TOOLS_OUTFIT_STORING_H
#define MU_TOOLS_OUTFIT_STORING_H

#include "runtime/asset/wardrobe_format.h"
#include "tools/bake/bake.h"
#include "tools/outfit/fitting.h"

// Reads a wardrobe's file, checks all that can be checked at once, and fits it. `load` and `options` may be
// NULL. Release both results whether or not this succeeds.
bool mu_wardrobe_fit_for_bake(muster_job *job, const char *path, const muster_load_options *load,
                              const muster_bake_options *options, mu_wardrobe *wardrobe,
                              mu_fitted_wardrobe *fitted);

// `options` may be NULL.
muster_baked *mu_wardrobe_bake(muster_job *job, mu_fitted_wardrobe *fitted,
                               const muster_bake_options *options);

// Adds to the options a socket for each bone that a visual names in place of one.
bool mu_add_bone_sockets(muster_job *job, mu_arena *arena, const mu_fitted_wardrobe *fitted,
                         muster_bake_options *options);

// The model of one or more visuals.
typedef struct mu_prop_source {
    const char *path;
    const mu_model *model;
    struct muster_chain *chain; // NULL, or what made `model`
    int32_t
        *materials; // per material of the model: its copy in the wardrobe's, or MU_NONE if it has no texture
} mu_prop_source;

typedef MU_LIST(mu_prop_source) mu_prop_list;

// Lists the props, and copies their textured materials into the model that is about to be baked.
// Release the list even after a failure.
bool mu_gather_props(muster_job *job, mu_arena *arena, mu_fitted_wardrobe *fitted, mu_model *model,
                     mu_prop_list *props);
void mu_release_props(const mu_prop_list *props);

// Bakes each as a file of its own. Their images go into the wardrobe's, once each.
bool mu_store_props(mu_baker *baker, const mu_prop_list *props);

// Adds the sections of the parameters, slots, items and rules.
bool mu_store_declarations(mu_baker *baker, mu_fitted_wardrobe *fitted, const mu_prop_list *props);

// An empty one is left out.
static inline bool mu_store_array(mu_baker *baker, uint32_t tag, const void *data, size_t size) {
    return size == 0 || mu_baker_add_section(baker, tag, MU_SECTION_VERSION, (mu_bytes){data, size});
}

#define MU_STORE_LIST(baker, tag, list)                                                                      \
    mu_store_array(baker, tag, (list).items, (list).count * sizeof *(list).items)

static inline bool mu_store_section(mu_baker *baker, uint32_t tag, const mu_buffer *buffer) {
    return mu_job_check(baker->input.job, buffer->arena) &&
           mu_store_array(baker, tag, buffer->data, buffer->size);
}

#endif
