#include "tools/outfit/draft_survey.h"

#include "tools/garment/occluder.h"
#include "tools/rig/rebind.h"
#include "tools/support/path.h"

#include <string.h>

// In body sizes.
#define SUNK_DEPTH 0.002F // below the skin, by more than the facets of a coarse mesh
#define ARMS_SPREAD 0.17F // to the side: beyond the shoulders

// Shares of a person's height.
#define NECK_HEIGHT 0.87F
#define HIP_HEIGHT 0.52F
#define KNEE_HEIGHT 0.25F

#define WORN_SHARE 0.45F // of a shoe, at least, lies close to the skin and faces its way
#define SUNK_SHARE 0.12F // of a part that must replace skin lies inside the body

#define WHOLE_SHARE                                                                                          \
    0.9F // of the body's height and width, and of its own area close to the skin: it is a body
#define FEWEST_SECTIONS 3 // among its meshes' names make a file a modular character

// Where a model lies on the body. The shares are of its area.
typedef struct location {
    bool skinned;
    bool at_origin; // as props are, and shoes
    bool is_whole;  // it reaches as far as the body does
    float worn_share;
    float sunk_share;
    float height; // of its centre, from 0 at the soles to 1 at the crown
    float spread; // its mean distance to the side, in body sizes
} location;

static location locate(const mu_draft_survey *survey, const mu_posed_mesh *model) {
    location found = {0};
    float size = mu_bounds_size(survey->bounds);
    mu_vec3 middle = mu_bounds_centre(survey->bounds);
    float total = 1e-30F;
    for (size_t triangle = 0; triangle < model->surface.triangle_count; triangle++) {
        const uint32_t *corners = model->surface.indices + 3 * triangle;
        mu_vec3 centre = mu_corners_centre(corners, model->positions);
        mu_vec3 normal = mu_corners_normal(corners, model->positions);
        mu_hit hit = mu_bvh_closest(&survey->skin.bvh, centre, MU_NO_TRIANGLE);
        if (hit.at.triangle == MU_NO_TRIANGLE) {
            continue;
        }
        const mu_posed_mesh *skin = &survey->skin;
        mu_vec3 outward = mu_normalize(mu_posed_mesh_face_normal(skin, hit.at.triangle));
        float above = mu_dot(mu_sub(centre, mu_posed_mesh_point(skin, hit.at)), outward);
        float area = mu_length(normal);
        found.worn_share +=
            hit.distance < MU_CLOTH_REACH * size && mu_dot(normal, outward) > area / 2 ? area : 0;
        found.sunk_share += above < -SUNK_DEPTH * size ? area : 0;
        found.height += area * (centre.y - survey->bounds.min.y);
        found.spread += area * fabsf(centre.x - middle.x);
        total += area;
    }
    for (uint32_t i = 0; i < model->surface.submesh_count; i++) {
        found.skinned |= model->surface.submeshes[i].skinned;
    }
    found.at_origin = mu_bounds_contain(mu_posed_mesh_bounds(model), mu_v3(0, 0, 0), MU_CLOTH_REACH * size);
    mu_bounds own = mu_posed_mesh_bounds(model);
    mu_vec3 extent = mu_sub(own.max, own.min);
    mu_vec3 body_extent = mu_sub(survey->bounds.max, survey->bounds.min);
    found.is_whole = extent.y > WHOLE_SHARE * body_extent.y && extent.x > WHOLE_SHARE * body_extent.x;
    found.worn_share /= total;
    found.sunk_share /= total;
    found.height /= total * MU_MAX(survey->bounds.max.y - survey->bounds.min.y, 1e-6F);
    found.spread /= total * MU_MAX(size, 1e-6F);
    return found;
}

// A guess, for someone who stands upright.
static mu_draft_slot guess_slot(location found) {
    if (found.spread > ARMS_SPREAD) {
        return MU_WORN_ARMS;
    }
    if (found.height > NECK_HEIGHT) {
        return MU_WORN_HEAD;
    }
    if (found.height > HIP_HEIGHT) {
        return MU_WORN_TORSO;
    }
    return found.height > KNEE_HEIGHT ? MU_WORN_LEGS : MU_WORN_FEET;
}

