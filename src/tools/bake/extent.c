#include "tools/bake/extent.h"

#include "tools/bake/key_rate.h"

// Vertices that follow a joint this faintly lie far out, and would overstate its errors.
#define FAINT_WEIGHT 0.1F

static const mu_vec3 directions[MU_PROBE_COUNT / 2] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1}, {1, 1, 1},
                                                       {1, 1, -1}, {1, -1, 1}, {-1, 1, 1}};

static void offer_probe(mu_extent *extent, mu_vec3 point) {
    for (int i = 0; i < MU_PROBE_COUNT; i++) {
        float depth = mu_dot(directions[i / 2], point) * (i % 2 ? -1.0F : 1.0F);
        if (depth > extent->depths[i]) {
            extent->depths[i] = depth;
            extent->probes[i] = point;
        }
    }
}

// The largest weight, of either sign, that each morph takes; at least one, since the host may set that.
static float *find_morph_ranges(const mu_baker *baker) {
    float *ranges = MU_NEW(baker->arena, float, baker->morphs.count);
    for (size_t i = 0; ranges && i < baker->morphs.count; i++) {
        ranges[i] = MU_MAX(1, fabsf(baker->morphs.items[i].rest_weight));
    }
    for (size_t i = 0; ranges && i < baker->model->clips.count; i++) {
        const mu_clip *clip = &baker->model->clips.items[i];
        for (uint32_t index = 0; index < clip->channel_count; index++) {
            const mu_channel *channel = &clip->channels[index];
            for (size_t j = 0; channel->target == MU_MORPH_WEIGHTS && j < baker->morphs.count; j++) {
                const mu_morph_source *source = &baker->morph_sources.items[j];
                bool drives = source->node == channel->node && source->index < channel->width;
                for (uint32_t key = 0; drives && key < channel->key_count; key++) {
                    ranges[j] = MU_MAX(ranges[j], fabsf(mu_channel_key(channel, key)[source->index]));
                }
            }
        }
    }
    return ranges;
}

typedef struct survey {
    mu_baker *baker;
    const mu_baked_level *level;
    const float *morph_ranges;
    mu_extent *extents;
} survey;

// How far all the morphs together can move a vertex, in the source's space.
static float morph_slack(const survey *work, const mu_section *section, uint32_t vertex) {
    const mu_surface *surface = &work->level->surface;
    float slack = 0;
    float to_metres = 0;
    for (uint32_t i = 0; i < section->morph_count; i++) {
        const mu_vec3 *offsets = section->primitive->morphs[i].positions;
        float length = offsets ? mu_length(offsets[vertex]) : 0;
        if (length > 0 && to_metres == 0) {
            size_t first = (size_t)(section->first_vertex + vertex) * surface->influence_count;
            const mu_bone *bone = &surface->bones[surface->vertex_bones[first]];
            mu_matrix skin = mu_matrix_multiply(&work->baker->rest.worlds[bone->node], &bone->inverse_bind);
            to_metres = mu_matrix_stretch(&skin);
        }
        uint32_t morph = work->level->morphs[section->part_index][i];
        mu_morph_source *source = &work->baker->morph_sources.items[morph];
        source->reach = MU_MAX(source->reach, length * to_metres);
        slack += length * work->morph_ranges[morph];
    }
    return slack;
}

static void add_vertex(const survey *work, const mu_section *section, uint32_t vertex) {
    const mu_surface *surface = &work->level->surface;
    float slack = morph_slack(work, section, vertex);
    size_t first = (size_t)(section->first_vertex + vertex) * surface->influence_count;
    for (size_t slot = first; slot < first + surface->influence_count && surface->vertex_weights[slot] > 0;
         slot++) {
        const mu_bone_home *home = &work->level->homes[surface->vertex_bones[slot]];
        mu_extent *extent = &work->extents[MU_MIN(home->joint, work->baker->joints.count)];
        mu_vec3 point = mu_matrix_point(&home->to_joint, section->primitive->positions[vertex]);
        float margin = slack > 0 ? slack * mu_matrix_stretch(&home->to_joint) : 0;
        extent->bounds = mu_bounds_include(extent->bounds, mu_add_scaled(point, mu_v3(1, 1, 1), margin));
        extent->bounds = mu_bounds_include(extent->bounds, mu_add_scaled(point, mu_v3(1, 1, 1), -margin));
        if (surface->vertex_weights[slot] >= FAINT_WEIGHT) {
            offer_probe(extent, point);
        }
    }
}

