// MusterCrowd: a Muster world, whose frames addons/muster/internal/renderer.gd draws.
#ifndef MUSTER_GODOT_CROWD_H
#define MUSTER_GODOT_CROWD_H

#include "classes.h"
#include "transforms.h"

// The properties that C reads, which come first in the table. The renderer reads the rest.
enum {
    ASSET,
    LOD_HYSTERESIS,
    ANIMATION_LOD_DISTANCE,
    SHARED_POSE_ERROR,
    TRIANGLE_BUDGET,
    USE_THREADS
};

// What a version of an asset is made from.
typedef struct asset_source {
    gd_variant bytes;
    muster_kind clip_set;
    float animation_lod_distance;
} asset_source;

// One version of a MusterAsset, which the world may still use.
typedef struct loaded_asset {
    gd_variant resource;
    gd_variant clip_set; // the MusterAsset whose clips it plays, or nil
    gd_variant bytes;
    float animation_lod_distance;
    muster_asset *asset;
    muster_kind kind;
    asset_source tried; // its own, or that of a later version which failed to load
    bool is_prepared;   // otherwise it goes with its last character
    bool is_replaced;
} loaded_asset;

// What an item is attached to, as handles.
typedef struct carried_item {
    int64_t item;
    int64_t carrier;
} carried_item;

typedef struct crowd {
    instance base;
    muster_world *world; // made on first use, since the editor makes instances just to read their defaults
    loaded_asset *assets;
    size_t asset_count;
    carried_item *carried; // by the item's index
    size_t carried_count;
    bool has_orphans; // a carrier has gone since the last frame
    bool is_advancing;
    bool is_evaluated; // and not yet committed
    uint32_t spawn_count;
    gd_variant default_asset; // the `asset` property before its latest change
    gd_variant renderer;
    gd_variant mesh_needs;     // a Dictionary from mesh id to the mesh_needs of mesh_data.h, as a Vector3i
    gd_variant page;           // bytes on their way to the frame's texture
    struct gathered *gathered; // per matrix of the frame's palettes
    size_t gathered_count;
    uint32_t gather_count;
    uint64_t upload_bytes;
} crowd;

extern const method_row character_methods[];
extern const method_row animation_methods[];
extern const method_row equipment_methods[];
extern const method_row outfit_methods[];
extern const method_row query_methods[];
extern const method_row crowd_signals[];

// crowd.c

muster_world *world_of(method_call *call);

// handles.c: a handle is one int, whatever it names. 0 names nothing.

typedef enum handle_type {
    CHARACTER,
    ITEM,
    GARMENT
} handle_type;

int64_t pack_handle(handle_type type, uint32_t index, uint32_t generation);
gd_variant from_character(muster_character character);
handle_type type_of(int64_t handle);

// These give a zero handle for one of another type.
muster_character to_character(int64_t handle);
muster_item to_item(int64_t handle);
muster_garment to_garment(int64_t handle);

// Whether it names a character or an item that is in the world.
bool is_alive(const crowd *self, int64_t handle);

// The rest read an argument. If it is wrong they fail the call, and give what Muster refuses.

handle_type type_at(const method_call *call, int index);
muster_character character_at(method_call *call, int index);
muster_item item_at(method_call *call, int index);

// An int, clamped to 32 bits, so that one which is far too large stays so.
int32_t int_at(const method_call *call, int index);

// A PackedInt64Array, in scratch memory.
muster_character *characters_at(method_call *call, int index, uint32_t *count);

// The index of a name in the asset of a kind.
uint32_t name_at(method_call *call, int index, muster_kind kind, muster_name_type type);

// The same in the asset of the character that is the first argument.
uint32_t own_name_at(method_call *call, int index, muster_name_type type);

// Fails the call with the world's error unless `ok`. Gives whether the call has succeeded so far.
gd_variant check(method_call *call, bool ok);

// kinds.c

bool is_same_kind(muster_kind a, muster_kind b);

// Prepares a MusterAsset if need be. Nil stands for the crowd's own.
muster_kind kind_of_resource(method_call *call, gd_variant resource);

// Nil if the kind is gone.
gd_variant resource_of_kind(const crowd *self, muster_kind kind);
void release_resource(crowd *self, gd_variant resource);

// Between frames: moves characters to assets that were reloaded, and frees those that nothing uses.
void update_kinds(method_call *call);

// After the world is destroyed.
void free_kinds(crowd *self);

// equipment.c

void despawn_orphans(crowd *self);

// events.c

// Emits a signal. False if a handler has freed the crowd, which must then be left alone.
bool emit(GDObjectInstanceID id, const gd_variant *signal_and_arguments, size_t count);

// Emits `advanced`, and then the events. Handlers may change the world, so call it when nothing else needs
// the frame. False as for emit().
bool emit_events(method_call *call);

// draw.c

// Frees what the frame retires, and draws it if the crowd is visible.
void draw_frame(crowd *self);

#endif
