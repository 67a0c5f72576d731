// The BC formats that GPUs sample directly, by stb_dxt.
#ifndef MU_TOOLS_IMAGE_BLOCK_COMPRESSION_H
#define MU_TOOLS_IMAGE_BLOCK_COMPRESSION_H

#include "runtime/asset/image_layout.h"
#include "tools/image/resize.h"
#include "tools/support/buffer.h"
#include "tools/support/job.h"

// Every mip level, as in muster_image. Direct3D and WebGL take only whole blocks at the top level, so the
// image is first stretched to those.
bool mu_image_compress(muster_job *job, mu_arena *arena, const mu_pixels *pixels, mu_pixel_meaning meaning,
                       muster_image_encoding encoding, mu_bytes *blocks);

#endif
