// Runs a fuzz target over every file of a folder.
#include "fuzz/support/fuzz.h"
#include "tools/support/path.h"
#include "tools/support/platform.h"

int main(int argc, char **argv) {
    muster_job *job = muster_job_create(NULL, NULL);
    mu_string_list names = {0};
    bool ok = job && argc == 2 && mu_platform_list(&job->arena, argv[1], &names) && names.count > 0;
    for (size_t i = 0; ok && i < names.count; i++) {
        mu_bytes bytes;
        puts(names.items[i]);
        fflush(stdout);
        ok = mu_file_read(job, &job->arena, mu_path_join(&job->arena, argv[1], names.items[i]), &bytes) &&
             LLVMFuzzerTestOneInput(bytes.data, bytes.size) == 0;
    }
    if (!ok) {
        fputs("expected one argument: a folder of readable inputs, not empty\n", stderr);
    }
    muster_job_destroy(job);
    return ok ? 0 : 1;
}
