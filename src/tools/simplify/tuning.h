// The simplifier's constants, chosen on people, animals, and hard-surface and layered characters.
// Lengths are fractions of the model's size.
#ifndef MU_TOOLS_SIMPLIFY_TUNING_H
#define MU_TOOLS_SIMPLIFY_TUNING_H

// Collapse. Borders and seams add planes across the surface, weighted against the faces' own.
#define MU_BORDER_WEIGHT 1.0F
#define MU_SEAM_WEIGHT 0.02F
#define MU_COLOUR_BORDER_WEIGHT 0.3F
#define MU_SLIDE_WEIGHT 0.00001F // resists sliding along the surface, which keeps triangles even
#define MU_SPENT_DISCOUNT 0.85F  // how much of its ends' earlier error a collapse is let off
#define MU_AREA_EVENNESS 0.1F    // 0 weighs faces by area, 1 weighs them all alike
#define MU_PIECE_WEIGHT 6.0F     // a missing piece's error against a quadric's, which overstates
#define MU_COLLAPSE_TURN 0.2F    // the least cosine between a face's normals before and after

// Weights are pulled toward the source's, or they would fit the training poses alone.
#define MU_WEIGHT_PULL 0.01F
#define MU_POSITION_PULL 0.005F // planes are endless, and without this a vertex may slide far along them

// A dropped bone is held still if this share of its weight is on points that one bone then carries.
#define MU_HELD_SHARE 0.8F
#define MU_RIGID_WEIGHT 0.9F // the weight at which it does

// Refinement.
#define MU_TRIAL_PASSES 3      // for every round
#define MU_FINAL_PASSES 9      // for the best one
#define MU_STEP_CAUTION 0.65F  // under 1 oversteps, since neighbours move together; 0.5 diverges
#define MU_STEP_DAMPING 0.008F // resists sliding in one pass
#define MU_PEAK_ONSET 6.0F     // errors over this many times the RMS count to the fourth power
#define MU_REFINE_TURN 0.1F
#define MU_SPIKE_ONSET 6.0F // times the RMS error

// Layers. A covered place keeps this share of its gap, or this many times the RMS error if that is less.
#define MU_LAYER_SHARE 0.6F
#define MU_LAYER_ROOM 2.0F
#define MU_LAYER_WEIGHT 25.0F
#define MU_LAYER_FACING 0.7F  // the least cosine between their normals
#define MU_LAYER_PUSH 1.0F    // the most in one pass, against the RMS error
#define MU_LAYER_SLACK 0.2F   // likewise
#define MU_LAYER_REACH 0.015F // a wider gap needs no help
#define MU_LAYER_BARING 0.01F // removing a piece that hides another mesh counts as this much error

// Rounds.
#define MU_PROTECTION 1.0F // how strongly the places that drifted are protected in the next round

// A triangle over several charts takes the one with most of its area, with this much in favour of a
// chart for each vertex that it saves.
#define MU_CHART_LOYALTY 0.4F

// Corners of one point share a vertex within these.
#define MU_CREASE_COSINE 0.85F
#define MU_UV_GAP 0.3F // of their triangles' extent in the texture

#endif
