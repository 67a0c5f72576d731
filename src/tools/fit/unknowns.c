#include "tools/fit/unknowns.h"

#include "tools/mesh/disjoint_sets.h"
#include "tools/mesh/weld.h"

#define MOMENTUM 0.8F
#define SCALE_MEMORY 0.98F

// How one kind of unknown steps.
typedef struct pace {
    float step;  // the longest, at the start
    float floor; // of the mean gradient: one that few pixels see moves less, and not at random
    float decay; // toward zero, per unit of step
} pace;

#define MOVE_PACE ((pace){0.3F, 0.15F, 0.005F})
#define TILT_PACE ((pace){0.15F, 0.3F, 0.04F})
#define WEIGHT_PACE ((pace){0.06F, 1, 0.05F})
#define TINT_PACE ((pace){0.07F, 0.3F, 0.15F})

typedef struct weld_context {
    const mu_posed_mesh *rest;
    const uint32_t *points;
    bool keeps_seams;
} weld_context;

static bool same_skinning(const void *context, uint32_t a, uint32_t b) {
    return mu_surface_same_skinning(&((const weld_context *)context)->rest->surface, a, b);
}

static bool same_wedge(const void *context, uint32_t a, uint32_t b) {
    const weld_context *weld = context;
    return !weld->keeps_seams && weld->points[a] == weld->points[b] &&
           mu_dot(weld->rest->normals[a], weld->rest->normals[b]) > MU_SAME_NORMAL_COSINE;
}

static mu_unknown_set make_set(mu_arena *arena, size_t count) {
    return (mu_unknown_set){MU_NEW(arena, mu_unknown, count), (uint32_t)count};
}

// Replaces each vertex's representative by a number from zero, and returns how many there are.
static uint32_t number_groups(mu_arena *arena, uint32_t *groups, uint32_t count) {
    uint32_t *numbers = groups ? MU_NEW(arena, uint32_t, count) : NULL; // one more
    uint32_t group_count = 0;
    for (uint32_t i = 0; numbers && i < count; i++) {
        numbers[groups[i]] = numbers[groups[i]] ? numbers[groups[i]] : ++group_count;
        groups[i] = numbers[groups[i]] - 1;
    }
    return group_count;
}

static bool group_vertices(mu_arena *arena, const mu_posed_mesh *rest, const mu_fit_request *request,
                           mu_unknowns *unknowns) {
    weld_context context = {rest, .keeps_seams = request->maps != NULL};
    mu_weld_input input = {rest->positions, rest->surface.vertex_count,
                           MU_MOVED_WELD_TOLERANCE * request->subject->size, .accept = same_skinning,
                           .context = &context};
    context.points = unknowns->points = mu_weld(arena, &input);
    input.accept = same_wedge;
    unknowns->wedges = unknowns->points ? mu_weld(arena, &input) : NULL;
    unknowns->moves = make_set(arena, number_groups(arena, unknowns->points, input.vertex_count));
    unknowns->tilts = make_set(arena, number_groups(arena, unknowns->wedges, input.vertex_count));
    return unknowns->wedges && !arena->failed;
}

static void update_weights(mu_unknowns *unknowns, size_t vertex) {
    size_t slots = unknowns->surface.influence_count;
    const float *first = unknowns->first_weights + vertex * slots;
    float *weights = unknowns->surface.vertex_weights + vertex * slots;
    float total = 0;
    for (size_t i = 0; i < slots; i++) {
        float change = unknowns->weights.items[unknowns->points[vertex]].value[i];
        weights[i] = first[i] > 0 ? MU_MAX(first[i] + change, 1e-6F) : 0;
        total += weights[i];
    }
    for (size_t i = 0; i < slots; i++) {
        weights[i] /= total;
    }
}

static mu_vec3 vector_of(const float *values) {
    return mu_v3(values[0], values[1], values[2]);
}

