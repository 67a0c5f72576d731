#include "tools/lod/attention.h"

#include "tools/image/colour.h"
#include "tools/lod/bone_choice.h"
#include "tools/model/name_match.h"
#include "tools/support/text.h"

#define LARGEST_FACTOR 100.0
#define LOCKED_ABOVE 0.5F // of a bone's weight, or of a painted value
#define INSET 0.12F       // barycentric: how far inside its triangle an edge's colour is taken

typedef enum selector_kind {
    BY_MESH,
    BY_MATERIAL,
    BY_BONE,
    BY_ATTRIBUTE,
    KIND_COUNT
} selector_kind;

static const char *const kind_names[KIND_COUNT] = {"mesh", "material", "bone", "attribute"};

// KIND:PATTERN, and for importance =FACTOR.
typedef struct selector {
    selector_kind kind;
    const char *pattern;
    double factor;
} selector;

static bool parse(muster_job *job, mu_arena *arena, const char *text, bool with_factor, selector *parsed) {
    size_t length = strcspn(text, ":");
    *parsed = (selector){.factor = 1};
    while (parsed->kind < KIND_COUNT && !(strlen(kind_names[parsed->kind]) == length && text[length] &&
                                          strncmp(text, kind_names[parsed->kind], length) == 0)) {
        parsed->kind++;
    }
    const char *end = text + strlen(text);
    const char *equals = with_factor ? strrchr(text, '=') : end;
    if (parsed->kind == KIND_COUNT || !equals) {
        return MU_JOB_FAIL(
            job, MUSTER_ERROR_ARGUMENT,
            "'%s': give mesh:, material:, bone: or attribute: and a name, as in material:Skin%s", text,
            with_factor ? "=4" : "");
    }
    if (with_factor && (mu_text_number(equals + 1, end, &parsed->factor) != end ||
                        parsed->factor < 1 / LARGEST_FACTOR || parsed->factor > LARGEST_FACTOR)) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT, "'%s': after the =, give a factor from 0.01 to 100",
                           text);
    }
    parsed->pattern = mu_arena_substring(arena, text + length + 1, (size_t)(equals - text) - length - 1);
    return mu_job_check(job, arena);
}

bool mu_check_selectors(muster_job *job, const muster_lod_options *options) {
    mu_arena scratch = mu_job_arena(job);
    selector parsed;
    bool ok = true;
    for (size_t i = 0; ok && i < options->importance.count; i++) {
        ok = parse(job, &scratch, options->importance.items[i], true, &parsed);
    }
    for (size_t i = 0; ok && i < options->locked.count; i++) {
        ok = parse(job, &scratch, options->locked.items[i], false, &parsed);
    }
    mu_arena_clear(&scratch);
    return ok;
}

static bool select_by_bone(muster_job *job, mu_arena *scratch, const mu_subject *subject, const char *pattern,
                           float *selection) {
    const mu_model *model = subject->textures->model;
    const mu_surface *surface = &subject->rest.surface;
    bool *flags = MU_NEW(scratch, bool, model->nodes.count);
    if (!mu_job_check(job, scratch) || !mu_flag_bones(job, model, (mu_string_list){&pattern, 1, 1}, flags)) {
        return false;
    }
    for (size_t i = 0; i < (size_t)surface->vertex_count * surface->influence_count; i++) {
        selection[i / surface->influence_count] +=
            flags[surface->bones[surface->vertex_bones[i]].node] ? surface->vertex_weights[i] : 0;
    }
    return true;
}

// Keeps in `nearest` the name that comes closest, for "did you mean".
static bool fits(const char *name, const char *pattern, const char **nearest) {
    if (!*nearest || mu_text_distance(name, pattern) < mu_text_distance(*nearest, pattern)) {
        *nearest = name;
    }
    return mu_name_fits(name, pattern);
}

static bool select_in_submesh(const mu_model *model, const mu_submesh *submesh, selector wanted,
                              const char **nearest, float *selection) {
    const mu_primitive *primitive = submesh->primitive;
    const mu_attribute *painted = NULL;
    bool found = false;
    if (wanted.kind == BY_MESH) {
        found = fits(model->nodes.items[submesh->part.node].name, wanted.pattern, nearest) ||
                fits(model->meshes.items[submesh->part.mesh].name, wanted.pattern, nearest);
    } else if (wanted.kind == BY_MATERIAL && primitive->material != MU_NONE) {
        found = fits(model->materials.items[primitive->material].name, wanted.pattern, nearest);
    }
    for (uint32_t i = 0; wanted.kind == BY_ATTRIBUTE && !found && i < primitive->attribute_count; i++) {
        painted = &primitive->attributes[i];
        found = fits(painted->name, wanted.pattern, nearest);
    }
    for (size_t i = 0; found && i < primitive->vertex_count; i++) {
        selection[submesh->first_vertex + i] =
            painted ? mu_clamp(painted->values[i * painted->width], 0, 1) : 1;
    }
    return found;
}

