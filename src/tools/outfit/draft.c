#include "tools/outfit/draft.h"

#include "base/text.h"
#include "tools/garment/occluder.h"
#include "tools/model/passthrough.h"
#include "tools/model/posed_mesh.h"
#include "tools/outfit/wardrobe.h"
#include "tools/support/path.h"
#include "tools/support/sort.h"
#include "tools/support/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define DEEPEST_FOLDER 4 // also ends a loop of symbolic links

// In body sizes.
#define SUNK_DEPTH 0.002F // below the skin, by more than the facets of a coarse mesh
#define ARMS_SPREAD 0.17F // to the side: beyond the shoulders

// Shares of a person's height.
#define NECK_HEIGHT 0.87F
#define HIP_HEIGHT 0.52F
#define KNEE_HEIGHT 0.25F

#define WORN_SHARE 0.45F // of a shoe, at least, lies close to the skin and faces its way
#define SUNK_SHARE 0.12F // of a part that must replace skin lies inside the body

typedef struct drafter {
    muster_job *job;
    mu_arena *arena;
    mu_wardrobe_draft *draft;
    const char *base_folder; // the folder that paths are relative to
    const muster_load_options *load;
    const mu_model *body;
    mu_posed_mesh skin;
    mu_bounds bounds;
    json_t *root;
    bool leaves_base_folder;
    bool out_of_memory;
} drafter;

// Where a model lies on the body. The shares are of its area.
typedef struct location {
    bool skinned;
    bool at_origin; // as props are, and shoes
    float worn_share;
    float sunk_share;
    float height; // of its centre, from 0 at the soles to 1 at the crown
    float spread; // its mean distance to the side, in body sizes
} location;

static location locate(const drafter *drafting, const mu_posed_mesh *model) {
    location found = {0};
    float size = mu_bounds_size(drafting->bounds);
    mu_vec3 middle = mu_lerp(drafting->bounds.min, drafting->bounds.max, 0.5F);
    float total = 1e-30F;
    for (size_t triangle = 0; triangle < model->surface.triangle_count; triangle++) {
        const uint32_t *corners = model->surface.indices + 3 * triangle;
        mu_vec3 centre = mu_corners_centre(corners, model->positions);
        mu_vec3 normal = mu_corners_normal(corners, model->positions);
        mu_hit hit = mu_bvh_closest(&drafting->skin.bvh, centre, MU_NO_TRIANGLE);
        if (hit.at.triangle == MU_NO_TRIANGLE) {
            continue;
        }
        const mu_posed_mesh *skin = &drafting->skin;
        mu_vec3 outward = mu_normalize(
            mu_corners_normal(skin->surface.indices + 3 * (size_t)hit.at.triangle, skin->positions));
        float above = mu_dot(mu_sub(centre, mu_posed_mesh_point(skin, hit.at)), outward);
        float area = mu_length(normal);
        found.worn_share +=
            hit.distance < MU_CLOTH_REACH * size && mu_dot(normal, outward) > area / 2 ? area : 0;
        found.sunk_share += above < -SUNK_DEPTH * size ? area : 0;
        found.height += area * (centre.y - drafting->bounds.min.y);
        found.spread += area * fabsf(centre.x - middle.x);
        total += area;
    }
    for (uint32_t i = 0; i < model->surface.submesh_count; i++) {
        found.skinned |= model->surface.submeshes[i].skinned;
    }
    found.at_origin = mu_bounds_contain(mu_posed_mesh_bounds(model), mu_v3(0, 0, 0), MU_CLOTH_REACH * size);
    found.worn_share /= total;
    found.sunk_share /= total;
    found.height /= total * MU_MAX(drafting->bounds.max.y - drafting->bounds.min.y, 1e-6F);
    found.spread /= total * MU_MAX(size, 1e-6F);
    return found;
}

// A guess, for someone who stands upright.
static const char *guess_slot(location found) {
    if (found.spread > ARMS_SPREAD) {
        return "arms";
    }
    if (found.height > NECK_HEIGHT) {
        return "head";
    }
    if (found.height > HIP_HEIGHT) {
        return "torso";
    }
    return found.height > KNEE_HEIGHT ? "legs" : "feet";
}

// Both take the value's reference.
static void set(drafter *drafting, const char *group, const char *key, json_t *value) {
    drafting->out_of_memory |= json_object_set_new(json_object_get(drafting->root, group), key, value) != 0;
}

static void append(drafter *drafting, json_t *array, json_t *value) {
    drafting->out_of_memory |= json_array_append_new(array, value) != 0;
}

