// A crowd opens each MusterAsset's bytes for itself, and holds them, so the resource may change at any time.
#include "crowd.h"

#include <math.h>
#include <string.h>

#define ANIMATION_BANDS 4 // each reaches twice as far as the one before, at half the rate
#define UNSEEN_INTERVAL 16

bool is_same_kind(muster_kind a, muster_kind b) {
    return a.index == b.index && a.generation == b.generation;
}

static loaded_asset *find_current(const crowd *self, gd_variant resource) {
    for (loaded_asset *each = self->assets; each < self->assets + self->asset_count; each++) {
        if (!each->is_replaced && gd_to_object(each->resource) == gd_to_object(resource)) {
            return each;
        }
    }
    return NULL;
}

static bool prepare(method_call *call, loaded_asset *loaded) {
    muster_animation_lod lod;
    muster_animation_lod_init(&lod, sizeof lod);
    float distance = loaded->animation_lod_distance;
    lod.band_count = ANIMATION_BANDS;
    for (uint32_t i = 0; i + 1 < ANIMATION_BANDS; i++) {
        lod.distances[i] = distance * (float)(1U << i);
        lod.intervals[i + 1] = 2U << i;
    }
    lod.hysteresis = distance / 20;
    lod.unseen_interval = UNSEEN_INTERVAL;
    muster_error error;
    muster_kind kind = muster_prepare(world_of(call), loaded->asset, distance > 0 ? &lod : NULL, &error);
    loaded->is_prepared = kind.generation != 0;
    loaded->kind = loaded->is_prepared ? kind : loaded->kind;
    if (!loaded->is_prepared) {
        fail(call, "%s: %s", asset_label(loaded->resource), error.message);
    }
    return loaded->is_prepared;
}

// Anything but a distance stands for the asset's own setting.
static float animation_lod_distance(const crowd *self) {
    float distance = gd_to_float(self->base.properties[ANIMATION_LOD_DISTANCE]);
    return distance > 0 && isfinite(distance * (1U << ANIMATION_BANDS)) ? distance : 0;
}

static asset_source present_source(const crowd *self, const loaded_asset *loaded) {
    const loaded_asset *clip_set = find_current(self, loaded->clip_set);
    return (asset_source){gd_call(loaded->resource, "get_data"), clip_set ? clip_set->kind : (muster_kind){0},
                          animation_lod_distance(self)};
}

static void note_source(const crowd *self, loaded_asset *loaded) {
    asset_source source = present_source(self, loaded);
    gd_store(&loaded->tried.bytes, source.bytes);
    loaded->tried.clip_set = source.clip_set;
    loaded->tried.animation_lod_distance = source.animation_lod_distance;
}

// For a body that was baked with --clip-set.
static bool open_body(method_call *call, loaded_asset *loaded, gd_variant own) {
    const char *label = asset_label(loaded->resource);
    const char *cure =
        "set the crowd's `asset` to the clip set that it was baked with, and give this one to spawn()";
    muster_asset_destroy(loaded->asset);
    loaded->asset = NULL;
    if (!gd_to_object(own) || gd_to_object(own) == gd_to_object(loaded->resource)) {
        fail(call, "%s has no clips of its own; %s", label, cure);
        return false;
    }
    muster_error error;
    muster_allocator allocator = gd_allocator();
    const muster_asset *clips = muster_get_asset(world_of(call), kind_of_resource(call, own));
    size_t size = gd_size(loaded->bytes);
    loaded->clip_set = own;
    loaded->asset =
        clips ? muster_asset_load_body(gd_elements(loaded->bytes), size, clips, &allocator, &error) : NULL;
    if (clips && !loaded->asset) {
        fail(call, "%s: %s; %s", label, error.message, cure);
    }
    return loaded->asset != NULL;
}

// `clip_set` is used only if the asset has no clips of its own.
static muster_kind load(method_call *call, gd_variant resource, gd_variant clip_set) {
    crowd *self = call->self;
    loaded_asset loaded = {resource, .bytes = gd_call(resource, "get_data"),
                           .animation_lod_distance = animation_lod_distance(self)};
    muster_error error = {.message = "it has no data; load a .muster file"};
    muster_allocator allocator = gd_allocator();
    size_t size = gd_size(loaded.bytes);
    loaded.asset = size ? muster_asset_load(gd_elements(loaded.bytes), size, &allocator, &error) : NULL;
    if (!loaded.asset) {
        fail(call, "%s: %s", asset_label(resource), error.message);
        return (muster_kind){0};
    }
    if ((muster_asset_get_info(loaded.asset)->needs_clip_set && !open_body(call, &loaded, clip_set)) ||
        !prepare(call, &loaded)) {
        muster_asset_destroy(loaded.asset);
        return (muster_kind){0};
    }
    self->assets = gd_resize(self->assets, (self->asset_count + 1) * sizeof *self->assets);
    loaded_asset *added = &self->assets[self->asset_count++];
    *added = loaded;
    added->resource = added->clip_set = added->bytes = GD_NIL;
    gd_store(&added->clip_set, loaded.clip_set);
    gd_store(&added->resource, loaded.resource);
    gd_store(&added->bytes, loaded.bytes);
    note_source(self, added);
    return loaded.kind;
}

