// Finding a time of a clip among its keys.
#ifndef MU_RUNTIME_CLIP_CURSOR_H
#define MU_RUNTIME_CLIP_CURSOR_H

#include "runtime/asset/asset.h"

typedef struct mu_cursor {
    const mu_file_clip *clip;
    uint32_t frame; // at or before the time, and never the last
    float fraction; // of the way to the next
} mu_cursor;

// The keys on either side of a time. Add a track's key offset to find its own.
typedef struct mu_rotation_rows {
    const mu_rotation_key *before;
    size_t step; // to the row after
    float fraction;
} mu_rotation_rows;

// For a clip with a table of times. Returns the frame.
uint32_t mu_find_frame(const float *times, uint32_t frame_count, float seconds, float *fraction);

// Any time is safe, NaN too.
static inline mu_cursor mu_cursor_seek(const muster_asset *asset, const mu_file_clip *clip, float seconds) {
    if (clip->first_time != MUSTER_NONE) {
        float fraction;
        uint32_t frame =
            mu_find_frame(asset->float_keys + clip->first_time, clip->frame_count, seconds, &fraction);
        return (mu_cursor){clip, frame, fraction};
    }
    float last = (float)(clip->frame_count - 1);
    float position = clip->duration > 0 ? mu_clamp(seconds / clip->duration * last, 0, last) : 0;
    uint32_t frame = MU_MIN((uint32_t)(int32_t)position, clip->frame_count - 2);
    return (mu_cursor){clip, frame, position - (float)frame};
}

// The rows of keys that are 2^shift frames apart, from `first` on. The last row may be nearer.
static inline mu_rotation_rows mu_cursor_coarse_rows(mu_cursor cursor, const mu_rotation_key *first,
                                                     mu_coarse_keys coarse) {
    uint32_t row = cursor.frame >> coarse.shift;
    uint32_t start = row << coarse.shift;
    uint32_t span = MU_MIN(1U << coarse.shift, cursor.clip->frame_count - 1 - start);
    const mu_rotation_key *before = first + (size_t)row * coarse.row_width;
    return (mu_rotation_rows){before, coarse.row_width,
                              ((float)(cursor.frame - start) + cursor.fraction) / (float)span};
}

// The track's first float in this frame; its key in the next is `*step` further on.
static inline const float *mu_cursor_floats(const muster_asset *asset, mu_cursor cursor, uint32_t track,
                                            size_t *step) {
    const mu_key_block *block = &cursor.clip->floats;
    uint32_t key_offset = asset->key_offsets[cursor.clip->first_key_offset + track];
    const float *first = asset->float_keys + block->first + key_offset % MU_KEY_ANIMATED;
    *step = key_offset & MU_KEY_ANIMATED ? block->frame_width : 0;
    return *step ? first + block->constant_count + cursor.frame * *step : first;
}

#endif
