// A texture in any format. It must decode to as many pixels as its header states, or to none.
#include "fuzz/support/fuzz.h"
#include "runtime/asset/image_layout.h"
#include "tools/image/codec.h"

#include <stdlib.h>

#define MOST_PIXELS (1 << 20) // which keeps runs quick

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    muster_job *job = fuzz_job_create();
    mu_image_header header = mu_image_read_header(data, size);
    uint64_t stated = (uint64_t)header.width * header.height;
    mu_pixels pixels;
    if (stated <= MOST_PIXELS && mu_image_decode(job, &job->arena, (mu_bytes){data, size}, &pixels) &&
        pixels.rgba && stated > 0 && (pixels.width != header.width || pixels.height != header.height)) {
        abort();
    }
    muster_job_destroy(job);
    return 0;
}
