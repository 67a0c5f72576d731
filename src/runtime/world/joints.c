// Reading and overriding the committed pose.
#include "runtime/world/world.h"

#include <string.h>

typedef struct committed_pose {
    mu_blend blend;
    const mu_joint_override *joint_overrides; // may be NULL
} committed_pose;

static void open_pose(const muster_world *world, uint32_t index, committed_pose *pose) {
    const mu_character *character = mu_character_at(world, index);
    const muster_asset *asset = mu_mesh_set_of(world, character)->asset;
    mu_clip_mix mix;
    mu_animator_mix(mu_committed_animator(world, index), &asset->controller, &mix);
    mu_blend_init(&pose->blend, asset, &mix);
    pose->joint_overrides =
        character->state.has_joint_overrides ? mu_extras_at(world, index)->joint_overrides : NULL;
}

static mu_transform local_of(const committed_pose *pose, uint32_t joint) {
    bool overridden = pose->joint_overrides && pose->joint_overrides[joint].is_set;
    return overridden ? pose->joint_overrides[joint].local : mu_blend_joint(&pose->blend, joint);
}

mu_matrix mu_character_joint_model(const muster_world *world, uint32_t index, uint32_t joint) {
    committed_pose pose;
    open_pose(world, index, &pose);
    mu_matrix model = mu_matrix_identity();
    for (; joint != MUSTER_NONE; joint = pose.blend.asset->joints[joint].parent) {
        mu_transform local = local_of(&pose, joint);
        mu_matrix matrix = mu_matrix_from_transform(&local);
        model = mu_matrix_multiply(&matrix, &model);
    }
    return model;
}

void mu_character_model_pose(const muster_world *world, muster_character character, mu_matrix *models) {
    committed_pose pose;
    open_pose(world, character.index, &pose);
    const muster_asset *asset = pose.blend.asset;
    for (uint32_t joint = 0; joint < asset->info.joint_count; joint++) {
        mu_transform local = local_of(&pose, joint);
        models[joint] = mu_joint_model(asset, joint, &local, models);
    }
}

static mu_matrix joint_in_space(const muster_world *world, uint32_t index, uint32_t joint,
                                muster_space space) {
    mu_matrix model = mu_character_joint_model(world, index, joint);
    mu_matrix to_world = mu_matrix_from_transform(&mu_character_at(world, index)->transform);
    return space == MUSTER_SPACE_WORLD ? mu_matrix_multiply(&to_world, &model) : model;
}

bool muster_get_joint(const muster_world *world, muster_character handle, uint32_t joint, muster_space space,
                      muster_transform *transform) {
    const mu_character *character = mu_character_find(world, handle);
    if (!character || joint >= mu_mesh_set_of(world, character)->asset->info.joint_count ||
        (uint32_t)space > MUSTER_SPACE_WORLD) {
        return false;
    }
    if (space == MUSTER_SPACE_LOCAL) {
        committed_pose pose;
        open_pose(world, handle.index, &pose);
        *transform = local_of(&pose, joint);
    } else {
        mu_matrix matrix = joint_in_space(world, handle.index, joint, space);
        *transform = mu_matrix_decompose(&matrix);
    }
    return true;
}

static bool make_local(muster_world *world, uint32_t index, uint32_t parent, muster_space space,
                       mu_transform *transform) {
    mu_matrix parent_matrix = joint_in_space(world, index, parent, space);
    mu_matrix inverse;
    if (!mu_matrix_invert(&parent_matrix, &inverse)) {
        return MU_REFUSE(world, "the joint's parent is scaled to nothing; set the joint in local space");
    }
    mu_matrix matrix = mu_matrix_from_transform(transform);
    matrix = mu_matrix_multiply(&inverse, &matrix);
    *transform = mu_matrix_decompose(&matrix);
    return true;
}

static mu_joint_override *require_overrides(muster_world *world, uint32_t index, uint32_t joint_count) {
    mu_extras *extras = mu_extras_require(world, index);
    if (extras && !extras->joint_overrides) {
        extras->joint_overrides = MU_NEW(&world->arena, mu_joint_override, joint_count);
    }
    if (!extras || !extras->joint_overrides) {
        mu_fail_memory(&world->error);
        return NULL;
    }
    mu_character *character = mu_character_at(world, index);
    if (!character->state.has_joint_overrides) {
        memset(extras->joint_overrides, 0, joint_count * sizeof *extras->joint_overrides);
    }
    character->state.has_joint_overrides = true;
    character->requests.repose = true;
    return extras->joint_overrides;
}

bool muster_set_joint(muster_world *world, muster_character handle, uint32_t joint, muster_space space,
                      const muster_transform *transform) {
    const mu_character *character = mu_character_require(world, handle);
    mu_transform local;
    if (!character || !mu_accept_transform(world, transform, &local)) {
        return false;
    }
    const muster_asset *asset = mu_mesh_set_of(world, character)->asset;
    if (world->stage != MU_STAGE_AWAITING_COMMIT) {
        return MU_REFUSE(world, "set joints between muster_evaluate() and muster_commit()");
    }
    if (joint >= asset->info.joint_count || (uint32_t)space > MUSTER_SPACE_WORLD) {
        return MU_REFUSE(world, "there is no such joint or space; muster_find() gives a joint's index");
    }
    if (space != MUSTER_SPACE_LOCAL &&
        !make_local(world, handle.index, asset->joints[joint].parent, space, &local)) {
        return false;
    }
    mu_joint_override *joint_overrides = require_overrides(world, handle.index, asset->info.joint_count);
    if (joint_overrides) {
        joint_overrides[joint] = (mu_joint_override){local, true};
    }
    return joint_overrides != NULL;
}

void mu_character_blend_morphs(const muster_world *world, uint32_t index, const mu_clip_mix *mix,
                               float *weights) {
    const mu_character *character = mu_character_at(world, index);
    const muster_asset *asset = mu_mesh_set_of(world, character)->asset;
    const float *overrides =
        character->state.has_morph_overrides ? mu_extras_at(world, index)->morph_overrides : NULL;
    mu_blend blend;
    mu_blend_init(&blend, asset, mix);
    for (uint32_t morph = 0; morph < asset->info.morph_count; morph++) {
        weights[morph] =
            overrides && !isnan(overrides[morph]) ? overrides[morph] : mu_blend_morph(&blend, morph);
    }
}

void mu_character_morph_weights(const muster_world *world, muster_character character, float *weights) {
    const muster_asset *asset = mu_mesh_set_of(world, mu_character_at(world, character.index))->asset;
    mu_clip_mix mix;
    mu_animator_mix(mu_committed_animator(world, character.index), &asset->controller, &mix);
    mu_character_blend_morphs(world, character.index, &mix, weights);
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
        float *overrides = extras ? MU_NEW(&world->arena, float, morph_count) : NULL;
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
    return true;
}

bool muster_set_morph(muster_world *world, muster_character character, uint32_t morph, float weight) {
    return isfinite(weight) ? override_morph(world, character, morph, weight)
                            : MU_REFUSE(world, "a morph's weight must be finite");
}

bool muster_clear_morph(muster_world *world, muster_character character, uint32_t morph) {
    return override_morph(world, character, morph, NAN);
}
