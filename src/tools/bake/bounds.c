#include "tools/bake/bounds.h"

// Vertices that follow a joint this faintly lie far out, and would overstate its errors.
#define FAINT_WEIGHT 0.1F

static const mu_vec3 directions[MU_EXTENT_PROBES / 2] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1}, {1, 1, 1},
                                                         {1, 1, -1}, {1, -1, 1}, {-1, 1, 1}};

static void update_probes(mu_joint_extent *extent, mu_vec3 point) {
    for (int i = 0; i < MU_EXTENT_PROBES; i++) {
        float depth = mu_dot(directions[i / 2], point) * (i % 2 ? -1.0F : 1.0F);
        if (depth > extent->depths[i]) {
            extent->depths[i] = depth;
            extent->probes[i] = point;
        }
    }
}

// The largest weight, of either sign, that a morph takes; at least one, since the host may set that.
static float find_morph_range(const mu_model *model, const mu_morph_source *morph) {
    float range = MU_MAX(1, fabsf(morph->rest_weight));
    for (size_t i = 0; i < model->clips.count; i++) {
        const mu_clip *clip = &model->clips.items[i];
        for (uint32_t j = 0; j < clip->channel_count; j++) {
            const mu_channel *channel = &clip->channels[j];
            for (uint32_t key = 0; mu_channel_drives_morph(channel, morph) && key < channel->key_count;
                 key++) {
                range = MU_MAX(range, fabsf(mu_channel_key(channel, key)[morph->index]));
            }
        }
    }
    return range;
}

typedef struct level_scan {
    const mu_bake_input *input;
    const mu_surface *surface;
    const mu_joint_binding *bindings; // per bone of the surface
    uint32_t *const *morph_numbers;   // per part
    const float *morph_ranges;
    mu_baked_bounds *bounds;
} level_scan;

// How far all the morphs together can move a vertex, in the source's space.
static float morph_slack(const level_scan *scan, const mu_submesh *submesh, uint32_t vertex) {
    const mu_surface *surface = scan->surface;
    float slack = 0;
    float to_metres = 0;
    for (uint32_t i = 0; i < submesh->morph_count; i++) {
        const mu_vec3 *offsets = submesh->primitive->morphs[i].positions;
        float length = offsets ? mu_length(offsets[vertex]) : 0;
        if (length > 0 && to_metres == 0) {
            size_t first = (size_t)(submesh->first_vertex + vertex) * surface->influence_count;
            const mu_bone *bone = &surface->bones[surface->vertex_bones[first]];
            mu_matrix skin = mu_matrix_multiply(&scan->input->rest.worlds[bone->node], &bone->inverse_bind);
            to_metres = mu_matrix_stretch(&skin);
        }
        uint32_t morph = scan->morph_numbers[submesh->part_index][i];
        float *reach = &scan->bounds->morph_reaches[morph];
        *reach = MU_MAX(*reach, length * to_metres);
        slack += length * scan->morph_ranges[morph];
    }
    return slack;
}

static void add_vertex(const level_scan *scan, const mu_submesh *submesh, uint32_t vertex) {
    const mu_surface *surface = scan->surface;
    float slack = morph_slack(scan, submesh, vertex);
    size_t first = (size_t)(submesh->first_vertex + vertex) * surface->influence_count;
    for (size_t slot = first; slot < first + surface->influence_count && surface->vertex_weights[slot] > 0;
         slot++) {
        const mu_joint_binding *binding = &scan->bindings[surface->vertex_bones[slot]];
        mu_joint_extent *extent = &scan->bounds->extents[MU_MIN(binding->joint, scan->bounds->joint_count)];
        mu_vec3 point = mu_matrix_point(&binding->to_joint, submesh->primitive->positions[vertex]);
        float margin = slack > 0 ? slack * mu_matrix_stretch(&binding->to_joint) : 0;
        extent->bounds = mu_bounds_include(extent->bounds, mu_add_scaled(point, mu_v3(1, 1, 1), margin));
        extent->bounds = mu_bounds_include(extent->bounds, mu_add_scaled(point, mu_v3(1, 1, 1), -margin));
        if (surface->vertex_weights[slot] >= FAINT_WEIGHT) {
            update_probes(extent, point);
        }
    }
}

