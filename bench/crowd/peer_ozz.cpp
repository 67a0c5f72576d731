// ozz-animation, used as its samples use it, with every saving that they allow: optimised clips, one
// set of scratch poses for the whole crowd, and vertices split by their number of influences.
#include "peer_ozz.hpp"

namespace {

math::Transform to_ozz(const muster_transform &from) {
    return {{from.translation.x, from.translation.y, from.translation.z},
            {from.rotation.x, from.rotation.y, from.rotation.z, from.rotation.w},
            {from.scale.x, from.scale.y, from.scale.z}};
}

math::Float4x4 to_ozz(const muster_matrix &from) {
    math::Float4x4 matrix;
    for (int i = 0; i < 4; i++) {
        matrix.cols[i] =
            math::simd_float4::Load(from.m[0][i], from.m[1][i], from.m[2][i], i == 3 ? 1.0F : 0.0F);
    }
    return matrix;
}

// A joint's name is its index in the asset, since ozz puts joints in an order of its own.
void add_children(const muster_asset *asset, uint32_t parent,
                  offline::RawSkeleton::Joint::Children *children) {
    for (uint32_t i = 0; const muster_joint *joint = muster_asset_joint(asset, i); i++) {
        if (joint->parent == parent) {
            children->emplace_back();
            children->back().name = std::to_string(i).c_str();
            children->back().transform = to_ozz(joint->rest);
            add_children(asset, i, &children->back().children);
        }
    }
}

template <typename Keys, typename Value>
void add_keys(const peer_track &track, float duration, const Value &rest, Keys *keys) {
    for (uint32_t i = 0; i < track.key_count; i++) {
        float time = std::clamp(track.times[i], 0.0F, duration);
        if (keys->empty() || time > keys->back().time) {
            keys->push_back({time, reinterpret_cast<const Value *>(track.values)[i]});
        }
    }
    if (keys->empty()) {
        keys->push_back({0, rest});
    }
}

} // namespace

static offline::RawAnimation read_clip(const peer_rig *rig, const animation::Skeleton &skeleton,
                                       uint32_t clip) {
    offline::RawAnimation raw;
    raw.duration = std::max(muster_asset_clip(rig->asset, clip)->duration, 1e-3F);
    raw.tracks.resize(skeleton.num_joints());
    for (int i = 0; i < skeleton.num_joints(); i++) {
        uint32_t joint = std::stoul(skeleton.joint_names()[i]);
        const peer_track *tracks = rig->tracks + 3 * (clip * skeleton.num_joints() + joint);
        math::Transform rest = to_ozz(muster_asset_joint(rig->asset, joint)->rest);
        add_keys(tracks[0], raw.duration, rest.translation, &raw.tracks[i].translations);
        add_keys(tracks[1], raw.duration, rest.rotation, &raw.tracks[i].rotations);
        add_keys(tracks[2], raw.duration, rest.scale, &raw.tracks[i].scales);
    }
    return raw;
}

ozz::unique_ptr<animation::Animation> optimise(const offline::RawAnimation &raw,
                                               const animation::Skeleton &skeleton) {
    offline::RawAnimation optimised;
    require(offline::AnimationOptimizer()(raw, skeleton, &optimised), "optimise a clip");
    return offline::AnimationBuilder()(optimised);
}

peer *peer_create(const peer_rig *rig) {
    auto other = new peer;
    other->asset = rig->asset;
    offline::RawSkeleton raw;
    add_children(rig->asset, MUSTER_NONE, &raw.roots);
    other->skeleton = offline::SkeletonBuilder()(raw);
    require(other->skeleton != nullptr, "build the skeleton");
    for (uint32_t clip = 0; muster_asset_clip(rig->asset, clip); clip++) {
        other->sources.push_back(read_clip(rig, *other->skeleton, clip));
        other->clips.push_back(optimise(other->sources.back(), *other->skeleton));
        require(other->clips.back() != nullptr, "build a clip");
    }
    auto names = other->skeleton->joint_names();
    for (uint32_t i = 0; i < muster_asset_level(rig->asset, 0)->entry_count; i++) {
        auto found = std::find(names.begin(), names.end(), std::to_string(rig->entry_joints[i]));
        require(found != names.end(), "pose a mesh that is under no bone");
        other->entry_joints.push_back(static_cast<int>(found - names.begin()));
        other->inverse_binds.push_back(to_ozz(rig->inverse_binds[i]));
    }
    for (auto &locals : other->locals) {
        locals.resize(other->skeleton->num_soa_joints());
    }
    other->models.resize(other->skeleton->num_joints());
    return other;
}

size_t peer_clip_bytes(const peer *other) {
    size_t bytes = 0;
    for (const auto &clip : other->clips) {
        bytes += clip->size();
    }
    return bytes;
}

void peer_clear(peer *other) {
    other->characters.clear();
    other->players.clear();
}

