#include "tools/measure/renderer.h"

void mu_viewport_aim(mu_viewport *viewport, const mu_matrix *axes, float scale, mu_vec3 offset) {
    float samples = (float)viewport->samples;
    viewport->to_samples = mu_matrix_from_columns(mu_scale(mu_matrix_column(axes, 0), scale * samples),
                                                  mu_scale(mu_matrix_column(axes, 1), scale * samples),
                                                  mu_scale(mu_matrix_column(axes, 2), scale * samples),
                                                  mu_scale(offset, samples));
}

mu_renderer *mu_renderers_create(const muster_job *job, mu_arena *arena, const mu_appearance *appearance,
                                 const mu_viewport *viewports, uint32_t viewport_count, uint32_t count) {
    size_t most_samples = 0;
    size_t most_in_row = 0;
    for (uint32_t i = 0; i < viewport_count; i++) {
        most_samples = MU_MAX(most_samples, mu_viewport_samples(&viewports[i]));
        most_in_row = MU_MAX(most_in_row, mu_viewport_samples(&viewports[i]) / (size_t)viewports[i].height);
    }
    const mu_surface *surface = &appearance->surface;
    mu_renderer *renderers = MU_NEW(arena, mu_renderer, count);
    for (uint32_t i = 0; !arena->failed && i < count; i++) {
        mu_renderer *renderer = &renderers[i];
        *renderer = (mu_renderer){
            .appearance = appearance,
            .rasterise = MU_PICK_KERNEL(job->use_avx2, mu_raster_draw),
            .kernel = MU_PICK_KERNEL(job->use_avx2, mu_shading_kernels),
            .points = MU_NEW(arena, mu_vec3, surface->vertex_count),
            .varyings = MU_NEW(arena, mu_varyings, surface->vertex_count),
            .triangles = MU_NEW(arena, mu_shaded_triangle, surface->triangle_count),
            .band = {.depths = MU_NEW(arena, float, most_samples),
                     .ids = MU_NEW(arena, uint32_t, most_samples)},
            .rows = MU_NEW(arena, float, 4 * most_in_row),
        };
        for (uint32_t vertex = 0; renderer->varyings && vertex < surface->vertex_count; vertex++) {
            const mu_vertex_paint *paint = &appearance->paint[vertex];
            memcpy(renderer->varyings[vertex].uv, paint->uv, sizeof paint->uv);
            memcpy(renderer->varyings[vertex].rgb, paint->rgba, sizeof renderer->varyings[vertex].rgb);
        }
    }
    return arena->failed ? NULL : renderers;
}

// Blending is drawn as an ordered dither, which needs no sorting and averages to the same colour.
static bool alpha_test(const void *appearance, mu_surface_point point, int32_t x, int32_t y) {
    static const uint8_t bayer[4][4] = {{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}};
    return 16 * mu_opacity_at(appearance, point) > (float)bayer[y & 3][x & 3] + 0.5F;
}

static mu_culling culling_of(const mu_submesh *submesh, const mu_material *material,
                             const mu_matrix *palette) {
    if (material->double_sided) {
        return MU_CULL_NONE;
    }
    return mu_submesh_is_mirrored(submesh, palette) ? MU_CULL_FRONT : MU_CULL_BACK;
}

// Opaque submeshes go first, so that fewer samples need an alpha test.
void mu_renderer_rasterise(mu_renderer *renderer, const mu_viewport *viewport, const mu_matrix *palette) {
    const mu_surface *surface = &renderer->appearance->surface;
    renderer->viewport = *viewport;
    renderer->drawing++;
    renderer->band.width = mu_raster_width(viewport->width * viewport->samples);
    renderer->band.bottom = viewport->height * viewport->samples;
    mu_raster_clear(&renderer->band);
    for (uint32_t i = 0; i < 2 * surface->submesh_count; i++) {
        uint32_t index = i < surface->submesh_count ? i : i - surface->submesh_count;
        const mu_submesh *submesh = &surface->submeshes[index];
        const mu_material *material = &renderer->appearance->looks[index].material;
        bool has_alpha = material->alpha != MU_ALPHA_OPAQUE;
        mu_raster_mesh mesh = {.positions = renderer->points,
                               .indices = surface->indices + 3 * (size_t)submesh->first_triangle,
                               .triangle_count = submesh->primitive->index_count / 3,
                               .first_id = submesh->first_triangle,
                               .culling = culling_of(submesh, material, palette),
                               .alpha_test = has_alpha ? alpha_test : NULL,
                               .context = renderer->appearance};
        if (has_alpha == (i >= surface->submesh_count) && submesh->part.group == viewport->group) {
            renderer->rasterise(&renderer->band, &mesh);
        }
    }
}

void mu_renderer_draw(mu_renderer *renderer, const mu_viewport *viewport, const mu_posed_mesh *mesh) {
    float scale = 1 / mu_length(mu_matrix_column(&viewport->to_samples, 0));
    for (uint32_t vertex = 0; vertex < mesh->surface.vertex_count; vertex++) {
        renderer->points[vertex] = mu_matrix_point(&viewport->to_samples, mesh->positions[vertex]);
        renderer->varyings[vertex].normal =
            mu_scale(mu_matrix_vector(&viewport->to_samples, mesh->normals[vertex]), scale);
    }
    mu_renderer_rasterise(renderer, viewport, mesh->palette);
}

void mu_renderer_resolve(mu_renderer *renderer, uint8_t *pixels) {
    const mu_viewport *viewport = &renderer->viewport;
    for (int32_t row = 0; row < viewport->height; row++) {
        for (int32_t i = 0; i < viewport->samples; i++) {
            renderer->kernel->shade_row(renderer, row * viewport->samples + i,
                                        renderer->rows + 4 * (size_t)i * renderer->band.width);
        }
        renderer->kernel->resolve_row(renderer, renderer->rows,
                                      pixels + (size_t)row * viewport->width * MU_PIXEL_BYTES);
    }
}
