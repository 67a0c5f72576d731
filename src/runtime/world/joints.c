#include "base/simd/matrix_rows.h"
#include "runtime/world/world.h"

#include <string.h>

#define LARGEST_GROWTH 1e6F // of the bounds by scaled joints, which must stay finite

bool mu_overrides_are_fresh(const muster_world *world, uint32_t index) {
    return mu_extras_at(world, index)->joint_overrides->frame == world->output.frame.number;
}

// While the host may set joints, it reads the pose without an earlier frame's, as it would at any interval.
void mu_add_extras_to_program(const muster_world *world, uint32_t index, mu_pose_program *program) {
    const mu_character *character = mu_character_at(world, index);
    const mu_extras *extras = mu_extras_at(world, index);
    if (extras->inertia) {
        program->inertia =
            mu_inertia_at(extras->inertia,
                          character->requests.shows_copy ? extras->inertia->shown_age : extras->inertia->age);
    }
    if (character->state.has_joint_overrides &&
        (world->stage != MU_STAGE_AWAITING_COMMIT || mu_overrides_are_fresh(world, index))) {
        program->overrides = extras->joint_overrides->items;
        program->override_count = extras->joint_overrides->count;
    }
    if (extras->ik && extras->ik->shows) {
        program->goals = extras->ik->goals;
    }
}

typedef struct shown_pose {
    mu_clip_sample samples[MU_MAX_SAMPLES];
    mu_pose_program program;
    mu_pose_query query;
} shown_pose;

static void open_pose(const muster_world *world, uint32_t index, shown_pose *pose) {
    mu_animator shown = mu_shown_animator(world, index);
    mu_character_program(world, index, pose->samples, mu_animator_samples(&shown, 0, pose->samples),
                         &pose->program);
    mu_pose_query_init(&pose->query, mu_asset_of(world, index), &pose->program, world->uses_avx2);
}

mu_matrix mu_character_joint_model(const muster_world *world, uint32_t index, uint32_t joint) {
    shown_pose pose;
    open_pose(world, index, &pose);
    return mu_query_joint_model(&pose.query, joint);
}

mu_matrix mu_character_present_joint_model(const muster_world *world, uint32_t index, uint32_t joint) {
    const mu_character *character = mu_character_at(world, index);
    mu_animator_copy copy;
    mu_animator present = mu_present_animator(world, index, &copy, NULL);
    shown_pose pose;
    mu_character_program(world, index, pose.samples, mu_animator_samples(&present, 0, pose.samples),
                         &pose.program);
    if (character->state.has_inertia) {
        const mu_inertia *inertia = mu_extras_at(world, index)->inertia;
        double age = inertia->age + world->clock.seconds_since[character->advanced_in] * *present.speed;
        pose.program.inertia = mu_inertia_at(inertia, (float)MU_MIN(age, inertia->duration));
    }
    if (character->state.has_joint_overrides && mu_character_lags(world, character) &&
        !mu_overrides_are_fresh(world, index)) {
        pose.program.overrides = NULL;
        pose.program.override_count = 0;
    }
    mu_pose_query_init(&pose.query, mu_asset_of(world, index), &pose.program, world->uses_avx2);
    return mu_query_joint_model(&pose.query, joint);
}

void mu_character_model_pose(const muster_world *world, muster_character character, mu_matrix *models) {
    shown_pose pose;
    open_pose(world, character.index, &pose);
    mu_query_models(&pose.query, models);
}

static void read_locals(const muster_world *world, uint32_t index, uint32_t first, uint32_t count,
                        mu_transform *locals) {
    shown_pose pose;
    open_pose(world, index, &pose);
    mu_query_locals(&pose.query, first, count, locals);
}

// From model space.
static mu_matrix to_space(const muster_world *world, uint32_t index, muster_space space) {
    return space == MUSTER_SPACE_WORLD ? mu_matrix_from_transform(&mu_character_at(world, index)->transform)
                                       : mu_matrix_identity();
}

static mu_matrix joint_in_space(const muster_world *world, uint32_t index, uint32_t joint,
                                muster_space space) {
    mu_matrix model = mu_character_joint_model(world, index, joint);
    mu_matrix origin = to_space(world, index, space);
    return mu_matrix_multiply(&origin, &model);
}