gd_variant resource_of_kind(const crowd *self, muster_kind kind) {
    for (size_t i = 0; i < self->asset_count; i++) {
        if (is_same_kind(self->assets[i].kind, kind)) {
            return gd_copy(self->assets[i].resource);
        }
    }
    return GD_NIL;
}

static void release(crowd *self, loaded_asset *loaded) {
    if (loaded && loaded->is_prepared) {
        muster_release(self->world, loaded->kind);
        loaded->is_prepared = false;
    }
}

void release_resource(crowd *self, gd_variant resource) {
    release(self, find_current(self, resource));
}

static bool is_outdated(const crowd *self, const loaded_asset *loaded) {
    asset_source source = present_source(self, loaded);
    // Godot copies an array on writing, and this one is held, so other bytes are at another address.
    return gd_elements(source.bytes) != gd_elements(loaded->tried.bytes) ||
           !is_same_kind(source.clip_set, loaded->tried.clip_set) ||
           source.animation_lod_distance != loaded->tried.animation_lod_distance;
}

static void move_characters(method_call *call, muster_kind from, muster_kind to) {
    muster_world *world = world_of(call);
    uint32_t count = muster_list_characters(world, NULL, 0);
    muster_character *characters = gd_scratch(count, sizeof *characters);
    muster_list_characters(world, characters, count);
    bool has_wardrobe = muster_get_wardrobe(world, to) != NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (is_same_kind(muster_get_kind(world, characters[i]), from)) {
            check(call, muster_set_kind(world, characters[i], to) &&
                            (!has_wardrobe || muster_refresh_outfit(world, characters[i])));
        }
    }
}

// A failure is logged once, and the old version stays until its source changes again.
static void reload(method_call call, size_t index) {
    crowd *self = call.self;
    note_source(self, &self->assets[index]); // or two that name each other as clip sets would never end
    loaded_asset old = self->assets[index];
    muster_kind kind =
        load(&call, old.resource, gd_to_object(old.clip_set) ? old.clip_set : self->base.properties[ASSET]);
    if (kind.generation == 0) {
        note_source(self, &self->assets[index]);
        return;
    }
    self->assets[index].is_replaced = true;
    move_characters(&call, old.kind, kind);
    release(self, &self->assets[index]);
    if (!old.is_prepared) {
        release_resource(self, old.resource);
    }
}

muster_kind kind_of_resource(method_call *call, gd_variant resource) {
    crowd *self = call->self;
    resource = gd_to_object(resource) ? resource : self->base.properties[ASSET];
    if (!gd_to_object(resource)) {
        fail(call, "there is no asset; set the crowd's `asset` to a .muster file, or give one to this call");
    }
    if (call->failed) {
        return (muster_kind){0};
    }
    loaded_asset *loaded = find_current(self, resource);
    if (loaded && !self->is_advancing && is_outdated(self, loaded)) {
        reload(*call, (size_t)(loaded - self->assets));
        loaded = find_current(self, resource);
    }
    if (!loaded) {
        return load(call, resource, self->base.properties[ASSET]);
    }
    return loaded->is_prepared || prepare(call, loaded) ? loaded->kind : (muster_kind){0};
}

static void unload(crowd *self, size_t index) {
    loaded_asset gone = self->assets[index];
    memmove(self->assets + index, self->assets + index + 1, (--self->asset_count - index) * sizeof gone);
    muster_asset_destroy(gone.asset);
    gd_store(&gone.bytes, GD_NIL);
    gd_store(&gone.tried.bytes, GD_NIL);
    gd_store(&gone.clip_set, GD_NIL);
    gd_store(&gone.resource, GD_NIL);
}

// A body comes after the clip set that it uses in the array, so it is destroyed first.
void update_kinds(method_call *call) {
    crowd *self = call->self;
    for (size_t i = 0, count = self->asset_count; i < count; i++) {
        if (!self->assets[i].is_replaced && is_outdated(self, &self->assets[i])) {
            reload(*call, i);
        }
    }
    for (size_t i = self->asset_count; i-- > 0;) {
        if (muster_get_asset_state(self->world, self->assets[i].asset) == MUSTER_ASSET_RELEASED) {
            unload(self, i);
        }
    }
}

void free_kinds(crowd *self) {
    while (self->asset_count > 0) {
        unload(self, self->asset_count - 1);
    }
    gd_free(self->assets);
}
