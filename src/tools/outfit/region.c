// Which triangles a region names. Each test looks at a triangle's centre or its strongest bone, so
// regions that adjoin leave nothing between them.
#include "tools/outfit/marking.h"

#include "tools/image/sampler.h"
#include "tools/io/common/mesh_choice.h"
#include "tools/mesh/disjoint_sets.h"
#include "tools/model/name_match.h"
#include "tools/support/text.h"

#include <string.h>

// In body sizes.
#define OVERLAP_MARGIN 0.006F // skin this near a part overlaps it, whichever way it faces
#define ISLAND_REACH 0.05F    // a little over MU_CLOTH_REACH, for the floor of a crease

#define MASK_THRESHOLD 0.5F // of the red channel

typedef struct region_search {
    muster_job *job;
    mu_arena arena;
    const mu_posed_part *part;
    const mu_fitted_wardrobe *fitted;
    const mu_region *region;
    bool *inside;
} region_search;

// Flags the meshes of the part's LOD0 that fit the pattern. Returns whether any does.
static bool flag_meshes(const region_search *search, const char *pattern, bool *part_meshes) {
    bool any = false;
    for (uint32_t i = 0; i < search->fitted->part_meshes.count; i++) {
        const mu_part_mesh *mesh = &search->fitted->part_meshes.items[i];
        if (mesh->part == search->region->of && mesh->finest == i &&
            (mu_name_fits(mesh->mesh_name, pattern) || mu_name_fits(mesh->node_name, pattern) ||
             mu_same_name_across_levels(mesh->node_name, pattern))) {
            part_meshes[i] = true;
            any = true;
        }
    }
    return any;
}

