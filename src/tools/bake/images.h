// A bake's images. They are gathered first and stored last, since an image's format depends on all its uses.
#ifndef MU_TOOLS_BAKE_IMAGES_H
#define MU_TOOLS_BAKE_IMAGES_H

#include "muster/bake.h"
#include "tools/bake/input.h"
#include "tools/bake/section_writer.h"
#include "tools/image/pixels.h"

// What materials read from an image, as flags.
typedef enum mu_image_role {
    MU_IMAGE_COLOUR = 1,      // RGB, in sRGB
    MU_IMAGE_DATA = 2,        // RGB, linear
    MU_IMAGE_NORMALS = 4,     // RGB, a unit vector
    MU_IMAGE_OCCLUSION = 8,   // red
    MU_IMAGE_ALPHA = 16,      // with a colour or with weights
    MU_IMAGE_UNFILTERED = 32, // its pixels show as squares
    MU_IMAGE_WEIGHTS = 64     // of dyes, one in each channel
} mu_image_role;

typedef struct mu_image_source {
    const char *name;
    mu_bytes encoded; // empty if the pixels were changed
    mu_pixels pixels;
    uint64_t hash; // of the pixels
    uint32_t roles;
} mu_image_source;

typedef struct mu_baked_images {
    uint32_t *numbers; // per image of the model; MUSTER_NONE until it is added
    MU_LIST(mu_image_source) sources;
    mu_file_image *stored; // per source, once they are stored
    bool any_left_out;     // as are a wardrobe's visuals', which get theirs when they are loaded
} mu_baked_images;

// Notes a use of one of the model's images. Those with the same pixels and meaning get one number, and one
// that cannot be decoded gets MUSTER_NONE.
bool mu_baked_images_add(const mu_bake_input *input, mu_baked_images *images, int32_t index, uint32_t role,
                         uint32_t *number);

bool mu_baked_images_store(const mu_bake_input *input, mu_baked_images *images,
                           muster_texture_storage storage, mu_section_writer *writer);

#endif
