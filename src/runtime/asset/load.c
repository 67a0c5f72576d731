#include "runtime/asset/load.h"

#include "base/hash.h"
#include "runtime/asset/version_1.h"

#define CURE "bake it again"

// The file is aligned to 4 bytes alone, and the table has 64-bit fields.
static mu_file_section read_section(const void *file, uint32_t index) {
    mu_file_section section;
    memcpy(&section, (const char *)file + sizeof(mu_file_header) + index * sizeof section, sizeof section);
    return section;
}

mu_section_view mu_asset_section(const muster_asset *asset, uint32_t tag) {
    for (uint32_t i = 0; i < asset->section_count; i++) {
        mu_file_section section = read_section(asset->file, i);
        if (section.tag == tag) {
            return (mu_section_view){asset->file + section.offset, (size_t)section.size, section.version};
        }
    }
    return (mu_section_view){NULL, 0, 0};
}

bool mu_load_damaged(mu_loader *loader, const char *what, size_t index) {
    return MU_FAIL(loader->error, MUSTER_ERROR_DATA, "the .muster file is damaged at %s %zu; " CURE, what,
                   index);
}

static bool check_section(mu_loader *loader, uint32_t tag, mu_section_view section, uint32_t version) {
    if (section.data && (section.version < 1 || section.version > version)) {
        return MU_FAIL(loader->error, MUSTER_ERROR_UNSUPPORTED,
                       "section %.4s has version %u, and this Muster reads %u; update Muster, or " CURE,
                       (const char *)&tag, section.version, version);
    }
    return true;
}

static bool load_table(mu_loader *loader, uint32_t tag, uint32_t version, size_t item_size, size_t limit,
                       mu_table *table) {
    mu_section_view section = mu_asset_section(loader->asset, tag);
    *table = (mu_table){section.data, section.size / item_size};
    if (!check_section(loader, tag, section, version)) {
        return false;
    }
    if (section.size % item_size != 0) {
        return MU_FAIL(loader->error, MUSTER_ERROR_DATA, "section %.4s has a wrong size; " CURE,
                       (const char *)&tag);
    }
    if (table->count > limit) {
        return MU_FAIL(loader->error, MUSTER_ERROR_LIMIT,
                       "section %.4s has %zu entries, and the limit is %zu; bake a smaller model",
                       (const char *)&tag, table->count, limit);
    }
    return true;
}

bool mu_load_table(mu_loader *loader, uint32_t tag, size_t item_size, size_t limit, mu_table *table) {
    return load_table(loader, tag, MU_SECTION_VERSION, item_size, limit, table);
}

bool mu_load_widened_table(mu_loader *loader, uint32_t tag, size_t old_size, size_t item_size, size_t limit,
                           mu_table *table) {
    if (mu_asset_section(loader->asset, tag).version != 1) {
        return load_table(loader, tag, MU_WIDENED_VERSION, item_size, limit, table);
    }
    if (!load_table(loader, tag, 1, old_size, limit, table)) {
        return false;
    }
    table->items = mu_widen_records(&loader->asset->arena, table->items, table->count, old_size, item_size);
    return mu_arena_ok(&loader->asset->arena, loader->error);
}

const char *mu_load_name(const mu_loader *loader, mu_text_offset offset) {
    return offset < loader->text.count ? (const char *)loader->text.items + offset : NULL;
}

bool mu_load_finite(const void *floats, size_t size) {
    const float *values = floats;
    bool valid = true;
    for (size_t i = 0; i < size / sizeof(float); i++) {
        valid &= isfinite(values[i]) != 0;
    }
    return valid;
}

