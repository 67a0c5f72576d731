// A ray against the capsules of characters' bones. The ray goes into each bone's own space, where its
// parameter still counts metres of the world, so any scale is exact.
#include "base/sized.h"
#include "muster/query.h"
#include "runtime/world/world.h"

typedef struct ray {
    mu_vec3 origin, direction;
} ray;

// Where the line enters and leaves a sphere about the origin. False for a miss.
static bool cross_sphere(ray line, float radius, float *enters, float *leaves) {
    float speed_squared = mu_dot(line.direction, line.direction);
    if (speed_squared < MU_TINY) {
        *enters = -INFINITY;
        *leaves = INFINITY;
        return mu_length(line.origin) <= radius;
    }
    float nearest = -mu_dot(line.origin, line.direction) / speed_squared;
    mu_vec3 gap = mu_add_scaled(line.origin, line.direction, nearest);
    float half_squared = (radius * radius - mu_dot(gap, gap)) / speed_squared;
    *enters = nearest - sqrtf(MU_MAX(half_squared, 0));
    *leaves = 2 * nearest - *enters;
    return half_squared >= 0;
}

// 0 from inside, and infinite for a miss.
static float hit_sphere(ray line, mu_vec3 centre, float radius) {
    float enters, leaves;
    bool crosses = cross_sphere((ray){mu_sub(line.origin, centre), line.direction}, radius, &enters, &leaves);
    return crosses && leaves >= 0 ? MU_MAX(enters, 0) : INFINITY;
}

// A capsule is two spheres and a tube, which is a circle seen along its axis.
static float hit_capsule(ray line, const mu_bone_shape *shape) {
    float first = hit_sphere(line, shape->ends[0], shape->radius);
    float second = hit_sphere(line, shape->ends[1], shape->radius);
    mu_vec3 axis = mu_normalize(mu_sub(shape->ends[1], shape->ends[0]));
    mu_vec3 offset = mu_sub(line.origin, shape->ends[0]);
    ray across = {mu_add_scaled(offset, axis, -mu_dot(offset, axis)),
                  mu_add_scaled(line.direction, axis, -mu_dot(line.direction, axis))};
    float tube = hit_sphere(across, mu_v3(0, 0, 0), shape->radius);
    float along = tube < INFINITY ? mu_dot(mu_add_scaled(offset, line.direction, tube), axis) : -1;
    tube = along >= 0 && along <= mu_distance(shape->ends[0], shape->ends[1]) ? tube : INFINITY;
    return MU_MIN(tube, MU_MIN(first, second));
}

// The ray starts from the character's position, which keeps the precision far from the origin.
static void pick_character(muster_world *world, uint32_t index, ray line, muster_hit *nearest) {
    const muster_asset *asset = mu_asset_of(world, index);
    mu_transform transform = mu_character_at(world, index)->transform;
    line.origin = mu_sub(line.origin, transform.translation);
    transform.translation = mu_v3(0, 0, 0);
    const mu_matrix origin = mu_matrix_from_transform(&transform);
    mu_matrix *models = world->work.workers->models;
    mu_character_model_pose(world, mu_character_handle(world, index), models);
    for (uint32_t i = 0; i <= asset->info.joint_count; i++) {
        mu_palette_entry entry = {i < asset->info.joint_count ? i : MUSTER_NONE, MUSTER_NONE};
        mu_matrix skinning, inverse;
        if (asset->bone_shapes[i].radius <= 0) {
            continue;
        }
        mu_entries_to_palette(asset, &entry, 1, NULL, models, &skinning);
        skinning = mu_matrix_multiply(&origin, &skinning);
        if (!mu_matrix_invert(&skinning, &inverse)) {
            continue;
        }
        float distance = hit_capsule(
            (ray){mu_matrix_point(&inverse, line.origin), mu_matrix_vector(&inverse, line.direction)},
            &asset->bone_shapes[i]);
        if (distance < nearest->distance) {
            *nearest = (muster_hit){
                .character = mu_character_handle(world, index), .joint = entry.joint, .distance = distance};
        }
    }
}

bool muster_pick(muster_world *world, const muster_ray *given, muster_hit *hit, size_t size) {
    if (!given || !isfinite(mu_length(given->origin) + mu_length(given->direction)) ||
        mu_length(given->direction) <= MU_TINY || !(given->max_distance >= 0)) {
        return MU_REFUSE(
            world, "a ray must be finite, with a direction that is not zero and a distance of zero or more");
    }
    const ray line = {given->origin, mu_normalize(given->direction)};
    const mu_character *ignored = mu_character_find(world, given->ignore);
    muster_hit nearest = {.distance = nextafterf(given->max_distance, INFINITY)};
    for (uint32_t index = 0; index < mu_pool_end(&world->characters.pool); index++) {
        const mu_character *character = mu_character_at(world, index);
        if (!character->state.alive || character->state.holds_dropped_item || character == ignored) {
            continue;
        }
        mu_vec3 centre;
        float radius = mu_character_sphere(world, index, &centre);
        if (hit_sphere(line, centre, radius) < nearest.distance) {
            pick_character(world, index, line, &nearest);
        }
    }
    if (nearest.character.generation == 0) {
        return false;
    }
    nearest.position = mu_add_scaled(line.origin, line.direction, nearest.distance);
    mu_sized_write(hit, size, &nearest, sizeof nearest);
    return true;
}
