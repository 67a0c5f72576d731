#include "tools/measure/picture.h"

#include "tools/image/raster.h"

#define SAMPLES_ACROSS 2     // per pixel, each way
#define BAND_ROWS 32         // of pixels: a band's samples stay in the cache
#define BLEND_CUTOFF 0.25F   // blending is drawn as a cut-out, which needs no sorting
#define UNTEXTURED_GREY 0.6F // pure white would hide the shading
#define HALF_FRAME 0.54F     // of the framed extent, which leaves a margin of 4% on each side

// Samples are averaged as sRGB, which keeps thin dark lines at their weight.
static const mu_vec3 background = {0.945F, 0.953F, 0.965F};

// A drawable on screen. Its triangles' ids follow those of the drawables before it.
typedef struct draw_call {
    const mu_drawable *drawable;
    mu_appearance appearance;
    mu_vec3 *points; // in samples
    uint32_t first_id;
} draw_call;

typedef struct drawing {
    const mu_camera *camera;
    mu_matrix view; // a rotation
    mu_raster_function *rasterise;
    draw_call *calls;
    size_t call_count;
    float *depths; // a band per worker
    uint32_t *ids;
    int32_t band_width;
    uint8_t *rgba;
} drawing;

// Its columns are the camera's right, up and backward.
static mu_matrix camera_axes(const mu_camera *camera) {
    mu_transform orientation = mu_transform_identity();
    orientation.rotation = mu_quat_multiply(mu_quat_from_axis_angle(mu_v3(0, 1, 0), camera->yaw),
                                            mu_quat_from_axis_angle(mu_v3(1, 0, 0), -camera->pitch));
    return mu_matrix_from_transform(&orientation);
}

static mu_matrix camera_view(const mu_camera *camera) {
    mu_matrix axes = camera_axes(camera);
    mu_matrix view;
    mu_matrix_invert(&axes, &view);
    return view;
}

void mu_camera_project(const mu_camera *camera, float samples_per_pixel, const mu_vec3 *positions,
                       size_t count, mu_vec3 *points) {
    mu_matrix view = camera_view(camera);
    float middle_x = (float)camera->width * samples_per_pixel / 2;
    float middle_y = (float)camera->height * samples_per_pixel / 2;
    float scale = middle_y / camera->half_height;
    for (size_t i = 0; i < count; i++) {
        mu_vec3 in_view = mu_matrix_vector(&view, mu_sub(positions[i], camera->centre));
        points[i] = mu_v3(middle_x + in_view.x * scale, middle_y - in_view.y * scale, in_view.z * scale);
    }
}

void mu_camera_frame(mu_camera *camera, const mu_drawable *drawables, size_t count) {
    mu_matrix view = camera_view(camera);
    mu_bounds box = mu_bounds_empty();
    for (const mu_drawable *drawable = drawables; drawable < drawables + count; drawable++) {
        for (size_t i = 0; i < 3 * (size_t)drawable->surface->triangle_count; i++) {
            box = mu_bounds_include(
                box, mu_matrix_vector(&view, drawable->positions[drawable->surface->indices[i]]));
        }
    }
    if (!(mu_bounds_size(box) > 0)) {
        box = (mu_bounds){{-1, -1, -1}, {1, 1, 1}};
    }
    mu_matrix axes = camera_axes(camera);
    mu_vec3 extent = mu_sub(box.max, box.min);
    camera->centre = mu_matrix_vector(&axes, mu_bounds_centre(box));
    camera->half_height =
        HALF_FRAME * MU_MAX(extent.y, extent.x * (float)camera->height / (float)camera->width);
}

// Lightness falls all the way, so the map also reads in grey and to the colour-blind.
mu_vec3 mu_heat_colour(float fraction) {
    static const mu_vec3 stops[] = {{0.86F, 0.89F, 0.92F},
                                    {0.99F, 0.85F, 0.40F},
                                    {0.97F, 0.55F, 0.17F},
                                    {0.85F, 0.17F, 0.17F},
                                    {0.45F, 0.03F, 0.36F}};
    const size_t last = MU_COUNT(stops) - 1;
    float at = mu_clamp(fraction, 0, 1) * (float)last;
    size_t below = MU_MIN((size_t)at, last - 1);
    return mu_lerp(stops[below], stops[below + 1], at - (float)below);
}

static mu_vec3 normal_in_view(const drawing *draw, const draw_call *call, const mu_raster_triangle *triangle,
                              mu_surface_point point) {
    const uint32_t *indices = call->drawable->surface->indices;
    mu_vec3 normal = {0};
    if (call->drawable->normals && call->drawable->style != MU_WIREFRAME) {
        normal = mu_matrix_vector(&draw->view, mu_interpolate(point, call->drawable->normals, indices));
    }
    if (mu_dot(normal, normal) < 1e-8F) {
        mu_vec3 flat = mu_corners_normal(indices + 3 * (size_t)point.triangle, call->points);
        normal = mu_v3(-flat.x, flat.y, -flat.z);
    }
    return mu_normalize(triangle->area > 0 && normal.z < 0 ? mu_scale(normal, -1) : normal);
}

