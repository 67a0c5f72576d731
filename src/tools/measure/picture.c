#include "tools/measure/picture.h"

#include "tools/image/raster.h"

#include <string.h>

#define SAMPLES_ACROSS 2   // per pixel, each way
#define BAND_ROWS 32       // of pixels: a band's samples stay in the cache
#define BLEND_CUTOFF 0.25F // blending is drawn as a cut-out, which needs no sorting
#define HALF_FRAME 0.54F   // of the framed extent, which leaves a margin of 4% on each side

// Samples are averaged as sRGB, which keeps thin dark lines at their weight.
static const mu_vec3 background = {0.945F, 0.953F, 0.965F};

// One submesh of a drawable. It is its own `mesh.context`.
typedef struct draw_call {
    mu_raster_mesh mesh;
    const mu_drawable *drawable;
    const mu_submesh *submesh;
    mu_base_colour base_colour;
} draw_call;

typedef struct drawing {
    const mu_camera *camera;
    mu_matrix view; // a rotation
    MU_LIST(draw_call) calls;
    mu_fragment *fragments; // a band per worker
    size_t band_size;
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
    camera->centre = mu_matrix_vector(&axes, mu_lerp(box.min, box.max, 0.5F));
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
    mu_vec3 normal = {0};
    if (call->drawable->normals && call->drawable->style != MU_WIREFRAME) {
        const mu_vec3 *normals = call->drawable->normals + call->submesh->first_vertex;
        normal = mu_matrix_vector(&draw->view, mu_interpolate(point, normals, call->mesh.indices));
    }
    if (mu_dot(normal, normal) < 1e-8F) {
        mu_vec3 flat = mu_triangle_normal(triangle->corners[0], triangle->corners[1], triangle->corners[2]);
        normal = mu_v3(-flat.x, flat.y, -flat.z);
    }
    return mu_normalize(!triangle->front_facing && normal.z < 0 ? mu_scale(normal, -1) : normal);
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

static mu_vec3 shade_material(const draw_call *call, mu_surface_point point, mu_vec3 normal) {
    float colour[4];
    mu_base_colour_at(&call->base_colour, point, colour);
    // Blinn-Phong with an exponent of 32; the vector is halfway between the key light and the eye.
    float specular = MU_MAX(mu_dot(normal, mu_v3(-0.25F, 0.305F, 0.919F)), 0);
    for (int i = 0; i < 5; i++) {
        specular *= specular;
    }
    float light = diffuse_light(normal);
    for (int c = 0; c < 3; c++) {
        colour[c] = to_srgb(colour[c] * light + 0.04F * specular);
    }
    return mu_v3(colour[0], colour[1], colour[2]);
}

static mu_vec3 shade_wire(const mu_raster_triangle *triangle, mu_surface_point point, mu_vec3 normal) {
    float to_edge = INFINITY; // in samples
    for (uint32_t corner = 0; corner < 3; corner++) {
        mu_vec3 plane = triangle->planes[corner];
        float distance = mu_barycentric(point, corner) / sqrtf(plane.x * plane.x + plane.y * plane.y);
        to_edge = MU_MIN(to_edge, distance);
    }
    mu_vec3 face = mu_scale(mu_v3(0.88F, 0.91F, 0.95F), 0.68F + 0.28F * diffuse_light(normal));
    return mu_lerp(face, mu_v3(0.09F, 0.16F, 0.29F), 0.85F * mu_clamp(1 - to_edge, 0, 1));
}

static mu_vec3 shade_heat(const draw_call *call, mu_surface_point point, mu_vec3 normal) {
    const float *heat = call->drawable->heat + call->submesh->first_vertex;
    float value;
    mu_interpolate_floats(point, heat, 1, call->mesh.indices, &value);
    float limit = call->drawable->heat_limit;
    return mu_scale(mu_heat_colour(limit > 0 ? value / limit : 0), 0.6F + 0.33F * diffuse_light(normal));
}

static mu_vec3 shade(const drawing *draw, const draw_call *call, const mu_raster_triangle *triangle,
                     int32_t x, int32_t y) {
    mu_surface_point point = mu_raster_point(triangle, x, y);
    mu_vec3 normal = normal_in_view(draw, call, triangle, point);
    switch (call->drawable->style) {
    case MU_WIREFRAME:
        return shade_wire(triangle, point, normal);
    case MU_HEAT:
        return shade_heat(call, point, normal);
    default:
        return shade_material(call, point, normal);
    }
}

static void shade_row(const drawing *draw, const mu_raster_band *band, int32_t row) {
    uint8_t *pixel = draw->rgba + 4 * (size_t)row * draw->camera->width;
    mu_fragment latest = {0};
    mu_raster_triangle triangle = {0};
    for (int32_t left = 0; left < band->width; left += SAMPLES_ACROSS, pixel += 4) {
        mu_vec3 sum = {0};
        for (int32_t i = 0; i < SAMPLES_ACROSS * SAMPLES_ACROSS; i++) {
            int32_t x = left + i % SAMPLES_ACROSS;
            int32_t y = row * SAMPLES_ACROSS + i / SAMPLES_ACROSS;
            const mu_fragment *fragment = &band->fragments[(size_t)(y - band->top) * band->width + x];
            if (fragment->mesh && (fragment->mesh != latest.mesh || fragment->triangle != latest.triangle)) {
                latest = *fragment;
                mu_raster_triangle_init(&triangle, fragment->mesh, fragment->triangle);
            }
            sum = mu_add(sum,
                         fragment->mesh ? shade(draw, fragment->mesh->context, &triangle, x, y) : background);
        }
        sum = mu_scale(sum, 255.0F / (SAMPLES_ACROSS * SAMPLES_ACROSS));
        pixel[0] = (uint8_t)mu_clamp(sum.x + 0.5F, 0, 255);
        pixel[1] = (uint8_t)mu_clamp(sum.y + 0.5F, 0, 255);
        pixel[2] = (uint8_t)mu_clamp(sum.z + 0.5F, 0, 255);
        pixel[3] = 255;
    }
}

static void draw_rows(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const drawing *draw = context;
    for (uint32_t top = begin; top < end; top += BAND_ROWS) {
        uint32_t bottom = MU_MIN(top + BAND_ROWS, end);
        mu_raster_band band = {draw->fragments + worker * draw->band_size,
                               (int32_t)draw->camera->width * SAMPLES_ACROSS, (int32_t)top * SAMPLES_ACROSS,
                               (int32_t)bottom * SAMPLES_ACROSS};
        memset(band.fragments, 0, draw->band_size * sizeof *band.fragments);
        for (size_t i = 0; i < draw->calls.count; i++) {
            mu_raster_draw(&band, &draw->calls.items[i].mesh);
        }
        for (uint32_t row = top; row < bottom; row++) {
            shade_row(draw, &band, (int32_t)row);
        }
    }
}

static bool alpha_test(const void *context, mu_surface_point point) {
    const mu_base_colour *base = &((const draw_call *)context)->base_colour;
    float colour[4];
    mu_base_colour_at(base, point, colour);
    return !(colour[3] <
             (base->material.alpha == MU_ALPHA_MASK ? base->material.alpha_cutoff : BLEND_CUTOFF));
}

static void add_draw_calls(drawing *draw, mu_arena *arena, const mu_drawable *drawable) {
    const mu_surface *surface = drawable->surface;
    mu_vec3 *points = MU_NEW(arena, mu_vec3, surface->vertex_count);
    if (!points) {
        return;
    }
    float middle_x = (float)draw->camera->width * SAMPLES_ACROSS / 2;
    float middle_y = (float)draw->camera->height * SAMPLES_ACROSS / 2;
    float scale = middle_y / draw->camera->half_height;
    for (uint32_t i = 0; i < surface->vertex_count; i++) {
        mu_vec3 in_view = mu_matrix_vector(&draw->view, mu_sub(drawable->positions[i], draw->camera->centre));
        points[i] = mu_v3(middle_x + in_view.x * scale, middle_y - in_view.y * scale, in_view.z * scale);
    }
    for (uint32_t i = 0; i < surface->submesh_count; i++) {
        const mu_submesh *submesh = &surface->submeshes[i];
        const mu_primitive *primitive = submesh->primitive;
        draw_call call = {.mesh = {.positions = points + submesh->first_vertex,
                                   .indices = primitive->indices,
                                   .triangle_count = primitive->index_count / 3},
                          .drawable = drawable,
                          .submesh = submesh,
                          .base_colour = mu_base_colour_make(drawable->textures, primitive)};
        bool has_alpha = drawable->style == MU_SHADED && call.base_colour.material.alpha != MU_ALPHA_OPAQUE;
        call.mesh.alpha_test = has_alpha ? alpha_test : NULL;
        (void)MU_LIST_PUSH(arena, &draw->calls, call);
    }
}

bool mu_picture_draw(muster_job *job, mu_arena *arena, const mu_camera *camera, const mu_drawable *drawables,
                     size_t count, mu_pixels *pixels) {
    mu_arena scratch = mu_job_arena(job);
    drawing draw = {.camera = camera, .view = camera_view(camera)};
    draw.band_size = (size_t)camera->width * BAND_ROWS * SAMPLES_ACROSS * SAMPLES_ACROSS;
    draw.fragments = MU_NEW(&scratch, mu_fragment, draw.band_size * mu_tasks_worker_count(job->tasks));
    draw.rgba = MU_NEW(arena, uint8_t, 4 * (size_t)camera->width * camera->height);
    for (size_t i = 0; i < count; i++) {
        add_draw_calls(&draw, &scratch, &drawables[i]);
    }
    for (size_t i = 0; i < draw.calls.count; i++) {
        draw.calls.items[i].mesh.context = &draw.calls.items[i]; // now that the list has stopped moving
    }
    bool ok = mu_job_check(job, &scratch) && mu_job_check(job, arena);
    if (ok) {
        mu_parallel_for(job->tasks, camera->height, BAND_ROWS, draw_rows, &draw);
        *pixels = (mu_pixels){camera->width, camera->height, draw.rgba};
    }
    mu_arena_clear(&scratch);
    return ok;
}