static void update_vertices(mu_unknowns *unknowns) {
    for (uint32_t vertex = 0; vertex < unknowns->surface.vertex_count; vertex++) {
        const mu_matrix *to_bind = &unknowns->to_bind[vertex];
        mu_vec3 move = vector_of(unknowns->moves.items[unknowns->points[vertex]].value);
        mu_vec3 normal = unknowns->rest_normals[vertex];
        if (mu_dot(normal, normal) > 0) {
            normal = mu_add(normal, vector_of(unknowns->tilts.items[unknowns->wedges[vertex]].value));
        }
        unknowns->offsets[vertex] = mu_matrix_vector(to_bind, mu_scale(move, unknowns->pixel_side));
        unknowns->normals[vertex] = mu_normalize(mu_matrix_vector(to_bind, normal));
        if (unknowns->weights.count > 0) {
            update_weights(unknowns, vertex);
        }
    }
}

static mu_vec3 fitted_colour(const mu_unknowns *unknowns, size_t texel) {
    mu_vec3 baked = unknowns->maps->texels[texel].colour;
    const float *tint = unknowns->tints.items[texel].value;
    mu_vec3 root = {mu_clamp(sqrtf(baked.x) + tint[0], 0, 1), mu_clamp(sqrtf(baked.y) + tint[1], 0, 1),
                    mu_clamp(sqrtf(baked.z) + tint[2], 0, 1)};
    return mu_multiply(root, root);
}

// Where a texel of the maps is in the mip level, which has a border.
static size_t bordered(const mu_unknowns *unknowns, size_t texel) {
    size_t width = unknowns->maps->layout.width;
    return texel + 2 * (texel / width) + width + 3;
}

static void update_texels(mu_unknowns *unknowns, bool with_gutters) {
    for (size_t texel = 0; texel < unknowns->tints.count; texel++) {
        if (with_gutters || unknowns->maps->texels[texel].weight > 0) {
            mu_vec3 colour = mu_scale(fitted_colour(unknowns, texel), MU_TEXEL_ONE);
            int16_t *to = unknowns->map.mips[0].texels + 4 * bordered(unknowns, texel);
            to[0] = (int16_t)colour.x;
            to[1] = (int16_t)colour.y;
            to[2] = (int16_t)colour.z;
            to[3] = (int16_t)(MU_TEXEL_ONE * mu_clamp(unknowns->maps->texels[texel].opacity, 0, 1));
        }
    }
}

static void make_map(mu_arena *arena, mu_unknowns *unknowns) {
    const mu_uv_layout *layout = &unknowns->maps->layout;
    mu_mip mip = {(int32_t)layout->width, (int32_t)layout->height,
                  MU_NEW(arena, int16_t, 4 * (size_t)(layout->width + 2) * (layout->height + 2))};
    unknowns->map = (mu_mip_map){{mip}, 1, {MU_TEXTURE_CLAMP, MU_TEXTURE_CLAMP}, false};
    unknowns->tints = make_set(arena, (size_t)layout->width * layout->height);
}

bool mu_unknowns_init(mu_arena *arena, const mu_posed_mesh *rest, const mu_fit_request *request,
                      mu_unknowns *unknowns) {
    const mu_surface *surface = &rest->surface;
    *unknowns = (mu_unknowns){.to_bind = MU_NEW(arena, mu_matrix, surface->vertex_count),
                              .rest_normals = rest->normals,
                              .locked = request->locked,
                              .pixel_side = request->subject->size / request->size,
                              .maps = request->maps,
                              .first_weights = surface->vertex_weights,
                              .surface = *surface,
                              .offsets = MU_NEW(arena, mu_vec3, surface->vertex_count),
                              .normals = MU_NEW(arena, mu_vec3, surface->vertex_count)};
    unknowns->surface.vertex_weights = MU_COPY(arena, float, surface->vertex_weights,
                                               (size_t)surface->vertex_count * surface->influence_count);
    if (!group_vertices(arena, rest, request, unknowns)) {
        return false;
    }
    if (!request->keeps_weights && surface->submesh_count == 1 && surface->influence_count > 1 &&
        surface->influence_count <= MU_FITTED_WEIGHTS) {
        unknowns->weights = make_set(arena, unknowns->moves.count);
    }
    if (request->maps) {
        make_map(arena, unknowns);
    }
    if (arena->failed) {
        return false;
    }
    for (uint32_t vertex = 0; vertex < surface->vertex_count; vertex++) {
        mu_matrix skin = mu_surface_vertex_matrix(surface, rest->palette, vertex);
        mu_matrix_invert(&skin, &unknowns->to_bind[vertex]);
    }
    update_vertices(unknowns);
    update_texels(unknowns, true);
    return true;
}