static bool check_header(const void *data, size_t size, mu_file_header *header, muster_error *error) {
    if (!data || size < sizeof *header || memcmp(data, MU_FILE_MAGIC, sizeof header->magic) != 0) {
        return MU_FAIL(error, MUSTER_ERROR_DATA, "this is not a .muster file; make one with `muster bake`");
    }
    if ((uintptr_t)data % sizeof(uint32_t) != 0) {
        return MU_FAIL(error, MUSTER_ERROR_ARGUMENT, "a .muster file must be aligned to 4 bytes in memory");
    }
    memcpy(header, data, sizeof *header);
    if (header->version != MU_FILE_VERSION) {
        return MU_FAIL(error, MUSTER_ERROR_UNSUPPORTED,
                       "the .muster file has version %u, and this Muster reads %d; update Muster, or " CURE,
                       header->version, MU_FILE_VERSION);
    }
    if (header->size > size) {
        return MU_FAIL(error, MUSTER_ERROR_DATA, "the .muster file is cut short at %zu bytes; copy or " CURE,
                       size);
    }
    if (header->section_count > MU_MAX_SECTIONS ||
        sizeof *header + header->section_count * sizeof(mu_file_section) > header->size) {
        return MU_FAIL(error, MUSTER_ERROR_DATA, "the .muster file's header is damaged; " CURE);
    }
    return true;
}

static bool check_sections(mu_loader *loader, uint64_t file_size) {
    const muster_asset *asset = loader->asset;
    for (uint32_t i = 0; i < asset->section_count; i++) {
        mu_file_section section = read_section(asset->file, i);
        bool valid = section.offset % MU_SECTION_ALIGNMENT == 0 &&
                     mu_load_within(section.offset, section.size, file_size);
        for (uint32_t earlier = 0; earlier < i; earlier++) {
            valid &= read_section(asset->file, earlier).tag != section.tag;
        }
        if (!valid) {
            return mu_load_damaged(loader, "section", i);
        }
    }
    return true;
}

static bool load_text_and_data(mu_loader *loader) {
    if (!mu_load_table(loader, MU_TAG_TEXT, 1, UINT32_MAX, &loader->text) ||
        !mu_load_table(loader, MU_TAG_DATA, 1, UINT32_MAX, &loader->data)) {
        return false;
    }
    const char *text = loader->text.items;
    size_t size = loader->text.count;
    return size == 0 || text[size - 1] == '\0' || mu_load_damaged(loader, "text byte", size - 1);
}

static muster_animation_lod animation_lod_of(const mu_file_info *info) {
    muster_animation_lod lod = {
        .size = sizeof lod,
        .band_count = info->band_count,
        .hysteresis = info->band_hysteresis,
        .point = info->band_point,
        .unseen_interval = info->unseen_interval,
        .prompt_events = info->prompt_events != 0,
    };
    memcpy(lod.distances, info->band_distances, sizeof lod.distances);
    memcpy(lod.intervals, info->band_intervals, sizeof lod.intervals);
    return lod;
}

static bool load_info(mu_loader *loader) {
    mu_table table;
    if (!mu_load_widened_table(loader, MU_TAG_INFO, MU_INFO_SIZE_1, sizeof(mu_file_info), 1, &table)) {
        return false;
    }
    const mu_file_info *info = table.items;
    if (table.count == 0 || !mu_load_finite(info, offsetof(mu_file_info, track_count)) ||
        info->reference_size < 0 || info->bounds_radius < 0 ||
        info->track_count > 3 * MU_MAX_JOINTS + MU_MAX_BAKED_MORPHS) {
        return mu_load_damaged(loader, "summary", 0);
    }
    muster_asset *asset = loader->asset;
    asset->info.reference_size = info->reference_size;
    asset->info.reference_point = info->reference_point;
    asset->info.bounds_centre = info->bounds_centre;
    asset->info.bounds_radius = info->bounds_radius;
    asset->track_count = info->track_count;
    asset->animation_lod = animation_lod_of(info);
    return mu_animation_lod_check(&asset->animation_lod, NULL) || mu_load_damaged(loader, "animation LOD", 0);
}

static bool is_still(const mu_file_clip *clip) {
    return (clip->rotations.frame_width | clip->floats.frame_width | clip->coarse[0].row_width |
            clip->coarse[1].row_width) == 0;
}