// A key light over the left shoulder, a fill from the right, and the sky.
static float diffuse_light(mu_vec3 normal) {
    float key = mu_dot(normal, mu_v3(-0.46F, 0.56F, 0.69F));
    float fill = mu_dot(normal, mu_v3(0.87F, 0.05F, 0.49F));
    return 0.24F + 0.1F * normal.y + 0.85F * MU_MAX(key, 0) + 0.2F * MU_MAX(fill, 0);
}

static float to_srgb(float linear) {
    float root = sqrtf(mu_clamp(linear, 0, 1));
    return MU_MAX(0.755F * root + 0.305F * sqrtf(root) - 0.06F, 0); // close enough, and no powf
}

static mu_vec3 shade_material(const draw_call *call, const mu_raster_triangle *triangle,
                              mu_surface_point point, mu_vec3 normal) {
    float coverage = 2 / fabsf(triangle->area);
    float colour[4];
    mu_base_colour_at(&call->appearance, point, coverage, colour);
    mu_vec3 emission = mu_emission_at(&call->appearance, point, coverage);
    // Blinn-Phong with an exponent of 32; the vector is halfway between the key light and the eye.
    float specular = MU_MAX(mu_dot(normal, mu_v3(-0.25F, 0.305F, 0.919F)), 0);
    for (int i = 0; i < 5; i++) {
        specular *= specular;
    }
    bool is_textured = mu_look_of(&call->appearance, point.triangle)->base.map != NULL;
    float light = diffuse_light(normal) * (is_textured ? 1 : UNTEXTURED_GREY);
    mu_vec3 lit = mu_add_scaled(emission, mu_v3(colour[0], colour[1], colour[2]), light);
    specular *= 0.04F;
    return mu_v3(to_srgb(lit.x + specular), to_srgb(lit.y + specular), to_srgb(lit.z + specular));
}

static mu_vec3 shade_wire(const mu_raster_triangle *triangle, mu_surface_point point, mu_vec3 normal) {
    const float slopes[3] = {hypotf(triangle->u_x + triangle->v_x, triangle->u_y + triangle->v_y),
                             hypotf(triangle->u_x, triangle->u_y), hypotf(triangle->v_x, triangle->v_y)};
    float to_edge = INFINITY; // in samples
    for (uint32_t corner = 0; corner < 3; corner++) {
        to_edge = MU_MIN(to_edge, mu_barycentric(point, corner) / slopes[corner]);
    }
    mu_vec3 face = mu_scale(mu_v3(0.88F, 0.91F, 0.95F), 0.68F + 0.28F * diffuse_light(normal));
    return mu_lerp(face, mu_v3(0.09F, 0.16F, 0.29F), 0.85F * mu_clamp(1 - to_edge, 0, 1));
}

static mu_vec3 shade_heat(const draw_call *call, mu_surface_point point, mu_vec3 normal) {
    float value;
    mu_interpolate_floats(point, call->drawable->heat, 1, call->drawable->surface->indices, &value);
    float limit = call->drawable->heat_limit;
    return mu_scale(mu_heat_colour(limit > 0 ? value / limit : 0), 0.6F + 0.33F * diffuse_light(normal));
}

static mu_vec3 shade(const drawing *draw, uint32_t id, int32_t x, int32_t y) {
    const draw_call *call = draw->calls + draw->call_count - 1;
    while (call->first_id > id) {
        call--;
    }
    uint32_t index = id - call->first_id;
    mu_raster_triangle triangle;
    mu_raster_triangle_init(&triangle, call->points, call->drawable->surface->indices + 3 * (size_t)index);
    mu_surface_point point = mu_raster_point(&triangle, index, x, y);
    mu_vec3 normal = normal_in_view(draw, call, &triangle, point);
    switch (call->drawable->style) {
    case MU_WIREFRAME:
        return shade_wire(&triangle, point, normal);
    case MU_HEAT:
        return shade_heat(call, point, normal);
    default:
        return shade_material(call, &triangle, point, normal);
    }
}

