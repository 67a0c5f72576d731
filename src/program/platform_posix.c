#include "program/platform.h"
#include "program/support.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *program; // as it was started

char **platform_start(int *count, char **words) {
    program = *count > 0 ? words[0] : "";
    signal(SIGCHLD, SIG_DFL); // which a parent may have ignored, and then no child could be waited for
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

bool platform_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool platform_resolve(const char *path, char resolved[LINE_BYTES]) {
    char *real = realpath(path, NULL);
    bool ok = real && snprintf(resolved, LINE_BYTES, "%s", real) < LINE_BYTES;
    free(real);
    return ok;
}

void platform_make_folders(const char *path) {
    char folder[LINE_BYTES];
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0777);
    }
}

uint32_t platform_processor_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}

static pid_t start_child(char *const *words, const char *folder, int output, int errors) {
    pid_t child = output < 0 || errors < 0 ? -1 : fork();
    if (child != 0) {
        return child;
    }
    if (dup2(output, STDOUT_FILENO) >= 0 && dup2(errors, STDERR_FILENO) >= 0 &&
        (!folder[0] || chdir(folder) == 0)) {
        execvp(words[0], words);
    }
    static const char message[] = "error: muster cannot start itself; run it by its full path\n";
    _exit(write(STDERR_FILENO, message, sizeof message - 1) < 0 ? 126 : 127);
}

bool platform_run_self(const platform_launch *launch, platform_process *process) {
    size_t count = 0;
    while (launch->words[count]) {
        count++;
    }
    char **words = allocate(count + 2, sizeof *words);
    char *resolved = strchr(program, '/') ? realpath(program, NULL) : NULL;
    words[0] = resolved ? resolved : (char *)program;
    memcpy(words + 1, launch->words, count * sizeof *words);
    int output = open(launch->output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int errors = open(launch->errors, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    *process = start_child(words, launch->folder, output, errors);
    int cause = errno;
    close(output);
    close(errors);
    free(resolved);
    free(words);
    errno = cause;
    return *process > 0;
}

size_t platform_wait_for_any(const platform_process *processes, size_t count) {
    for (;;) {
        pid_t ended = wait(NULL);
        if (ended < 0 && errno != EINTR) {
            give_up("cannot wait for a build (%s)", strerror(errno));
        }
        for (size_t i = 0; i < count; i++) {
            if (processes[i] == ended) {
                return i;
            }
        }
    }
}

bool platform_is_terminal(FILE *stream) {
    return isatty(fileno(stream)) == 1;
}
