// Storing the models of a wardrobe's visuals. Packs give hundreds of them one texture, so none keeps its own.
#include "tools/outfit/storing.h"

#include "tools/lod/chain.h"
#include "tools/model/copy_material.h"

#define FEWEST_TRIANGLES_FOR_LEVELS 400 // a lighter prop has too little to save

// Sizes are the item's own. It has fewer levels than a character, since each is a draw. The bake finds where
// it can no longer be seen.
static bool add_auto_levels(muster_job *job, mu_prop_source *prop) {
    static const char *const sizes[] = {"48px", "16px", "6px"};
    muster_lod_options options;
    muster_lod_options_init(&options, sizeof options);
    options.levels = (muster_strings){sizes, MU_COUNT(sizes)};
    options.cull_below_pixels = 1;
    prop->chain = mu_chain_build_unmeasured(job, prop->model, &options,
                                            (mu_chain_manner){.optional = true, .quick = true});
    prop->model = muster_chain_model(prop->chain);
    return prop->chain != NULL;
}

static bool add_prop(muster_job *job, mu_arena *arena, mu_fitted_wardrobe *fitted,
                     const mu_wardrobe_visual *visual, mu_model *model, mu_prop_list *props) {
    if (mu_names_find(MU_NAMES("prop", props->items, props->count), visual->path) < props->count) {
        return true;
    }
    mu_prop_source prop = {
        visual->path, .model = mu_wardrobe_sources_load(job, &fitted->sources, visual->path, visual->origin)};
    if (!prop.model || !(MU_LIST_RESERVE(arena, props, 1) || mu_job_check(job, arena)) ||
        (fitted->wardrobe->auto_levels && prop.model->level_count == 1 && !add_auto_levels(job, &prop))) {
        return false;
    }
    prop.materials = mu_arena_unset_indices(arena, prop.model->materials.count);
    (void)MU_LIST_PUSH(arena, props, prop);
    mu_material_copier copier = {.from = prop.model, .to = model};
    bool done = mu_job_check(job, arena);
    for (int32_t i = 0; done && i < (int32_t)prop.model->materials.count; i++) {
        done = prop.model->materials.items[i].texture_count == 0 ||
               mu_copy_material(job, &copier, i, &prop.materials[i]);
    }
    return done;
}

bool mu_gather_props(muster_job *job, mu_arena *arena, mu_fitted_wardrobe *fitted, mu_model *model,
                     mu_prop_list *props) {
    bool done = true;
    for (size_t i = 0; i < fitted->wardrobe->items.count; i++) {
        const mu_wardrobe_item *item = &fitted->wardrobe->items.items[i];
        for (size_t j = 0; done && j < item->visuals.count; j++) {
            done = add_prop(job, arena, fitted, &item->visuals.items[j], model, props);
        }
    }
    return done;
}

void mu_release_props(const mu_prop_list *props) {
    for (size_t i = 0; i < props->count; i++) {
        muster_chain_destroy(props->items[i].chain);
    }
}

typedef struct prop_store {
    mu_baker *baker;
    mu_buffer ranges, files, textures;
} prop_store;

static bool share_textures(prop_store *store, uint32_t index, const mu_prop_source *prop,
                           const mu_baked_materials *own) {
    bool done = true;
    for (size_t i = 0; done && i < prop->model->materials.count; i++) {
        mu_stored_prop_textures stored = {index, .material = own->material_numbers[i]};
        if (prop->materials[i] != MU_NONE && stored.material != MUSTER_NONE) {
            done = mu_bake_material(&store->baker->mesh_set.materials, prop->materials[i], &stored.source);
            mu_buffer_append(&store->textures, &stored, sizeof stored);
        }
    }
    return done;
}

static bool bake_prop(prop_store *store, uint32_t index, const mu_prop_source *prop, mu_model *view) {
    muster_job *job = store->baker->input.job;
    for (size_t i = 0; i < view->images.count; i++) {
        view->images.items[i].encoded.size = 0;
    }
    muster_bake_options options;
    muster_bake_options_init(&options, sizeof options);
    options.rigid = true;
    options.merge_meshes = store->baker->merges_meshes;
    mu_arena arena = mu_job_arena(job);
    mu_baker baker;
    mu_bytes file;
    bool done = mu_baker_run(&baker, job, &arena, view, &options, NULL) &&
                mu_baker_write(&baker, &arena, &file) &&
                share_textures(store, index, prop, &baker.mesh_set.materials);
    if (done) {
        mu_buffer_align(&store->files, MU_SECTION_ALIGNMENT, 0);
        mu_stored_prop stored = {(uint32_t)store->files.size, (uint32_t)file.size};
        mu_buffer_append(&store->ranges, &stored, sizeof stored);
        mu_buffer_append(&store->files, file.data, file.size);
    }
    mu_arena_clear(&arena);
    return done && (store->files.size < UINT32_MAX ||
                    MU_JOB_FAIL(job, MUSTER_ERROR_LIMIT,
                                "%s: with it the visuals take over 4 GiB; split the wardrobe", prop->path));
}

// A prop without levels gets some, if the body has them.
static bool store_prop(prop_store *store, uint32_t index, const mu_prop_source *prop) {
    muster_job *job = store->baker->input.job;
    const mu_model *model = prop->model;
    muster_chain *chain = NULL;
    if (!prop->chain && model->level_count == 1 && store->baker->levels.count > 1 &&
        mu_level_triangle_count(model, &model->levels[0]) >= FEWEST_TRIANGLES_FOR_LEVELS) {
        chain = muster_chain_build(job, model, NULL);
        model = muster_chain_model(chain);
    }
    mu_model *view = model ? mu_model_view(job, model) : NULL;
    bool done = view && bake_prop(store, index, prop, view);
    muster_model_destroy(view);
    muster_chain_destroy(chain);
    return done;
}

bool mu_store_props(mu_baker *baker, const mu_prop_list *props) {
    mu_buffer empty = mu_buffer_make(baker->input.arena);
    prop_store store = {baker, empty, empty, empty};
    bool done = true;
    for (uint32_t i = 0; done && i < props->count; i++) {
        done = store_prop(&store, i, &props->items[i]);
    }
    return done && mu_store_section(baker, MU_TAG_PROPS, &store.ranges) &&
           mu_store_section(baker, MU_TAG_PROP_FILES, &store.files) &&
           mu_store_section(baker, MU_TAG_PROP_TEXTURES, &store.textures);
}
