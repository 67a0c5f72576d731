#include "runtime/snapshot/saved_extras.h"

typedef struct saved_overrides {
    uint32_t count;
    float span, shift, growth;
} saved_overrides;

typedef struct saved_override {
    uint32_t joint;
    mu_transform local;
} saved_override;

// The public struct may grow, and the snapshot must not.
#define TARGET_SIZE 72
_Static_assert(offsetof(muster_ik_target, normal) + sizeof(muster_vec3) == TARGET_SIZE, "as in version 1");
_Static_assert(sizeof(mu_ik_goal) == 64 && sizeof(mu_inertial_offset) == 32 && sizeof(mu_inertia) == 12 &&
                   sizeof(mu_ride) == 112,
               "a change to one of these needs a new MU_SNAPSHOT_VERSION");

static void save_overrides(mu_snapshot_writer *writer, const mu_joint_overrides *overrides) {
    saved_overrides saved = {overrides->count, overrides->span, overrides->shift, overrides->growth};
    mu_snapshot_write(writer, &saved, sizeof saved);
    for (uint32_t i = 0; i < overrides->count; i++) {
        saved_override one = {overrides->items[i].joint, overrides->items[i].local};
        mu_snapshot_write(writer, &one, sizeof one);
    }
}

static void save_ik(mu_snapshot_writer *writer, const muster_asset *asset, const mu_ik_state *ik) {
    mu_snapshot_write(writer, &ik->span, sizeof ik->span);
    for (uint32_t i = 0; i < asset->controller.header.chain_count; i++) {
        mu_snapshot_write(writer, &ik->targets[i], TARGET_SIZE);
        mu_snapshot_write(writer, &ik->goals[i], sizeof ik->goals[i]);
    }
}

void mu_save_extras(mu_snapshot_writer *writer, const muster_world *world, uint32_t index) {
    mu_character_state state = mu_character_at(world, index)->state;
    const mu_extras *extras = mu_extras_at(world, index);
    const muster_asset *asset = mu_asset_of(world, index);
    if (state.has_joint_overrides) {
        save_overrides(writer, extras->joint_overrides);
    }
    if (state.has_morph_overrides) {
        mu_snapshot_write(writer, extras->morph_overrides, asset->info.morph_count * sizeof(float));
    }
    if (state.has_ik) {
        save_ik(writer, asset, extras->ik);
    }
    if (state.has_inertia) {
        mu_snapshot_write(writer, extras->inertia, mu_inertia_size(asset));
    }
    if (state.rides) {
        mu_ride ride = *extras->ride;
        ride.next_rider = MUSTER_NONE;
        mu_snapshot_write(writer, &ride, sizeof ride);
    }
}

static bool is_allocated(const mu_snapshot_reader *reader, const void *memory) {
    return memory || mu_fail_memory(&reader->world->error);
}

static bool read_overrides(mu_snapshot_reader *reader, const muster_asset *asset, mu_extras *extras) {
    saved_overrides saved;
    if (!mu_snapshot_read(reader, &saved, sizeof saved) ||
        !mu_snapshot_expect(reader, saved.count <= asset->info.joint_count && saved.span >= 0 &&
                                        saved.shift >= 0 && saved.growth >= 1 &&
                                        isfinite(saved.span + saved.shift + saved.growth))) {
        return false;
    }
    mu_joint_overrides *overrides = extras->joint_overrides = mu_overrides_create(reader->world, saved.count);
    if (!is_allocated(reader, overrides)) {
        return false;
    }
    for (uint32_t i = 0; i < saved.count; i++) {
        saved_override one;
        if (!mu_snapshot_read(reader, &one, sizeof one) ||
            !mu_snapshot_expect(reader,
                                one.joint < asset->info.joint_count && mu_is_valid_transform(&one.local))) {
            return false;
        }
        mu_overrides_set(overrides, asset, one.joint, &one.local);
    }
    overrides->span = saved.span;
    overrides->shift = saved.shift;
    overrides->growth = saved.growth;
    return true;
}