static const char *name_of(const mu_model *model, const mu_part *part) {
    const char *name = model->nodes.items[part->node].name;
    return name[0] ? name : model->meshes.items[part->mesh].name;
}

static mu_draft_slot slot_of_mesh(const mu_draft_survey *survey, const mu_model *model, const mu_part *part) {
    mu_draft_slot hand = mu_find_holding_hand(&survey->humanoid, model, part);
    return hand ? hand : mu_slot_in_names(model, part).slot;
}

static size_t count_sections(const mu_model *model) {
    bool named[MU_DRAFT_SLOT_COUNT] = {false};
    size_t count = 0;
    for (size_t i = 0; i < model->levels[0].parts.count; i++) {
        mu_draft_slot slot = mu_slot_in_names(model, &model->levels[0].parts.items[i]).slot;
        count += mu_slot_is_body_section(slot) && !named[slot];
        named[slot] = true;
    }
    return count;
}

bool mu_survey_body(mu_draft_survey *survey) {
    const mu_model *body = survey->body;
    if (!mu_rig_init(&survey->rig, survey->arena, body)) {
        return mu_fail_memory(&survey->job->error);
    }
    survey->humanoid = mu_find_humanoid(&survey->rig);
    bool is_modular = count_sections(body) >= FEWEST_SECTIONS;
    mu_level worn = {0};
    for (size_t i = 0; i < body->levels[0].parts.count; i++) {
        const mu_part *part = &body->levels[0].parts.items[i];
        const char *name = name_of(body, part);
        mu_draft_slot slot = name[0] ? slot_of_mesh(survey, body, part) : MU_NO_SLOT;
        if (mu_slot_is_held(slot) && body->levels[0].parts.count > 1) {
            mu_draft_piece piece = {name, body->path, .slot = slot};
            (void)MU_LIST_PUSH(survey->arena, &piece.meshes, name);
            (void)MU_LIST_PUSH(survey->arena, &survey->pieces, piece);
            (void)MU_LIST_PUSH(survey->arena, &survey->held_meshes, name);
            continue;
        }
        (void)MU_LIST_PUSH(survey->arena, &worn.parts, *part);
        if (is_modular && slot) {
            (void)MU_LIST_PUSH(survey->arena, &survey->body_meshes[slot], name);
        }
    }
    bool done = mu_posed_mesh_init(survey->job, survey->arena, body, &worn, MU_WITH_BVH, &survey->skin);
    survey->bounds = done ? mu_posed_mesh_bounds(&survey->skin) : mu_bounds_empty();
    return done;
}

static bool locate_meshes(const mu_draft_survey *survey, const mu_model *model, mu_part *parts, size_t count,
                          location *found) {
    mu_arena scratch = mu_job_arena(survey->job);
    mu_level level = {.parts = {parts, count, count}};
    mu_posed_mesh rest;
    bool done = mu_posed_mesh_init(survey->job, &scratch, model, &level, 0, &rest);
    *found = done ? locate(survey, &rest) : (location){0};
    mu_arena_clear(&scratch);
    return done;
}

// The file's meshes of one slot make one piece, but each that is held makes its own.
static void add_mesh(mu_draft_survey *survey, size_t first_piece, const char *path, const char *name,
                     mu_draft_slot slot, location found) {
    name = mu_arena_string(survey->arena, name);
    for (mu_draft_piece *piece = survey->pieces.items + first_piece;
         !mu_slot_is_held(slot) && first_piece < survey->pieces.count; piece++, first_piece++) {
        if (piece->slot == slot) {
            piece->name = mu_arena_format(survey->arena, "%s_%s", mu_path_stem(survey->arena, path),
                                          mu_draft_slot_name(slot));
            (void)MU_LIST_PUSH(survey->arena, &piece->meshes, name);
            return;
        }
    }
    mu_draft_piece piece = {name, path, .slot = slot, .takes_place = true,
                            .is_sunk = found.sunk_share > SUNK_SHARE};
    (void)MU_LIST_PUSH(survey->arena, &piece.meshes, name);
    (void)MU_LIST_PUSH(survey->arena, &survey->pieces, piece);
}

