// What the fuzz targets share.
#ifndef TEST_FUZZ_H
#define TEST_FUZZ_H

#include "muster/bake.h"
#include "tools/io/load_save.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// One thread, and an allocator that refuses large blocks, which keeps runs quick.
muster_job *fuzz_job_create(void);

// A copy in the job's arena, followed by a zero as a file's bytes are.
mu_bytes fuzz_file(muster_job *job, const uint8_t *data, size_t size);

// As muster_model_load() would from a file of those bytes. NULL if they are refused. A path that starts
// with FUZZ_LINKED, which the build defines, finds the small files of tests/fuzz/linked beside it.
mu_model *fuzz_load(muster_job *job, const char *path, const uint8_t *data, size_t size);

// Aborts if Muster writes a glTF or an FBX file from the model, and then refuses that file.
void fuzz_write_and_read(muster_job *job, const mu_model *model);

// Aborts if the runtime refuses the baked file. Frees it; it may be NULL.
void fuzz_check_baked(muster_job *job, muster_baked *baked);

// A model that loads must be safe to pose, and what is written from it must read.
void fuzz_model(const char *path, const uint8_t *data, size_t size);

#endif
