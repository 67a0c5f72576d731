// Decoding and encoding images.
#ifndef MU_TOOLS_IMAGE_CODEC_H
#define MU_TOOLS_IMAGE_CODEC_H

#include "tools/image/pixels.h"
#include "tools/support/buffer.h"
#include "tools/support/job.h"

#define MU_MAX_IMAGE_SIDE 16384

// False, with MUSTER_ERROR_LIMIT, if its header says that it is past that limit.
bool mu_image_check_size(mu_bytes encoded, muster_error *error);

// An image that is missing, damaged or of an unknown format gives no pixels, and so does a build without stb:
// that is for the caller to warn about. False if it is too large, or if memory ran out.
bool mu_image_decode(muster_job *job, mu_arena *arena, mu_bytes encoded, mu_pixels *pixels);

bool mu_image_encode_png(muster_job *job, mu_arena *arena, const mu_pixels *pixels, mu_bytes *encoded);

// Smaller and much quicker, for pictures with no alpha.
bool mu_image_encode_jpeg(muster_job *job, mu_arena *arena, const mu_pixels *pixels, mu_bytes *encoded);

#endif