static bool add_meshes(mu_draft_survey *survey, const mu_model *model, const char *path) {
    size_t first_piece = survey->pieces.count;
    for (size_t i = 0; i < model->levels[0].parts.count; i++) {
        mu_part *part = &model->levels[0].parts.items[i];
        location found;
        if (!locate_meshes(survey, model, part, 1, &found)) {
            return false;
        }
        mu_draft_slot slot = slot_of_mesh(survey, model, part);
        if (name_of(model, part)[0]) {
            add_mesh(survey, first_piece, path, name_of(model, part), slot ? slot : guess_slot(found), found);
        } else {
            mu_warn(survey->job, "%s: mesh %d is left out, since it has no name; name it and draft again",
                    path, part->mesh);
        }
    }
    return true;
}

static bool add_whole_file(mu_draft_survey *survey, const mu_model *model, const char *path,
                           mu_slot_word word) {
    const mu_part_list *parts = &model->levels[0].parts;
    location found;
    if (!locate_meshes(survey, model, parts->items, parts->count, &found)) {
        return false;
    }
    if (found.is_whole && found.worn_share > WHOLE_SHARE && (!word.slot || word.is_anatomy)) {
        mu_warn(survey->job,
                "%s: left out, since it is a whole body; draft another wardrobe with it as the body", path);
        return true;
    }
    mu_draft_slot hand = mu_find_holding_hand(&survey->humanoid, model, parts->items);
    word = word.slot ? word : mu_slot_in_names(model, parts->items);
    mu_draft_piece piece = {mu_path_stem(survey->arena, path), path,
                            .slot = hand        ? hand
                                    : word.slot ? word.slot
                                                : guess_slot(found)};
    piece.is_prop = !hand && !found.skinned && found.at_origin && found.worn_share <= WORN_SHARE;
    piece.takes_place = word.is_anatomy || !mu_slot_is_body_section(piece.slot);
    piece.is_sunk = found.sunk_share > SUNK_SHARE;
    (void)MU_LIST_PUSH(survey->arena, &survey->pieces, piece);
    return true;
}

// The bake repeats any warning.
static bool rebind_quietly(const mu_draft_survey *survey, mu_model *view) {
    mu_job_quiet quiet = mu_job_begin_quiet(survey->job);
    bool done = mu_rebind_to_body(survey->job, view, survey->body);
    mu_job_end_quiet(survey->job, quiet);
    return done;
}

bool mu_survey_file(mu_draft_survey *survey, const char *path, mu_slot_word folder_slot) {
    muster_job *job = survey->job;
    mu_model *model = muster_model_load(job, path, survey->load);
    bool has_mesh = model && mu_level_triangle_count(model, &model->levels[0]) > 0;
    mu_model *view = has_mesh ? mu_model_view(job, model) : NULL;
    const char *stem = mu_path_stem(survey->arena, path);
    bool done = view && rebind_quietly(survey, view) && mu_job_check(job, survey->arena);
    if (done) {
        mu_slot_word named = mu_slot_in_name(stem);
        // The folder gives the slot, but "Feet/sandals" is no pair of feet.
        mu_slot_word word = folder_slot.slot ? folder_slot : named;
        word.is_anatomy = folder_slot.slot && named.slot ? named.is_anatomy : word.is_anatomy;
        bool is_character = count_sections(view) >= (word.slot ? FEWEST_SECTIONS : 2);
        done = is_character ? add_meshes(survey, view, path) : add_whole_file(survey, view, path, word);
    } else if (model && !has_mesh) {
        mu_warn(job, "%s: left out, since it has no mesh; if it holds clips, give it to the bake as --clips",
                path);
        done = true;
    } else if (job->error.status != MUSTER_ERROR_MEMORY && job->error.status != MUSTER_ERROR_CANCELLED) {
        mu_warn(job, "left out: %s", job->error.message);
        done = true;
    }
    muster_model_destroy(view);
    muster_model_destroy(model);
    return done && mu_job_check(job, survey->arena);
}
