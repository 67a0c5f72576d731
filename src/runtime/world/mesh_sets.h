// The meshes that characters draw: a kind's own, a module's in their place, and overlays on either. hooks.h
// has what modules may do with them.
#ifndef MU_RUNTIME_WORLD_MESH_SETS_H
#define MU_RUNTIME_WORLD_MESH_SETS_H

#include "runtime/world/hooks.h"
#include "runtime/world/skeletons.h"

typedef struct mu_drawn_mesh {
    const muster_mesh *mesh;
    uint64_t id;
    uint64_t vertices_id;
    mu_shared_mesh *shared; // or NULL
    uint32_t first_entry;
} mu_drawn_mesh;

// A socket in model space is its joint's skinning matrix * folded.
typedef struct mu_socket_frame {
    mu_matrix folded;
    uint32_t joint;      // or MUSTER_NONE
    float relative_size; // of a metre on it, at most, over the character's reference size
} mu_socket_frame;

typedef struct mu_mesh_set_level {
    mu_drawn_mesh *meshes;
    uint32_t mesh_count;
    uint32_t entry_count; // without the plan's padding
    mu_shared_plan *shared;
    const mu_matrix **corrections; // per entry of the plan; each may be NULL
    uint32_t palette_size;         // the plan's entries
    uint32_t slot_size;            // in matrices: the palette, then the morph weights, then the tints
    uint32_t row_size;             // of a table of shared poses
    uint32_t size_classes[MUSTER_MAX_LEVELS]; // by shadow level, from its own on
    uint64_t triangle_count;
    bool has_morphs;
    bool has_animated_morphs;
} mu_mesh_set_level;

struct mu_mesh_set {
    // Of a kind's own set: copies from the kind, in one cache line for the sake of items.
    float level_ends[MUSTER_MAX_LEVELS + 2]; // infinity, the screen heights, and zeros
    float item_size;                         // its reference size if it has levels by picture, or else 0
    uint32_t level_count;

    mu_arena arena;
    const muster_asset *asset;
    uint32_t kind;
    uint32_t index;
    uint32_t ref_count;        // characters, combined sets, and the kind or module that made it
    mu_mesh_set_source source; // of a combined set: its base's
    mu_mesh_set_level levels[MUSTER_MAX_LEVELS];
    const mu_socket_frame *sockets; // the kind's, and then one for its origin
    // Of the slot of a character that shares a pose. It holds its tints, and then any morph weights that the
    // set writes.
    uint32_t tint_size, tint_class;
    uint32_t pose_source; // the set whose tables it shares: the kind's own, if that has its palettes
    uint32_t table_count; // with it as their source
    uint64_t first_mesh_id;
    uint32_t mesh_id_count;

    // A combined set is a base with an overlay. The world makes them, and shares them.
    mu_mesh_set *base;
    mu_mesh_set *overlay;
    mu_mesh_set *first_combined; // those that have this one as their base
    mu_mesh_set *next;           // among those, or among the retiring
};

typedef struct mu_mesh_set_store {
    MU_LIST(mu_mesh_set *) list; // NULL where one has gone; batches come in this order
    uint32_t first_free;         // or earlier
    mu_mesh_set *retiring;
    uint64_t next_mesh_id;
} mu_mesh_set_store;

mu_mesh_set *mu_mesh_set_create_own(muster_world *world, uint32_t kind);
void mu_mesh_set_destroy(muster_world *world, mu_mesh_set *mesh_set);

// Destroys the modules' sets that lost their last reference before this frame.
void mu_mesh_sets_retire(muster_world *world);

// The character takes a reference of its own.
void mu_character_assign_mesh_set(muster_world *world, uint32_t index, mu_mesh_set *mesh_set);

#endif
