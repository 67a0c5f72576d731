// What the tools and cmocka use of POSIX and wasi-libc lacks. The tests bake their own assets, so every file
// of their build starts with this one. The runtime needs none of it.
#ifndef TEST_WASI_POSIX_H
#define TEST_WASI_POSIX_H

// There is one thread, and clang 14 cannot link thread-local variables without atomics.
#define _Thread_local
#define __thread

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A WASI program starts in the root.
__attribute__((constructor, weak)) void test_enter_working_folder(void);
void test_enter_working_folder(void) {
    chdir(getenv("PWD"));
}

// It follows no link, and takes no buffer.
static inline char *test_realpath(const char *path) {
    return access(path, F_OK) == 0 ? strdup(path) : NULL;
}

// WASI's files have no permissions, and would all seem read-only.
static inline int test_stat(const char *path, struct stat *status) {
    int result = stat(path, status);
    status->st_mode |= S_IWUSR;
    return result;
}

#define stat(path, status) test_stat(path, status)
#define realpath(path, buffer) test_realpath(path)
#define getpid() 1
#define kill(process, signal) ((void)(process), 0)
#define _UINTPTR_T // or else cmocka declares its own

#endif
