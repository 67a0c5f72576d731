// The pose that a garment was modelled over. A body's mesh is stored in its bind pose, and its nodes may rest
// in another; an artist may have seen either.
#ifndef MU_TOOLS_GARMENT_MODELLED_POSE_H
#define MU_TOOLS_GARMENT_MODELLED_POSE_H

#include "muster/bind.h"
#include "tools/model/model.h"

// Makes a view rest in its bind pose. Its clips get keys at their ends, so that they play as before.
// `changed` is false if it rested so already.
bool mu_rest_in_bind_pose(muster_job *job, mu_model *view, bool *changed);

// Does that to either view, or to both, where it brings the garment nearer to the body. `pose` says what the
// user wants of the body, and becomes what was done.
bool mu_take_modelled_pose(muster_job *job, mu_model *body, mu_model *garment, muster_garment_pose *pose);

#endif
