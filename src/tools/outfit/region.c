// Which triangles a region names. Each test looks at a triangle's centre or its strongest bone, so
// regions that adjoin leave nothing between them.
#include "tools/outfit/marking.h"

#include "tools/image/codec.h"
#include "tools/image/sampler.h"
#include "tools/mesh/disjoint_sets.h"
#include "tools/model/name_match.h"
#include "tools/support/file.h"
#include "tools/support/text.h"

#include <string.h>

// In body sizes.
#define OVERLAP_MARGIN 0.006F // skin this near a part overlaps it, whichever way it faces
#define ISLAND_REACH 0.05F    // a little over MU_CLOTH_REACH, for the floor of a crease

#define MASK_THRESHOLD 0.5F // of the red channel

typedef struct region_search {
    muster_job *job;
    mu_arena arena;
    const mu_posed_level *posed;
    const mu_region *region;
    bool *inside;
} region_search;

static bool fail_name(const region_search *search, mu_names names, const char *name) {
    const char *part = search->posed->fitted->wardrobe->parts.items[search->region->of].name;
    const char *nearest = mu_names_nearest(names, name);
    return MU_JOB_FAIL(search->job, MUSTER_ERROR_DATA, "%s: '%s' has no %s '%s'; did you mean '%s'?",
                       search->region->origin, part, names.what, name, nearest ? nearest : "all");
}

static bool names_part_mesh(const region_search *search, const mu_part_mesh *part_mesh, const char *pattern) {
    return part_mesh->part == search->region->of &&
           (mu_name_fits(part_mesh->mesh_name, pattern) || mu_name_fits(part_mesh->node_name, pattern));
}

// The names of the part's meshes, and optionally of all nodes, for "did you mean".
static mu_names list_names(region_search *search, const char *what, bool with_nodes) {
    const mu_fitted_wardrobe *fitted = search->posed->fitted;
    mu_string_list names = {0};
    for (size_t i = 0; i < fitted->part_meshes.count; i++) {
        if (fitted->part_meshes.items[i].part == search->region->of) {
            (void)MU_LIST_PUSH(&search->arena, &names, fitted->part_meshes.items[i].node_name);
        }
    }
    for (size_t i = 0; with_nodes && i < fitted->model->nodes.count; i++) {
        (void)MU_LIST_PUSH(&search->arena, &names, fitted->model->nodes.items[i].name);
    }
    return MU_NAMES(what, names.items, names.count);
}

static bool flag_meshes(const region_search *search, const char *pattern, bool *part_meshes) {
    bool any = false;
    for (uint32_t triangle = 0; triangle < search->posed->mesh.surface.triangle_count; triangle++) {
        uint32_t part_mesh = search->posed->merged->part_meshes[triangle];
        bool first = triangle == 0 || part_mesh != search->posed->merged->part_meshes[triangle - 1];
        if (first && names_part_mesh(search, &search->posed->fitted->part_meshes.items[part_mesh], pattern)) {
            part_meshes[part_mesh] = true;
            any = true;
        }
    }
    return any;
}

static bool flag_bones(region_search *search, const char *pattern, bool *flags) {
    const mu_model *model = search->posed->fitted->model;
    size_t length = strlen(pattern);
    bool with_children = length > 1 && pattern[length - 1] == '+';
    const char *stem = mu_arena_substring(&search->arena, pattern, length - with_children);
    bool any = false;
    for (int32_t node = 0; stem && node < (int32_t)model->nodes.count; node++) {
        for (int32_t up = node; up != MU_NONE; up = with_children ? model->nodes.items[up].parent : MU_NONE) {
            if (mu_name_fits(model->nodes.items[up].name, stem)) {
                flags[node] = true;
                any = true;
            }
        }
    }
    return any || !stem; // the caller reports a lack of memory
}

