// Asking a world what it holds, and where.
#ifndef MUSTER_QUERY_H
#define MUSTER_QUERY_H

#include "muster/equipment.h"

#ifdef __cplusplus
extern "C" {
#endif

// Whether the handle names something that is in the world. Any value is safe to ask about.
MUSTER_API bool muster_character_is_valid(const muster_world *world, muster_character character);
MUSTER_API bool muster_item_is_valid(const muster_world *world, muster_item item);
MUSTER_API bool muster_kind_is_valid(const muster_world *world, muster_kind kind);

// Each returns how many there are, and writes up to `capacity` of them, in order of index. The items of
// outfits are the world's own, and are left out.
MUSTER_API uint32_t muster_list_characters(const muster_world *world, muster_character *characters,
                                           uint32_t capacity);
MUSTER_API uint32_t muster_list_items(const muster_world *world, muster_item *items, uint32_t capacity);
MUSTER_API uint32_t muster_list_kinds(const muster_world *world, muster_kind *kinds, uint32_t capacity);

// In world space. This struct will not grow.
typedef struct muster_bounds {
    muster_vec3 min, max;
} muster_bounds;

// The box around the sphere that the character is culled by, which holds every pose and all its items.
MUSTER_API bool muster_get_bounds(const muster_world *world, muster_character character,
                                  muster_bounds *bounds);

// The box around all characters and dropped items. False if there are none.
MUSTER_API bool muster_get_world_bounds(const muster_world *world, muster_bounds *bounds);

// This struct will not grow.
typedef struct muster_ray {
    muster_vec3 origin;
    muster_vec3 direction;   // of any length but zero
    float max_distance;      // metres; may be infinite
    muster_character ignore; // such as the shooter; may be zero
} muster_ray;

typedef struct muster_hit {
    uint32_t size;
    muster_character character;
    uint32_t joint; // MUSTER_NONE for a mesh that follows none
    float distance;
    muster_vec3 position;
} muster_hit;

// Finds the nearest bone that the ray meets, in the poses of the latest evaluation, drawn or not. A bone is
// a capsule that is fitted to its skin. False for a miss. `size` is the size of the caller's struct.
MUSTER_API bool muster_pick(muster_world *world, const muster_ray *ray, muster_hit *hit, size_t size);

#ifdef __cplusplus
}
#endif

#endif
