// Where characters are: moves, root motion, and shifting the origin.
#include "runtime/controller/root_motion.h"
#include "runtime/world/world.h"

#define MIN_ROTATION_LENGTH_SQUARED 1e-12F // a shorter quaternion's direction is rounding error
#define UNIT_TOLERANCE 1e-6F // of the squared length: normalising would only change the host's last bits

bool mu_accept_transform(muster_world *world, const muster_transform *given, mu_transform *transform) {
    if (!given) {
        *transform = mu_transform_identity();
        return true;
    }
    float length_squared = mu_quat_dot(given->rotation, given->rotation);
    float sum = mu_dot(given->translation, given->translation) + mu_dot(given->scale, given->scale);
    if (!isfinite(sum + length_squared) || length_squared < MIN_ROTATION_LENGTH_SQUARED) {
        return MU_REFUSE(world, "a transform must be finite, with a rotation that is not zero");
    }
    *transform = *given;
    if (fabsf(length_squared - 1) > UNIT_TOLERANCE) {
        transform->rotation = mu_quat_normalize(given->rotation);
    }
    return true;
}

void mu_character_move(const muster_world *world, uint32_t index, const mu_transform *transform) {
    mu_character *character = mu_character_at(world, index);
    if (!character->requests.moved) {
        *MU_CHARACTER_RECORD(world, previous, index) = character->transform;
        character->requests.moved = true;
    }
    character->transform = *transform;
}

static void add_exactly(float *position, float *residual, float step) {
    double sum = (double)*position + *residual + step;
    *position = (float)sum;
    *residual = (float)(sum - *position);
}

static void add_step(mu_vec3 *position, mu_vec3 *residual, mu_vec3 step) {
    add_exactly(&position->x, &residual->x, step.x);
    add_exactly(&position->y, &residual->y, step.y);
    add_exactly(&position->z, &residual->z, step.z);
}

static bool is_moved_by_clips(const mu_character *character) {
    return character->state.root_motion == MUSTER_ROOT_MOTION_APPLY && !character->state.rides;
}

void mu_character_use_root_motion(const muster_world *world, uint32_t index, mu_root_motion motion) {
    mu_character *character = mu_character_at(world, index);
    mu_root_state *root = mu_root_state_at(world, index);
    if (character->state.root_motion == MUSTER_ROOT_MOTION_KEEP) {
        root->kept = mu_root_motion_chain(root->kept, motion);
    } else if (is_moved_by_clips(character) && (motion.x != 0 || motion.z != 0 || motion.turn != 0)) {
        mu_transform moved = character->transform;
        add_step(&moved.translation, &root->residual, mu_root_motion_apply(motion, &moved));
        mu_character_move(world, index, &moved);
    }
}

mu_transform mu_character_present_transform(const muster_world *world, uint32_t index) {
    const mu_character *character = mu_character_at(world, index);
    if (character->state.rides) {
        return mu_rider_present_transform(world, index);
    }
    mu_transform present = character->transform;
    if (is_moved_by_clips(character) && mu_character_lags(world, character)) {
        mu_animator_copy copy;
        mu_root_motion motion;
        mu_vec3 residual = mu_root_state_at(world, index)->residual;
        mu_present_animator(world, index, &copy, &motion);
        add_step(&present.translation, &residual, mu_root_motion_apply(motion, &present));
    }
    return present;
}

// The steps of skipped frames were taken from the old transform. A host that only turns the character gives
// its position back as it read it, which keeps the residual.
static bool prepare_move(muster_world *world, muster_character handle, const muster_transform *given,
                         mu_transform *transform) {
    const mu_character *character = mu_character_require(world, handle);
    if (!character || !mu_accept_transform(world, given, transform)) {
        return false;
    }
    if (character->state.rides) {
        return MU_REFUSE(world, "the character rides another; move that one, or call muster_dismount()");
    }
    if (!is_moved_by_clips(character)) {
        return true;
    }
    if (!mu_character_catch_up(world, handle.index)) {
        return false;
    }
    mu_vec3 *residual = &mu_root_state_at(world, handle.index)->residual;
    mu_vec3 now = character->transform.translation;
    *residual = mu_v3(transform->translation.x == now.x ? residual->x : 0,
                      transform->translation.y == now.y ? residual->y : 0,
                      transform->translation.z == now.z ? residual->z : 0);
    return true;
}

