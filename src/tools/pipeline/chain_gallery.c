// The pictures of a chain's report.
#include "tools/pipeline/chain_report.h"
#include "tools/pipeline/html_page.h"

#define LEVELS_IN_A_ROW 3 // beside the original
#define PICTURE_WIDTH 480
#define FRONT_YAW 0.4F

typedef struct gallery {
    muster_job *job;
    mu_arena arena;
    mu_buffer *page;
    const muster_chain *chain;
    mu_texture_cache textures; // the levels keep the source's materials
    mu_posed_mesh original;
    mu_posed_mesh levels[MUSTER_MAX_LEVELS];
    mu_camera camera;
} gallery;

static bool prepare(gallery *show) {
    const muster_chain *chain = show->chain;
    bool ok = mu_texture_cache_init(show->job, &show->arena, chain->animated, &show->textures) &&
              mu_posed_mesh_init(show->job, &show->arena, chain->source, &chain->source->levels[0],
                                 MU_WITH_NORMALS, &show->original);
    for (uint32_t i = 0; ok && i < chain->level_count; i++) {
        ok = mu_posed_mesh_init(show->job, &show->arena, chain->animated, &chain->animated->levels[i],
                                MU_WITH_NORMALS, &show->levels[i]);
    }
    // Tall for a person and wide for a horse.
    mu_vec3 extent = mu_sub(chain->bounds.max, chain->bounds.min);
    float across = extent.x * cosf(FRONT_YAW) + extent.z * sinf(FRONT_YAW);
    float shape = across > 0 ? mu_clamp(extent.y / across, 0.8F, 1.4F) : 1;
    show->camera = (mu_camera){.width = PICTURE_WIDTH,
                               .height = (uint32_t)(PICTURE_WIDTH * shape),
                               .yaw = FRONT_YAW,
                               .pitch = 0.12F};
    return ok;
}

static bool write_picture(gallery *show, const mu_camera *camera, const mu_drawable *drawable,
                          const char *caption) {
    return mu_job_check(show->job, &show->arena) &&
           mu_page_picture(show->job, show->page, camera, drawable, 1, caption);
}

static bool write_level(gallery *show, uint32_t level, mu_draw_style style) {
    mu_drawable drawable = mu_drawable_make(&show->levels[level], &show->textures);
    drawable.style = style;
    size_t triangles = show->chain->levels[level].counts.triangles;
    return write_picture(show, &show->camera, &drawable,
                         mu_arena_format(&show->arena, "LOD%u: %zu triangles", level, triangles));
}

// LOD0 is left out: at rest it is the original.
static bool write_comparison(gallery *show, const char *heading, mu_draw_style style) {
    const muster_chain *chain = show->chain;
    mu_drawable original = mu_drawable_make(&show->original, &show->textures);
    original.style = style;
    mu_camera_frame(&show->camera, &original, 1);
    const char *caption =
        mu_arena_format(&show->arena, "Original: %u triangles", show->original.surface.triangle_count);
    mu_page_element(show->page, "h2", heading);
    bool ok = true;
    for (uint32_t first = 1; ok && first < MU_MAX(chain->level_count, 2); first += LEVELS_IN_A_ROW) {
        mu_buffer_text(show->page, "<div class=\"row four\">\n");
        ok = write_picture(show, &show->camera, &original, caption);
        for (uint32_t level = first; ok && level < MU_MIN(first + LEVELS_IN_A_ROW, chain->level_count);
             level++) {
            ok = write_level(show, level, style);
        }
        mu_buffer_text(show->page, "</div>\n");
    }
    return ok;
}

// The vertex of a triangle that has the largest value.
static uint32_t hottest(const mu_surface *surface, const float *heat) {
    uint32_t best = surface->triangle_count > 0 ? surface->indices[0] : 0;
    for (size_t i = 0; i < 3 * (size_t)surface->triangle_count; i++) {
        best = heat[surface->indices[i]] > heat[best] ? surface->indices[i] : best;
    }
    return best;
}

static float peak(const mu_surface *surface, const float *heat) {
    return surface->triangle_count > 0 ? heat[hottest(surface, heat)] : 0;
}

static bool write_heat_map(gallery *show, uint32_t level) {
    const muster_chain *chain = show->chain;
    const mu_measurement *error = &chain->levels[level].error;
    mu_candidate candidate = {chain->animated, &chain->animated->levels[level], MU_MEASURE_MOTION};
    mu_vertex_errors errors;
    if (!mu_measure_vertices(show->job, &show->arena, chain->source, &candidate, error->worst_frame,
                             &errors)) {
        return false;
    }
    // The original has more vertices to carry the colour, and shows what the level lost. Only the
    // level can show where it sticks out.
    bool on_level = peak(&show->levels[level].surface, errors.level) >
                    1.5F * peak(&show->original.surface, errors.source);
    mu_posed_mesh *mesh = on_level ? &show->levels[level] : &show->original;
    mu_posed_mesh_sample(mesh, error->worst_frame);
    mu_drawable drawable = mu_drawable_make(mesh, NULL);
    drawable.style = MU_HEAT;
    drawable.heat = on_level ? errors.level : errors.source;
    drawable.heat_limit = error->motion.max;

    mu_camera camera = show->camera;
    mu_vec3 toward_eye = mu_v3(sinf(camera.yaw), 0, cosf(camera.yaw));
    bool behind = drawable.heat_limit > 0 && drawable.surface->triangle_count > 0 &&
                  mu_dot(drawable.normals[hottest(drawable.surface, drawable.heat)], toward_eye) < -0.3F;
    camera.yaw += behind ? MU_PI : 0;
    mu_camera_frame(&camera, &drawable, 1);
    const char *moment =
        error->motion.max > 0 ? mu_report_moment(&show->arena, chain, error->worst_frame) : "no error";
    return write_picture(show, &camera, &drawable,
                         mu_arena_format(&show->arena, "LOD%u: %s", level, moment ? moment : ""));
}

static bool write_heat_maps(gallery *show) {
    mu_buffer_text(show->page, "<h2>Error at the worst frame</h2>\n<div class=\"row four\">\n");
    bool ok = true;
    for (uint32_t level = 0; ok && level < show->chain->level_count; level++) {
        ok = write_heat_map(show, level);
    }
    mu_buffer_text(show->page, "</div>\n");
    return ok;
}

bool mu_report_gallery(muster_job *job, mu_buffer *page, const muster_chain *chain) {
    gallery show = {.job = job, .arena = mu_job_arena(job), .page = page, .chain = chain};
    bool ok = prepare(&show) && write_comparison(&show, "Shaded", MU_SHADED) &&
              write_comparison(&show, "Wireframe", MU_WIREFRAME) && write_heat_maps(&show);
    mu_arena_clear(&show.arena);
    return ok;
}