bool muster_get_joint(const muster_world *world, muster_character handle, uint32_t joint, muster_space space,
                      muster_transform *transform) {
    const mu_character *character = mu_character_find(world, handle);
    if (!character || joint >= mu_mesh_set_of(world, character)->asset->info.joint_count ||
        (uint32_t)space > MUSTER_SPACE_WORLD) {
        return false;
    }
    if (space == MUSTER_SPACE_LOCAL) {
        read_locals(world, handle.index, joint, 1, transform);
    } else {
        mu_matrix matrix = joint_in_space(world, handle.index, joint, space);
        *transform = mu_matrix_decompose(&matrix);
    }
    return true;
}

static bool accept_pose(muster_world *world, muster_character handle, muster_space space,
                        const void *transforms, uint32_t count) {
    if (!mu_character_require(world, handle)) {
        return false;
    }
    uint32_t joint_count = mu_asset_of(world, handle.index)->info.joint_count;
    return ((uint32_t)space <= MUSTER_SPACE_WORLD || MU_REFUSE(world, "there is no space %d", (int)space)) &&
           ((count == joint_count && (transforms || count == 0)) ||
            MU_REFUSE(world, "a pose needs a transform for each of the asset's %u joints", joint_count));
}

bool muster_get_pose(muster_world *world, muster_character handle, muster_space space,
                     muster_transform *transforms, uint32_t count) {
    if (!accept_pose(world, handle, space, transforms, count)) {
        return false;
    }
    if (space == MUSTER_SPACE_LOCAL) {
        read_locals(world, handle.index, 0, count, transforms);
        return true;
    }
    mu_matrix *models = world->work.workers->models;
    mu_matrix origin = to_space(world, handle.index, space);
    mu_character_model_pose(world, handle, models);
    for (uint32_t joint = 0; joint < count; joint++) {
        mu_matrix matrix = mu_matrix_multiply(&origin, &models[joint]);
        transforms[joint] = mu_matrix_decompose(&matrix);
    }
    return true;
}

// False if the parent is scaled to nothing.
static bool make_local(const mu_matrix *parent, mu_transform *transform) {
    mu_matrix inverse;
    if (!mu_matrix_invert(parent, &inverse)) {
        return false;
    }
    mu_matrix matrix = mu_matrix_from_transform(transform);
    matrix = mu_matrix_multiply(&inverse, &matrix);
    *transform = mu_matrix_decompose(&matrix);
    return true;
}

static void empty_overrides(mu_joint_overrides *overrides) {
    overrides->count = 0;
    overrides->span = overrides->shift = 0;
    overrides->growth = 1;
}

mu_joint_overrides *mu_overrides_create(const muster_world *world, uint32_t capacity) {
    mu_joint_overrides *overrides =
        mu_extras_allocate(world, sizeof *overrides + capacity * sizeof(mu_joint_override));
    if (overrides) {
        overrides->capacity = capacity;
        empty_overrides(overrides);
    }
    return overrides;
}

// The highest overridden joint starts within the clips' bounds, and all below it stays within its span of
// that.
static void widen_reach(mu_joint_overrides *overrides, const muster_asset *asset,
                        const mu_joint_override *added) {
    const mu_file_joint *joint = &asset->file_joints[added->joint];
    float parent_scale = joint->parent == MUSTER_NONE ? 1
                                                      : asset->bone_shapes[joint->parent].scale *
                                                            asset->file_joints[joint->parent].frame.scale;
    float growth =
        mu_largest_magnitude(added->local.scale) / MU_MAX(mu_largest_magnitude(joint->rest.scale), MU_TINY);
    overrides->span = MU_MAX(overrides->span, asset->bone_shapes[added->joint].span);
    overrides->shift += mu_distance(added->local.translation, joint->rest.translation) * parent_scale;
    overrides->growth = MU_MIN(overrides->growth * MU_MAX(growth, 1), LARGEST_GROWTH);
}

void mu_overrides_set(mu_joint_overrides *overrides, const muster_asset *asset, uint32_t joint,
                      const mu_transform *local) {
    uint32_t position = mu_override_position(overrides->items, overrides->count, joint);
    mu_joint_override *set = &overrides->items[position];
    if (position == overrides->count || set->joint != joint) {
        MU_ASSERT(overrides->count < overrides->capacity);
        memmove(set + 1, set, (overrides->count++ - position) * sizeof *set);
    }
    set->joint = joint;
    set->local = *local;
    mu_rows_store(&set->folded, mu_rows_from_transform(local));
    mu_rows_store(&set->folded, mu_rows_multiply(&set->folded, &asset->folded_joints[joint].frame_inverse));
    uint32_t parent = asset->joints[joint].parent;
    if (parent != MUSTER_NONE) {
        mu_rows_store(&set->folded, mu_rows_multiply(&asset->folded_joints[parent].frame, &set->folded));
    }
    widen_reach(overrides, asset, set);
}

