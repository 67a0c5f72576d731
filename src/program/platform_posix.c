#include "program/platform.h"

#include <signal.h>
#include <unistd.h>

char **platform_start(int *count, char **words) {
    (void)count;
    signal(SIGXFSZ, SIG_IGN); // so that a file size limit is an error like a full disk
    return words;
}

bool platform_is_terminal(FILE *stream) {
    return isatty(fileno(stream)) == 1;
}
