// Taking paths apart. A result in an arena is NULL if memory ran out.
#ifndef MU_TOOLS_SUPPORT_PATH_H
#define MU_TOOLS_SUPPORT_PATH_H

#include "base/memory.h"

const char *mu_path_name(const char *path);              // "a/b.glb" gives "b.glb"
const char *mu_path_extension(const char *path);         // ".glb", or "" if there is none
char *mu_path_stem(mu_arena *arena, const char *path);   // "b"
char *mu_path_folder(mu_arena *arena, const char *path); // "a", or "." if there is none
char *mu_path_join(mu_arena *arena, const char *folder, const char *name);

// `extension` includes the dot. Case is ignored.
bool mu_path_has_extension(const char *path, const char *extension);

#endif
