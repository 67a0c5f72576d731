// All that the tools ask of the operating system. Paths are UTF-8; failures leave the cause in errno.
#ifndef MU_TOOLS_SUPPORT_PLATFORM_H
#define MU_TOOLS_SUPPORT_PLATFORM_H

#include "base/memory.h"
#include "base/thread.h"

#include <stdio.h>

#ifdef _WIN32
#define MU_PATH_SEPARATORS "/\\"
#else
#define MU_PATH_SEPARATORS "/"
#endif

typedef MU_LIST(const char *) mu_string_list;

typedef enum mu_path_kind {
    MU_PATH_MISSING,
    MU_PATH_FILE,
    MU_PATH_FOLDER,
    MU_PATH_OTHER
} mu_path_kind;

// `size` may be NULL.
mu_path_kind mu_platform_examine(const char *path, uint64_t *size);
FILE *mu_platform_open(const char *path, const char *mode);
bool mu_platform_replace(const char *from, const char *to);
bool mu_platform_remove(const char *path);
bool mu_platform_make_folder(const char *path);

bool mu_platform_is_link(const char *path);
bool mu_platform_is_read_only(const char *path);

// Whether both exist and are one file, through links too.
bool mu_platform_same_file(const char *a, const char *b);

// The absolute path of something that exists, with links resolved and '/' separators; else NULL.
char *mu_platform_resolve(mu_arena *arena, const char *path);

// Appends the names in a folder, in no order, without "." and "..".
bool mu_platform_list(mu_arena *arena, const char *folder, mu_string_list *names);

uint32_t mu_platform_process_id(void);
bool mu_platform_process_exists(uint32_t id);

#endif