static void add_slot(drafter *drafting, const char *container, const char *slot) {
    json_t *containers = json_object_get(drafting->root, "containers");
    if (!json_object_get(containers, container)) {
        set(drafting, "containers", container, json_array());
    }
    json_t *slots = json_object_get(containers, container);
    for (size_t i = 0; i < json_array_size(slots); i++) {
        if (strcmp(json_string_value(json_array_get(slots, i)), slot) == 0) {
            return;
        }
    }
    append(drafting, slots, json_string(slot));
}

static void add_part(drafter *drafting, const char *name, const char *file, location found) {
    const char *slot = guess_slot(found);
    // Hair starts inside the scalp, and is no reason to cut into a face.
    bool replaces = found.sunk_share > SUNK_SHARE && strcmp(slot, "head") != 0;
    json_t *parameters = json_object_get(drafting->root, "parameters");
    set(drafting, "parts", name, json_pack("{ssss*}", "file", file, "replace", replaces ? "overlap" : NULL));
    if (!json_object_get(parameters, slot)) {
        set(drafting, "parameters", slot,
            json_pack("{sss[]ss}", "type", "option", "parts", "default", MU_NO_PART_NAME));
    }
    append(drafting, json_object_get(json_object_get(parameters, slot), "parts"), json_string(name));
    add_slot(drafting, "worn", slot);
    set(drafting, "items", name,
        json_pack("{s{sssss{ss}}}", "parameters", "containers", "worn", "slots", slot, "set", slot, name));
    drafting->draft->part_count++;
}

// The socket that is named after the prop, or else the first, or else something like a right hand.
static const char *guess_socket(drafter *drafting, const char *name) {
    const char *patterns[] = {mu_arena_format(drafting->arena, MU_SOCKET_PREFIX "*.%s", name),
                              (MU_SOCKET_PREFIX "*"),
                              "*slot?r",
                              "*socket*",
                              "*hand?r",
                              "*right*hand",
                              "*hand*"};
    for (size_t i = 0; patterns[0] && i < MU_COUNT(patterns); i++) {
        for (size_t node = 0; node < drafting->body->nodes.count; node++) {
            if (mu_text_matches(drafting->body->nodes.items[node].name, patterns[i])) {
                return drafting->body->nodes.items[node].name;
            }
        }
    }
    return NULL;
}

static void add_prop(drafter *drafting, const char *name, const char *file) {
    const char *socket = guess_socket(drafting, name);
    if (!socket) {
        mu_warn(drafting->job,
                "%s: left out, since it is not modelled over the body, which has no socket or hand for it",
                file);
        return;
    }
    const char *slot =
        socket + (mu_text_starts_with(socket, MU_SOCKET_PREFIX) ? strlen(MU_SOCKET_PREFIX) : 0);
    add_slot(drafting, "held", slot);
    set(drafting, "items", name,
        json_pack("{s{ssssssss}}", "visual", "containers", "held", "slots", slot, "file", file, "socket",
                  socket));
    drafting->draft->prop_count++;
}

// From one resolved path to another.
static const char *relative_path(mu_arena *arena, const char *folder, const char *path) {
    const char *from = mu_arena_format(arena, "%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/");
    size_t shared = 0;
    for (size_t i = 0; from && from[i] && from[i] == path[i]; i++) {
        shared = from[i] == '/' ? i + 1 : shared;
    }
    const char *relative = path + shared;
    for (size_t i = shared; from && relative && shared > 0 && from[i]; i++) {
        relative = from[i] == '/' ? mu_arena_format(arena, "../%s", relative) : relative;
    }
    return relative;
}

// NULL on failure.
static const char *path_in_file(drafter *drafting, const char *path) {
    const char *resolved = mu_platform_resolve(drafting->arena, path);
    const char *relative = resolved && drafting->base_folder
                               ? relative_path(drafting->arena, drafting->base_folder, resolved)
                               : resolved;
    char *printable = mu_arena_string(drafting->arena, relative);
    if (!mu_job_check(drafting->job, drafting->arena)) {
        return NULL;
    }
    if (printable) {
        mu_make_printable(printable);
    }
    if (!relative || !printable || strcmp(printable, relative) != 0) {
        mu_error_set(&drafting->job->error, MUSTER_ERROR_FILE,
                     "%s: this path cannot be written in JSON; rename it", path);
        return NULL;
    }
    drafting->leaves_base_folder |= mu_text_starts_with(relative, "../") || mu_path_is_absolute(relative);
    return relative;
}

static const char *make_name(drafter *drafting, const char *path) {
    const char *stem = mu_path_stem(drafting->arena, path);
    const char *name = stem;
    for (int number = 2; name; number++) {
        if (!json_object_get(json_object_get(drafting->root, "items"), name) && strcmp(name, "body") != 0 &&
            strcmp(name, MU_NO_PART_NAME) != 0) {
            break;
        }
        name = mu_arena_format(drafting->arena, "%s_%d", stem, number);
    }
    return name;
}

