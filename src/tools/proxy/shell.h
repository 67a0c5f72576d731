// Remeshes a merged mesh as one closed shell. A character of many pieces falls into shards when it is
// simplified far, and its shell does not.
#ifndef MU_TOOLS_PROXY_SHELL_H
#define MU_TOOLS_PROXY_SHELL_H

#include "tools/measure/appearance.h"

// `merged` is from mu_merge_parts(), and `appearance` is of the parts, so that cut-outs stay out. The shell
// is made in the bind pose, where limbs touch least, and added to the model's meshes. `shell->mesh` is
// MU_NONE if nothing is opaque.
bool mu_make_shell(muster_job *job, mu_model *model, mu_part merged, const mu_appearance *appearance,
                   mu_part *shell);

#endif
