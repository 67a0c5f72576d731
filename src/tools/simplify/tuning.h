// The weights and thresholds that shape a level. They were chosen by trial on people, animals, and
// hard-surface and layered characters. Lengths are fractions of the model's size, and "RMS" is the
// level's RMS error so far. Tolerances and limits on work stand beside the code that they bound.
#ifndef MU_TOOLS_SIMPLIFY_TUNING_H
#define MU_TOOLS_SIMPLIFY_TUNING_H

// Quadrics. A border or a seam adds a plane across the surface, weighted against the faces' own.
#define MU_BORDER_WEIGHT 1.0F          // an open border is an outline, so it counts as much as a face
#define MU_MATERIAL_BORDER_WEIGHT 0.3F // shows as a change of colour, but not in the outline
#define MU_SEAM_WEIGHT 0.02F           // light, since corners look their attributes up afterwards
#define MU_COLOUR_BORDER_WEIGHT 0.3F   // added for a seam with full contrast across it
#define MU_COLOUR_SLOPE_WEIGHT 3.0F    // for a face with full contrast between its vertices' colours
#define MU_FULL_CONTRAST 0.5F          // between gamma-encoded colours
#define MU_SLIDE_WEIGHT 0.00001F       // resists sliding along the surface, which keeps triangles even
#define MU_AREA_EVENNESS 0.1F // 0 weighs faces by area, 1 weighs them all alike; a little helps detail

#define MU_MADE_UP_POSE_WEIGHT 0.4F // against a pose of the clips

// Collapse.
#define MU_BASELINE_FRACTION 0.85F   // of its ends' earlier error is not charged: 1 charges the growth alone
#define MU_COMPONENT_WEIGHT 6.0F     // a removed component's error against a quadric's, which overstates
#define MU_COLLAPSE_FLIP_COSINE 0.2F // the least between a face's normals before and after a collapse

// Solving one vertex. Regularisation is a fraction of the quadric's trace.
#define MU_CANDIDATE_BONES 8              // the strongest nearby; the time to solve grows with their square
#define MU_WEIGHT_REGULARISATION 0.01F    // toward the source's weights, or they fit the training poses alone
#define MU_POSITION_REGULARISATION 0.005F // planes are endless, and a vertex may slide far along them

// A dropped bone is frozen if this fraction of its weight ends up on rigid points, which cannot follow it.
#define MU_FROZEN_FRACTION 0.8F
#define MU_RIGID_WEIGHT 0.9F // a point is rigid if one bone has more than this

// Refinement.
#define MU_TRIAL_PASSES 3          // for every round: enough to rank the rounds
#define MU_FINAL_PASSES 9          // for the best one
#define MU_STEP_STIFFNESS 0.65F    // under 1 over-relaxes, since neighbours move together; 0.5 diverges
#define MU_STEP_DAMPING 0.008F     // resists sliding in one pass, which outdates the closest points
#define MU_PEAK_ONSET 6.0F         // times RMS: larger errors count to the fourth power, to lower the worst
#define MU_WIDE_SEARCH_ONSET 3.0F  // times RMS: a walk that ends further off may be in a local minimum
#define MU_REFINE_FLIP_COSINE 0.1F // a move that turns a face further than this is undone
#define MU_SPIKE_ONSET 6.0F        // times RMS: a point further off may move even if that flips a face

// Layers. They keep a fraction of their gap in the source, up to a limit, so that the inner stays hidden.
#define MU_LAYER_GAP_FRACTION 0.6F
#define MU_LAYER_MAX_GAP 2.0F         // times RMS: few errors cross a wider one
#define MU_LAYER_WEIGHT 25.0F         // against the distance, since poke-through shows far more
#define MU_LAYER_COSINE 0.7F          // the least between their normals: layers face the same way
#define MU_LAYER_MAX_PUSH 1.0F        // times RMS, in one pass, so that a wrong match does little harm
#define MU_LAYER_SLACK 0.2F           // times RMS: layers with less to spare are held still
#define MU_LAYER_REACH 0.015F         // a wider gap needs no help
#define MU_LAYER_EXPOSURE_ERROR 0.01F // removing a component that hides another mesh counts as this distance

// Rounds. A point's importance is multiplied by 1 + this * (its worst error / the level's)^2.
#define MU_IMPORTANCE_GAIN 1.0F
#define MU_SPIKE_RATIO                                                                                       \
    10.0F // where the worst error is over this many times the RMS, the gain grows as its square
#define MU_LARGEST_SPIKE_GAIN 16.0F

// A triangle over several charts takes the one with most of its area, with this fraction of its area
// in favour of a chart for each vertex that it saves.
#define MU_CHART_SHARING_BONUS 0.4F

// Corners of one point share a vertex within these. Wider limits save vertices, and blur hard edges
// and seams.
#define MU_CREASE_COSINE 0.85F // 32 degrees
#define MU_UV_GAP 0.3F         // of their triangles' extent in the texture

#define MU_FACETED_SHARE                                                                                     \
    0.7F // of its faces: a submesh with more that are flat and stand alone stays flat-shaded

// Fitting attributes.
#define MU_NORMAL_SWEEPS 16
#define MU_ATTRIBUTE_SWEEPS 6          // fewer, since their loss is quadratic and needs no reweighting
#define MU_NORMAL_RELAXATION 1.5F      // over-relaxes, as MU_STEP_STIFFNESS does
#define MU_NORMAL_SOFTNESS 0.1F        // radians: larger errors count by their size and not its square
#define MU_NORMAL_REGULARISATION 0.02F // per sweep, toward the normal that was looked up
#define MU_UV_OUTLIER 1.5F // of a triangle's extent in the texture: a sample further off is across a seam

#endif
