#include "base/simd/simd.h"
#include "runtime/world/world.h"

#include <string.h>

void *mu_extras_allocate(const muster_world *world, size_t size) {
    void *memory = mu_allocate(&world->arena.allocator, 1, size);
    return memory ? memset(memory, 0, size) : NULL;
}

mu_extras *mu_extras_create(const muster_world *world) {
    mu_extras *extras = mu_extras_allocate(world, sizeof *extras);
    if (extras) {
        extras->first_rider = MUSTER_NONE;
    }
    return extras;
}

void mu_extras_destroy(const muster_world *world, mu_extras *extras) {
    if (extras) {
        void *parts[] = {extras->joint_overrides, extras->ik,   extras->inertia,
                         extras->morph_overrides, extras->ride, extras};
        for (size_t i = 0; i < MU_COUNT(parts); i++) {
            mu_release(&world->arena.allocator, parts[i]);
        }
    }
}

mu_extras *mu_extras_require(const muster_world *world, uint32_t index) {
    mu_extras **extras = MU_CHARACTER_RECORD(world, extras, index);
    *extras = *extras ? *extras : mu_extras_create(world);
    return *extras;
}

// Each pointer must have arrived before what it points to can be asked for.
void mu_extras_prefetch_ahead(const muster_world *world, uint32_t index, uint32_t end) {
    const uint32_t step = 3;
    if (index + 2 * step >= end) {
        return;
    }
    mu_prefetch(mu_extras_at(world, index + 2 * step));
    mu_prefetch(mu_character_at(world, index + 2 * step));
    mu_prefetch(mu_animator_memory(world, index + 2 * step, false));
    const mu_extras *extras = mu_extras_at(world, index + step);
    if (extras && extras->ik) {
        size_t size = sizeof *extras->ik + mu_asset_of(world, index + step)->controller.header.chain_count *
                                               (sizeof(mu_ik_goal) + sizeof(muster_ik_target));
        for (size_t offset = 0; offset < size; offset += MU_CACHE_LINE) {
            mu_prefetch((const char *)extras->ik + offset);
        }
    }
    if (extras && extras->joint_overrides) {
        mu_prefetch(extras->joint_overrides);
        mu_prefetch(&extras->joint_overrides->items->joint);
    }
}

void mu_extras_trim(const muster_world *world, uint32_t index) {
    mu_extras *extras = mu_extras_at(world, index);
    if (extras && !extras->joint_overrides && !extras->ik && !extras->inertia && !extras->morph_overrides &&
        !extras->ride && extras->first_rider == MUSTER_NONE) {
        mu_extras_destroy(world, extras);
        *MU_CHARACTER_RECORD(world, extras, index) = NULL;
    }
}
