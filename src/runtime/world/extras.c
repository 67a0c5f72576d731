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

void mu_extras_trim(const muster_world *world, uint32_t index) {
    mu_extras *extras = mu_extras_at(world, index);
    if (extras && !extras->joint_overrides && !extras->ik && !extras->inertia && !extras->morph_overrides &&
        !extras->ride && extras->first_rider == MUSTER_NONE) {
        mu_extras_destroy(world, extras);
        *MU_CHARACTER_RECORD(world, extras, index) = NULL;
    }
}
