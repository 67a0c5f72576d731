// Which triangles a region names. Each test looks at a triangle's centre or its strongest bone, so
// regions that adjoin leave nothing between them.
#include "tools/outfit/marking.h"

#include "tools/image/codec.h"
#include "tools/mesh/disjoint_sets.h"
#include "tools/support/config_json.h"
#include "tools/support/file.h"
#include "tools/support/text.h"

#include <string.h>

// In body sizes.
#define OVERLAP_REACH 0.04F // along the normal, either way
#define OVERLAP_MARGIN 0.006F
#define ISLAND_REACH 0.05F

#define MASK_THRESHOLD 128

typedef struct region_search {
    muster_job *job;
    mu_arena arena;
    const mu_dummy *dummy;
    const mu_region *region;
    bool *inside;
} region_search;

static bool fail_name(const region_search *search, mu_names names, const char *name) {
    const char *part = search->dummy->fitted->wardrobe->parts.items[search->region->of].name;
    const char *nearest = mu_names_nearest(names, name);
    return MU_JOB_FAIL(search->job, MUSTER_ERROR_DATA, "%s: '%s' has no %s '%s'; did you mean '%s'?",
                       search->region->origin, part, names.what, name, nearest ? nearest : "all");
}

static bool names_piece(const region_search *search, const mu_piece *piece, const char *pattern) {
    return piece->part == search->region->of &&
           (mu_text_matches(piece->mesh_name, pattern) || mu_text_matches(piece->node_name, pattern));
}

// The names of the part's meshes, and optionally of all nodes, for "did you mean".
static mu_names list_names(region_search *search, const char *what, bool with_nodes) {
    const mu_fitted_wardrobe *fitted = search->dummy->fitted;
    mu_string_list names = {0};
    for (size_t i = 0; i < fitted->pieces.count; i++) {
        if (fitted->pieces.items[i].part == search->region->of) {
            (void)MU_LIST_PUSH(&search->arena, &names, fitted->pieces.items[i].node_name);
        }
    }
    for (size_t i = 0; with_nodes && i < fitted->model->nodes.count; i++) {
        (void)MU_LIST_PUSH(&search->arena, &names, fitted->model->nodes.items[i].name);
    }
    return MU_NAMES(what, names.items, names.count);
}

static bool flag_meshes(const region_search *search, const char *pattern, bool *pieces) {
    bool any = false;
    for (uint32_t triangle = 0; triangle < search->dummy->surface.triangle_count; triangle++) {
        uint32_t piece = search->dummy->merged->pieces[triangle];
        bool first = triangle == 0 || piece != search->dummy->merged->pieces[triangle - 1];
        if (first && names_piece(search, &search->dummy->fitted->pieces.items[piece], pattern)) {
            pieces[piece] = true;
            any = true;
        }
    }
    return any;
}

static bool flag_bones(region_search *search, const char *pattern, bool *flags) {
    const mu_model *model = &search->dummy->model;
    size_t length = strlen(pattern);
    bool with_children = length > 1 && pattern[length - 1] == '+';
    const char *stem = mu_arena_substring(&search->arena, pattern, length - with_children);
    bool any = false;
    for (int32_t node = 0; stem && node < (int32_t)model->nodes.count; node++) {
        for (int32_t up = node; up != MU_NONE; up = with_children ? model->nodes.items[up].parent : MU_NONE) {
            if (mu_text_matches(model->nodes.items[up].name, stem)) {
                flags[node] = true;
                any = true;
            }
        }
    }
    return any || !stem; // the caller reports a lack of memory
}

static int32_t strongest_node(const mu_dummy *dummy, uint32_t triangle) {
    const mu_surface *surface = &dummy->surface;
    const uint32_t *corners = mu_dummy_corners(dummy, triangle);
    uint32_t width = surface->influence_count;
    int32_t strongest = MU_NONE;
    float most = -1;
    for (uint32_t i = 0; i < 3; i++) {
        int32_t node = surface->bones[surface->vertex_bones[(size_t)corners[i] * width]].node;
        float sum = 0;
        for (uint32_t j = 0; j < 3 * width; j++) {
            size_t slot = (size_t)corners[j / width] * width + j % width;
            sum +=
                surface->bones[surface->vertex_bones[slot]].node == node ? surface->vertex_weights[slot] : 0;
        }
        strongest = sum > most ? node : strongest;
        most = MU_MAX(most, sum);
    }
    return strongest;
}