// This frame's overrides, with room for `extra` more, or for every joint. NULL, with the error set, on
// failure.
static mu_joint_overrides *begin_overrides(muster_world *world, uint32_t index, uint32_t extra) {
    if (world->stage != MU_STAGE_AWAITING_COMMIT) {
        mu_error_set(&world->error, MUSTER_ERROR_ARGUMENT,
                     "set joints between muster_evaluate() and muster_commit()");
        return NULL;
    }
    mu_character *character = mu_character_at(world, index);
    mu_extras *extras = mu_extras_require(world, index);
    mu_joint_overrides *old = extras ? extras->joint_overrides : NULL;
    uint32_t kept =
        old && character->state.has_joint_overrides && mu_overrides_are_fresh(world, index) ? old->count : 0;
    uint32_t joint_count = mu_asset_of(world, index)->info.joint_count;
    mu_joint_overrides *overrides = old;
    if (extras && (!old || old->capacity < MU_MIN(kept + extra, joint_count))) {
        overrides = mu_overrides_create(world, MU_MIN(2 * kept + extra, joint_count));
    }
    if (!overrides) {
        mu_fail_memory(&world->error);
        return NULL;
    }
    if (kept == 0) {
        empty_overrides(overrides);
    } else if (overrides != old) {
        old->capacity = overrides->capacity;
        memcpy(overrides, old, sizeof *old + kept * sizeof *old->items);
    }
    mu_release(&world->arena.allocator, overrides != old ? old : NULL);
    overrides->frame = world->output.frame.number;
    character->state.has_joint_overrides = character->requests.repose = true;
    return extras->joint_overrides = overrides;
}

bool muster_set_joint(muster_world *world, muster_character handle, uint32_t joint, muster_space space,
                      const muster_transform *transform) {
    mu_transform local;
    if (!mu_character_require(world, handle) || !mu_accept_transform(world, transform, &local)) {
        return false;
    }
    const muster_asset *asset = mu_asset_of(world, handle.index);
    if (joint >= asset->info.joint_count || (uint32_t)space > MUSTER_SPACE_WORLD) {
        return MU_REFUSE(world, "there is no such joint or space; muster_find() gives a joint's index");
    }
    if (space != MUSTER_SPACE_LOCAL) {
        mu_matrix parent = joint_in_space(world, handle.index, asset->joints[joint].parent, space);
        if (!make_local(&parent, &local)) {
            return MU_REFUSE(world, "the joint's parent is scaled to nothing; set the joint in local space");
        }
    }
    mu_joint_overrides *overrides = begin_overrides(world, handle.index, 1);
    if (overrides) {
        mu_overrides_set(overrides, asset, joint, &local);
        mu_character_update_bounds(world, handle.index);
    }
    return overrides != NULL;
}

// Each joint is made local to its parent as that will be posed, so that lost shear does not add up. Below a
// joint that is scaled to nothing, nothing shows, and the rest pose serves.
static void set_each_joint(muster_world *world, uint32_t index, muster_space space,
                           const mu_transform *transforms, mu_joint_overrides *overrides) {
    const muster_asset *asset = mu_asset_of(world, index);
    mu_matrix *posed = world->work.workers->models;
    const mu_matrix origin = to_space(world, index, space);
    empty_overrides(overrides);
    for (uint32_t joint = 0; joint < asset->info.joint_count; joint++) {
        mu_transform local;
        mu_accept_transform(world, &transforms[joint], &local);
        if (space != MUSTER_SPACE_LOCAL) {
            const mu_matrix *parent =
                asset->joints[joint].parent == MUSTER_NONE ? &origin : &posed[asset->joints[joint].parent];
            local = make_local(parent, &local) ? local : asset->joints[joint].rest;
            mu_matrix matrix = mu_matrix_from_transform(&local);
            posed[joint] = mu_matrix_multiply(parent, &matrix);
        }
        mu_overrides_set(overrides, asset, joint, &local);
    }
}

