// One part on the bare body, as the fitting of far shapes sees it.
#ifndef MU_TOOLS_OUTFIT_FAR_PART_H
#define MU_TOOLS_OUTFIT_FAR_PART_H

#include "tools/outfit/far/levels.h"

typedef struct mu_far_part {
    mu_far_source *source;
    mu_far_scratch scratch; // its model's arena holds all of this
    mu_worn_parts worn;     // the part alone
    mu_subject subject;     // the bare body in it
    mu_picture_meter meter;
    mu_primitive geometry; // of the part; it may have no triangle
    // Per triangle of that.
    float *distances; // from the bare body, at its furthest corner
    float *areas;
    float *importance; // to the pictures
    float bare_area;
    bool is_on_head;
    bool is_double_sided;
} mu_far_part;

// Destroy its scratch model even after a failure. It must stay where it is.
bool mu_far_part_init(mu_far_source *source, uint32_t number, mu_far_part *part);

// What the part does to a shape's shell, before any fit.
typedef struct mu_covered_shell {
    mu_primitive mesh;  // with its points moved toward the part
    mu_posed_mesh rest; // before that
    bool *is_free;      // per point: the part is near enough to move it
    bool *is_removed;   // per triangle: the part removes all that it stands for
    uint32_t removed_count;
} mu_covered_shell;

bool mu_far_part_cover(const mu_far_part *part, const mu_far_shape *shape, mu_covered_shell *shell);

// The welded positions, weights and morphs of a primitive whose mesh has `morph_count` morphs. Check the
// arena after this and the next.
mu_primitive mu_weld_geometry(const mu_fitted_wardrobe *fitted, mu_arena *arena, const mu_primitive *from,
                              uint32_t morph_count);

// The geometry of `a`, and then that of `b` from those numbers on, with no more influences than `a` has.
mu_primitive mu_join_geometry(const mu_fitted_wardrobe *fitted, mu_arena *arena, const mu_primitive *a,
                              const mu_primitive *b, uint32_t first_vertex, uint32_t first_triangle);

#endif
