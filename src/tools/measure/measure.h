// How far levels are from their source: the two-way surface distance under linear blend skinning,
// in metres. Results are the same at any thread count. docs/levels.md gives the method.
#ifndef MU_TOOLS_MEASURE_MEASURE_H
#define MU_TOOLS_MEASURE_MEASURE_H

#include "tools/model/training_poses.h"

#define MU_MAX_MEASURED_LEVELS (2 * MUSTER_MAX_LEVELS)

// Each includes those before it.
typedef enum mu_measure_depth {
    MU_MEASURE_TRAINING, // `training` and `rest`
    MU_MEASURE_MOTION,   // `motion`, `worst_frame` and `clips`
    MU_MEASURE_PEAK      // `all_frames_max` and `peak_frame`
} mu_measure_depth;

// A level to measure. It follows the source's bones by name. If its skeleton is not the source's,
// it plays its own clips where their names match.
typedef struct mu_candidate {
    const mu_model *model;
    const mu_level *level;
    mu_measure_depth depth;
    const bool *counted; // NULL, or per triangle of the source: whether distances from it count
} mu_candidate;

typedef struct mu_deviation {
    float max;
    float rms; // by area, both directions pooled
} mu_deviation;

typedef struct mu_measurement {
    mu_deviation training;
    mu_deviation rest;
    mu_deviation motion;   // on the measuring set, with clips weighted equally
    mu_moment worst_frame; // where `motion.max` is
    mu_deviation *clips;   // `motion` for each of the source's clips
    float all_frames_max;  // over both sets, and a search of the rest of the motion
    mu_moment peak_frame;  // where that is
} mu_measurement;

// Measures up to MU_MAX_MEASURED_LEVELS levels against LOD0 of `source`, whose clips `frames` are of.
bool mu_measure(muster_job *job, mu_arena *arena, const mu_model *source, const mu_frames *frames,
                const mu_candidate *candidates, uint32_t candidate_count, mu_measurement *results);

// The same with no report of progress, for a small part of a stage.
bool mu_measure_quietly(muster_job *job, mu_arena *arena, const mu_model *source, const mu_frames *frames,
                        const mu_candidate *candidates, uint32_t candidate_count, mu_measurement *results);

// Each vertex's distance to the other surface, in the order of the two levels' mu_surface.
typedef struct mu_vertex_errors {
    float *source;
    float *level;
} mu_vertex_errors;

bool mu_measure_vertices(muster_job *job, mu_arena *arena, const mu_model *source,
                         const mu_candidate *candidate, mu_moment moment, mu_vertex_errors *errors);

typedef struct mu_level_counts {
    size_t triangles;
    size_t vertices;
    uint32_t draws;       // primitives
    uint32_t bones;       // nodes that move a vertex; a rigid mesh's own node is one
    uint32_t influences;  // the most on one vertex
    size_t skinning_work; // vertices times influences, summed over the primitives
} mu_level_counts;

bool mu_count_level(muster_job *job, const mu_model *model, const mu_level *level, mu_level_counts *counts);

#endif