static void add_vector(mu_unknown *unknown, mu_vec3 gradient) {
    unknown->gradient[0] += gradient.x;
    unknown->gradient[1] += gradient.y;
    unknown->gradient[2] += gradient.z;
}

// Weights sum to one, so their gradient is taken against its mean.
static void add_weight_gradient(mu_unknowns *unknowns, size_t vertex, const float *gradient) {
    size_t slots = unknowns->surface.influence_count;
    const float *first = unknowns->first_weights + vertex * slots;
    size_t used = 0;
    float sum = 0;
    for (; used < slots && first[used] > 0; used++) {
        sum += gradient[used];
    }
    for (size_t i = 0; i < used; i++) {
        unknowns->weights.items[unknowns->points[vertex]].gradient[i] += gradient[i] - sum / (float)used;
    }
}

void mu_unknowns_add_gradient(mu_unknowns *unknowns, const mu_vertex_gradient *vertices,
                              const float *texels) {
    for (uint32_t vertex = 0; vertex < unknowns->surface.vertex_count; vertex++) {
        const mu_matrix *to_bind = &unknowns->to_bind[vertex];
        mu_vec3 normal = mu_normalize(mu_matrix_transposed_vector(to_bind, vertices[vertex].normal));
        add_vector(&unknowns->tilts.items[unknowns->wedges[vertex]],
                   mu_scale(normal, mu_length(vertices[vertex].normal)));
        if (unknowns->locked && unknowns->locked[vertex]) {
            continue;
        }
        add_vector(&unknowns->moves.items[unknowns->points[vertex]],
                   mu_matrix_transposed_vector(to_bind, vertices[vertex].position));
        if (unknowns->weights.count > 0) {
            add_weight_gradient(unknowns, vertex, vertices[vertex].weights);
        }
    }
    for (size_t texel = 0; texel < unknowns->tints.count; texel++) {
        if (unknowns->maps->texels[texel].weight > 0) {
            add_vector(&unknowns->tints.items[texel], vector_of(texels + 4 * bordered(unknowns, texel)));
        }
    }
}

// The step shrinks to nothing along a cosine, which averages the last shots' noise away.
static void step_set(const mu_unknown_set *set, pace kind, uint32_t number, const mu_fit_request *request) {
    float momentum_bias = 1 - powf(MOMENTUM, (float)number + 1);
    float scale_bias = 1 - powf(SCALE_MEMORY, (float)number + 1);
    float total = 0;
    float seen = MU_TINY;
    for (mu_unknown *item = set->items; item < set->items + set->count; item++) {
        float square = 0;
        for (int i = 0; i < 4; i++) {
            item->momentum[i] += (1 - MOMENTUM) * (item->gradient[i] - item->momentum[i]);
            square += item->gradient[i] * item->gradient[i];
            item->gradient[i] = 0;
        }
        item->mean_square += (1 - SCALE_MEMORY) * (square - item->mean_square);
        total += sqrtf(item->mean_square);
        seen += item->mean_square > 0;
    }
    float step =
        kind.step * request->step_length * (1 + cosf(MU_PI * (float)number / (float)request->steps)) / 2;
    float least = kind.floor * total / seen + MU_TINY;
    for (mu_unknown *item = set->items; isfinite(total) && item < set->items + set->count; item++) {
        float factor = step * sqrtf(scale_bias) / momentum_bias / (sqrtf(item->mean_square) + least);
        for (int i = 0; i < 4; i++) {
            item->value[i] -= factor * item->momentum[i] + step * kind.decay * item->value[i];
        }
    }
}

void mu_unknowns_step(mu_unknowns *unknowns, uint32_t number, const mu_fit_request *request) {
    step_set(&unknowns->moves, MOVE_PACE, number, request);
    step_set(&unknowns->tilts, TILT_PACE, number, request);
    step_set(&unknowns->weights, WEIGHT_PACE, number, request);
    step_set(&unknowns->tints, TINT_PACE, number, request);
    update_vertices(unknowns);
    update_texels(unknowns, false);
}

void mu_unknowns_store_colours(const mu_unknowns *unknowns, mu_baked_maps *maps) {
    for (size_t texel = 0; texel < unknowns->tints.count; texel++) {
        maps->texels[texel].colour = fitted_colour(unknowns, texel);
    }
}
