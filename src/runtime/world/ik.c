#include "base/sized.h"
#include "runtime/world/world.h"

static const muster_ik_target default_target = {
    .space = MUSTER_SPACE_WORLD, .weight = 1, .rotation = {0, 0, 0, 1}};

void muster_ik_target_init(muster_ik_target *target, size_t size) {
    mu_sized_write(target, size, &default_target, sizeof default_target);
}

mu_ik_state *mu_ik_state_create(const muster_world *world, const muster_asset *asset) {
    size_t count = asset->controller.header.chain_count;
    mu_ik_state *ik =
        mu_extras_allocate(world, sizeof *ik + count * (sizeof(mu_ik_goal) + sizeof(muster_ik_target)));
    if (ik) {
        ik->targets = (muster_ik_target *)(ik->goals + count);
    }
    return ik;
}

static bool is_fraction(float value) {
    return value >= 0 && value <= 1;
}

static bool is_on_ground(const muster_ik_target *target) {
    return mu_dot(target->normal, target->normal) > 0;
}

const char *mu_find_target_error(const mu_ik_chain *chain, const muster_ik_target *target) {
    float rotation = mu_quat_dot(target->rotation, target->rotation);
    if (!isfinite(mu_dot(target->position, target->position) + mu_dot(target->pole, target->pole) +
                  mu_dot(target->normal, target->normal) + rotation) ||
        (target->rotation_weight > 0 && rotation == 0)) {
        return "must be finite, with a rotation that is not zero";
    }
    if (!is_fraction(target->weight) || !is_fraction(target->pole_weight) ||
        !is_fraction(target->rotation_weight)) {
        return "needs weights from 0 to 1";
    }
    if ((uint32_t)target->space > MUSTER_SPACE_WORLD) {
        return "is in no space that there is";
    }
    if (target->space == MUSTER_SPACE_LOCAL && (chain->anchor == MU_NO_INDEX || is_on_ground(target))) {
        return "in local space needs a chain with a \"socket\", and no normal";
    }
    return NULL;
}

static float nearest_view_distance(const muster_world *world, mu_vec3 position) {
    float nearest = INFINITY;
    for (uint32_t i = 0; world->poses && i < world->views.count; i++) {
        if (world->views.frustums[i].chooses_lod) {
            nearest = MU_MIN(nearest, mu_distance(world->views.frustums[i].position, position));
        }
    }
    return nearest < INFINITY ? nearest : 0;
}

// What all of a character's goals need.
typedef struct aimer {
    const muster_asset *asset;
    const mu_transform *transform;
    mu_matrix to_model; // for vectors: subtracting the position first keeps the precision far from the origin
    bool is_collapsed;
    float distance;
} aimer;

static aimer make_aimer(const muster_world *world, uint32_t index) {
    const mu_transform *transform = &mu_character_at(world, index)->transform;
    aimer work = {.asset = mu_asset_of(world, index),
                  .transform = transform,
                  .distance = nearest_view_distance(world, transform->translation)};
    mu_vec3 scale = transform->scale;
    mu_vec3 inverse = {1 / scale.x, 1 / scale.y, 1 / scale.z};
    work.is_collapsed = !isfinite(mu_dot(inverse, inverse));
    mu_matrix turn = mu_matrix_from_transform(&(mu_transform){{0, 0, 0}, transform->rotation, inverse});
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            work.to_model.m[row][column] = turn.m[column][row];
        }
    }
    return work;
}

static void take_to_model(const aimer *work, mu_ik_goal *goal) {
    goal->position = mu_matrix_vector(&work->to_model, mu_sub(goal->position, work->transform->translation));
    goal->pole = mu_matrix_vector(&work->to_model, mu_sub(goal->pole, work->transform->translation));
    if (goal->place == MU_GOAL_ON_GROUND) {
        goal->x_axis = mu_matrix_normal(&work->to_model, goal->x_axis);
    } else if (goal->rotation_weight > 0) {
        goal->x_axis = mu_matrix_vector(&work->to_model, goal->x_axis);
        goal->y_axis = mu_matrix_vector(&work->to_model, goal->y_axis);
    }
}

static void take_to_anchor(const aimer *work, const mu_ik_chain *chain, mu_ik_goal *goal) {
    mu_matrix folded =
        mu_matrix_multiply(&work->asset->folded_joints[chain->anchor].frame, &chain->anchor_offset);
    goal->position = mu_matrix_point(&folded, goal->position);
    goal->pole = mu_matrix_point(&folded, goal->pole);
    goal->x_axis = mu_matrix_vector(&folded, goal->x_axis);
    goal->y_axis = mu_matrix_vector(&folded, goal->y_axis);
    goal->place = MU_GOAL_AT_ANCHOR;
}

static mu_ik_goal goal_of(const aimer *work, const mu_ik_chain *chain, const muster_ik_target *target) {
    float kept =
        work->distance <= chain->fade_start
            ? 1
            : (chain->fade_end - work->distance) / MU_MAX(chain->fade_end - chain->fade_start, MU_TINY);
    if (!(target->weight * kept > 0) || work->is_collapsed) {
        return (mu_ik_goal){0};
    }
    mu_ik_goal goal = {.position = target->position,
                       .weight = target->weight * kept,
                       .pole = target->pole,
                       .pole_weight = target->pole_weight};
    if (is_on_ground(target)) {
        goal.x_axis = mu_normalize(target->normal);
        goal.place = MU_GOAL_ON_GROUND;
    } else if (target->rotation_weight > 0) {
        mu_quat rotation = mu_quat_normalize(target->rotation);
        goal.x_axis = mu_quat_rotate(rotation, mu_v3(1, 0, 0));
        goal.y_axis = mu_quat_rotate(rotation, mu_v3(0, 1, 0));
        goal.rotation_weight = target->rotation_weight;
    }
    if (target->space == MUSTER_SPACE_WORLD) {
        take_to_model(work, &goal);
    } else if (target->space == MUSTER_SPACE_LOCAL) {
        take_to_anchor(work, chain, &goal);
    }
    if (goal.place == MU_GOAL_ON_GROUND && goal.x_axis.y < 0) { // a plane has two normals
        goal.x_axis = mu_scale(goal.x_axis, -1);
    }
    return goal;
}