static void shade_row(const drawing *draw, const mu_raster_band *band, int32_t row) {
    uint8_t *pixel = draw->rgba + 4 * (size_t)row * draw->camera->width;
    for (int32_t column = 0; column < (int32_t)draw->camera->width; column++, pixel += 4) {
        mu_vec3 sum = {0};
        for (int32_t i = 0; i < SAMPLES_ACROSS * SAMPLES_ACROSS; i++) {
            int32_t x = column * SAMPLES_ACROSS + i % SAMPLES_ACROSS;
            int32_t y = row * SAMPLES_ACROSS + i / SAMPLES_ACROSS;
            uint32_t id = band->ids[(size_t)(y - band->top) * band->width + x];
            sum = mu_add(sum, id == MU_NO_TRIANGLE ? background : shade(draw, id, x, y));
        }
        sum = mu_scale(sum, 255.0F / (SAMPLES_ACROSS * SAMPLES_ACROSS));
        pixel[0] = (uint8_t)mu_clamp(sum.x + 0.5F, 0, 255);
        pixel[1] = (uint8_t)mu_clamp(sum.y + 0.5F, 0, 255);
        pixel[2] = (uint8_t)mu_clamp(sum.z + 0.5F, 0, 255);
        pixel[3] = 255;
    }
}

static bool alpha_test(const void *context, mu_surface_point point, int32_t x, int32_t y) {
    (void)x;
    (void)y;
    const draw_call *call = context;
    point.triangle -= call->first_id;
    return !(mu_opacity_at(&call->appearance, point) < BLEND_CUTOFF);
}

static void rasterise_call(const drawing *draw, const mu_raster_band *band, const draw_call *call) {
    const mu_surface *surface = call->drawable->surface;
    for (uint32_t i = 0; i < surface->submesh_count; i++) {
        const mu_submesh *submesh = &surface->submeshes[i];
        bool has_alpha =
            call->drawable->style == MU_SHADED && call->appearance.looks[i].material.alpha != MU_ALPHA_OPAQUE;
        draw->rasterise(band,
                        &(mu_raster_mesh){.positions = call->points,
                                          .indices = surface->indices + 3 * (size_t)submesh->first_triangle,
                                          .triangle_count = submesh->primitive->index_count / 3,
                                          .first_id = call->first_id + submesh->first_triangle,
                                          .alpha_test = has_alpha ? alpha_test : NULL,
                                          .context = call});
    }
}

static void draw_rows(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const drawing *draw = context;
    size_t first = (size_t)worker * draw->band_width * BAND_ROWS * SAMPLES_ACROSS;
    for (uint32_t top = begin; top < end; top += BAND_ROWS) {
        uint32_t bottom = MU_MIN(top + BAND_ROWS, end);
        mu_raster_band band = {draw->depths + first, draw->ids + first, draw->band_width,
                               (int32_t)top * SAMPLES_ACROSS, (int32_t)bottom * SAMPLES_ACROSS};
        mu_raster_clear(&band);
        for (size_t i = 0; i < draw->call_count; i++) {
            rasterise_call(draw, &band, &draw->calls[i]);
        }
        for (uint32_t row = top; row < bottom; row++) {
            shade_row(draw, &band, (int32_t)row);
        }
    }
}

static void prepare_call(const drawing *draw, mu_arena *arena, draw_call *call) {
    const mu_drawable *drawable = call->drawable;
    call->points = MU_NEW(arena, mu_vec3, drawable->surface->vertex_count);
    if (call->points) {
        mu_camera_project(draw->camera, SAMPLES_ACROSS, drawable->positions, drawable->surface->vertex_count,
                          call->points);
    }
    mu_appearance_init(arena, drawable->textures, drawable->surface, &call->appearance);
}

bool mu_picture_draw(muster_job *job, mu_arena *arena, const mu_camera *camera, const mu_drawable *drawables,
                     size_t count, mu_pixels *pixels) {
    mu_arena scratch = mu_job_arena(job);
    drawing draw = {.camera = camera,
                    .view = camera_view(camera),
                    .rasterise = MU_PICK_KERNEL(job->use_avx2, mu_raster_draw),
                    .calls = MU_NEW(&scratch, draw_call, count),
                    .call_count = count,
                    .band_width = mu_raster_width((int32_t)camera->width * SAMPLES_ACROSS)};
    size_t samples = (size_t)draw.band_width * BAND_ROWS * SAMPLES_ACROSS * mu_tasks_worker_count(job->tasks);
    draw.depths = MU_NEW(&scratch, float, samples);
    draw.ids = MU_NEW(&scratch, uint32_t, samples);
    draw.rgba = MU_NEW(arena, uint8_t, 4 * (size_t)camera->width * camera->height);
    uint32_t next_id = 0;
    for (size_t i = 0; !scratch.failed && i < count; i++) {
        draw.calls[i] = (draw_call){.drawable = &drawables[i], .first_id = next_id};
        next_id += drawables[i].surface->triangle_count;
        prepare_call(&draw, &scratch, &draw.calls[i]);
    }
    bool ok = mu_job_check(job, &scratch) && mu_job_check(job, arena);
    if (ok) {
        mu_parallel_for(job->tasks, camera->height, BAND_ROWS, draw_rows, &draw);
        *pixels = (mu_pixels){camera->width, camera->height, draw.rgba};
    }
    mu_arena_clear(&scratch);
    return ok;
}