// Per vertex, from 0 to 1: how far it is selected. NULL on failure.
static const float *select_vertices(muster_job *job, mu_arena *scratch, const mu_subject *subject,
                                    selector wanted, bool must_match) {
    const mu_model *model = subject->textures->model;
    const mu_surface *surface = &subject->rest.surface;
    float *selection = MU_NEW(scratch, float, surface->vertex_count);
    if (!mu_job_check(job, scratch) || wanted.kind == BY_BONE) {
        return selection && select_by_bone(job, scratch, subject, wanted.pattern, selection) ? selection
                                                                                             : NULL;
    }
    const char *nearest = NULL;
    bool found = !must_match;
    for (uint32_t i = 0; i < surface->submesh_count; i++) {
        found |= select_in_submesh(model, &surface->submeshes[i], wanted, &nearest, selection);
    }
    if (!found && nearest) {
        mu_error_set(&job->error, MUSTER_ERROR_ARGUMENT, "%s: no %s matches '%s'; did you mean '%s'?",
                     model->path, kind_names[wanted.kind], wanted.pattern, nearest);
    } else if (!found) {
        mu_error_set(&job->error, MUSTER_ERROR_ARGUMENT,
                     "%s: has no %s at all, so not '%s' either; export it with one", model->path,
                     kind_names[wanted.kind], wanted.pattern);
    }
    return found ? selection : NULL;
}

static float mean_at_corners(const mu_surface *surface, const float *values, size_t triangle) {
    const uint32_t *corners = surface->indices + 3 * triangle;
    return (values[corners[0]] + values[corners[1]] + values[corners[2]]) / 3;
}

static bool apply_selectors(muster_job *job, const mu_subject *subject, const muster_lod_options *options,
                            bool is_whole, mu_attention *attention) {
    const mu_surface *surface = &subject->rest.surface;
    mu_arena scratch = mu_job_arena(job);
    size_t weighed = options->importance.count;
    bool ok = true;
    for (size_t i = 0; ok && i < weighed + options->locked.count; i++) {
        selector wanted;
        const char *text = i < weighed ? options->importance.items[i] : options->locked.items[i - weighed];
        const float *selection = parse(job, &scratch, text, i < weighed, &wanted)
                                     ? select_vertices(job, &scratch, subject, wanted, is_whole)
                                     : NULL;
        ok = selection != NULL;
        for (size_t triangle = 0; ok && i < weighed && triangle < surface->triangle_count; triangle++) {
            attention->artist[triangle] *=
                powf((float)wanted.factor, 2 * mean_at_corners(surface, selection, triangle));
        }
        for (size_t vertex = 0; ok && i >= weighed && vertex < surface->vertex_count; vertex++) {
            attention->locked[vertex] |= selection[vertex] > LOCKED_ABOVE;
        }
        mu_arena_clear(&scratch);
    }
    return ok;
}

// How far a morph moves a triangle's corners against each other, as a share of its longest edge.
static float strain_of(const mu_submesh *submesh, size_t triangle) {
    const mu_primitive *primitive = submesh->primitive;
    float longest = MU_TINY;
    float furthest = 0;
    for (size_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
        longest = MU_MAX(longest, mu_edge_length(primitive->indices, primitive->positions, corner));
        for (uint32_t morph = 0; morph < submesh->morph_count; morph++) {
            const mu_vec3 *offsets = primitive->morphs[morph].positions;
            furthest =
                offsets ? fmaxf(furthest, mu_edge_length(primitive->indices, offsets, corner)) : furthest;
        }
    }
    return MU_MIN(furthest / longest, 1);
}

static mu_vec3 encoded(const float rgb[3]) {
    return mu_v3(mu_srgb_from_linear(rgb[0]), mu_srgb_from_linear(rgb[1]), mu_srgb_from_linear(rgb[2]));
}

static void describe_triangle(const mu_subject *subject, uint32_t triangle, mu_attention *attention) {
    const mu_surface *surface = &subject->rest.surface;
    const mu_submesh *submesh = &surface->submeshes[subject->appearance.triangle_submeshes[triangle]];
    const float near = (1 - INSET) / 2;
    const mu_surface_point inside[3] = {
        {triangle, near, INSET}, {triangle, near, near}, {triangle, INSET, near}};
    attention->artist[triangle] = 1;
    attention->strain[triangle] = strain_of(submesh, triangle - submesh->first_triangle);
    for (uint32_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
        attention->face[triangle] += subject->head && subject->head[surface->indices[corner]] ? 1.0F / 3 : 0;
        float colour[4];
        mu_base_colour_at(&subject->appearance, inside[corner % 3], 0, colour);
        attention->edge_colours[corner] = encoded(colour);
        attention->vertex_colours[corner] = encoded(subject->appearance.paint[surface->indices[corner]].rgba);
    }
}

bool mu_attention_init(muster_job *job, mu_arena *arena, const mu_subject *subject,
                       const muster_lod_options *options, bool is_whole, mu_attention *attention) {
    const mu_surface *surface = &subject->rest.surface;
    size_t count = surface->triangle_count;
    *attention = (mu_attention){MU_NEW(arena, float, count),
                                MU_NEW(arena, float, count),
                                MU_NEW(arena, float, count),
                                options->locked.count > 0 ? MU_NEW(arena, bool, surface->vertex_count) : NULL,
                                MU_NEW(arena, mu_vec3, 3 * count),
                                MU_NEW(arena, mu_vec3, 3 * count)};
    if (!mu_job_check(job, arena)) {
        return false;
    }
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        describe_triangle(subject, triangle, attention);
    }
    return apply_selectors(job, subject, options, is_whole, attention);
}
