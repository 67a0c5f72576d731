// Taking paths apart. A result in an arena is NULL if memory ran out.
#ifndef MU_TOOLS_SUPPORT_PATH_H
#define MU_TOOLS_SUPPORT_PATH_H

#include "base/memory.h"

const char *mu_path_name(const char *path);              // "a/b.glb" gives "b.glb"
const char *mu_path_extension(const char *path);         // ".glb", or "" if there is none
char *mu_path_stem(mu_arena *arena, const char *path);   // "b"
char *mu_path_folder(mu_arena *arena, const char *path); // "a", or "." if there is none
char *mu_path_join(mu_arena *arena, const char *folder, const char *name);

// Folds "." and ".." away by the text alone, with '/' separators: "./a/../b" gives "b", and "a/.." gives ".".
char *mu_path_normalise(mu_arena *arena, const char *path);

// Whether it starts with a slash of either kind, or with a drive.
bool mu_path_is_absolute(const char *path);

// `extension` includes the dot. Case is ignored.
bool mu_path_has_extension(const char *path, const char *extension);

#endif
