// Names of meshes, bones and clips as users type them. tools/rig finds single bones, and matches files.
#ifndef MU_TOOLS_MODEL_NAME_MATCH_H
#define MU_TOOLS_MODEL_NAME_MATCH_H

#include "tools/model/model.h"
#include "tools/support/names.h"

// "mixamorig:Hips" and "Armature|Hips" are both "Hips". Points into `name`.
const char *mu_name_without_namespace(const char *name);

// Whether a user's pattern, with `*` and `?` and in any case, fits the name with or without its
// namespace.
bool mu_name_fits(const char *name, const char *pattern);

// Of the word at the start of "LeftHand", "DEF-f" or "LFinger". Zero if no letter is there.
size_t mu_name_word_length(const char *text);

// Finds a clip by its name, or by its number as in "#0". A name that two clips share is refused. The
// error's message names no file, so that the caller can put the file and the line before it.
bool mu_match_clip(mu_names clips, const char *name, uint32_t *clip, muster_error *error);

// "walk" for both "walk.fbx" and "hero@walk.fbx". NULL if memory ran out.
const char *mu_clip_name_from_path(mu_arena *arena, const char *path);

#endif