static void aim_chains(const muster_world *world, uint32_t index, uint32_t first, uint32_t end) {
    const aimer work = make_aimer(world, index);
    const mu_controller *controller = &work.asset->controller;
    mu_ik_state *ik = mu_extras_at(world, index)->ik;
    for (uint32_t i = first; i < end; i++) {
        mu_ik_goal goal = goal_of(&work, &controller->chains[i], &ik->targets[i]);
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the same bits give the same pose
        if (memcmp(&goal, &ik->goals[i], sizeof goal) != 0) {
            ik->goals[i] = goal;
            mu_character_at(world, index)->requests.repose = true;
        }
    }
    ik->shows = false;
    for (uint32_t i = 0; i < controller->header.chain_count; i++) {
        ik->shows |= ik->goals[i].weight > 0;
    }
}

void mu_character_aim(const muster_world *world, uint32_t index) {
    uint32_t count = mu_asset_of(world, index)->controller.header.chain_count;
    mu_ik_state *ik = mu_extras_at(world, index)->ik;
    aim_chains(world, index, 0, count);
    bool any = ik->shows;
    for (uint32_t i = 0; !any && i < count; i++) {
        any = ik->targets[i].weight > 0;
    }
    if (!any) {
        ik->span = 0;
        mu_character_at(world, index)->state.has_ik = false;
        mu_character_update_bounds(world, index);
    }
}

static void store_target(mu_ik_state *ik, const muster_asset *asset, uint32_t chain,
                         const muster_ik_target *target) {
    ik->targets[chain] = *target;
    ik->targets[chain].size = sizeof *target;
    ik->span = MU_MAX(ik->span, asset->bone_shapes[asset->controller.chains[chain].bones[0].joint].span);
}

static bool accept_target(muster_world *world, const muster_asset *asset, uint32_t chain,
                          const muster_ik_target *given, muster_ik_target *target) {
    if (chain >= asset->controller.header.chain_count) {
        return MU_REFUSE(world, "there is no such IK chain; a controller's file declares them under \"ik\"");
    }
    *target = default_target;
    target->weight = given ? 1 : 0;
    if (!MU_SIZED_ACCEPT(muster_ik_target, target, given, &world->error)) {
        return false;
    }
    const char *wrong = mu_find_target_error(&asset->controller.chains[chain], target);
    return !wrong || MU_REFUSE(world, "the target of '%s' %s",
                               mu_controller_chain_name(&asset->controller, chain), wrong);
}

bool muster_set_ik(muster_world *world, muster_character handle, uint32_t chain,
                   const muster_ik_target *given) {
    mu_character *character = mu_character_require(world, handle);
    const muster_asset *asset = character ? mu_asset_of(world, handle.index) : NULL;
    muster_ik_target target;
    if (!character || !accept_target(world, asset, chain, given, &target)) {
        return false;
    }
    if (target.weight == 0 && !character->state.has_ik) {
        return true;
    }
    mu_extras *extras = mu_extras_require(world, handle.index);
    if (extras && !extras->ik) {
        extras->ik = mu_ik_state_create(world, asset);
    }
    if (!extras || !extras->ik) {
        return mu_fail_memory(&world->error);
    }
    float span = extras->ik->span;
    store_target(extras->ik, asset, chain, &target);
    character->state.has_ik = true;
    if (extras->ik->span != span) {
        mu_character_update_bounds(world, handle.index);
    }
    if (world->stage == MU_STAGE_AWAITING_COMMIT && character->results.evaluated) {
        aim_chains(world, handle.index, chain, chain + 1);
    }
    return true;
}

void mu_character_shift_targets(const muster_world *world, uint32_t index, mu_vec3 shift) {
    muster_ik_target *targets = mu_extras_at(world, index)->ik->targets;
    for (uint32_t i = 0; i < mu_asset_of(world, index)->controller.header.chain_count; i++) {
        if (targets[i].space == MUSTER_SPACE_WORLD) {
            targets[i].position = mu_add(targets[i].position, shift);
            targets[i].pole = mu_add(targets[i].pole, shift);
        }
    }
}

bool mu_character_carry_ik(muster_world *world, uint32_t index, const muster_asset *to) {
    mu_extras *extras = mu_extras_at(world, index);
    if (!extras || !extras->ik) {
        return true;
    }
    mu_ik_state *carried = mu_ik_state_create(world, to);
    if (!carried) {
        return mu_fail_memory(&world->error);
    }
    const mu_controller *from = &mu_asset_of(world, index)->controller;
    for (uint32_t i = 0; i < from->header.chain_count; i++) {
        const muster_ik_target *target = &extras->ik->targets[i];
        uint32_t chain = muster_asset_find(to, MUSTER_NAME_IK_CHAIN, mu_controller_chain_name(from, i));
        if (chain != MUSTER_NONE && target->weight > 0 &&
            !mu_find_target_error(&to->controller.chains[chain], target)) {
            store_target(carried, to, chain, target);
        }
    }
    mu_release(&world->arena.allocator, extras->ik);
    extras->ik = carried;
    return true;
}
