#include "tools/support/platform.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

mu_path_kind mu_platform_examine(const char *path, uint64_t *size) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return MU_PATH_MISSING;
    }
    if (size) {
        *size = (uint64_t)status.st_size;
    }
    if (S_ISDIR(status.st_mode)) {
        return MU_PATH_FOLDER;
    }
    return S_ISREG(status.st_mode) ? MU_PATH_FILE : MU_PATH_OTHER;
}

FILE *mu_platform_open(const char *path, const char *mode) {
    return fopen(path, mode);
}

bool mu_platform_replace(const char *from, const char *to) {
    return rename(from, to) == 0;
}

bool mu_platform_remove(const char *path) {
    return remove(path) == 0;
}

bool mu_platform_make_folder(const char *path) {
    return mkdir(path, 0777) == 0;
}

bool mu_platform_is_link(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

bool mu_platform_is_read_only(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH));
}

bool mu_platform_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    if (stat(a, &first) != 0 || stat(b, &second) != 0) {
        return false;
    }
    return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

char *mu_platform_resolve(mu_arena *arena, const char *path) {
    char *resolved = realpath(path, NULL);
    char *kept = mu_arena_string(arena, resolved);
    free(resolved);
    return kept;
}

bool mu_platform_list(mu_arena *arena, const char *folder, mu_string_list *names) {
    DIR *listing = opendir(folder);
    if (!listing) {
        return false;
    }
    bool ok = true;
    for (struct dirent *entry = readdir(listing); entry && ok; entry = readdir(listing)) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            const char *name = mu_arena_string(arena, entry->d_name);
            ok = name && MU_LIST_PUSH(arena, names, name);
        }
    }
    closedir(listing);
    return ok;
}

uint32_t mu_platform_process_id(void) {
    return (uint32_t)getpid();
}

bool mu_platform_process_exists(uint32_t id) {
    return kill((pid_t)id, 0) == 0 || errno != ESRCH; // signal 0 only asks
}