void peer_spawn(peer *other, uint32_t clip, uint32_t second_clip, float blend, float phase) {
    Character character{{other->clips[clip].get(), nullptr}, {}, 0, phase};
    if (second_clip != MUSTER_NONE) {
        character.clips[1] = other->clips[second_clip].get();
        character.blend = blend;
    }
    for (int i = 0; i < 2 && character.clips[i]; i++) {
        character.contexts[i] =
            std::make_unique<animation::SamplingJob::Context>(other->skeleton->num_joints());
    }
    other->characters.push_back(std::move(character));
    other->palettes.resize(other->characters.size() * other->entry_joints.size());
}

static void sample(peer *other, const Character &character, int which) {
    animation::SamplingJob job;
    job.animation = character.clips[which];
    job.context = character.contexts[which].get();
    job.ratio = character.phase;
    job.output = ozz::make_span(other->locals[which]);
    require(job.Run(), "sample");
}

static void blend(peer *other, const Character &character) {
    animation::BlendingJob::Layer layers[2];
    for (int i = 0; i < 2; i++) {
        layers[i].transform = ozz::make_span(other->locals[i]);
        layers[i].weight = i == 0 ? 1 - character.blend : character.blend;
    }
    animation::BlendingJob job;
    job.layers = layers;
    job.rest_pose = other->skeleton->joint_rest_poses();
    job.output = ozz::make_span(other->locals[2]);
    require(job.Run(), "blend");
}

static math::Float4x4 *write_palette(const peer *other, math::Float4x4 *palette) {
    for (size_t i = 0; i < other->entry_joints.size(); i++) {
        *palette++ = other->models[other->entry_joints[i]] * other->inverse_binds[i];
    }
    return palette;
}

void peer_update(peer *other, float seconds) {
    math::Float4x4 *palette = other->palettes.data();
    for (Character &character : other->characters) {
        bool blends = character.clips[1] != nullptr;
        float duration = character.clips[0]->duration();
        duration += blends ? (character.clips[1]->duration() - duration) * character.blend : 0;
        character.phase += seconds / duration;
        character.phase -= std::floor(character.phase);
        sample(other, character, 0);
        if (blends) {
            sample(other, character, 1);
            blend(other, character);
        }
        animation::LocalToModelJob job;
        job.skeleton = other->skeleton.get();
        job.input = ozz::make_span(other->locals[blends ? 2 : 0]);
        job.output = ozz::make_span(other->models);
        require(job.Run(), "compose");
        palette = write_palette(other, palette);
    }
    for (Player &player : other->players) {
        pose_player(other, player, seconds);
        palette = write_palette(other, palette);
    }
}

muster_matrix peer_palette_entry(const peer *other, uint32_t character, uint32_t entry) {
    const math::Float4x4 &from = other->palettes[character * other->entry_joints.size() + entry];
    muster_matrix matrix;
    for (int i = 0; i < 4; i++) {
        matrix.m[0][i] = math::GetX(from.cols[i]);
        matrix.m[1][i] = math::GetY(from.cols[i]);
        matrix.m[2][i] = math::GetZ(from.cols[i]);
    }
    return matrix;
}

void peer_prepare_skinning(peer *other, const muster_mesh *mesh) {
    other->parts.assign(mesh->influence_count, {});
    other->positions.resize(mesh->vertex_count);
    other->normals.resize(mesh->vertex_count);
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        const float *weights = mesh->weights + vertex * mesh->influence_count;
        const uint16_t *entries = mesh->entries + vertex * mesh->influence_count;
        size_t used = std::find(weights + 1, weights + mesh->influence_count, 0.0F) - weights;
        MeshPart &part = other->parts[used - 1];
        part.entries.insert(part.entries.end(), entries, entries + used);
        part.weights.insert(part.weights.end(), weights, weights + used - 1); // ozz works the last out
        part.positions.push_back(mesh->positions[vertex]);
        part.normals.push_back(mesh->normals[vertex]);
    }
}

const muster_vec3 *peer_skin(peer *other) {
    size_t first = 0;
    for (size_t i = 0; i < other->parts.size(); i++) {
        const MeshPart &part = other->parts[i];
        size_t count = part.positions.size();
        if (count == 0) {
            continue;
        }
        ozz::geometry::SkinningJob job;
        job.vertex_count = static_cast<int>(count);
        job.influences_count = static_cast<int>(i + 1);
        job.joint_matrices = {other->palettes.data(), other->entry_joints.size()};
        job.joint_indices = ozz::make_span(part.entries);
        job.joint_indices_stride = (i + 1) * sizeof(uint16_t);
        job.joint_weights = ozz::make_span(part.weights);
        job.joint_weights_stride = i * sizeof(float);
        job.in_positions = {&part.positions[0].x, 3 * count};
        job.in_normals = {&part.normals[0].x, 3 * count};
        job.out_positions = {&other->positions[first].x, 3 * count};
        job.out_normals = {&other->normals[first].x, 3 * count};
        job.in_positions_stride = job.in_normals_stride = sizeof(muster_vec3);
        job.out_positions_stride = job.out_normals_stride = sizeof(muster_vec3);
        require(job.Run(), "skin");
        first += count;
    }
    return other->positions.data();
}
