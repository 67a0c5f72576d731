#include "runtime/clip/cursor.h"

uint32_t mu_find_frame(const float *times, uint32_t frame_count, float seconds, float *fraction) {
    uint32_t frame = 0;
    for (uint32_t span = frame_count - 1; span > 1; span -= span / 2) {
        frame += times[frame + span / 2] <= seconds ? span / 2 : 0;
    }
    float start = times[frame];
    float end = times[frame + 1];
    if (seconds >= end) {
        *fraction = 1;
    } else {
        *fraction = seconds > start ? mu_clamp((seconds - start) / (end - start), 0, 1) : 0;
    }
    return frame;
}