static int32_t strongest_node(const mu_posed_level *posed, uint32_t triangle) {
    const mu_surface *surface = &posed->mesh.surface;
    const uint32_t *corners = mu_posed_level_corners(posed, triangle);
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
    const mu_posed_level *posed = search->posed;
    bool *part_meshes = MU_NEW(&search->arena, bool, posed->fitted->part_meshes.count);
    bool *nodes = MU_NEW(&search->arena, bool, posed->fitted->model->nodes.count);
    if (!mu_job_check(search->job, &search->arena)) {
        return false;
    }
    bool names_mesh = region->name && flag_meshes(search, region->name, part_meshes);
    bool names_bone = region->name && !names_mesh;
    if (names_bone && !flag_bones(search, region->name, nodes)) {
        return fail_name(search, list_names(search, "mesh or bone", true), region->name);
    }
    for (size_t i = 0; i < region->meshes.count; i++) {
        if (!flag_meshes(search, region->meshes.items[i], part_meshes)) {
            return fail_name(search, list_names(search, "mesh", false), region->meshes.items[i]);
        }
    }
    for (size_t i = 0; i < region->bones.count; i++) {
        if (!flag_bones(search, region->bones.items[i], nodes)) {
            mu_names bones =
                MU_NAMES("bone", posed->fitted->model->nodes.items, posed->fitted->model->nodes.count);
            return fail_name(search, bones, region->bones.items[i]);
        }
    }
    bool by_mesh = names_mesh || region->meshes.count > 0;
    bool by_bone = names_bone || region->bones.count > 0;
    for (uint32_t triangle = 0; triangle < posed->mesh.surface.triangle_count; triangle++) {
        search->inside[triangle] = search->inside[triangle] &&
                                   (!by_mesh || part_meshes[posed->merged->part_meshes[triangle]]) &&
                                   (!by_bone || nodes[strongest_node(posed, triangle)]);
    }
    return mu_job_check(search->job, &search->arena);
}

static bool keep_materials(region_search *search) {
    const mu_posed_level *posed = search->posed;
    mu_names names =
        MU_NAMES("material", posed->fitted->model->materials.items, posed->fitted->model->materials.count);
    bool *flags = MU_NEW(&search->arena, bool, names.count);
    for (size_t i = 0; flags && i < search->region->materials.count; i++) {
        const char *pattern = search->region->materials.items[i];
        bool any = false;
        for (size_t material = 0; material < names.count; material++) {
            bool matches = mu_text_matches(posed->fitted->model->materials.items[material].name, pattern);
            flags[material] |= matches;
            any |= matches;
        }
        if (!any) {
            return fail_name(search, names, pattern);
        }
    }
    for (uint32_t triangle = 0; flags && triangle < posed->mesh.surface.triangle_count; triangle++) {
        int32_t material = posed->merged->materials[triangle];
        search->inside[triangle] &= material != MU_NONE && flags[material];
    }
    return mu_job_check(search->job, &search->arena);
}

static bool keep_masked(region_search *search) {
    const mu_region *region = search->region;
    mu_bytes bytes;
    mu_pixels mask;
    if (!mu_file_read(search->job, &search->arena, region->mask, &bytes) ||
        !mu_image_decode(search->job, &search->arena, bytes, &mask)) {
        return false;
    }
    const mu_attribute *uvs = mu_primitive_find_attribute(&search->posed->merged->primitive, "TEXCOORD_0");
    if (!mask.rgba || !uvs) {
        return MU_JOB_FAIL(search->job, MUSTER_ERROR_DATA,
                           "%s: cannot use the mask %s; it needs a PNG, and a mesh with texture coordinates",
                           region->origin, region->mask);
    }
    float decode[256];
    mu_decode_table(false, decode);
    mu_texture_sampler sampler = {
        mask, {MU_TEXTURE_REPEAT, MU_TEXTURE_REPEAT}, .nearest = true, .decode = decode};
    for (uint32_t triangle = 0; triangle < search->posed->mesh.surface.triangle_count; triangle++) {
        float centre[2] = {0, 0};
        for (size_t i = 0; i < 6; i++) {
            centre[i % 2] +=
                uvs->values[(size_t)mu_posed_level_corners(search->posed, triangle)[i / 2] * uvs->width +
                            i % 2] /
                3;
        }
        float texel[4] = {0};
        mu_texture_accumulate(&sampler, (double)centre[0] * mask.width, (double)centre[1] * mask.height, 1,
                              texel);
        search->inside[triangle] &= texel[0] >= MASK_THRESHOLD;
    }
    return true;
}

