// A source level as the camera sees it, and its pictures at any size. A size is the longest side of the
// model's bounds at rest, in pixels.
#ifndef MU_TOOLS_MEASURE_SUBJECT_H
#define MU_TOOLS_MEASURE_SUBJECT_H

#include "tools/measure/compare_kernel.h"
#include "tools/measure/renderer.h"
#include "tools/measure/shots.h"

#define MU_MAX_PICTURE_WORKERS 16 // each holds a whole picture's samples, so this bounds the memory

typedef struct mu_subject {
    const mu_frames *frames;
    const mu_texture_cache *textures;
    mu_posed_mesh rest; // with normals, and with any part that only a clip shows
    mu_appearance appearance;
    uint32_t last_group; // a wardrobe's parts may never be worn together, so each shot has one group alone
    float size;          // metres
    const bool *head;    // per vertex; NULL if it has none
    bool is_rough;       // its large pictures take fewer samples: good for choosing, and not for reporting
    uint32_t first_shot; // of each sequence
} mu_subject;

typedef struct mu_shot_picture {
    mu_moment moment;
    mu_pixel_box head; // empty if there is none
    uint8_t *pixels;   // MU_PIXEL_BYTES each
} mu_shot_picture;

typedef struct mu_picture_set {
    float size;
    uint32_t count;
    mu_viewport *viewports;
    mu_shot_picture *pictures;
} mu_picture_set;

// The level may lack some of the meshes that gave the model its `size`. The other arguments must outlive it.
bool mu_subject_init(muster_job *job, mu_arena *arena, const mu_level *level, const mu_frames *frames,
                     const mu_texture_cache *textures, float size, mu_subject *subject);

// Per triangle, at rest. NULL if memory ran out.
float *mu_subject_areas(mu_arena *arena, const mu_subject *subject);

// Frames the first `count` shots, with `samples` across a pixel, and leaves `pixels` NULL.
bool mu_subject_frame(muster_job *job, mu_arena *arena, const mu_subject *subject, mu_shot_purpose purpose,
                      uint32_t count, float size, int32_t samples, mu_picture_set *set);

// Across a pixel: as many as pictures of that size need.
int32_t mu_subject_samples(const mu_subject *subject, float size);

// Frames and draws them with that many.
bool mu_subject_photograph(muster_job *job, mu_arena *arena, const mu_subject *subject,
                           mu_shot_purpose purpose, uint32_t count, float size, mu_picture_set *set);

// Of the largest picture.
size_t mu_picture_set_bytes(const mu_picture_set *set);

// Handles one shot. No two calls with one `worker` overlap, and it is below mu_picture_workers().
typedef void mu_shot_task(void *context, uint32_t shot, uint32_t worker);

uint32_t mu_picture_workers(const muster_job *job);
void mu_for_each_shot(muster_job *job, uint32_t count, mu_shot_task *task, void *context);

#endif