bool muster_set_pose(muster_world *world, muster_character handle, muster_space space,
                     const muster_transform *transforms, uint32_t count) {
    if (!accept_pose(world, handle, space, transforms, count)) {
        return false;
    }
    for (uint32_t joint = 0; joint < count; joint++) {
        mu_transform accepted;
        if (!mu_accept_transform(world, &transforms[joint], &accepted)) {
            return MU_REFUSE(world, "joint %u: %s", joint, world->error.message);
        }
    }
    mu_joint_overrides *overrides = begin_overrides(world, handle.index, count);
    if (overrides) {
        set_each_joint(world, handle.index, space, transforms, overrides);
        mu_character_update_bounds(world, handle.index);
    }
    return overrides != NULL;
}

void mu_character_end_overrides(const muster_world *world, uint32_t index) {
    mu_character *character = mu_character_at(world, index);
    character->state.has_joint_overrides = false;
    character->requests.repose = true;
    mu_character_update_bounds(world, index);
}

void mu_character_free_overrides(muster_world *world, uint32_t index) {
    mu_extras *extras = mu_extras_at(world, index);
    if (extras) {
        mu_release(&world->arena.allocator, extras->joint_overrides);
        mu_release(&world->arena.allocator, extras->morph_overrides);
        extras->joint_overrides = NULL;
        extras->morph_overrides = NULL;
        mu_extras_trim(world, index);
    }
    mu_character_at(world, index)->state.has_joint_overrides = false;
    mu_character_at(world, index)->state.has_morph_overrides = false;
}

void mu_character_blend_morphs(const muster_world *world, uint32_t index, const mu_pose_program *program,
                               float *weights) {
    const muster_asset *asset = mu_asset_of(world, index);
    mu_program_morphs(asset, program, 0, asset->info.morph_count, weights);
    const float *overrides = mu_character_at(world, index)->state.has_morph_overrides
                                 ? mu_extras_at(world, index)->morph_overrides
                                 : NULL;
    for (uint32_t morph = 0; overrides && morph < asset->info.morph_count; morph++) {
        weights[morph] = isnan(overrides[morph]) ? weights[morph] : overrides[morph];
    }
}

void mu_character_morph_weights(const muster_world *world, muster_character character, float *weights) {
    shown_pose pose;
    open_pose(world, character.index, &pose);
    mu_character_blend_morphs(world, character.index, &pose.program, weights);
}

// A character that holds no morph can share a pose again.
static void trim_morph_overrides(muster_world *world, uint32_t index, uint32_t morph_count) {
    mu_extras *extras = mu_extras_at(world, index);
    for (uint32_t i = 0; i < morph_count; i++) {
        if (!isnan(extras->morph_overrides[i])) {
            return;
        }
    }
    mu_release(&world->arena.allocator, extras->morph_overrides);
    extras->morph_overrides = NULL;
    mu_character_at(world, index)->state.has_morph_overrides = false;
    mu_extras_trim(world, index);
}

// A weight of NaN lets go of the morph.
static bool override_morph(muster_world *world, muster_character handle, uint32_t morph, float weight) {
    mu_character *character = mu_character_require(world, handle);
    if (!character) {
        return false;
    }
    uint32_t morph_count = mu_mesh_set_of(world, character)->asset->info.morph_count;
    if (morph >= morph_count) {
        return MU_REFUSE(world, "there is no such morph; muster_find() gives a morph's index");
    }
    if (!character->state.has_morph_overrides) {
        mu_extras *extras = mu_extras_require(world, handle.index);
        float *overrides = extras ? mu_extras_allocate(world, morph_count * sizeof(float)) : NULL;
        if (!overrides) {
            return mu_fail_memory(&world->error);
        }
        for (uint32_t i = 0; i < morph_count; i++) {
            overrides[i] = NAN;
        }
        extras->morph_overrides = overrides;
    }
    mu_extras_at(world, handle.index)->morph_overrides[morph] = weight;
    character->state.has_morph_overrides = true;
    character->requests.repose = true;
    if (isnan(weight)) {
        trim_morph_overrides(world, handle.index, morph_count);
    }
    return true;
}

bool muster_set_morph(muster_world *world, muster_character character, uint32_t morph, float weight) {
    return isfinite(weight) ? override_morph(world, character, morph, weight)
                            : MU_REFUSE(world, "a morph's weight must be finite");
}

bool muster_clear_morph(muster_world *world, muster_character character, uint32_t morph) {
    return override_morph(world, character, morph, NAN);
}
