#include "tools/measure/texture_cache.h"

#include "tools/image/codec.h"
#include "tools/model/drawn_material.h"

// False if the slot has no image.
static bool make_key(const mu_model *model, const mu_material *material, const char *slot,
                     mu_cached_texture *key, mu_bytes *encoded) {
    const mu_texture_use *use = mu_material_drawn_texture(material, slot);
    const mu_texture *texture = use && use->texture != MU_NONE ? &model->textures.items[use->texture] : NULL;
    int32_t image = texture ? texture->image : MU_NONE;
    if (image == MU_NONE) {
        return false;
    }
    *encoded = model->images.items[image].encoded;
    bool srgb = strcmp(slot, MU_SLOT_BASE_COLOUR) == 0 || strcmp(slot, MU_SLOT_EMISSIVE) == 0;
    *key = (mu_cached_texture){
        encoded->data, {texture->wrap[0], texture->wrap[1]}, texture->nearest, srgb, NULL};
    return true;
}

static const mu_cached_texture *find_entry(const mu_texture_cache *textures, const mu_cached_texture *key) {
    for (size_t i = 0; i < textures->textures.count; i++) {
        const mu_cached_texture *entry = &textures->textures.items[i];
        if (entry->encoded == key->encoded && entry->wrap[0] == key->wrap[0] &&
            entry->wrap[1] == key->wrap[1] && entry->nearest == key->nearest && entry->srgb == key->srgb) {
            return entry;
        }
    }
    return NULL;
}

bool mu_texture_cache_load(muster_job *job, mu_texture_cache *textures, const mu_material *material,
                           const char *slot) {
    mu_cached_texture entry;
    mu_bytes encoded;
    if (!make_key(textures->model, material, slot, &entry, &encoded) || find_entry(textures, &entry)) {
        return true;
    }
    float decode[256];
    mu_decode_table(entry.srgb, decode);
    mu_texture_sampler sampler = {
        .wrap = {entry.wrap[0], entry.wrap[1]}, .nearest = entry.nearest, .decode = decode};
    mu_arena scratch = mu_job_arena(job);
    // Levels can do without one that is too large, of which the reader has warned.
    bool ok =
        mu_image_decode(job, &scratch, encoded, &sampler.pixels) || job->error.status == MUSTER_ERROR_LIMIT;
    mu_mip_map *map = ok && sampler.pixels.rgba ? MU_NEW(textures->arena, mu_mip_map, 1) : NULL;
    if (map && mu_mip_map_init(map, textures->arena, &sampler)) {
        entry.map = map;
    }
    mu_arena_clear(&scratch);
    (void)MU_LIST_PUSH(textures->arena, &textures->textures, entry);
    return ok && mu_job_check(job, textures->arena);
}

bool mu_texture_cache_init(muster_job *job, mu_arena *arena, const mu_model *model,
                           mu_texture_cache *textures) {
    *textures = (mu_texture_cache){.model = model, .arena = arena};
    bool ok = true;
    for (size_t i = 0; ok && i < model->materials.count; i++) {
        ok = mu_texture_cache_load(job, textures, &model->materials.items[i], MU_SLOT_BASE_COLOUR) &&
             mu_texture_cache_load(job, textures, &model->materials.items[i], MU_SLOT_EMISSIVE);
    }
    return ok;
}

const mu_mip_map *mu_texture_cache_find(const mu_texture_cache *textures, const mu_material *material,
                                        const char *slot) {
    mu_cached_texture key;
    mu_bytes encoded;
    const mu_cached_texture *entry =
        make_key(textures->model, material, slot, &key, &encoded) ? find_entry(textures, &key) : NULL;
    return entry ? entry->map : NULL;
}
