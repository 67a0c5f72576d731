// Rigid items in a dressed model's file.
#include "tools/outfit/fitting.h"

#include "tools/rig/find_bone.h"

bool mu_wardrobe_find_socket(muster_job *job, const mu_wardrobe_visual *visual, const mu_model *body,
                             int32_t *node) {
    muster_error error;
    return mu_find_bone(job, body, visual->socket, NULL, node, &error) ||
           MU_JOB_FAIL(job, error.status == MUSTER_ERROR_MEMORY ? error.status : MUSTER_ERROR_DATA, "%s: %s",
                       visual->origin, error.message);
}

// The prop shows at every level, as it is.
static bool attach(muster_job *job, mu_fitted_wardrobe *fitted, const mu_wardrobe_visual *visual,
                   mu_model **dressed) {
    mu_model *body = *dressed;
    mu_node holder = {.rest = visual->offset};
    if (!mu_wardrobe_find_socket(job, visual, body, &holder.parent)) {
        return false;
    }
    holder.name = mu_arena_format(&body->arena, "Item.%zu", body->nodes.count);
    (void)MU_LIST_PUSH(&body->arena, &body->nodes, holder);
    const mu_model *prop = mu_job_check(job, &body->arena)
                               ? mu_wardrobe_sources_load(job, &fitted->sources, visual->path, visual->origin)
                               : NULL;
    mu_model *joined = prop ? muster_model_attach(job, body, prop, holder.name) : NULL;
    if (!joined) {
        return false;
    }
    *dressed = joined;
    joined->level_count = body->level_count;
    for (uint32_t level = 1; level < body->level_count; level++) {
        joined->levels[level].screen_height = body->levels[level].screen_height;
        for (size_t i = 0; i < joined->levels[0].parts.count; i++) {
            const mu_level *from =
                i < body->levels[level].parts.count ? &body->levels[level] : &joined->levels[0];
            mu_part part = from->parts.items[i];
            if (from == &joined->levels[0]) { // levels may not share a mesh
                mu_mesh mesh = joined->meshes.items[part.mesh];
                part.mesh = (int32_t)joined->meshes.count;
                (void)MU_LIST_PUSH(&joined->arena, &joined->meshes, mesh);
            }
            (void)MU_LIST_PUSH(&joined->arena, &joined->levels[level].parts, part);
        }
    }
    return mu_wardrobe_sources_keep(job, &fitted->sources, body) && mu_job_check(job, &joined->arena);
}

bool mu_wardrobe_attach_visuals(muster_job *job, mu_fitted_wardrobe *fitted, const mu_item_placement *placed,
                                size_t placed_count, mu_model **dressed) {
    for (uint32_t slot = 0; slot < fitted->wardrobe->slots.count; slot++) {
        const mu_wardrobe_item *item = mu_wardrobe_item_at(fitted->wardrobe, placed, placed_count, slot);
        for (size_t i = 0; item && i < item->visuals.count; i++) {
            if (item->visuals.items[i].filter[slot] &&
                !attach(job, fitted, &item->visuals.items[i], dressed)) {
                return false;
            }
        }
    }
    return true;
}
