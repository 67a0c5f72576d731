#include "tools/fit/picture_fit.h"

#include "tools/fit/gradient_kernel.h"
#include "tools/fit/unknowns.h"
#include "tools/model/shading.h"
#include "tools/model/weights.h"

enum {
    SHOTS_PER_STEP = 4
};

// What one of a step's shots works with. They are summed in order, whichever threads took them.
typedef struct shot_slot {
    mu_gradient_pass pass;
    mu_pose pose;
    mu_vec3 *positions; // in bind space, with the pose's morphs
    mu_matrix *skins;   // per vertex, from there to the samples
    mu_vertex_gradient *gradients;
} shot_slot;

typedef struct fitter {
    const mu_fit_request *request;
    mu_gradient_function *find_gradient;
    mu_posed_mesh rest;
    mu_appearance appearance;
    mu_unknowns unknowns;
    mu_viewport *viewports;
    mu_matrix *palettes; // per shot, into its samples
    bool has_morphs;
    size_t texel_floats;
    shot_slot slots[SHOTS_PER_STEP];
    uint32_t step;
} fitter;

static void place_vertices(const fitter *work, shot_slot *slot, uint32_t shot, const mu_matrix *palette) {
    const mu_unknowns *unknowns = &work->unknowns;
    mu_renderer *renderer = slot->pass.renderer;
    if (work->has_morphs) {
        mu_pose_sample(&slot->pose, work->request->pictures->pictures[shot].moment);
    }
    mu_surface_morph(&unknowns->surface, &slot->pose, slot->positions);
    for (uint32_t vertex = 0; vertex < unknowns->surface.vertex_count; vertex++) {
        slot->positions[vertex] = mu_add(slot->positions[vertex], unknowns->offsets[vertex]);
        slot->skins[vertex] = mu_surface_vertex_matrix(&unknowns->surface, palette, vertex);
        renderer->points[vertex] = mu_matrix_point(&slot->skins[vertex], slot->positions[vertex]);
        renderer->varyings[vertex].normal =
            mu_normalize(mu_matrix_vector(&slot->skins[vertex], unknowns->normals[vertex]));
    }
}

// Takes the gradients back through the skinning.
static void unskin_gradients(const fitter *work, shot_slot *slot, const mu_matrix *palette) {
    const mu_surface *surface = &work->unknowns.surface;
    for (size_t vertex = 0; vertex < surface->vertex_count; vertex++) {
        mu_view_gradient seen = slot->pass.vertices[vertex];
        mu_vertex_gradient *gradient = &slot->gradients[vertex];
        mu_vec3 normal = mu_normalize(mu_matrix_transposed_vector(&slot->skins[vertex], seen.normal));
        *gradient = (mu_vertex_gradient){mu_matrix_transposed_vector(&slot->skins[vertex], seen.position),
                                         .normal = mu_scale(normal, mu_length(seen.normal))};
        for (size_t i = 0; work->unknowns.weights.count > 0 && i < surface->influence_count; i++) {
            const mu_matrix *bone = &palette[surface->vertex_bones[vertex * surface->influence_count + i]];
            mu_vec3 alone = mu_matrix_point(bone, slot->positions[vertex]);
            gradient->weights[i] = mu_dot(seen.position, mu_sub(alone, slot->pass.renderer->points[vertex]));
        }
    }
}

static void differentiate_shot(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)end;
    (void)worker;
    fitter *work = context;
    shot_slot *slot = &work->slots[begin];
    const mu_surface *surface = &work->unknowns.surface;
    uint32_t shot = (work->step * SHOTS_PER_STEP + begin) % work->request->pictures->count;
    const mu_matrix *palette = work->palettes + (size_t)shot * surface->bone_count;
    place_vertices(work, slot, shot, palette);
    mu_renderer_rasterise(slot->pass.renderer, &work->viewports[shot], work->rest.palette);
    memset(slot->pass.vertices, 0, surface->vertex_count * sizeof *slot->pass.vertices);
    if (slot->pass.texels) {
        memset(slot->pass.texels, 0, work->texel_floats * sizeof *slot->pass.texels);
    }
    slot->pass.reference = work->request->pictures->pictures[shot].pixels;
    work->find_gradient(&slot->pass);
    unskin_gradients(work, slot, palette);
}