bool muster_move(muster_world *world, muster_character handle, const muster_transform *transform) {
    mu_transform to_world;
    if (!prepare_move(world, handle, transform, &to_world)) {
        return false;
    }
    mu_character_move(world, handle.index, &to_world);
    return true;
}

bool muster_teleport(muster_world *world, muster_character handle, const muster_transform *transform) {
    mu_transform to_world;
    if (!prepare_move(world, handle, transform, &to_world)) {
        return false;
    }
    mu_character_at(world, handle.index)->transform = to_world;
    mu_character_at(world, handle.index)->requests.teleported = true;
    return true;
}

bool muster_get_transform(const muster_world *world, muster_character handle, muster_transform *transform) {
    if (!mu_character_find(world, handle)) {
        return false;
    }
    *transform = mu_character_present_transform(world, handle.index);
    return true;
}

bool muster_set_root_motion(muster_world *world, muster_character handle, muster_root_motion_mode mode) {
    mu_character *character = mu_character_require(world, handle);
    if (!character) {
        return false;
    }
    if ((uint32_t)mode > MUSTER_ROOT_MOTION_KEEP) {
        return MU_REFUSE(world, "there is no root motion mode %d", (int)mode);
    }
    if (character->state.root_motion == (uint32_t)mode) {
        return true;
    }
    if (!mu_character_reserve_root_state(world, handle.index) ||
        !mu_character_catch_up(world, handle.index)) {
        return false;
    }
    character->state.root_motion = mode & 3;
    mu_root_state_at(world, handle.index)->residual = mu_v3(0, 0, 0);
    return true;
}

bool muster_take_root_motion(muster_world *world, muster_character handle, muster_transform *motion) {
    const mu_character *character = mu_character_require(world, handle);
    if (!character) {
        return false;
    }
    if (character->state.root_motion != MUSTER_ROOT_MOTION_KEEP) {
        return MU_REFUSE(world, "the character keeps no root motion; set MUSTER_ROOT_MOTION_KEEP first");
    }
    if (!mu_character_catch_up(world, handle.index)) {
        return false;
    }
    mu_root_state *root = mu_root_state_at(world, handle.index);
    *motion = mu_transform_identity();
    mu_vec3 step = mu_root_motion_apply(root->kept, motion);
    motion->translation = step;
    root->kept = (mu_root_motion){0};
    return true;
}

static void shift_character(const muster_world *world, uint32_t index, mu_vec3 shift) {
    mu_character *character = mu_character_at(world, index);
    mu_vec3 none = {0, 0, 0};
    add_step(&character->transform.translation,
             is_moved_by_clips(character) ? &mu_root_state_at(world, index)->residual : &none, shift);
    mu_transform *previous = MU_CHARACTER_RECORD(world, previous, index);
    previous->translation = mu_add(previous->translation, shift);
    if (character->state.has_ik) {
        mu_character_shift_targets(world, index, shift);
    }
}

bool muster_shift_origin(muster_world *world, muster_vec3 origin) {
    if (!isfinite(mu_dot(origin, origin))) {
        return MU_REFUSE(world, "an origin must be finite");
    }
    mu_vec3 shift = mu_scale(origin, -1);
    for (uint32_t index = 0; index < mu_pool_end(&world->characters.pool); index++) {
        if (mu_character_at(world, index)->state.alive) {
            shift_character(world, index, shift);
        }
    }
    for (uint32_t i = 0; i < world->views.count; i++) {
        world->views.frustums[i].position = mu_add(world->views.frustums[i].position, shift);
    }
    return true;
}