mu_extent *mu_extents_measure(mu_baker *baker) {
    survey work = {.baker = baker, .morph_ranges = find_morph_ranges(baker)};
    work.extents = MU_NEW(baker->arena, mu_extent, baker->joints.count + 1);
    if (!work.extents || !work.morph_ranges) {
        return NULL;
    }
    for (size_t i = 0; i <= baker->joints.count; i++) {
        work.extents[i].bounds = mu_bounds_empty();
    }
    for (work.level = baker->levels; work.level < baker->levels + baker->level_count; work.level++) {
        for (uint32_t i = 0; i < work.level->surface.section_count; i++) {
            const mu_section *section = &work.level->surface.sections[i];
            for (uint32_t vertex = 0; vertex < section->primitive->vertex_count; vertex++) {
                add_vertex(&work, section, vertex);
            }
        }
    }
    for (size_t i = 0; i < baker->sockets.count; i++) {
        const mu_file_socket *socket = &baker->sockets.items[i];
        offer_probe(&work.extents[MU_MIN(socket->joint, baker->joints.count)],
                    mu_matrix_column(&socket->local, 3));
    }
    return work.extents;
}

static float farthest_corner(mu_bounds bounds, const mu_matrix *model, mu_vec3 centre) {
    float most = 0;
    for (int corner = 0; corner < 8 && bounds.min.x <= bounds.max.x; corner++) {
        mu_vec3 point = {corner & 1 ? bounds.max.x : bounds.min.x, corner & 2 ? bounds.max.y : bounds.min.y,
                         corner & 4 ? bounds.max.z : bounds.min.z};
        mu_vec3 offset = mu_sub(mu_matrix_point(model, point), centre);
        most = MU_MAX(most, mu_dot(offset, offset));
    }
    return sqrtf(most);
}

void mu_extents_include(mu_baker *baker, const mu_extent *extents, const mu_matrix *models) {
    const mu_matrix origin = mu_matrix_identity();
    mu_file_info *info = &baker->info;
    for (size_t i = 0; i <= baker->joints.count; i++) {
        const mu_matrix *model = i < baker->joints.count ? &models[i] : &origin;
        float radius = farthest_corner(extents[i].bounds, model, info->bounds_centre);
        info->bounds_radius = MU_MAX(info->bounds_radius, radius);
    }
    for (size_t i = 0; i < baker->sockets.count; i++) {
        mu_file_socket *socket = &baker->sockets.items[i];
        mu_matrix placed = mu_matrix_multiply(socket->joint == MUSTER_NONE ? &origin : &models[socket->joint],
                                              &socket->local);
        float reach = mu_distance(mu_matrix_column(&placed, 3), info->bounds_centre);
        float stretch = mu_matrix_stretch(&placed);
        socket->reach = MU_MAX(socket->reach, reach);
        socket->stretch = MU_MAX(socket->stretch, stretch);
    }
}

float mu_extents_distance(const mu_extent *extents, uint32_t joint_count, const mu_matrix *a,
                          const mu_matrix *b) {
    float most = 0;
    for (uint32_t joint = 0; joint < joint_count; joint++) {
        mu_matrix difference = a[joint];
        mu_matrix_accumulate(&difference, &b[joint], -1);
        for (int i = 0; i < MU_PROBE_COUNT; i++) {
            mu_vec3 offset = mu_matrix_point(&difference, extents[joint].probes[i]);
            most = MU_MAX(most, mu_dot(offset, offset));
        }
    }
    return sqrtf(most);
}
