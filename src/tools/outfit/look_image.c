#include "tools/outfit/look_image.h"

mu_raster_band mu_look_band_make(mu_arena *arena, uint32_t side) {
    size_t count = (size_t)side * side;
    return (mu_raster_band){.depths = MU_NEW(arena, float, count), .ids = MU_NEW(arena, uint32_t, count)};
}

bool mu_look_image_init(muster_job *job, mu_arena *arena, const mu_fitted_wardrobe *fitted,
                        const mu_model *dressed, uint32_t level, const uint32_t *origins, uint32_t side,
                        mu_look_image *image) {
    *image = (mu_look_image){MU_PICK_KERNEL(job->use_avx2, mu_raster_draw), .origins = origins};
    if (!mu_posed_mesh_init(job, arena, dressed, &dressed->levels[level], 0, &image->mesh)) {
        return false;
    }
    const mu_merged_level *merged = &fitted->levels[level];
    uint32_t count = image->mesh.surface.triangle_count;
    image->parts = MU_NEW(arena, uint32_t, count);
    image->materials = MU_NEW(arena, const mu_material *, count);
    image->indices = MU_NEW(arena, uint32_t, 3 * (size_t)count);
    image->points = MU_NEW(arena, mu_vec3, image->mesh.surface.vertex_count);
    image->band = mu_look_band_make(arena, side);
    for (uint32_t i = 0; !arena->failed && i < count; i++) {
        image->parts[i] = fitted->part_meshes.items[merged->part_meshes[origins[i]]].part;
        image->materials[i] = &fitted->model->materials.items[merged->materials[origins[i]]];
    }
    return mu_job_check(job, arena);
}

static void draw(const mu_look_image *image, const uint32_t *indices, mu_culling culling,
                 mu_raster_band *band) {
    band->width = image->band.width;
    band->bottom = image->band.width;
    mu_raster_clear(band);
    mu_raster_mesh mesh = {image->points, indices, image->mesh.surface.triangle_count, .culling = culling};
    image->rasterise(band, &mesh);
}

void mu_look_image_draw(mu_look_image *image, const mu_camera *camera) {
    mu_camera_project(camera, 1, image->mesh.positions, image->mesh.surface.vertex_count, image->points);
    image->band.width = (int32_t)camera->width;
    draw(image, image->mesh.surface.indices, MU_CULL_NONE, &image->band);
}

// The others keep their numbers, with no area.
void mu_look_image_draw_parts(const mu_look_image *image, const bool *parts, mu_culling culling,
                              mu_raster_band *band) {
    for (size_t corner = 0; corner < 3 * (size_t)image->mesh.surface.triangle_count; corner++) {
        bool is_drawn =
            parts[image->parts[corner / 3]] && mu_look_image_is_opaque(image, (uint32_t)(corner / 3));
        image->indices[corner] = is_drawn ? image->mesh.surface.indices[corner] : 0;
    }
    draw(image, image->indices, culling, band);
}
