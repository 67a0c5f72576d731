// Warnings of skinned parts that will not stay on the body. Wrapping has its own for the rest.
#include "tools/outfit/marking.h"

#define STRAY_DISTANCE 0.06F // in body sizes

static bool lies_apart(const mu_posed_part *part) {
    for (size_t corner = 0; corner < 3 * (size_t)part->triangle_count; corner++) {
        if (mu_occluder_is_near(&mu_posed_part_body(part)->surface, part->rest[part->indices[corner]],
                                STRAY_DISTANCE * part->level->body_size)) {
            return false;
        }
    }
    return true;
}

static float weight_of(const mu_posed_part *part, uint32_t vertex, int32_t node) {
    const mu_surface *surface = &part->level->mesh.surface;
    size_t first = (size_t)(part->first_vertex + vertex) * surface->influence_count;
    float weight = 0;
    for (size_t i = first; i < first + surface->influence_count; i++) {
        weight += surface->bones[surface->vertex_bones[i]].node == node ? surface->vertex_weights[i] : 0;
    }
    return weight;
}

static bool carries_most_bones(const mu_posed_level *level, int32_t node) {
    const mu_surface *surface = &level->mesh.surface;
    const mu_node *nodes = level->fitted->model->nodes.items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < surface->bone_count; i++) {
        int32_t above = surface->bones[i].node;
        while (above != MU_NONE && above != node) {
            above = nodes[above].parent;
        }
        count += above == node;
    }
    return 2 * count > surface->bone_count;
}

static int32_t first_bone_of(const mu_posed_part *part) {
    const mu_surface *surface = &part->level->mesh.surface;
    size_t vertex = part->first_vertex + part->indices[0];
    return surface->bones[surface->vertex_bones[vertex * surface->influence_count]].node;
}

// Exporters give vertices that have no weights to the root or the hips.
static bool lacks_weights(const mu_posed_part *part) {
    const mu_posed_part *body = mu_posed_part_body(part);
    int32_t node = first_bone_of(part);
    for (size_t corner = 0; corner < 3 * (size_t)part->triangle_count; corner++) {
        uint32_t vertex = part->indices[corner];
        if (weight_of(part, vertex, node) < 0.99F) {
            return false;
        }
        uint32_t skin = mu_bvh_closest(&body->surface.bvh, part->rest[vertex], MU_NO_TRIANGLE).at.triangle;
        if (skin == MU_NO_TRIANGLE || weight_of(body, mu_posed_part_corners(body, skin)[0], node) > 0) {
            return false;
        }
    }
    return carries_most_bones(part->level, node);
}

void mu_warn_of_stray_parts(muster_job *job, const mu_posed_part *parts) {
    const mu_fitted_wardrobe *fitted = parts->level->fitted;
    for (uint32_t index = MU_BODY + 1; index < fitted->wardrobe->parts.count; index++) {
        const mu_posed_part *part = &parts[index];
        const mu_wardrobe_part *declared = &fitted->wardrobe->parts.items[index];
        if (part->triangle_count == 0 || fitted->part_models[index]->skins.count == 0 || declared->wrapped) {
            continue;
        }
        if (lies_apart(part)) {
            mu_warn(job,
                    "%s: no point of '%s' is within %.0f mm of the body; model it over the body, or make it "
                    "a visual on a socket",
                    declared->origin, declared->name, 1000 * STRAY_DISTANCE * part->level->body_size);
        } else if (lacks_weights(part)) {
            mu_warn(job,
                    "%s: '%s' follows '%s' alone, and the skin under it does not; paint its weights, or give "
                    "it \"wrap\": true",
                    declared->origin, declared->name, fitted->model->nodes.items[first_bone_of(part)].name);
        }
    }
}