bool mu_load_controller(mu_loader *loader) {
    muster_asset *asset = loader->asset;
    mu_section_view section = mu_asset_section(asset, MU_TAG_CONTROLLER);
    if (!check_section(loader, MU_TAG_CONTROLLER, section, MU_CONTROLLER_VERSION) ||
        !mu_controller_open(&asset->controller, &asset->arena, section.data, section.size, section.version,
                            asset->info.clip_count, asset->info.joint_count, loader->error)) {
        return false;
    }
    for (uint32_t i = 0; i < asset->info.clip_count; i++) {
        if (is_still(&asset->file_clips[i])) {
            mu_controller_mark_still(&asset->controller, i);
        }
    }
    return true;
}

static uint64_t hash_sections(const muster_asset *asset, uint64_t hash, const uint32_t *tags, size_t count) {
    for (size_t i = 0; i < count; i++) {
        mu_section_view section = mu_asset_section(asset, tags[i]);
        hash = mu_hash_words(hash, section.data, section.size);
    }
    return hash;
}

// Snapshots and bodies store these, so they must never change for a file that exists.
static void hash_asset(muster_asset *asset) {
    static const uint32_t motion[] = {MU_TAG_JOINTS,      MU_TAG_MORPHS,        MU_TAG_CLIPS,
                                      MU_TAG_KEY_OFFSETS, MU_TAG_ROTATION_KEYS, MU_TAG_FLOAT_KEYS,
                                      MU_TAG_CONTROLLER};
    static const uint32_t body[] = {MU_TAG_INFO,   MU_TAG_TEXT,    MU_TAG_SOCKETS,
                                    MU_TAG_LEVELS, MU_TAG_ENTRIES, MU_TAG_LINK};
    asset->clip_set_hash = hash_sections(asset, 0, motion, MU_COUNT(motion));
    asset->hash = hash_sections(asset, asset->clip_set_hash, body, MU_COUNT(body));
}

static muster_asset *load(const void *data, size_t size, const muster_asset *clip_set,
                          const muster_allocator *allocator, muster_error *error) {
    mu_file_header header;
    if (!check_header(data, size, &header, error)) {
        return NULL;
    }
    mu_arena arena = mu_arena_make(allocator ? allocator : &(muster_allocator){0});
    muster_asset *asset = MU_NEW(&arena, muster_asset, 1);
    if (!asset) {
        mu_fail_memory(error);
        return NULL;
    }
    asset->arena = arena;
    asset->file = data;
    asset->section_count = header.section_count;
    asset->clip_set = asset;
    mu_loader loader = {.asset = asset, .error = error};
    bool loaded = check_sections(&loader, header.size) && load_text_and_data(&loader) && load_info(&loader) &&
                  mu_load_skeleton(&loader) && mu_load_clips(&loader) && mu_load_levels(&loader) &&
                  mu_load_controller(&loader) && mu_load_locals(&loader);
    if (loaded) {
        hash_asset(asset);
    }
    if (!loaded || !mu_load_link(&loader, clip_set) || !mu_load_bone_shapes(&loader)) {
        muster_asset_destroy(asset);
        return NULL;
    }
    return asset;
}

muster_asset *muster_asset_load(const void *data, size_t size, const muster_allocator *allocator,
                                muster_error *error) {
    return load(data, size, NULL, allocator, error);
}

muster_asset *muster_asset_load_body(const void *data, size_t size, const muster_asset *clip_set,
                                     const muster_allocator *allocator, muster_error *error) {
    if (!clip_set) {
        mu_error_set(error, MUSTER_ERROR_ARGUMENT,
                     "there is no clip set; see why muster_asset_load() failed");
        return NULL;
    }
    return load(data, size, clip_set->clip_set, allocator, error);
}

void muster_asset_destroy(muster_asset *asset) {
    if (asset) {
        mu_arena_clear(&asset->arena);
    }
}