static bool is_near(const mu_posed_level *posed, const mu_part_bvh *cloth, uint32_t triangle, float reach) {
    return mu_occluder_is_near(&cloth->occluder, mu_posed_level_centre(posed, triangle),
                               reach * posed->body_size);
}

static bool lies_alongside(const mu_posed_level *posed, const mu_part_bvh *cloth, const mu_part_bvh *body,
                           uint32_t triangle) {
    const uint32_t *corners = mu_posed_level_corners(posed, triangle);
    mu_vec3 normal = mu_normalize(mu_corners_normal(corners, posed->rest));
    mu_vec3 centre = mu_corners_centre(corners, posed->rest);
    float reach = MU_CLOTH_REACH * posed->body_size;
    if (is_near(posed, cloth, triangle, OVERLAP_MARGIN)) {
        return true;
    }
    return mu_dot(normal, normal) > 0 &&
           (mu_occluder_blocks(&cloth->occluder, centre, normal, reach, normal) ||
            !isinf(mu_poke_depth(cloth, body, centre, normal, reach)));
}

// Creases and bulges face away from the part. Whatever the overlap surrounds joins it, if it is near.
static void add_islands(const mu_posed_level *posed, const mu_part_bvh *cloth, uint32_t *sets, bool *borders,
                        bool *overlap) {
    uint32_t count = posed->mesh.surface.triangle_count;
    for (uint32_t corner = 0; corner < 3 * count; corner++) {
        uint32_t other = mu_posed_level_neighbour(posed, corner);
        if (other != MU_NO_TRIANGLE && !overlap[other] && !overlap[corner / 3]) {
            mu_sets_join(sets, corner / 3, other);
        }
    }
    for (uint32_t corner = 0; corner < 3 * count; corner++) {
        uint32_t other = mu_posed_level_neighbour(posed, corner);
        borders[mu_sets_find(sets, corner / 3)] |= other != MU_NO_TRIANGLE && overlap[other];
    }
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        bool *island = &borders[mu_sets_find(sets, triangle)];
        *island = *island && is_near(posed, cloth, triangle, ISLAND_REACH);
    }
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        overlap[triangle] |= borders[mu_sets_find(sets, triangle)];
    }
}

static bool keep_overlap(region_search *search, uint32_t owner) {
    const mu_posed_level *posed = search->posed;
    uint32_t count = posed->mesh.surface.triangle_count;
    bool *overlap = MU_NEW(&search->arena, bool, count);
    bool *borders = MU_NEW(&search->arena, bool, count);
    uint32_t *sets = mu_sets_create(&search->arena, count);
    mu_part_bvh cloth;
    mu_part_bvh body;
    if (!mu_part_bvh_init(search->job, &search->arena, posed, owner, false, &cloth) ||
        !mu_part_bvh_init(search->job, &search->arena, posed, MU_BODY, false, &body)) {
        return false;
    }
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        overlap[triangle] = search->inside[triangle] && lies_alongside(posed, &cloth, &body, triangle);
    }
    add_islands(posed, &cloth, sets, borders, overlap);
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        search->inside[triangle] &= overlap[triangle];
    }
    return true;
}

bool mu_find_region(muster_job *job, const mu_posed_level *posed, const mu_region *region, uint32_t owner,
                    bool *inside) {
    uint32_t count = posed->mesh.surface.triangle_count;
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        mu_vec3 centre = mu_posed_level_centre(posed, triangle);
        inside[triangle] = mu_posed_level_part(posed, triangle) == region->of &&
                           (!region->has_box || mu_bounds_contain(region->box, centre, 0));
    }
    region_search search = {job, mu_job_arena(job), posed, region, inside};
    bool done = keep_meshes_and_bones(&search) && (region->materials.count == 0 || keep_materials(&search)) &&
                (!region->mask || keep_masked(&search)) && (!region->overlap || keep_overlap(&search, owner));
    mu_arena_clear(&search.arena);
    if (done && !region->overlap && !memchr(inside, true, count)) {
        mu_warn(job, "%s: no triangle is in this region; check its bones and its box", region->origin);
    }
    return done;
}
