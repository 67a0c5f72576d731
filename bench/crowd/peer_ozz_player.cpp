// A blend, additive clips and IK, after ozz-animation's additive, look_at and foot_ik samples. It is given
// its blend weights, which Muster has to find, and after IK it composes only the joints that moved.
#include "peer_ozz.hpp"

#include <ozz/animation/offline/additive_animation_builder.h>
#include <ozz/animation/runtime/ik_aim_job.h>
#include <ozz/animation/runtime/ik_two_bone_job.h>
#include <ozz/base/maths/simd_quaternion.h>

static int find_joint(const peer *other, const char *name) {
    auto names = other->skeleton->joint_names();
    uint32_t joint = muster_asset_find(other->asset, MUSTER_NAME_JOINT, name);
    auto found = std::find(names.begin(), names.end(), std::to_string(joint));
    require(found != names.end(), "find a chain's bone");
    return static_cast<int>(found - names.begin());
}

void peer_prepare_players(peer *other, uint32_t reference_clip) {
    std::vector<math::Transform> reference;
    for (const auto &track : other->sources[reference_clip].tracks) {
        reference.push_back({track.translations[0].value, track.rotations[0].value, track.scales[0].value});
    }
    for (const offline::RawAnimation &source : other->sources) {
        offline::RawAnimation difference;
        require(offline::AdditiveAnimationBuilder()(source, ozz::make_span(reference), &difference),
                "make an additive clip");
        other->additive_clips.push_back(optimise(difference, *other->skeleton));
    }
    for (auto &locals : other->player_locals) {
        locals.resize(other->skeleton->num_soa_joints());
    }
    const char *const legs[2][3] = {{"thigh_l", "calf_l", "foot_l"}, {"thigh_r", "calf_r", "foot_r"}};
    for (int i = 0; i < 6; i++) {
        other->legs[i / 3][i % 3] = find_joint(other, legs[i / 3][i % 3]);
    }
    other->gaze[0] = find_joint(other, "neck_01");
    other->gaze[1] = find_joint(other, "head");
}

void peer_spawn_player(peer *other, const peer_player *plays) {
    Player player{*plays, {}, plays->clips[0].time / other->clips[plays->clips[0].clip]->duration()};
    for (uint32_t i = 0; i < plays->clip_count; i++) {
        player.contexts[i] = std::make_unique<animation::SamplingJob::Context>(other->skeleton->num_joints());
    }
    other->players.push_back(std::move(player));
    other->palettes.resize(other->players.size() * other->entry_joints.size());
}

static void sample_and_blend(peer *other, const Player &player) {
    animation::BlendingJob::Layer layers[2][PEER_CLIPS];
    size_t counts[2] = {0, 0};
    for (uint32_t i = 0; i < player.plays.clip_count; i++) {
        const muster_playing_clip &clip = player.plays.clips[i];
        animation::SamplingJob job;
        job.animation = (clip.layer == 0 ? other->clips : other->additive_clips)[clip.clip].get();
        job.context = player.contexts[i].get();
        job.ratio = clip.layer == 0 ? player.phase : 0;
        job.output = ozz::make_span(other->player_locals[i]);
        require(job.Run(), "sample");
        animation::BlendingJob::Layer &layer = layers[clip.layer][counts[clip.layer]++];
        layer.transform = job.output;
        layer.weight = clip.weight;
    }
    animation::BlendingJob job;
    job.layers = {layers[0], counts[0]};
    job.additive_layers = {layers[1], counts[1]};
    job.rest_pose = other->skeleton->joint_rest_poses();
    job.output = ozz::make_span(other->locals[0]);
    require(job.Run(), "blend");
}

static void compose(peer *other, int from) {
    animation::LocalToModelJob job;
    job.skeleton = other->skeleton.get();
    job.input = ozz::make_span(other->locals[0]);
    job.output = ozz::make_span(other->models);
    job.from = from;
    require(job.Run(), "compose");
}

static void correct(peer *other, int joint, const math::SimdQuaternion &correction) {
    math::SoaQuaternion &four = other->locals[0][joint / 4].rotation;
    math::SimdQuaternion each[4];
    math::Transpose4x4(&four.x, &each->xyzw);
    each[joint & 3] = each[joint & 3] * correction;
    math::Transpose4x4(&each->xyzw, &four.x);
}

static math::SimdFloat4 load(const muster_vec3 &point) {
    return math::simd_float4::Load3PtrU(&point.x);
}

// The head first, part of the way, and then the neck for what is left.
static void look_at(peer *other, const muster_vec3 &target) {
    math::SimdQuaternion correction;
    animation::IKAimJob job;
    job.target = load(target);
    job.forward = math::simd_float4::z_axis();
    job.up = job.pole_vector = math::simd_float4::y_axis();
    job.joint_correction = &correction;
    for (int i = 1; i >= 0; i--) {
        job.joint = &other->models[other->gaze[i]];
        job.weight = i == 1 ? 0.6F : 1;
        if (i == 0) {
            const math::Float4x4 &head = other->models[other->gaze[1]];
            math::Float4x4 to_neck = math::Invert(*job.joint);
            job.forward = math::Normalize3(math::TransformVector(
                to_neck, math::TransformVector(head, math::TransformVector(correction, job.forward))));
            job.offset = math::TransformPoint(to_neck, head.cols[3]);
        }
        require(job.Run(), "aim");
        correct(other, other->gaze[i], correction);
    }
    compose(other, other->gaze[0]);
}

static void reach(peer *other, const int *leg, const muster_vec3 &target) {
    math::SimdQuaternion corrections[2];
    animation::IKTwoBoneJob job;
    job.target = load(target);
    job.pole_vector = math::simd_float4::z_axis();
    job.mid_axis = math::simd_float4::Load(-1, 0, 0, 0);
    job.start_joint = &other->models[leg[0]];
    job.mid_joint = &other->models[leg[1]];
    job.end_joint = &other->models[leg[2]];
    job.start_joint_correction = &corrections[0];
    job.mid_joint_correction = &corrections[1];
    require(job.Run(), "reach");
    correct(other, leg[0], corrections[0]);
    correct(other, leg[1], corrections[1]);
    compose(other, leg[0]);
}

void pose_player(peer *other, Player &player, float seconds) {
    player.phase += seconds / player.plays.duration;
    player.phase -= std::floor(player.phase);
    sample_and_blend(other, player);
    compose(other, animation::Skeleton::kNoParent);
    look_at(other, player.plays.targets[0]);
    reach(other, other->legs[0], player.plays.targets[1]);
    reach(other, other->legs[1], player.plays.targets[2]);
}