static void add_level(const level_scan *scan) {
    for (uint32_t i = 0; scan->bindings && i < scan->surface->submesh_count; i++) {
        const mu_submesh *submesh = &scan->surface->submeshes[i];
        for (uint32_t vertex = 0; vertex < submesh->primitive->vertex_count; vertex++) {
            add_vertex(scan, submesh, vertex);
        }
    }
}

bool mu_bake_bounds(const mu_baked_skeleton *skeleton, const mu_baked_levels *levels,
                    const mu_baked_morphs *morphs, mu_baked_bounds *bounds) {
    const mu_bake_input *input = skeleton->rig->input;
    *bounds = (mu_baked_bounds){.joint_count = (uint32_t)skeleton->joints.count,
                                .socket_count = (uint32_t)skeleton->sockets.count,
                                .reference_size = levels->reference_size,
                                .centre = levels->reference_point};
    bounds->extents = MU_NEW(input->arena, mu_joint_extent, bounds->joint_count + 1);
    bounds->morph_reaches = MU_NEW(input->arena, float, morphs->sources.count);
    bounds->sockets = MU_COPY(input->arena, mu_file_socket, skeleton->sockets.items, bounds->socket_count);
    float *ranges = MU_NEW(input->arena, float, morphs->sources.count);
    if (input->arena->failed) {
        return false;
    }
    for (size_t i = 0; i < morphs->sources.count; i++) {
        ranges[i] = find_morph_range(input->model, &morphs->sources.items[i]);
    }
    for (size_t i = 0; i <= bounds->joint_count; i++) {
        bounds->extents[i].bounds = mu_bounds_empty();
    }
    for (uint32_t i = 0; i < levels->count; i++) {
        const mu_surface *surface = &levels->items[i].surface;
        add_level(&(level_scan){input, surface, mu_skeleton_bind(skeleton, surface), morphs->numbers[i],
                                ranges, bounds});
    }
    for (size_t i = 0; i < bounds->socket_count; i++) {
        const mu_file_socket *socket = &bounds->sockets[i];
        update_probes(&bounds->extents[MU_MIN(socket->joint, bounds->joint_count)],
                      mu_matrix_column(&socket->local, 3));
    }
    return !input->arena->failed;
}

static float farthest_corner(mu_bounds bounds, const mu_matrix *matrix, mu_vec3 centre) {
    float most = 0;
    for (int corner = 0; corner < 8 && bounds.min.x <= bounds.max.x; corner++) {
        mu_vec3 point = {corner & 1 ? bounds.max.x : bounds.min.x, corner & 2 ? bounds.max.y : bounds.min.y,
                         corner & 4 ? bounds.max.z : bounds.min.z};
        mu_vec3 offset = mu_sub(mu_matrix_point(matrix, point), centre);
        most = MU_MAX(most, mu_dot(offset, offset));
    }
    return sqrtf(most);
}

void mu_baked_bounds_include(mu_baked_bounds *bounds, const mu_matrix *pose) {
    const mu_matrix origin = mu_matrix_identity();
    for (size_t i = 0; i <= bounds->joint_count; i++) {
        const mu_matrix *matrix = i < bounds->joint_count ? &pose[i] : &origin;
        float radius = farthest_corner(bounds->extents[i].bounds, matrix, bounds->centre);
        bounds->radius = MU_MAX(bounds->radius, radius);
    }
    for (size_t i = 0; i < bounds->socket_count; i++) {
        mu_file_socket *socket = &bounds->sockets[i];
        mu_matrix posed =
            mu_matrix_multiply(socket->joint == MUSTER_NONE ? &origin : &pose[socket->joint], &socket->local);
        float reach = mu_distance(mu_matrix_column(&posed, 3), bounds->centre);
        float stretch = mu_matrix_stretch(&posed);
        socket->reach = MU_MAX(socket->reach, reach);
        socket->stretch = MU_MAX(socket->stretch, stretch);
    }
}

float mu_baked_bounds_distance(const mu_baked_bounds *bounds, uint32_t joint, const mu_matrix *a,
                               const mu_matrix *b) {
    float most = 0;
    mu_matrix difference = a[joint];
    mu_matrix_accumulate(&difference, &b[joint], -1);
    for (int i = 0; i < MU_EXTENT_PROBES; i++) {
        mu_vec3 offset = mu_matrix_point(&difference, bounds->extents[joint].probes[i]);
        most = MU_MAX(most, mu_dot(offset, offset));
    }
    return sqrtf(most);
}
