// What the two halves of the ozz-animation peer share.
#ifndef BENCH_PEER_OZZ_HPP
#define BENCH_PEER_OZZ_HPP

#include "peer.h"

#include <ozz/animation/offline/animation_builder.h>
#include <ozz/animation/offline/animation_optimizer.h>
#include <ozz/animation/offline/raw_animation.h>
#include <ozz/animation/offline/raw_skeleton.h>
#include <ozz/animation/offline/skeleton_builder.h>
#include <ozz/animation/runtime/animation.h>
#include <ozz/animation/runtime/blending_job.h>
#include <ozz/animation/runtime/local_to_model_job.h>
#include <ozz/animation/runtime/sampling_job.h>
#include <ozz/animation/runtime/skeleton.h>
#include <ozz/base/maths/simd_math.h>
#include <ozz/base/maths/soa_transform.h>
#include <ozz/geometry/runtime/skinning_job.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

namespace animation = ozz::animation;
namespace offline = ozz::animation::offline;
namespace math = ozz::math;

struct Character {
    const animation::Animation *clips[2];
    std::unique_ptr<animation::SamplingJob::Context> contexts[2];
    float blend;
    float phase;
};

struct Player {
    peer_player plays;
    std::unique_ptr<animation::SamplingJob::Context> contexts[PEER_CLIPS];
    float phase;
};

// The vertices that have one number of influences.
struct MeshPart {
    std::vector<uint16_t> entries;
    std::vector<float> weights;
    std::vector<muster_vec3> positions, normals;
};

inline void require(bool done, const char *what) {
    if (!done) {
        std::fprintf(stderr, "ozz could not %s\n", what);
        std::exit(EXIT_FAILURE);
    }
}

struct peer {
    const muster_asset *asset;
    ozz::unique_ptr<animation::Skeleton> skeleton;
    std::vector<offline::RawAnimation> sources;
    std::vector<ozz::unique_ptr<animation::Animation>> clips;
    std::vector<int> entry_joints;
    std::vector<math::Float4x4> inverse_binds;

    std::vector<Character> characters;
    std::vector<math::SoaTransform> locals[3];
    std::vector<math::Float4x4> models;
    std::vector<math::Float4x4> palettes;

    std::vector<ozz::unique_ptr<animation::Animation>> additive_clips;
    std::vector<Player> players;
    std::vector<math::SoaTransform> player_locals[PEER_CLIPS];
    int gaze[2], legs[2][3];

    std::vector<MeshPart> parts;
    std::vector<muster_vec3> positions, normals;
};

ozz::unique_ptr<animation::Animation> optimise(const offline::RawAnimation &raw, const animation::Skeleton &skeleton);

// Leaves the pose in `models`.
void pose_player(peer *other, Player &player, float seconds);

#endif