static void prepare_shots(fitter *work, mu_pose *pose) {
    const mu_picture_set *pictures = work->request->pictures;
    const mu_surface *surface = &work->rest.surface;
    for (uint32_t shot = 0; shot < pictures->count; shot++) {
        mu_viewport *viewport = &work->viewports[shot];
        *viewport = (mu_viewport){.light = pictures->viewports[shot].light,
                                  .width = pictures->viewports[shot].width,
                                  .height = pictures->viewports[shot].height,
                                  .group = pictures->viewports[shot].group,
                                  .samples = work->request->samples};
        mu_matrix_accumulate(&viewport->to_samples, &pictures->viewports[shot].to_samples,
                             (float)viewport->samples / (float)pictures->viewports[shot].samples);
        mu_matrix *palette = work->palettes + (size_t)shot * surface->bone_count;
        mu_pose_sample(pose, pictures->pictures[shot].moment);
        mu_surface_palette(surface, pose, palette);
        for (uint32_t bone = 0; bone < surface->bone_count; bone++) {
            palette[bone] = mu_matrix_multiply(&viewport->to_samples, &palette[bone]);
        }
    }
}

static bool prepare_slots(muster_job *job, mu_arena *arena, fitter *work) {
    uint32_t shot_count = work->request->pictures->count;
    uint32_t vertex_count = work->rest.surface.vertex_count;
    mu_renderer *renderers =
        mu_renderers_create(job, arena, &work->appearance, work->viewports, shot_count, SHOTS_PER_STEP);
    size_t samples = 0;
    for (uint32_t shot = 0; shot < shot_count; shot++) {
        samples = MU_MAX(samples, mu_viewport_samples(&work->viewports[shot]));
    }
    for (uint32_t i = 0; renderers && i < SHOTS_PER_STEP; i++) {
        shot_slot *slot = &work->slots[i];
        slot->pass = (mu_gradient_pass){
            .renderer = &renderers[i],
            .points = work->unknowns.points,
            .samples = MU_NEW(arena, float, 4 * samples),
            .pixels = MU_NEW(arena, uint8_t, mu_picture_set_bytes(work->request->pictures)),
            .residuals =
                MU_NEW(arena, float, 4 * mu_picture_set_bytes(work->request->pictures) / MU_PIXEL_BYTES),
            .vertices = MU_NEW(arena, mu_view_gradient, vertex_count),
            .texels = work->request->maps ? MU_NEW(arena, float, work->texel_floats) : NULL};
        slot->positions = MU_NEW(arena, mu_vec3, vertex_count);
        slot->skins = MU_NEW(arena, mu_matrix, vertex_count);
        slot->gradients = MU_NEW(arena, mu_vertex_gradient, vertex_count);
        mu_pose_init(&slot->pose, arena, work->rest.pose.model);
    }
    return !arena->failed;
}

static bool prepare(muster_job *job, mu_arena *arena, fitter *work) {
    const mu_surface *surface = &work->rest.surface;
    uint32_t shot_count = work->request->pictures->count;
    work->viewports = MU_NEW(arena, mu_viewport, shot_count);
    work->palettes = MU_NEW(arena, mu_matrix, (size_t)shot_count * surface->bone_count);
    if (!mu_appearance_init(arena, work->request->subject->textures, surface, &work->appearance) ||
        !mu_unknowns_init(arena, &work->rest, work->request, &work->unknowns)) {
        return false;
    }
    for (uint32_t i = 0; i < surface->submesh_count; i++) {
        work->has_morphs |= surface->submeshes[i].morph_count > 0;
    }
    if (work->request->maps) {
        const mu_mip *mip = work->unknowns.map.mips;
        for (uint32_t i = 0; i < surface->submesh_count; i++) {
            work->appearance.looks[i].base.map = &work->unknowns.map;
        }
        work->texel_floats = 4 * (size_t)(mip->width + 2) * (size_t)(mip->height + 2);
    }
    prepare_shots(work, &work->rest.pose);
    return prepare_slots(job, arena, work);
}

