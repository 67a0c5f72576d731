// Reading and overriding the committed pose. It is sampled afresh for each query, so a frame keeps
// no joints, and any joint can be read at any level.
#include "runtime/world/world.h"

#include <string.h>

typedef struct committed_pose {
    mu_blend blend;
    const mu_override *overrides; // may be NULL
} committed_pose;

static const mu_extras *extras_of(const muster_world *world, uint32_t index) {
    return &world->extras.items[mu_identity_at(world, index)->extras];
}

static void open_pose(const muster_world *world, uint32_t index, committed_pose *pose) {
    const mu_character *body = mu_character_at(world, index);
    const muster_asset *asset = mu_mesh_set_of(world, body)->asset;
    mu_clip_mix mix;
    mu_animator_mix(mu_committed_animator(world, index), &asset->controller, &mix);
    mu_blend_init(&pose->blend, asset, &mix);
    pose->overrides = body->flags & MU_OVERRIDDEN ? extras_of(world, index)->overrides : NULL;
}

static mu_transform local_of(const committed_pose *pose, uint32_t joint) {
    bool overridden = pose->overrides && pose->overrides[joint].is_set;
    return overridden ? pose->overrides[joint].local : mu_blend_joint(&pose->blend, joint);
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
    mu_matrix placed = mu_matrix_from_transform(&mu_character_at(world, index)->transform);
    return space == MUSTER_SPACE_WORLD ? mu_matrix_multiply(&placed, &model) : model;
}

bool muster_get_joint(const muster_world *world, muster_character character, uint32_t joint,
                      muster_space space, muster_transform *transform) {
    const mu_character *body = mu_character_find(world, character);
    if (!body || joint >= mu_mesh_set_of(world, body)->asset->info.joint_count ||
        (uint32_t)space > MUSTER_SPACE_WORLD) {
        return false;
    }
    if (space == MUSTER_SPACE_LOCAL) {
        committed_pose pose;
        open_pose(world, character.index, &pose);
        *transform = local_of(&pose, joint);
    } else {
        mu_matrix matrix = joint_in_space(world, character.index, joint, space);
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

static mu_override *require_overrides(muster_world *world, uint32_t index, uint32_t joint_count) {
    mu_extras *extras = mu_extras_require(world, index);
    if (extras && !extras->overrides) {
        extras->overrides = MU_NEW(&world->arena, mu_override, joint_count);
    }
    if (!extras || !extras->overrides) {
        mu_fail_memory(&world->error);
        return NULL;
    }
    mu_character *body = mu_character_at(world, index);
    if (!(body->flags & MU_OVERRIDDEN)) {
        memset(extras->overrides, 0, joint_count * sizeof *extras->overrides);
    }
    body->flags |= MU_OVERRIDDEN | MU_STALE;
    return extras->overrides;
}

bool muster_set_joint(muster_world *world, muster_character character, uint32_t joint, muster_space space,
                      const muster_transform *transform) {
    const mu_character *body = mu_character_require(world, character);
    mu_transform local;
    if (!body || !mu_accept_transform(world, transform, &local)) {
        return false;
    }
    const muster_asset *asset = mu_mesh_set_of(world, body)->asset;
    if (!world->is_open) {
        return MU_REFUSE(world, "set joints between muster_evaluate() and muster_commit()");
    }
    if (joint >= asset->info.joint_count || (uint32_t)space > MUSTER_SPACE_WORLD) {
        return MU_REFUSE(world, "there is no such joint or space; muster_find() gives a joint's index");
    }
    if (space != MUSTER_SPACE_LOCAL &&
        !make_local(world, character.index, asset->joints[joint].parent, space, &local)) {
        return false;
    }
    mu_override *overrides = require_overrides(world, character.index, asset->info.joint_count);
    if (overrides) {
        overrides[joint] = (mu_override){local, true};
    }
    return overrides != NULL;
}

void mu_character_blend_morphs(const muster_world *world, uint32_t index, const mu_clip_mix *mix,
                               float *weights) {
    const mu_character *body = mu_character_at(world, index);
    const muster_asset *asset = mu_mesh_set_of(world, body)->asset;
    const float *held = body->flags & MU_HOLDS_MORPHS ? extras_of(world, index)->held_morphs : NULL;
    mu_blend blend;
    mu_blend_init(&blend, asset, mix);
    for (uint32_t morph = 0; morph < asset->info.morph_count; morph++) {
        weights[morph] = held && !isnan(held[morph]) ? held[morph] : mu_blend_morph(&blend, morph);
    }
}

void mu_character_morph_weights(const muster_world *world, muster_character character, float *weights) {
    const muster_asset *asset = mu_mesh_set_of(world, mu_character_at(world, character.index))->asset;
    mu_clip_mix mix;
    mu_animator_mix(mu_committed_animator(world, character.index), &asset->controller, &mix);
    mu_character_blend_morphs(world, character.index, &mix, weights);
}

// A weight of NaN lets go of the morph.
static bool hold_morph(muster_world *world, muster_character character, uint32_t morph, float weight) {
    mu_character *body = mu_character_require(world, character);
    if (!body) {
        return false;
    }
    uint32_t morph_count = mu_mesh_set_of(world, body)->asset->info.morph_count;
    if (morph >= morph_count) {
        return MU_REFUSE(world, "there is no such morph; muster_find() gives a morph's index");
    }
    if (!(body->flags & MU_HOLDS_MORPHS)) {
        mu_extras *extras = mu_extras_require(world, character.index);
        float *held = extras ? MU_NEW(&world->arena, float, morph_count) : NULL;
        if (!held) {
            return mu_fail_memory(&world->error);
        }
        for (uint32_t i = 0; i < morph_count; i++) {
            held[i] = NAN;
        }
        extras->held_morphs = held;
    }
    extras_of(world, character.index)->held_morphs[morph] = weight;
    body->flags |= MU_HOLDS_MORPHS | MU_STALE;
    return true;
}

bool muster_set_morph(muster_world *world, muster_character character, uint32_t morph, float weight) {
    return isfinite(weight) ? hold_morph(world, character, morph, weight)
                            : MU_REFUSE(world, "a morph's weight must be finite");
}

bool muster_clear_morph(muster_world *world, muster_character character, uint32_t morph) {
    return hold_morph(world, character, morph, NAN);
}