static bool read_morphs(mu_snapshot_reader *reader, const muster_asset *asset, mu_extras *extras) {
    uint32_t count = asset->info.morph_count;
    if (!mu_snapshot_expect(reader, count > 0)) {
        return false;
    }
    extras->morph_overrides = mu_extras_allocate(reader->world, count * sizeof(float));
    bool valid = is_allocated(reader, extras->morph_overrides) &&
                 mu_snapshot_read(reader, extras->morph_overrides, count * sizeof(float));
    for (uint32_t i = 0; valid && i < count; i++) {
        valid = mu_snapshot_expect(reader, !isinf(extras->morph_overrides[i]));
    }
    return valid;
}

static bool is_valid_goal(const mu_ik_chain *chain, const mu_ik_goal *goal) {
    return mu_floats_are_finite(goal, sizeof *goal) && goal->weight >= 0 && goal->weight <= 1 &&
           (goal->place == MU_GOAL_AT_POSITION || goal->place == MU_GOAL_ON_GROUND ||
            (goal->place == MU_GOAL_AT_ANCHOR && chain->anchor != MU_NO_INDEX));
}

static bool read_ik(mu_snapshot_reader *reader, const muster_asset *asset, mu_extras *extras) {
    mu_ik_state *ik = extras->ik = mu_ik_state_create(reader->world, asset);
    bool valid = is_allocated(reader, ik) && mu_snapshot_read(reader, &ik->span, sizeof ik->span) &&
                 mu_snapshot_expect(reader, ik->span >= 0 && isfinite(ik->span));
    for (uint32_t i = 0; valid && i < asset->controller.header.chain_count; i++) {
        const mu_ik_chain *chain = &asset->controller.chains[i];
        const muster_ik_target *target = &ik->targets[i];
        valid = mu_snapshot_read(reader, &ik->targets[i], TARGET_SIZE) &&
                mu_snapshot_read(reader, &ik->goals[i], sizeof ik->goals[i]) &&
                mu_snapshot_expect(reader, (target->weight == 0 || !mu_find_target_error(chain, target)) &&
                                               is_valid_goal(chain, &ik->goals[i]));
        ik->shows |= ik->goals[i].weight > 0;
    }
    return valid;
}

static bool read_inertia(mu_snapshot_reader *reader, const muster_asset *asset, mu_extras *extras) {
    size_t size = mu_inertia_size(asset);
    if (!mu_snapshot_has_room(reader, 1, size)) {
        return false;
    }
    mu_inertia *inertia = extras->inertia = mu_extras_allocate(reader->world, size);
    return is_allocated(reader, inertia) && mu_snapshot_read(reader, inertia, size) &&
           mu_snapshot_expect(reader, mu_floats_are_finite(inertia, size) && inertia->duration >= 0 &&
                                          inertia->age >= 0 && inertia->shown_age >= 0);
}

static bool read_ride(mu_snapshot_reader *reader, mu_extras *extras) {
    mu_ride *ride = extras->ride = mu_extras_allocate(reader->world, sizeof *ride);
    return is_allocated(reader, ride) && mu_snapshot_read(reader, ride, sizeof *ride) &&
           mu_snapshot_expect(reader, mu_floats_are_finite(&ride->offset, sizeof ride->offset) &&
                                          mu_floats_are_finite(&ride->in_model, sizeof ride->in_model));
}

bool mu_read_extras(mu_snapshot_reader *reader, const muster_asset *asset, mu_character_state state,
                    mu_extras **extras) {
    if (!state.has_joint_overrides && !state.has_morph_overrides && !state.has_ik && !state.has_inertia &&
        !state.rides) {
        return true;
    }
    *extras = mu_extras_create(reader->world);
    return is_allocated(reader, *extras) &&
           (!state.has_joint_overrides || read_overrides(reader, asset, *extras)) &&
           (!state.has_morph_overrides || read_morphs(reader, asset, *extras)) &&
           (!state.has_ik || read_ik(reader, asset, *extras)) &&
           (!state.has_inertia || read_inertia(reader, asset, *extras)) &&
           (!state.rides || read_ride(reader, *extras));
}
