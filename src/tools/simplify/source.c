#include "tools/simplify/source.h"

#include "tools/model/posed_mesh.h"
#include "tools/model/reveal.h"
#include "tools/simplify/skinning.h"

// Parts often bring their own copies of one skin, and their borders can only be welded on shared bones.
static bool find_same_bones(mu_source *source, mu_arena *arena) {
    const mu_surface *surface = &source->surface;
    source->same_bones = MU_NEW(arena, uint16_t, surface->bone_count);
    uint32_t *newest = MU_NEW(arena, uint32_t, source->model->nodes.count); // bone + 1
    uint32_t *earlier = MU_NEW(arena, uint32_t, surface->bone_count);
    for (uint32_t i = 0; !arena->failed && i < surface->bone_count; i++) {
        const mu_bone *bone = &surface->bones[i];
        uint32_t other = newest[bone->node];
        while (other && !mu_same_bind(&bone->inverse_bind, &surface->bones[other - 1].inverse_bind)) {
            other = earlier[other - 1];
        }
        source->same_bones[i] = (uint16_t)(other ? other - 1 : i);
        if (!other) {
            earlier[i] = newest[bone->node];
            newest[bone->node] = i + 1;
        }
    }
    return !arena->failed;
}

mu_skinning mu_source_skinning(const mu_source *source, uint32_t vertex) {
    const mu_surface *surface = &source->surface;
    size_t first = (size_t)vertex * surface->influence_count;
    mu_skinning skinning = {0};
    for (size_t i = first; i < first + surface->influence_count && surface->vertex_weights[i] > 0; i++) {
        mu_skinning_add_bone(&skinning, source->same_bones[surface->vertex_bones[i]],
                             surface->vertex_weights[i]);
    }
    return mu_skinning_cut(skinning, MU_MAX_CANDIDATES);
}

static bool gather_vertices(mu_source *source, mu_arena *arena) {
    source->vertices = MU_NEW(arena, mu_bind_vertex, source->mesh.point_count);
    for (uint32_t point = 0; source->vertices && point < source->mesh.point_count; point++) {
        uint32_t vertex = mu_source_vertex_of(source, point);
        const mu_submesh *submesh = mu_surface_submesh_of_vertex(&source->surface, vertex);
        source->vertices[point].position = submesh->primitive->positions[vertex - submesh->first_vertex];
        source->vertices[point].skinning = mu_source_skinning(source, vertex);
    }
    return !arena->failed;
}

static mu_bounds pose_bounds(mu_posed_mesh *posed, mu_moment moment) {
    mu_pose_sample(&posed->pose, moment);
    if (moment.clip == MU_NONE) {
        mu_pose_reveal(&posed->pose);
    }
    mu_posed_mesh_update(posed);
    return mu_posed_mesh_bounds(posed);
}

static void store_palette(mu_source *source, const mu_matrix *palette, uint32_t pose, mu_vec3 centre,
                          float size) {
    for (uint32_t bone = 0; bone < source->rig.bone_count; bone++) {
        mu_vec3 columns[4];
        for (int i = 0; i < 4; i++) {
            mu_vec3 column = mu_matrix_column(&palette[bone], i);
            columns[i] = mu_scale(i == 3 ? mu_sub(column, centre) : column, 1 / size);
        }
        mu_matrix normalised = mu_matrix_from_columns(columns[0], columns[1], columns[2], columns[3]);
        mu_rig_set(&source->rig, bone, pose, &normalised);
    }
}

static bool store_offsets(mu_source *source, mu_arena *arena, const mu_vec3 *morphed, uint32_t pose) {
    mu_lane_mesh *mesh = &source->mesh;
    for (uint32_t point = 0; point < mesh->point_count; point++) {
        mu_vec3 offset =
            mu_sub(morphed[mu_source_vertex_of(source, point)], source->vertices[point].position);
        if (offset.x == 0 && offset.y == 0 && offset.z == 0) {
            continue;
        }
        if (!mesh->morph_offsets) {
            mesh->morph_offsets =
                MU_NEW(arena, mu_lane_point, (size_t)source->rig.block_count * mesh->point_count);
        }
        if (!mesh->morph_offsets) {
            return false;
        }
        mu_lane_set(&mesh->morph_offsets[(size_t)(pose / MU_LANES) * mesh->point_count + point],
                    pose % MU_LANES, offset);
    }
    return true;
}

