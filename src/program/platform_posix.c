#include "program/platform.h"

#include <signal.h>
#include <unistd.h>

char **platform_start(int *count, char **words) {
    (void)count;
    signal(SIGXFSZ, SIG_IGN); // so that a file size limit is an error like a full disk
    return words;
}

FILE *platform_open(const char *path, bool to_write) {
    return fopen(path, to_write ? "wb" : "rb");
}

bool platform_remove(const char *path) {
    return remove(path) == 0;
}

bool platform_replace(const char *from, const char *to) {
    return rename(from, to) == 0;
}

bool platform_is_terminal(FILE *stream) {
    return isatty(fileno(stream)) == 1;
}