bool mu_flag_region_bones(mu_arena *arena, const mu_model *model, const char *pattern, bool *flags) {
    size_t length = strlen(pattern);
    bool with_children = length > 1 && pattern[length - 1] == '+';
    const char *stem = mu_arena_substring(arena, pattern, length - with_children);
    bool any = false;
    for (int32_t node = 0; stem && node < (int32_t)model->nodes.count; node++) {
        for (int32_t up = node; up != MU_NONE; up = with_children ? model->nodes.items[up].parent : MU_NONE) {
            if (mu_name_fits(model->nodes.items[up].name, stem)) {
                any = true;
                if (flags) {
                    flags[node] = true;
                }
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
    const mu_posed_part *part = search->part;
    const mu_model *model = search->fitted->model;
    bool *part_meshes = MU_NEW(&search->arena, bool, search->fitted->part_meshes.count);
    bool *nodes = MU_NEW(&search->arena, bool, model->nodes.count);
    if (!mu_job_check(search->job, &search->arena)) {
        return false;
    }
    bool names_mesh = region->name && flag_meshes(search, region->name, part_meshes);
    bool names_bone = region->name && !names_mesh;
    if (names_bone) {
        (void)mu_flag_region_bones(&search->arena, model, region->name, nodes);
    }
    for (size_t i = 0; i < region->meshes.count; i++) {
        (void)flag_meshes(search, region->meshes.items[i], part_meshes);
    }
    for (size_t i = 0; i < region->bones.count; i++) {
        (void)mu_flag_region_bones(&search->arena, model, region->bones.items[i], nodes);
    }
    bool by_mesh = names_mesh || region->meshes.count > 0;
    bool by_bone = names_bone || region->bones.count > 0;
    for (uint32_t i = 0, triangle = part->first_triangle; i < part->triangle_count; i++, triangle++) {
        search->inside[i] = search->inside[i] &&
                            (!by_mesh || part_meshes[part->level->merged->part_meshes[triangle]]) &&
                            (!by_bone || nodes[strongest_node(part->level, triangle)]);
    }
    return mu_job_check(search->job, &search->arena);
}

static bool keep_materials(region_search *search) {
    const mu_model *model = search->fitted->model;
    const mu_string_list *patterns = &search->region->materials;
    bool *flags = MU_NEW(&search->arena, bool, model->materials.count);
    for (size_t material = 0; flags && material < model->materials.count; material++) {
        for (size_t i = 0; i < patterns->count; i++) {
            flags[material] |= mu_text_matches(model->materials.items[material].name, patterns->items[i]);
        }
    }
    for (uint32_t triangle = 0; flags && triangle < search->part->triangle_count; triangle++) {
        int32_t material = search->part->level->merged->materials[search->part->first_triangle + triangle];
        search->inside[triangle] &= material != MU_NONE && flags[material];
    }
    return mu_job_check(search->job, &search->arena);
}

static bool keep_masked(region_search *search) {
    const mu_region *region = search->region;
    const mu_posed_part *part = search->part;
    mu_bytes bytes;
    mu_pixels mask;
    if (!mu_wardrobe_read_image(search->job, &search->arena, region->origin, region->mask, &bytes, &mask)) {
        return false;
    }
    const mu_attribute *uvs = mu_primitive_find_attribute(&part->level->merged->primitive, "TEXCOORD_0");
    if (!uvs) {
        return MU_JOB_FAIL(search->job, MUSTER_ERROR_DATA,
                           "%s: cannot use the mask %s; it needs a mesh with texture coordinates",
                           region->origin, region->mask);
    }
    float decode[256];
    mu_decode_table(false, decode);
    mu_texture_sampler sampler = {
        mask, {MU_TEXTURE_REPEAT, MU_TEXTURE_REPEAT}, .nearest = true, .decode = decode};
    for (uint32_t triangle = 0; triangle < part->triangle_count; triangle++) {
        const uint32_t *corners = mu_posed_level_corners(part->level, part->first_triangle + triangle);
        float centre[2] = {0, 0};
        for (size_t i = 0; i < 6; i++) {
            centre[i % 2] += uvs->values[(size_t)corners[i / 2] * uvs->width + i % 2] / 3;
        }
        float texel[4] = {0};
        mu_texture_accumulate(&sampler, (double)centre[0] * mask.width, (double)centre[1] * mask.height, 1,
                              texel);
        search->inside[triangle] &= texel[0] >= MASK_THRESHOLD;
    }
    return true;
}

static bool is_near(const mu_posed_part *part, const mu_occluder *cloth, uint32_t triangle, float reach) {
    return mu_occluder_is_near(cloth, mu_posed_part_centre(part, triangle), reach * part->level->body_size);
}

static bool lies_alongside(const mu_posed_part *part, const mu_occluder *cloth, uint32_t triangle) {
    mu_vec3 normal = mu_normalize(mu_posed_part_normal(part, triangle));
    mu_vec3 centre = mu_posed_part_centre(part, triangle);
    float reach = MU_CLOTH_REACH * part->level->body_size;
    if (is_near(part, cloth, triangle, OVERLAP_MARGIN)) {
        return true;
    }
    return mu_dot(normal, normal) > 0 &&
           (mu_occluder_blocks(cloth, centre, normal, reach, normal) ||
            !isinf(mu_poke_depth(cloth, &mu_posed_part_body(part)->surface, centre, normal, reach)));
}

// Creases and bulges face away from the part. Whatever the overlap surrounds joins it, if it is near.
static void add_islands(const mu_posed_part *part, const mu_occluder *cloth, uint32_t *sets, bool *borders,
                        bool *overlap) {
    uint32_t count = part->triangle_count;
    for (uint32_t corner = 0; corner < 3 * count; corner++) {
        uint32_t other = mu_posed_part_neighbour(part, corner);
        if (other != MU_NO_TRIANGLE && !overlap[other] && !overlap[corner / 3]) {
            mu_sets_join(sets, corner / 3, other);
        }
    }
    for (uint32_t corner = 0; corner < 3 * count; corner++) {
        uint32_t other = mu_posed_part_neighbour(part, corner);
        borders[mu_sets_find(sets, corner / 3)] |= other != MU_NO_TRIANGLE && overlap[other];
    }
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        bool *island = &borders[mu_sets_find(sets, triangle)];
        *island = *island && is_near(part, cloth, triangle, ISLAND_REACH);
    }
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        overlap[triangle] |= borders[mu_sets_find(sets, triangle)];
    }
}

static bool keep_overlap(region_search *search, const mu_occluder *cloth) {
    uint32_t count = search->part->triangle_count;
    bool *overlap = MU_NEW(&search->arena, bool, count);
    bool *borders = MU_NEW(&search->arena, bool, count);
    uint32_t *sets = mu_sets_create(&search->arena, count);
    if (!mu_job_check(search->job, &search->arena)) {
        return false;
    }
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        overlap[triangle] = search->inside[triangle] && !mu_posed_part_is_held(search->part, triangle) &&
                            lies_alongside(search->part, cloth, triangle);
    }
    add_islands(search->part, cloth, sets, borders, overlap);
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        search->inside[triangle] &= overlap[triangle];
    }
    return true;
}

bool mu_find_region(muster_job *job, const mu_posed_part *parts, const mu_region *region, uint32_t owner,
                    bool *inside) {
    const mu_posed_part *part = &parts[region->of];
    for (uint32_t triangle = 0; triangle < part->triangle_count; triangle++) {
        inside[triangle] =
            !region->has_box || mu_bounds_contain(region->box, mu_posed_part_centre(part, triangle), 0);
    }
    region_search search = {job, mu_job_arena(job), part, part->level->fitted, region, inside};
    bool done = keep_meshes_and_bones(&search) && (region->materials.count == 0 || keep_materials(&search)) &&
                (!region->mask || keep_masked(&search)) &&
                (!region->overlap || keep_overlap(&search, &parts[owner].surface));
    mu_arena_clear(&search.arena);
    if (done && !region->overlap && !memchr(inside, true, part->triangle_count)) {
        mu_warn(job, "%s: no triangle is in this region; check its bones and its box", region->origin);
    }
    return done;
}
