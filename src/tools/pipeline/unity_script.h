// The script that sets a chain up in Unity, and finding a copy that a project has already.
#ifndef MU_TOOLS_PIPELINE_UNITY_SCRIPT_H
#define MU_TOOLS_PIPELINE_UNITY_SCRIPT_H

#include "tools/support/buffer.h"

// The Unity editor script, and its path from the output folder.
#define MU_UNITY_SCRIPT_PATH "Editor/MusterSetUp.cs"
mu_bytes mu_unity_script(void);

// A copy of the script in the Unity project that `folder` lies in, or NULL. Check the arena afterwards.
const char *mu_unity_installed_script(mu_arena *arena, const char *folder);

#endif
