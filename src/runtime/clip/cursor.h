// Finding a time of a clip among its keys.
#ifndef MU_RUNTIME_CLIP_CURSOR_H
#define MU_RUNTIME_CLIP_CURSOR_H

#include "runtime/asset/asset.h"

// Each pair is indexed by whether a track is animated: the constants, then the frame at or before the moment.
typedef struct mu_cursor {
    const uint16_t *key_offsets;
    const mu_rotation_key *rotations[2];
    const float *floats[2];
    uint32_t rotation_steps[2]; // to the next frame's key
    uint32_t float_steps[2];
    float fraction; // of the way to that frame
} mu_cursor;

// For a clip with a table of times. Returns the frame.
uint32_t mu_find_frame(const float *times, uint32_t frame_count, float seconds, float *fraction);

// Any time is safe, NaN too.
static inline void mu_cursor_seek(mu_cursor *cursor, const muster_asset *asset, uint32_t index,
                                  float seconds) {
    const mu_file_clip *clip = &asset->file_clips[index];
    uint32_t frame;
    if (clip->first_time == MUSTER_NONE) {
        float last = (float)(clip->frame_count - 1);
        float position = clip->duration > 0 ? mu_clamp(seconds / clip->duration * last, 0, last) : 0;
        frame = MU_MIN((uint32_t)position, clip->frame_count - 2);
        cursor->fraction = position - (float)frame;
    } else {
        const float *times = asset->float_keys + clip->first_time;
        frame = mu_find_frame(times, clip->frame_count, seconds, &cursor->fraction);
    }
    cursor->key_offsets = asset->key_offsets + clip->first_key_offset;
    cursor->rotations[0] = asset->rotation_keys + clip->rotations.first;
    cursor->rotations[1] =
        cursor->rotations[0] + clip->rotations.constant_count + (size_t)frame * clip->rotations.frame_width;
    cursor->floats[0] = asset->float_keys + clip->floats.first;
    cursor->floats[1] =
        cursor->floats[0] + clip->floats.constant_count + (size_t)frame * clip->floats.frame_width;
    cursor->rotation_steps[0] = 0;
    cursor->rotation_steps[1] = clip->rotations.frame_width;
    cursor->float_steps[0] = 0;
    cursor->float_steps[1] = clip->floats.frame_width;
}

// Both write the track's key in this frame and in the next.
static inline void mu_cursor_rotations(const mu_cursor *cursor, uint32_t track,
                                       const mu_rotation_key **before, const mu_rotation_key **after) {
    uint32_t key_offset = cursor->key_offsets[track];
    uint32_t animated = key_offset / MU_KEY_ANIMATED;
    *before = cursor->rotations[animated] + key_offset % MU_KEY_ANIMATED;
    *after = *before + cursor->rotation_steps[animated];
}

static inline void mu_cursor_floats(const mu_cursor *cursor, uint32_t track, const float **before,
                                    const float **after) {
    uint32_t key_offset = cursor->key_offsets[track];
    uint32_t animated = key_offset / MU_KEY_ANIMATED;
    *before = cursor->floats[animated] + key_offset % MU_KEY_ANIMATED;
    *after = *before + cursor->float_steps[animated];
}

#endif
