// The simplifier's vector lanes are poses: each value here holds a block of eight of them. Arrays
// of these go block by block, so that one thread can take one block.
#ifndef MU_TOOLS_SIMPLIFY_LANES_H
#define MU_TOOLS_SIMPLIFY_LANES_H

#include "base/math.h"
#include "base/simd/simd.h"
#include "tools/mesh/surface_point.h"
#include "tools/mesh/weight_solver.h"
#include "tools/simplify/simplify.h"

#define MU_MAX_BLOCKS (MU_MAX_TRAINING_POSES / MU_LANES)

typedef struct mu_lane_point {
    float xyz[3 * MU_LANES];
} mu_lane_point;

typedef struct mu_lane_matrix {
    mu_lane_point columns[4];
} mu_lane_matrix;

// Symmetric 3x3 A, vector b and scalar c. The error of moving a posed point by d is d'Ad + 2b'd + c.
// Measuring from where the point is, and not from the origin, keeps floats precise enough.
typedef struct mu_lane_quadric {
    mu_lane_point diagonal; // xx, yy, zz of A
    mu_lane_point mixed;    // yz, zx, xy
    mu_lane_point b;
    float c[MU_LANES];
} mu_lane_quadric;

typedef struct mu_skinning {
    uint32_t count;
    uint16_t bones[MU_MAX_CANDIDATES];
    float weights[MU_MAX_CANDIDATES];
} mu_skinning;

// A vertex as it is stored: in bind space.
typedef struct mu_bind_vertex {
    mu_vec3 position;
    mu_skinning skinning;
} mu_bind_vertex;

// The bones in every training pose. Poses are centred and scaled to a model of size 1.
typedef struct mu_lane_rig {
    uint32_t block_count;
    uint32_t bone_count;
    mu_lane_matrix *palette;
} mu_lane_rig;

static inline mu_vec3 mu_lane_get(const mu_lane_point *point, uint32_t lane) {
    return mu_v3(point->xyz[lane], point->xyz[MU_LANES + lane], point->xyz[2 * MU_LANES + lane]);
}

static inline void mu_lane_set(mu_lane_point *point, uint32_t lane, mu_vec3 value) {
    point->xyz[lane] = value.x;
    point->xyz[MU_LANES + lane] = value.y;
    point->xyz[2 * MU_LANES + lane] = value.z;
}

static inline mu_matrix mu_rig_get(const mu_lane_rig *rig, uint32_t bone, uint32_t pose) {
    const mu_lane_point *columns = rig->palette[(size_t)(pose / MU_LANES) * rig->bone_count + bone].columns;
    uint32_t lane = pose % MU_LANES;
    return mu_matrix_from_columns(mu_lane_get(&columns[0], lane), mu_lane_get(&columns[1], lane),
                                  mu_lane_get(&columns[2], lane), mu_lane_get(&columns[3], lane));
}

static inline void mu_rig_set(mu_lane_rig *rig, uint32_t bone, uint32_t pose, const mu_matrix *matrix) {
    mu_lane_point *columns = rig->palette[(size_t)(pose / MU_LANES) * rig->bone_count + bone].columns;
    for (int i = 0; i < 4; i++) {
        mu_lane_set(&columns[i], pose % MU_LANES, mu_matrix_column(matrix, i));
    }
}

// sum += point * factor
static inline void mu_lane_accumulate(mu_lane_point *sum, const mu_lane_point *point, float factor) {
    mu_v8_store(sum->xyz,
                mu_v8_add_scaled(mu_v8_load(sum->xyz), mu_v8_load(point->xyz), mu_f8_splat(factor)));
}

#endif