static bool keep_meshes_and_bones(region_search *search) {
    const mu_region *region = search->region;
    const mu_dummy *dummy = search->dummy;
    bool *pieces = MU_NEW(&search->arena, bool, dummy->fitted->pieces.count);
    bool *nodes = MU_NEW(&search->arena, bool, dummy->model.nodes.count);
    if (!mu_job_check(search->job, &search->arena)) {
        return false;
    }
    bool names_mesh = region->name && flag_meshes(search, region->name, pieces);
    bool names_bone = region->name && !names_mesh;
    if (names_bone && !flag_bones(search, region->name, nodes)) {
        return fail_name(search, list_names(search, "mesh or bone", true), region->name);
    }
    for (size_t i = 0; i < region->meshes.count; i++) {
        if (!flag_meshes(search, region->meshes.items[i], pieces)) {
            return fail_name(search, list_names(search, "mesh", false), region->meshes.items[i]);
        }
    }
    for (size_t i = 0; i < region->bones.count; i++) {
        if (!flag_bones(search, region->bones.items[i], nodes)) {
            mu_names bones = MU_NAMES("bone", dummy->model.nodes.items, dummy->model.nodes.count);
            return fail_name(search, bones, region->bones.items[i]);
        }
    }
    bool by_mesh = names_mesh || region->meshes.count > 0;
    bool by_bone = names_bone || region->bones.count > 0;
    for (uint32_t triangle = 0; triangle < dummy->surface.triangle_count; triangle++) {
        search->inside[triangle] = search->inside[triangle] &&
                                   (!by_mesh || pieces[dummy->merged->pieces[triangle]]) &&
                                   (!by_bone || nodes[strongest_node(dummy, triangle)]);
    }
    return mu_job_check(search->job, &search->arena);
}

static bool keep_materials(region_search *search) {
    const mu_dummy *dummy = search->dummy;
    mu_names names = MU_NAMES("material", dummy->model.materials.items, dummy->model.materials.count);
    bool *flags = MU_NEW(&search->arena, bool, names.count);
    for (size_t i = 0; flags && i < search->region->materials.count; i++) {
        const char *pattern = search->region->materials.items[i];
        bool any = false;
        for (size_t material = 0; material < names.count; material++) {
            bool matches = mu_text_matches(dummy->model.materials.items[material].name, pattern);
            flags[material] |= matches;
            any |= matches;
        }
        if (!any) {
            return fail_name(search, names, pattern);
        }
    }
    for (uint32_t triangle = 0; flags && triangle < dummy->surface.triangle_count; triangle++) {
        int32_t material = dummy->merged->materials[triangle];
        search->inside[triangle] &= material != MU_NONE && flags[material];
    }
    return mu_job_check(search->job, &search->arena);
}

static uint32_t to_texel(float coordinate, uint32_t side) {
    return (uint32_t)mu_clamp((coordinate - floorf(coordinate)) * (float)side, 0, (float)side - 1);
}

static bool keep_masked(region_search *search) {
    const mu_region *region = search->region;
    mu_bytes bytes;
    mu_pixels mask;
    if (!mu_file_read(search->job, &search->arena, region->mask, &bytes) ||
        !mu_image_decode(search->job, &search->arena, bytes, &mask)) {
        return false;
    }
    const mu_attribute *uvs = mu_primitive_find_attribute(&search->dummy->merged->all, "TEXCOORD_0");
    if (!mask.rgba || !uvs) {
        return MU_JOB_FAIL(search->job, MUSTER_ERROR_DATA,
                           "%s: cannot use the mask %s; it needs a PNG, and a mesh with texture coordinates",
                           region->origin, region->mask);
    }
    for (uint32_t triangle = 0; triangle < search->dummy->surface.triangle_count; triangle++) {
        float centre[2] = {0, 0};
        for (size_t i = 0; i < 6; i++) {
            centre[i % 2] +=
                uvs->values[(size_t)mu_dummy_corners(search->dummy, triangle)[i / 2] * uvs->width + i % 2] /
                3;
        }
        size_t texel =
            (size_t)to_texel(centre[1], mask.height) * mask.width + to_texel(centre[0], mask.width);
        search->inside[triangle] &= mask.rgba[4 * texel] >= MASK_THRESHOLD;
    }
    return true;
}