static bool add_model(drafter *drafting, const char *path) {
    muster_job *job = drafting->job;
    mu_model *model = muster_model_load(job, path, drafting->load);
    if (!model && job->error.status != MUSTER_ERROR_MEMORY) {
        mu_warn(job, "left out: %s", job->error.message);
        return true;
    }
    mu_arena scratch = mu_job_arena(job);
    mu_posed_mesh rest;
    const char *name = make_name(drafting, path);
    const char *file = model ? path_in_file(drafting, path) : NULL;
    bool done = file && mu_posed_mesh_init(job, &scratch, model, &model->levels[0], 0, &rest);
    if (done) {
        location found = locate(drafting, &rest);
        if (found.skinned || !found.at_origin || found.worn_share > WORN_SHARE) {
            add_part(drafting, name, file, found);
        } else {
            add_prop(drafting, name, file);
        }
    }
    mu_arena_clear(&scratch);
    muster_model_destroy(model);
    return done;
}

static bool is_model(const char *path) {
    return mu_path_has_extension(path, ".glb") || mu_path_has_extension(path, ".gltf") ||
           mu_path_has_extension(path, ".fbx") || mu_path_has_extension(path, ".obj");
}

static bool add_folder(drafter *drafting, const char *folder, int depth) {
    mu_string_list names = {0};
    if (!mu_platform_list(drafting->arena, folder, &names)) {
        return mu_job_check(drafting->job, drafting->arena) &&
               MU_JOB_FAIL(drafting->job, MUSTER_ERROR_FILE, "%s: cannot be listed; name a folder of parts",
                           folder);
    }
    if (names.count > 0) {
        qsort((void *)names.items, names.count, sizeof *names.items, mu_compare_strings);
    }
    bool done = true;
    for (size_t i = 0; done && i < names.count; i++) {
        const char *path = mu_path_join(drafting->arena, folder, names.items[i]);
        mu_path_kind kind =
            path && names.items[i][0] != '.' ? mu_platform_examine(path, NULL) : MU_PATH_OTHER;
        if (kind == MU_PATH_FOLDER && depth < DEEPEST_FOLDER) {
            done = add_folder(drafting, path, depth + 1);
        } else if (kind == MU_PATH_FILE && is_model(path) &&
                   !mu_platform_same_file(path, drafting->body->path)) {
            done = add_model(drafting, path);
        }
    }
    return done;
}

static bool draft_wardrobe(drafter *drafting, const char *folder) {
    const char *body = path_in_file(drafting, drafting->body->path);
    if (!body || !mu_posed_mesh_init(drafting->job, drafting->arena, drafting->body, drafting->body->levels,
                                     MU_WITH_BVH, &drafting->skin)) {
        return false;
    }
    drafting->bounds = mu_posed_mesh_bounds(&drafting->skin);
    drafting->root = json_pack("{sisssbs{}s{}s{}s{}}", "version", 1, "body", body, "levels", true, "parts",
                               "parameters", "containers", "items");
    if (drafting->root && !add_folder(drafting, folder, 0)) {
        return false;
    }
    mu_buffer text = mu_buffer_make(drafting->arena);
    if (drafting->out_of_memory || !drafting->root) {
        return mu_fail_memory(&drafting->job->error);
    }
    mu_buffer_json(&text, drafting->root, JSON_INDENT(2));
    mu_buffer_text(&text, "\n");
    drafting->draft->text = mu_buffer_bytes(&text);
    return mu_job_check(drafting->job, drafting->arena) &&
           (drafting->draft->part_count + drafting->draft->prop_count > 0 ||
            MU_JOB_FAIL(drafting->job, MUSTER_ERROR_DATA,
                        "%s: has nothing to wear; put .glb, .gltf, .fbx or .obj files in it", folder));
}

bool mu_wardrobe_draft_folder(muster_job *job, mu_arena *arena, const char *body_path, const char *folder,
                              const char *path, const muster_load_options *load, mu_wardrobe_draft *draft) {
    *draft = (mu_wardrobe_draft){0};
    const char *base_folder = mu_path_folder(arena, path);
    mu_model *body = muster_model_load(job, body_path, load);
    drafter drafting = {job,          arena,
                        draft,        base_folder ? mu_platform_resolve(arena, base_folder) : NULL,
                        .load = load, .body = body};
    bool done = body && draft_wardrobe(&drafting, folder);
    if (done && drafting.leaves_base_folder) {
        mu_warn(job,
                "%s: names files outside its folder; move them there, or use it with --allow-outside-files",
                path);
    }
    json_decref(drafting.root);
    muster_model_destroy(body);
    return done;
}
