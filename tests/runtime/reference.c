#include "reference.h"

#include "runtime/asset/asset.h"

typedef reference_vector vector;
typedef reference_rotation rotation;

vector reference_widen(mu_vec3 v) {
    return (vector){v.x, v.y, v.z};
}

vector reference_add_scaled(vector a, vector b, double factor) {
    return (vector){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

double reference_dot(vector a, vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

double reference_distance(vector a, vector b) {
    vector offset = reference_add_scaled(a, b, -1);
    return sqrt(reference_dot(offset, offset));
}

vector reference_direction(vector from, vector to) {
    return reference_add_scaled((vector){0}, reference_add_scaled(to, from, -1),
                                1 / reference_distance(from, to));
}

static vector cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static rotation multiply(rotation a, rotation b) {
    return (rotation){
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static rotation inverse(rotation q) {
    return (rotation){-q.x, -q.y, -q.z, q.w};
}

static vector rotate(rotation q, vector v) {
    rotation turned = multiply(multiply(q, (rotation){v.x, v.y, v.z, 0}), inverse(q));
    return (vector){turned.x, turned.y, turned.z};
}

static rotation normalise(rotation q) {
    double length = sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    return (rotation){q.x / length, q.y / length, q.z / length, q.w / length};
}

// `sum * kept + added * weight`, with the rotations on one side.
static reference_local accumulate(reference_local sum, double kept, reference_local added, double weight) {
    rotation p = sum.rotation;
    rotation q = added.rotation;
    double side = p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w < 0 ? -weight : weight;
    return (reference_local){
        reference_add_scaled(reference_add_scaled((vector){0}, sum.translation, kept), added.translation,
                             weight),
        reference_add_scaled(reference_add_scaled((vector){0}, sum.scale, kept), added.scale, weight),
        {p.x * kept + q.x * side, p.y * kept + q.y * side, p.z * kept + q.z * side, p.w * kept + q.w * side}};
}

static reference_local sample(const muster_asset *asset, uint32_t clip, float time, uint32_t joint) {
    muster_transform locals[REFERENCE_JOINTS];
    assert_true(asset->info.joint_count <= REFERENCE_JOINTS &&
                muster_sample(asset, clip, time, locals, NULL));
    mu_quat q = locals[joint].rotation;
    return (reference_local){reference_widen(locals[joint].translation),
                             reference_widen(locals[joint].scale),
                             {q.x, q.y, q.z, q.w}};
}

static double mask_at(const muster_asset *asset, const reference_layer *layer, uint32_t joint) {
    uint32_t root = layer->mask_root ? muster_asset_find(asset, MUSTER_NAME_JOINT, layer->mask_root) : joint;
    while (joint != MUSTER_NONE && joint != root) {
        joint = asset->joints[joint].parent;
    }
    return joint == root ? layer->mask_weight : 0;
}

static reference_local add_difference(reference_local local, reference_local from, reference_local to) {
    local.translation = reference_add_scaled(local.translation,
                                             reference_add_scaled(to.translation, from.translation, -1), 1);
    local.scale =
        (vector){local.scale.x * to.scale.x / from.scale.x, local.scale.y * to.scale.y / from.scale.y,
                 local.scale.z * to.scale.z / from.scale.z};
    local.rotation = multiply(local.rotation, normalise(multiply(inverse(from.rotation), to.rotation)));
    return local;
}

// `clips` are those of one layer.
static reference_local blend_layer(const muster_asset *asset, const reference_layer *layer,
                                   const muster_playing_clip *clips, uint32_t count, uint32_t joint,
                                   reference_local below) {
    double mask = clips->layer == 0 ? 1 : mask_at(asset, layer, joint);
    double total = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += mask * clips[i].weight;
    }
    bool adds = clips->layer > 0 && layer->is_additive;
    reference_local base = adds ? sample(asset, layer->reference_clip, 0, joint) : below;
    reference_local sum = base;
    for (uint32_t i = 0; i < count; i++) {
        sum = accumulate(sum, i == 0 ? 1 - total : 1, sample(asset, clips[i].clip, clips[i].time, joint),
                         mask * clips[i].weight);
    }
    return adds ? add_difference(below, base, sum) : sum;
}

void reference_blend(const muster_world *world, muster_character character, const reference_layer *layers,
                     reference_pose *pose) {
    muster_playing_clip clips[MUSTER_MAX_PLAYING_CLIPS];
    uint32_t count = muster_get_playing_clips(world, character, clips, MU_COUNT(clips));
    pose->asset = muster_get_asset(world, muster_get_kind(world, character));
    for (uint32_t joint = 0; joint < pose->asset->info.joint_count; joint++) {
        reference_local local = sample(pose->asset, MUSTER_REST_POSE, 0, joint);
        for (uint32_t first = 0, end = 0; first < count; first = end) {
            while (end < count && clips[end].layer == clips[first].layer) {
                end++;
            }
            local = blend_layer(pose->asset, &layers[clips[first].layer], &clips[first], end - first, joint,
                                local);
        }
        local.rotation = normalise(local.rotation);
        pose->locals[joint] = local;
    }
}

// As the runtime documents it, the turn shrinks by the tangent of a quarter of its angle.
void reference_add_offset(reference_pose *pose, const reference_pose *from, const reference_pose *to,
                          double weight) {
    for (uint32_t joint = 0; joint < pose->asset->info.joint_count; joint++) {
        reference_local *local = &pose->locals[joint];
        vector move =
            reference_add_scaled(to->locals[joint].translation, from->locals[joint].translation, -1);
        local->translation = reference_add_scaled(local->translation, move, weight);
        rotation turn = multiply(to->locals[joint].rotation, inverse(from->locals[joint].rotation));
        double sine = sqrt(turn.x * turn.x + turn.y * turn.y + turn.z * turn.z);
        double half = 2 * atan(weight * tan(atan2(sine, fabs(turn.w)) / 2));
        double factor = sine > 0 ? copysign(sin(half) / sine, turn.w) : 0;
        local->rotation = multiply((rotation){turn.x * factor, turn.y * factor, turn.z * factor, cos(half)},
                                   local->rotation);
    }
}

vector reference_point(const reference_pose *pose, uint32_t joint, vector point) {
    for (; joint != MUSTER_NONE; joint = pose->asset->joints[joint].parent) {
        const reference_local *local = &pose->locals[joint];
        point = (vector){point.x * local->scale.x, point.y * local->scale.y, point.z * local->scale.z};
        point = reference_add_scaled(local->translation, rotate(local->rotation, point), 1);
    }
    return point;
}

void reference_turn(reference_pose *pose, uint32_t joint, vector from, vector to, double share,
                    double limit) {
    vector axis = cross(from, to);
    double sine = sqrt(reference_dot(axis, axis));
    double half = atan2(sine, reference_dot(from, to)) / 2;
    half = fmin(atan2(share * sin(half), 1 - share + share * cos(half)), limit / 2);
    rotation parent = {0, 0, 0, 1};
    for (uint32_t i = pose->asset->joints[joint].parent; i != MUSTER_NONE;
         i = pose->asset->joints[i].parent) {
        parent = multiply(pose->locals[i].rotation, parent);
    }
    axis = reference_add_scaled((vector){0}, rotate(inverse(parent), axis), sine > 0 ? sin(half) / sine : 0);
    pose->locals[joint].rotation =
        multiply((rotation){axis.x, axis.y, axis.z, cos(half)}, pose->locals[joint].rotation);
}

static mu_matrix model_matrix(const reference_pose *pose, uint32_t joint) {
    vector origin = reference_point(pose, joint, (vector){0});
    mu_matrix matrix;
    for (int axis = 0; axis < 4; axis++) {
        vector column = reference_point(pose, joint, (vector){axis == 0, axis == 1, axis == 2});
        column = reference_add_scaled(column, origin, axis < 3 ? -1 : 0);
        matrix.m[0][axis] = (float)column.x;
        matrix.m[1][axis] = (float)column.y;
        matrix.m[2][axis] = (float)column.z;
    }
    return matrix;
}

double reference_error(test_stage *stage, muster_character character, const reference_pose *pose) {
    uint32_t count = pose->asset->info.joint_count;
    mu_matrix models[REFERENCE_JOINTS];
    mu_matrix palette[2 * REFERENCE_JOINTS];
    muster_transform queried[REFERENCE_JOINTS];
    assert_true(muster_get_pose(stage->world, character, MUSTER_SPACE_MODEL, queried, count));
    double error = 0;
    for (uint32_t joint = 0; joint < count; joint++) {
        models[joint] = model_matrix(pose, joint);
        error = fmax(error, mu_distance(queried[joint].translation, mu_matrix_column(&models[joint], 3)));
    }
    muster_character_state state = test_state(stage, character);
    assert_true(state.palette != MUSTER_NONE &&
                muster_model_to_palette(pose->asset, state.level, models, palette));
    const mu_matrix *drawn = muster_get_frame(stage->world)->palettes + state.palette;
    for (uint32_t i = 0; i < muster_asset_level(pose->asset, state.level)->entry_count; i++) {
        float distance = test_matrix_distance(&drawn[i], &palette[i]);
        error = distance <= error ? error : distance; // which keeps a NaN
        assert_true(isfinite(error));
    }
    return error;
}
