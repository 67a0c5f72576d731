// Fits a capsule to each joint's skin in LOD0, for picking, and finds how far each joint can swing what is
// below it, for bounding poses that no clip holds. A capsule lies along the principal axis of the vertices
// that the joint has the greatest weight in.
#include "runtime/asset/load.h"

#define AXIS_ROUNDS 12       // of power iteration
#define RADIUS_OVER_RMS 1.2F // a tube's radius is its RMS distance, and few limbs are as round
#define SPAN_MARGIN 1.1F     // for morphs, lesser weights and the coarser levels

typedef struct skin_sums {
    double count;
    double sum[3];
    double products[3][3];
    mu_vec3 centre, axis;
    float low, high; // along the axis
    float across_squared;
} skin_sums;

typedef void vertex_visitor(skin_sums *sums, mu_vec3 point);

static void add_moments(skin_sums *sums, mu_vec3 point) {
    const double p[3] = {point.x, point.y, point.z};
    sums->count++;
    for (int i = 0; i < 3; i++) {
        sums->sum[i] += p[i];
        for (int j = 0; j < 3; j++) {
            sums->products[i][j] += p[i] * p[j];
        }
    }
}

static void add_extent(skin_sums *sums, mu_vec3 point) {
    mu_vec3 offset = mu_sub(point, sums->centre);
    float along = mu_dot(offset, sums->axis);
    sums->low = MU_MIN(sums->low, along);
    sums->high = MU_MAX(sums->high, along);
    sums->across_squared += mu_dot(offset, offset) - along * along;
}

static void visit_vertices(muster_asset *asset, skin_sums *sums, vertex_visitor *visit) {
    const mu_asset_level *level = &asset->levels[0];
    for (const muster_mesh *mesh = level->meshes; mesh < level->meshes + level->info.mesh_count; mesh++) {
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            mu_palette_entry entry = {MUSTER_NONE, MUSTER_NONE};
            if (mesh->influence_count > 0) {
                entry = level->entries[mesh->entries[i * mesh->influence_count]];
            }
            mu_vec3 point = entry.correction == MUSTER_NONE
                                ? mesh->positions[i]
                                : mu_matrix_point(&asset->corrections[entry.correction], mesh->positions[i]);
            uint32_t joint = MU_MIN(entry.joint, asset->info.joint_count);
            float reach = mu_distance(point, mu_asset_frame(asset, entry.joint).pivot);
            asset->bone_shapes[joint].span = MU_MAX(asset->bone_shapes[joint].span, reach);
            visit(&sums[joint], point);
        }
    }
}

static void find_axis(skin_sums *sums) {
    const double *sum = sums->sum;
    mu_matrix covariance = {0};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            covariance.m[i][j] =
                (float)((sums->products[i][j] - sum[i] * sum[j] / sums->count) / sums->count);
        }
    }
    sums->centre = mu_scale(mu_v3((float)sum[0], (float)sum[1], (float)sum[2]), (float)(1 / sums->count));
    sums->axis = mu_v3(0.48F, 0.8F, 0.36F); // along no axis or diagonal
    for (int round = 0; round < AXIS_ROUNDS; round++) {
        sums->axis = mu_normalize(mu_matrix_vector(&covariance, sums->axis));
    }
}

// The ends are drawn in by half the radius: their caps then cover a limb's rim, and overshoot it little.
static void fit_capsule(const skin_sums *sums, mu_bone_shape *shape) {
    shape->radius = RADIUS_OVER_RMS * sqrtf(MU_MAX(sums->across_squared, 0) / (float)sums->count);
    float inset = MU_MIN(shape->radius / 2, (sums->high - sums->low) / 2);
    shape->ends[0] = mu_add_scaled(sums->centre, sums->axis, sums->low + inset);
    shape->ends[1] = mu_add_scaled(sums->centre, sums->axis, sums->high - inset);
}

// Each span starts in its joint's folded space, and ends in metres.
static void gather_spans(muster_asset *asset) {
    mu_bone_shape *shapes = asset->bone_shapes;
    for (uint32_t joint = 0; joint < asset->info.joint_count; joint++) {
        uint32_t parent = asset->joints[joint].parent;
        mu_vec3 own = asset->folded_joints[joint].kernel.rest.scale;
        shapes[joint].scale = (parent == MUSTER_NONE ? 1 : shapes[parent].scale) * mu_largest_magnitude(own);
        shapes[joint].span *= shapes[joint].scale * SPAN_MARGIN;
    }
    for (uint32_t joint = asset->info.joint_count; joint-- > 0;) {
        const mu_file_joint *stored = &asset->file_joints[joint];
        if (stored->scale_track != MUSTER_NONE) {
            shapes[joint].span = MU_MAX(shapes[joint].span, 2 * asset->info.bounds_radius);
        }
        if (stored->parent != MUSTER_NONE) {
            float length = mu_distance(asset->folded_joints[joint].kernel.rest.translation,
                                       asset->file_joints[stored->parent].frame.pivot);
            float span = shapes[joint].span + length * shapes[stored->parent].scale;
            shapes[stored->parent].span = MU_MAX(shapes[stored->parent].span, span);
        }
    }
}

bool mu_load_bone_shapes(mu_loader *loader) {
    muster_asset *asset = loader->asset;
    size_t count = (size_t)asset->info.joint_count + 1;
    asset->bone_shapes = MU_NEW(&asset->arena, mu_bone_shape, count);
    skin_sums *sums = MU_NEW(&asset->arena, skin_sums, count);
    if (!mu_arena_ok(&asset->arena, loader->error)) {
        return false;
    }
    visit_vertices(asset, sums, add_moments);
    for (size_t i = 0; i < count; i++) {
        if (sums[i].count > 0) {
            find_axis(&sums[i]);
        }
    }
    visit_vertices(asset, sums, add_extent);
    for (size_t i = 0; i < count; i++) {
        if (sums[i].count > 0) {
            fit_capsule(&sums[i], &asset->bone_shapes[i]);
        }
    }
    gather_spans(asset);
    mu_arena_release(&asset->arena, sums);
    return true;
}