static bool is_near(const mu_dummy *dummy, const mu_shell *shell, uint32_t triangle, float reach) {
    mu_vec3 centre = mu_corners_centre(mu_dummy_corners(dummy, triangle), dummy->rest);
    mu_bvh_query query = {.point = centre, .hint = MU_NO_TRIANGLE, .reach = reach * dummy->size};
    return mu_bvh_search(&shell->tree, &query).at.triangle != MU_NO_TRIANGLE;
}

static bool lies_alongside(const mu_dummy *dummy, const mu_shell *shell, const mu_shell *body,
                           uint32_t triangle) {
    const uint32_t *corners = mu_dummy_corners(dummy, triangle);
    mu_vec3 normal = mu_normalize(mu_corners_normal(corners, dummy->rest));
    mu_vec3 centre = mu_corners_centre(corners, dummy->rest);
    float reach = OVERLAP_REACH * dummy->size;
    if (is_near(dummy, shell, triangle, OVERLAP_MARGIN)) {
        return true;
    }
    return mu_dot(normal, normal) > 0 && (!isinf(mu_shell_cast(shell, centre, normal, reach, normal)) ||
                                          !isinf(mu_shell_depth(shell, body, centre, normal, reach)));
}

// Creases and bulges face away from the part. Whatever the overlap surrounds joins it, if it is near.
static void add_islands(const mu_dummy *dummy, const mu_shell *shell, uint32_t *sets, bool *borders,
                        bool *overlap) {
    uint32_t count = dummy->surface.triangle_count;
    for (uint32_t corner = 0; corner < 3 * count; corner++) {
        uint32_t other = dummy->neighbours[corner];
        if (other != MU_NO_TRIANGLE && !overlap[other] && !overlap[corner / 3]) {
            mu_sets_join(sets, corner / 3, other);
        }
    }
    for (uint32_t corner = 0; corner < 3 * count; corner++) {
        uint32_t other = dummy->neighbours[corner];
        borders[mu_sets_find(sets, corner / 3)] |= other != MU_NO_TRIANGLE && overlap[other];
    }
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        bool *island = &borders[mu_sets_find(sets, triangle)];
        *island = *island && is_near(dummy, shell, triangle, ISLAND_REACH);
    }
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        overlap[triangle] |= borders[mu_sets_find(sets, triangle)];
    }
}

static bool keep_overlap(region_search *search, uint32_t owner) {
    const mu_dummy *dummy = search->dummy;
    uint32_t count = dummy->surface.triangle_count;
    bool *overlap = MU_NEW(&search->arena, bool, count);
    bool *borders = MU_NEW(&search->arena, bool, count);
    uint32_t *sets = mu_sets_create(&search->arena, count);
    mu_shell shell;
    mu_shell body;
    if (!mu_shell_init(search->job, &search->arena, dummy, owner, false, &shell) ||
        !mu_shell_init(search->job, &search->arena, dummy, MU_BODY, false, &body)) {
        return false;
    }
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        overlap[triangle] = search->inside[triangle] && lies_alongside(dummy, &shell, &body, triangle);
    }
    add_islands(dummy, &shell, sets, borders, overlap);
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        search->inside[triangle] &= overlap[triangle];
    }
    return true;
}

bool mu_find_region(muster_job *job, const mu_dummy *dummy, const mu_region *region, uint32_t owner,
                    bool *inside) {
    uint32_t count = dummy->surface.triangle_count;
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        mu_vec3 centre = mu_corners_centre(mu_dummy_corners(dummy, triangle), dummy->rest);
        inside[triangle] = mu_dummy_part(dummy, triangle) == region->of &&
                           (!region->has_box || mu_bounds_contain(region->box, centre, 0));
    }
    region_search search = {job, mu_job_arena(job), dummy, region, inside};
    bool done = keep_meshes_and_bones(&search) && (region->materials.count == 0 || keep_materials(&search)) &&
                (!region->mask || keep_masked(&search)) && (!region->overlap || keep_overlap(&search, owner));
    mu_arena_clear(&search.arena);
    if (done && !region->overlap && !memchr(inside, true, count)) {
        mu_warn(job, "%s: no triangle is in this region; check its bones and its box", region->origin);
    }
    return done;
}