static void store_weights(mu_arena *arena, const mu_unknowns *unknowns, mu_primitive *primitive) {
    size_t slots = primitive->influence_count;
    primitive->joints = MU_COPY(arena, uint16_t, primitive->joints, primitive->vertex_count * slots);
    primitive->weights =
        MU_COPY(arena, float, unknowns->surface.vertex_weights, primitive->vertex_count *slots);
    for (size_t i = 0; !arena->failed && i < primitive->vertex_count; i++) {
        mu_weights_tidy(primitive->joints + i * slots, primitive->weights + i * slots, (uint32_t)slots,
                        (uint32_t)slots, MU_SMALLEST_WEIGHT);
    }
}

static void store_submesh(mu_model *model, const mu_unknowns *unknowns, const mu_submesh *submesh) {
    mu_arena *arena = &model->arena;
    mu_primitive *primitive = &model->meshes.items[submesh->part.mesh].primitives[submesh->primitive_index];
    uint32_t count = primitive->vertex_count;
    primitive->positions = MU_COPY(arena, mu_vec3, primitive->positions, count);
    primitive->normals = MU_COPY(arena, mu_vec3, primitive->normals, count);
    primitive->tangents = MU_COPY(arena, float, primitive->tangents, 4 * (size_t)count);
    for (size_t i = 0; !arena->failed && i < count; i++) {
        primitive->positions[i] =
            mu_add(primitive->positions[i], unknowns->offsets[submesh->first_vertex + i]);
        mu_vec3 normal = unknowns->normals[submesh->first_vertex + i];
        if (!primitive->normals || mu_dot(normal, normal) == 0) {
            continue;
        }
        primitive->normals[i] = normal;
        float *stored = primitive->tangents ? primitive->tangents + 4 * i : NULL;
        if (stored) {
            mu_vec3 tangent = mu_tangent_across(normal, mu_v3(stored[0], stored[1], stored[2]));
            memcpy(stored, &tangent, sizeof tangent);
        }
    }
    if (unknowns->weights.count > 0) {
        store_weights(arena, unknowns, primitive);
    }
}

bool mu_fit_to_pictures(muster_job *job, mu_model *model, const mu_level *level,
                        const mu_fit_request *request) {
    mu_arena scratch = mu_job_arena(job);
    fitter work = {request, .find_gradient = MU_PICK_KERNEL(job->use_avx2, mu_find_gradient)};
    bool ok = mu_posed_mesh_init(job, &scratch, model, level, MU_WITH_ENGINE_NORMALS | MU_WITH_ALL_SHOWN,
                                 &work.rest) &&
              (prepare(job, &scratch, &work) || mu_fail_memory(&job->error));
    for (; ok && work.step < request->steps; work.step++) {
        mu_parallel_for(job->tasks, SHOTS_PER_STEP, 1, differentiate_shot, &work);
        for (uint32_t i = 0; i < SHOTS_PER_STEP; i++) {
            mu_unknowns_add_gradient(&work.unknowns, work.slots[i].gradients, work.slots[i].pass.texels);
        }
        mu_unknowns_step(&work.unknowns, work.step, request);
    }
    for (uint32_t i = 0; ok && i < work.rest.surface.submesh_count; i++) {
        store_submesh(model, &work.unknowns, &work.rest.surface.submeshes[i]);
    }
    if (ok && request->maps) {
        mu_unknowns_store_colours(&work.unknowns, request->maps);
    }
    mu_arena_clear(&scratch);
    return ok && mu_job_check(job, &model->arena);
}
