// The pictures of a chain's report.
#include "tools/pipeline/chain_report.h"
#include "tools/pipeline/html_page.h"

#define LEVELS_IN_A_ROW 3 // beside the original
#define PICTURE_WIDTH 480 // pixels
#define FRONT_YAW 0.4F    // radians off the front, so that a side shows too
#define VIEW_PITCH 0.12F
#define MIN_ASPECT 0.8F // height over width: wide for a horse, and tall for a person
#define MAX_ASPECT 1.4F
#define LEVEL_HEAT_ADVANTAGE 1.5F // how much larger the level's own error must be, for it to be the one drawn
#define FACING_AWAY (-0.3F)       // the cosine to the camera below which the worst place is seen from behind

typedef struct gallery {
    muster_job *job;
    mu_arena arena;
    mu_buffer *page;
    const muster_chain *chain;
    mu_posed_mesh original;
    mu_posed_mesh levels[MUSTER_MAX_LEVELS];
    mu_camera camera;
} gallery;

static bool prepare(gallery *report) {
    const muster_chain *chain = report->chain;
    bool ok = mu_posed_mesh_init(report->job, &report->arena, chain->source, &chain->source->levels[0],
                                 MU_WITH_NORMALS, &report->original);
    for (uint32_t i = 0; ok && i < chain->level_count; i++) {
        ok = mu_posed_mesh_init(report->job, &report->arena, chain->animated, &chain->animated->levels[i],
                                MU_WITH_NORMALS, &report->levels[i]);
    }
    mu_vec3 extent = mu_sub(chain->bounds.max, chain->bounds.min);
    float across = extent.x * cosf(FRONT_YAW) + extent.z * sinf(FRONT_YAW);
    float aspect = across > 0 ? mu_clamp(extent.y / across, MIN_ASPECT, MAX_ASPECT) : 1;
    report->camera = (mu_camera){.width = PICTURE_WIDTH,
                                 .height = (uint32_t)(PICTURE_WIDTH * aspect),
                                 .yaw = FRONT_YAW,
                                 .pitch = VIEW_PITCH};
    return ok;
}

static bool write_picture(gallery *report, const mu_camera *camera, const mu_drawable *drawable,
                          const char *caption) {
    return mu_job_check(report->job, &report->arena) &&
           mu_page_picture(report->job, report->page, camera, drawable, 1, caption);
}

static bool write_level(gallery *report, uint32_t level, mu_draw_style style) {
    mu_drawable drawable = mu_drawable_make(&report->levels[level], &report->chain->textures);
    drawable.style = style;
    size_t triangles = report->chain->levels[level].counts.triangles;
    return write_picture(report, &report->camera, &drawable,
                         mu_arena_format(&report->arena, "LOD%u: %zu triangles", level, triangles));
}

// LOD0 is left out: at rest it is the original.
static bool write_comparison(gallery *report, const char *heading, mu_draw_style style) {
    const muster_chain *chain = report->chain;
    mu_drawable original = mu_drawable_make(&report->original, &report->chain->textures);
    original.style = style;
    mu_camera_frame(&report->camera, &original, 1);
    const char *caption =
        mu_arena_format(&report->arena, "Original: %u triangles", report->original.surface.triangle_count);
    mu_page_element(report->page, "h2", heading);
    bool ok = true;
    for (uint32_t first = 1; ok && first < MU_MAX(chain->level_count, 2); first += LEVELS_IN_A_ROW) {
        mu_buffer_text(report->page, "<div class=\"row four\">\n");
        ok = write_picture(report, &report->camera, &original, caption);
        for (uint32_t level = first; ok && level < MU_MIN(first + LEVELS_IN_A_ROW, chain->level_count);
             level++) {
            ok = write_level(report, level, style);
        }
        mu_buffer_text(report->page, "</div>\n");
    }
    return ok;
}

// The vertex of a triangle that has the largest value.
static uint32_t worst_vertex(const mu_surface *surface, const float *heat) {
    uint32_t best = surface->triangle_count > 0 ? surface->indices[0] : 0;
    for (size_t i = 0; i < 3 * (size_t)surface->triangle_count; i++) {
        best = heat[surface->indices[i]] > heat[best] ? surface->indices[i] : best;
    }
    return best;
}

static float worst_error(const mu_surface *surface, const float *heat) {
    return surface->triangle_count > 0 ? heat[worst_vertex(surface, heat)] : 0;
}

static bool write_heat_map(gallery *report, uint32_t level) {
    const muster_chain *chain = report->chain;
    const mu_measurement *error = &chain->levels[level].error;
    mu_candidate candidate = {chain->animated, &chain->animated->levels[level], MU_MEASURE_MOTION,
                              chain->levels[level].counted};
    mu_vertex_errors errors;
    if (!mu_measure_vertices(report->job, &report->arena, chain->source, &candidate, error->worst_frame,
                             &errors)) {
        return false;
    }
    // The original has more vertices to carry the colour, and shows what the level lost. Only the
    // level can show where it sticks out.
    bool on_level = worst_error(&report->levels[level].surface, errors.level) >
                    LEVEL_HEAT_ADVANTAGE * worst_error(&report->original.surface, errors.source);
    mu_posed_mesh *mesh = on_level ? &report->levels[level] : &report->original;
    mu_posed_mesh_sample(mesh, error->worst_frame);
    mu_drawable drawable = mu_drawable_make(mesh, NULL);
    drawable.style = MU_HEAT;
    drawable.heat = on_level ? errors.level : errors.source;
    drawable.heat_limit = error->motion.max;

    mu_camera camera = report->camera;
    mu_vec3 toward_eye = mu_v3(sinf(camera.yaw), 0, cosf(camera.yaw));
    bool behind =
        drawable.heat_limit > 0 && drawable.surface->triangle_count > 0 &&
        mu_dot(drawable.normals[worst_vertex(drawable.surface, drawable.heat)], toward_eye) < FACING_AWAY;
    camera.yaw += behind ? MU_PI : 0;
    mu_camera_frame(&camera, &drawable, 1);
    const char *moment =
        error->motion.max > 0 ? mu_report_moment(&report->arena, chain, error->worst_frame) : "no error";
    return write_picture(report, &camera, &drawable,
                         mu_arena_format(&report->arena, "LOD%u: %s", level, moment ? moment : ""));
}

static bool write_heat_maps(gallery *report) {
    mu_buffer_text(report->page, "<h2>Error at the worst frame</h2>\n<div class=\"row four\">\n");
    bool ok = true;
    for (uint32_t level = 0; ok && level < report->chain->level_count; level++) {
        ok = write_heat_map(report, level);
    }
    mu_buffer_text(report->page, "</div>\n");
    return ok;
}

bool mu_report_gallery(muster_job *job, mu_buffer *page, const muster_chain *chain) {
    gallery report = {.job = job, .arena = mu_job_arena(job), .page = page, .chain = chain};
    bool ok = prepare(&report) && write_comparison(&report, "Shaded", MU_SHADED) &&
              write_comparison(&report, "Wireframe", MU_WIREFRAME) && write_heat_maps(&report);
    mu_arena_clear(&report.arena);
    return ok;
}
