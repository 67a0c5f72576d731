// The adapter for sections of version 1. Version 2 only added fields at the ends of records, which mean at
// zero what version 1 did, so each old record is copied into a longer one.
#ifndef MU_RUNTIME_ASSET_VERSION_1_H
#define MU_RUNTIME_ASSET_VERSION_1_H

#include "runtime/asset/controller.h"
#include "runtime/asset/format.h"

#include <string.h>

#define MU_INFO_SIZE_1 offsetof(mu_file_info, prompt_events)
#define MU_CLIP_SIZE_1 offsetof(mu_file_clip, coarse)
#define MU_IMAGE_SIZE_1 offsetof(mu_file_image, encoding)
#define MU_CONTROLLER_HEADER_SIZE_1 offsetof(mu_controller_header, triangle_count)
#define MU_PARAMETER_SIZE_1 offsetof(mu_parameter, smoothing)
#define MU_LAYER_SIZE_1 offsetof(mu_controller_layer, additive)
#define MU_STATE_SIZE_1 offsetof(mu_state, blend_type)
#define MU_POINT_SIZE_1 offsetof(mu_blend_point, y)
#define MU_TRANSITION_SIZE_1 offsetof(mu_transition, interrupts)

// NULL if `records` is, or if memory ran out.
static inline const void *mu_widen_records(mu_arena *arena, const void *records, size_t count,
                                           size_t old_size, size_t size) {
    char *widened = records ? mu_arena_allocate(arena, count, size) : NULL;
    for (size_t i = 0; widened && i < count; i++) {
        memcpy(widened + i * size, (const char *)records + i * old_size, old_size);
    }
    return widened;
}

#endif
