// The regions of a garment that an artist names: all of it, a box, a painted attribute, a mesh or a material.
#include "tools/garment/garment_fit.h"
#include "tools/io/common/mesh_choice.h"
#include "tools/model/name_match.h"
#include "tools/support/text.h"

#include <string.h>

#define PAINTED 0.5F

static bool parse_box(const char *text, mu_bounds *box) {
    const char *end = text + strlen(text);
    double numbers[6];
    for (size_t i = 0; i < MU_COUNT(numbers); i++) {
        text = mu_text_number(text, end, &numbers[i]);
        if (!text || *text++ != (i + 1 < MU_COUNT(numbers) ? ',' : '\0')) {
            return false;
        }
    }
    *box =
        mu_bounds_include(mu_bounds_empty(), mu_v3((float)numbers[0], (float)numbers[1], (float)numbers[2]));
    *box = mu_bounds_include(*box, mu_v3((float)numbers[3], (float)numbers[4], (float)numbers[5]));
    return true;
}

static const mu_attribute *find_paint(const mu_primitive *primitive, const char *name) {
    for (uint32_t i = 0; i < primitive->attribute_count; i++) {
        if (mu_text_equal_folded(primitive->attributes[i].name, name)) {
            return &primitive->attributes[i];
        }
    }
    return NULL;
}

bool mu_garment_flag_region(muster_job *job, const mu_posed_mesh *garment, const char *region, bool *flags) {
    const mu_model *model = garment->pose.model;
    const mu_surface *surface = &garment->surface;
    mu_bounds box = mu_bounds_empty();
    if (mu_text_starts_with(region, "box:") && !parse_box(region + strlen("box:"), &box)) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT,
                           "%s: the region '%s' needs six numbers, as in box:X,Y,Z,X,Y,Z", model->path,
                           region);
    }
    bool found = false;
    for (const mu_submesh *submesh = surface->submeshes;
         submesh < surface->submeshes + surface->submesh_count; submesh++) {
        const mu_primitive *primitive = submesh->primitive;
        const mu_attribute *paint = find_paint(primitive, region);
        bool is_whole = strcmp(region, "all") == 0 || mu_part_fits(model, &submesh->part, region) ||
                        (primitive->material != MU_NONE &&
                         mu_name_fits(model->materials.items[primitive->material].name, region));
        for (size_t i = 0; i < primitive->vertex_count; i++) {
            size_t vertex = submesh->first_vertex + i;
            bool is_inside = is_whole || mu_bounds_contain(box, garment->positions[vertex], 0) ||
                             (paint && paint->values[i * paint->width] > PAINTED);
            flags[vertex] |= is_inside;
            found |= is_inside;
        }
    }
    return found ||
           MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT,
                       "%s: no vertex is in the region '%s'; give a mesh or a material that muster inspect "
                       "lists, a vertex attribute, box:X,Y,Z,X,Y,Z or all",
                       model->path, region);
}