// Spare lanes repeat the first poses.
static bool sample_rig(mu_source *source, mu_arena *arena, mu_posed_mesh *posed, const mu_moment *training) {
    mu_lane_rig *rig = &source->rig;
    rig->block_count = (source->pose_count + MU_LANES - 1) / MU_LANES;
    rig->bone_count = source->surface.bone_count;
    rig->palette = MU_NEW(arena, mu_lane_matrix, (size_t)rig->block_count * rig->bone_count);
    if (!rig->palette) {
        return false;
    }
    float size = mu_bounds_size(pose_bounds(posed, MU_REST));
    size = size > 1e-12F ? size : 1;
    for (uint32_t pose = 0; pose < rig->block_count * MU_LANES; pose++) {
        mu_bounds bounds = pose_bounds(posed, training[pose % source->pose_count]);
        store_palette(source, posed->palette, pose, mu_bounds_centre(bounds), size);
        mu_surface_morph(&source->surface, &posed->pose, posed->positions);
        if (!store_offsets(source, arena, posed->positions, pose)) {
            return false;
        }
    }
    return true;
}

bool mu_source_pose_points(mu_source *source, mu_arena *arena) {
    mu_lane_mesh *mesh = &source->mesh;
    uint32_t block_count = source->rig.block_count;
    mesh->posed = MU_NEW(arena, mu_lane_point, (size_t)block_count * mesh->point_count);
    if (!mesh->posed) {
        return false;
    }
    for (uint32_t point = 0; point < mesh->point_count; point++) {
        mu_lane_point offsets[MU_MAX_BLOCKS];
        mu_lane_point posed[MU_MAX_BLOCKS];
        mu_lane_mesh_read(mesh, mesh->morph_offsets, block_count, point, offsets);
        source->kernel->pose(&source->rig, &source->vertices[point], offsets, posed);
        mu_lane_mesh_write(mesh, mesh->posed, block_count, point, posed);
    }
    double area = 0;
    for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        area += mu_lane_mesh_area(mesh, triangle);
    }
    source->area = (float)MU_MAX(area, 1e-20);
    return true;
}

bool mu_source_apply_guidance(mu_source *source, mu_arena *arena) {
    const mu_lane_mesh *mesh = &source->mesh;
    const mu_guidance *guidance = &source->guidance;
    source->importance = MU_NEW(arena, float, mesh->triangle_count);
    source->locked_points = guidance->locked ? MU_NEW(arena, bool, mesh->point_count) : NULL;
    if (arena->failed) {
        return false;
    }
    double total = 0;
    for (uint32_t i = 0; guidance->importance && i < mesh->triangle_count; i++) {
        total += guidance->importance[source->surface_triangles[i]] * mu_lane_mesh_area(mesh, i);
    }
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        source->importance[i] =
            guidance->importance && total > 0
                ? (float)(guidance->importance[source->surface_triangles[i]] * source->area / total)
                : 1;
    }
    for (size_t corner = 0; guidance->locked && corner < 3 * (size_t)mesh->triangle_count; corner++) {
        source->locked_points[mesh->indices[corner]] |= guidance->locked[source->corner_vertices[corner]];
    }
    return true;
}

// The model's lists may grow, and move, while the source is in use.
static bool copy_parts(mu_source *source, mu_arena *arena, const mu_level *level) {
    size_t count = level->parts.count;
    source->level.parts = (mu_part_list){MU_COPY(arena, mu_part, level->parts.items, count), count, count};
    source->meshes = MU_NEW(arena, mu_mesh, count);
    for (size_t i = 0; source->meshes && i < count; i++) {
        source->meshes[i] = source->model->meshes.items[level->parts.items[i].mesh];
    }
    return !arena->failed;
}

bool mu_source_init(muster_job *job, mu_arena *arena, const mu_model *model, const mu_level *level,
                    const mu_moment *training, uint32_t training_count, const mu_guidance *guidance,
                    mu_source *source) {
    *source = (mu_source){
        .model = model, .guidance = *guidance, .pose_count = training_count, .rest_pose = MU_NONE};
    source->kernel = MU_PICK_KERNEL(job->use_avx2, mu_vertex_kernels);
    for (uint32_t pose = 0; pose < training_count; pose++) {
        source->rest_pose = training[pose].clip == MU_NONE ? (int32_t)pose : source->rest_pose;
    }
    mu_posed_mesh posed;
    if (!mu_posed_mesh_init(job, arena, model, level, 0, &posed)) {
        return false;
    }
    source->surface = posed.surface; // the arrays are shared, so `posed` follows a change of bind space
    bool ok = copy_parts(source, arena, level) && mu_source_share_bind_space(source, arena);
    ok = ok && find_same_bones(source, arena) && mu_source_weld(source, arena);
    ok = ok && gather_vertices(source, arena) && sample_rig(source, arena, &posed, training);
    ok = ok && mu_source_find_mean_palette(source, arena, training);
    ok = ok && mu_source_pose_points(source, arena) && mu_source_apply_guidance(source, arena);
    ok = ok && mu_source_find_seams(source, arena);
    ok = ok && mu_lane_mesh_bvh(job, arena, &source->mesh, 0, &source->bvh) &&
         mu_source_find_layers(source, arena);
    return ok || mu_fail_memory(&job->error);
}
