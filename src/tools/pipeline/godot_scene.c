// Godot measures a visibility range to the centre of each mesh instance's own box. Parts switch together
// only if they share that box and one transform, so rigid parts are skinned to their nodes, which puts every
// mesh instance under the skeleton.
#include "tools/pipeline/godot_scene.h"

#include "tools/io/common/named_levels.h"
#include "tools/io/gltf/schema.h"
#include "tools/model/passthrough.h"
#include "tools/model/posed_mesh.h"
#include "tools/model/primitive_transform.h"
#include "tools/pipeline/result.h"

#include <string.h>

#define POSES_PER_CLIP 16
#define BOX_MARGIN 0.15F // of the reference size, for the frames between those poses

typedef struct builder {
    const mu_model *source;
    mu_model *scene;
    mu_bounds bounds;
    mu_vec3 half_box; // around the centre of `bounds`
    mu_pose rest;
    bool moves;                    // without skins or moving nodes there is no need for a skeleton
    MU_LIST(int32_t) joints;       // of the skin that is added last
    MU_LIST(int32_t) source_nodes; // per part of the scene
} builder;

static bool measure_motion(muster_job *job, builder *work) {
    const mu_model *model = work->source;
    mu_vec3 centre = mu_bounds_centre(work->bounds);
    mu_bounds all = work->bounds;
    mu_posed_mesh mesh;
    if (!mu_posed_mesh_init(job, &work->scene->arena, model, &model->levels[0], 0, &mesh)) {
        return false;
    }
    for (size_t i = 0; i < model->clips.count * POSES_PER_CLIP; i++) {
        const mu_clip *clip = &model->clips.items[i / POSES_PER_CLIP];
        float time = (clip->end - clip->start) * (float)(i % POSES_PER_CLIP) / (POSES_PER_CLIP - 1);
        mu_posed_mesh_sample(&mesh, (mu_moment){(int32_t)(i / POSES_PER_CLIP), time});
        mu_bounds posed = mu_posed_mesh_bounds(&mesh);
        all = mu_bounds_include(mu_bounds_include(all, posed.min), posed.max);
    }
    mu_vec3 below = mu_sub(centre, all.min);
    mu_vec3 above = mu_sub(all.max, centre);
    float margin = BOX_MARGIN * mu_bounds_size(work->bounds);
    work->half_box = mu_v3(fmaxf(below.x, above.x) + margin, fmaxf(below.y, above.y) + margin,
                           fmaxf(below.z, above.z) + margin);
    return true;
}

static bool has_motion(const mu_model *model) {
    bool moves = model->skins.count > 0;
    for (size_t i = 0; i < model->clips.count; i++) {
        for (uint32_t j = 0; j < model->clips.items[i].channel_count; j++) {
            moves |= model->clips.items[i].channels[j].target != MU_MORPH_WEIGHTS;
        }
    }
    return moves;
}

static uint16_t joint_of(builder *work, int32_t node) {
    size_t joint = 0;
    while (joint < work->joints.count && work->joints.items[joint] != node) {
        joint++;
    }
    if (joint == work->joints.count) {
        (void)MU_LIST_PUSH(&work->scene->arena, &work->joints, node);
    }
    return (uint16_t)joint;
}

// Gives the part a mesh that needs no transform on its own node.
static void detach_rigid_part(builder *work, mu_part *part) {
    mu_model *scene = work->scene;
    mu_arena *arena = &scene->arena;
    const mu_matrix *world = &work->rest.worlds[part->node];
    mu_mesh mesh = scene->meshes.items[part->mesh];
    mesh.primitives = MU_COPY(arena, mu_primitive, mesh.primitives, mesh.primitive_count);
    for (uint32_t i = 0; !arena->failed && i < mesh.primitive_count; i++) {
        if (work->moves) {
            (void)mu_primitive_bind_rigidly(arena, &mesh.primitives[i], joint_of(work, part->node));
        } else {
            (void)mu_primitive_transform(arena, &mesh.primitives[i], mesh.morph_count, world, 1);
        }
        if (mu_matrix_determinant(world) < 0) {
            (void)mu_primitive_flip(arena, &mesh.primitives[i]);
        }
    }
    part->skin = work->moves ? (int32_t)scene->skins.count : MU_NONE;
    part->mesh = (int32_t)scene->meshes.count;
    (void)MU_LIST_PUSH(arena, &scene->meshes, mesh);
}

// It lists a joint of every other skin too, since Godot makes a skeleton for each set of skins that meet.
static void add_rigid_skin(builder *work) {
    mu_model *scene = work->scene;
    if (work->joints.count == 0) {
        return;
    }
    for (size_t i = 0; i < scene->skins.count; i++) {
        if (scene->skins.items[i].joint_count > 0) {
            (void)joint_of(work, scene->skins.items[i].joints[0]);
        }
    }
    mu_skin skin = {"Rigid", (uint32_t)work->joints.count, work->joints.items,
                    .inverse_binds = MU_NEW(&scene->arena, mu_matrix, work->joints.count)};
    for (uint32_t i = 0; skin.inverse_binds && i < skin.joint_count; i++) {
        skin.inverse_binds[i] = mu_matrix_identity();
    }
    (void)MU_LIST_PUSH(&scene->arena, &scene->skins, skin);
}

// glTF asks that a skin's joints have a common root.
static void join_roots(builder *work) {
    mu_model *scene = work->scene;
    int32_t first = MU_NONE;
    bool several = false;
    for (size_t i = 0; i < work->joints.count; i++) {
        int32_t root = work->joints.items[i];
        while (scene->nodes.items[root].parent != MU_NONE) {
            root = scene->nodes.items[root].parent;
        }
        several |= i > 0 && root != first;
        first = i == 0 ? root : first;
    }
    for (size_t i = 0; several && i < work->source->nodes.count; i++) {
        mu_node *node = &scene->nodes.items[i];
        node->parent =
            node->parent == MU_NONE && !node->outside_scene ? (int32_t)scene->nodes.count : node->parent;
    }
    if (several) {
        (void)MU_LIST_PUSH(&scene->arena, &scene->nodes,
                           (mu_node){"Rig", MU_NONE, .rest = mu_transform_identity()});
    }
}

// Godot logs an error for each morph of a surface that has no texture coordinates to make tangents from.
static void add_missing_uvs(mu_arena *arena, mu_mesh *mesh) {
    mesh->primitives = MU_COPY(arena, mu_primitive, mesh->primitives, mesh->primitive_count);
    for (uint32_t i = 0; !arena->failed && i < mesh->primitive_count; i++) {
        mu_primitive *primitive = &mesh->primitives[i];
        if (mesh->morph_count > 0 && !mu_primitive_find_attribute(primitive, "TEXCOORD_0")) {
            (void)mu_primitive_add_attribute(arena, primitive, "TEXCOORD_0", 2);
        }
    }
}

static mu_passthrough_json describe_level(const builder *work, uint32_t level) {
    const mu_level *levels = work->source->levels;
    mu_vec3 centre = mu_bounds_centre(work->bounds);
    mu_vec3 half = work->half_box;
    double begin = level ? mu_godot_distance(work->bounds, levels[level - 1].screen_height) : 0;
    double end = mu_godot_distance(work->bounds, levels[level].screen_height);
    json_t *json = json_pack("{s{s{s[ff] s[fff] s[fff]}}}", "extras", "muster_godot", "range", begin, end,
                             "centre", centre.x, centre.y, centre.z, "half_size", half.x, half.y, half.z);
    mu_passthrough_json text = mu_passthrough_print(&work->scene->arena, json);
    json_decref(json);
    return text;
}

static void add_part(builder *work, mu_part part, uint32_t level, mu_passthrough_json extras) {
    mu_model *scene = work->scene;
    const char *name = scene->nodes.items[part.node].name;
    name = name[0] ? name : scene->meshes.items[part.mesh].name;
    size_t length = strlen(name);
    mu_level_in_name(name, &length);
    mu_node node = {mu_arena_format(&scene->arena, "%.*s_LOD%u", (int)length, name, level), MU_NONE,
                    mu_transform_identity(), .passthrough = extras};
    if (part.skin == MU_NONE) {
        detach_rigid_part(work, &part);
    }
    (void)MU_LIST_PUSH(&scene->arena, &work->source_nodes, part.node);
    part.node = (int32_t)scene->nodes.count;
    (void)MU_LIST_PUSH(&scene->arena, &scene->nodes, node);
    (void)MU_LIST_PUSH(&scene->arena, &scene->levels[0].parts, part);
}

// A channel of morph weights goes to each part that has left its node, and has those morphs.
static void follow_morphs(builder *work, mu_clip *clip) {
    mu_model *scene = work->scene;
    const mu_part_list *parts = &scene->levels[0].parts;
    MU_LIST(mu_channel) channels = {0};
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        mu_channel channel = clip->channels[i];
        if (channel.target != MU_MORPH_WEIGHTS) {
            (void)MU_LIST_PUSH(&scene->arena, &channels, channel);
        }
        for (size_t j = 0; channel.target == MU_MORPH_WEIGHTS && j < parts->count; j++) {
            if (work->source_nodes.items[j] == clip->channels[i].node &&
                scene->meshes.items[parts->items[j].mesh].morph_count == channel.width) {
                channel.node = parts->items[j].node;
                (void)MU_LIST_PUSH(&scene->arena, &channels, channel);
            }
        }
    }
    clip->channels = channels.items;
    clip->channel_count = (uint32_t)channels.count;
}

// So that Muster reads the file back with its switches, and can bake it.
static bool record_heights(builder *work) {
    json_t *document = mu_passthrough_parse(work->scene->passthrough);
    json_t *extras = json_object_get(document, "extras");
    json_t *heights = json_array();
    for (uint32_t level = 0; level < work->source->level_count; level++) {
        mu_json_append(&heights, json_real(work->source->levels[level].screen_height));
    }
    extras = json_is_object(extras) ? json_incref(extras) : json_object();
    json_t *added =
        json_pack("{so si}", MU_GLTF_COVERAGE, heights, MU_GLTF_BY_PICTURE, work->source->levels_by_picture);
    bool ok = json_object_update_new(extras, added) == 0;
    ok = json_object_set_new(document, "extras", extras) == 0 && ok;
    work->scene->passthrough = ok ? mu_passthrough_print(&work->scene->arena, document) : NULL;
    json_decref(document);
    return ok;
}

static bool build(muster_job *job, builder *work) {
    mu_model *scene = work->scene;
    if (!(mu_pose_init(&work->rest, &scene->arena, work->source) || mu_fail_memory(&job->error)) ||
        !measure_motion(job, work)) {
        return false;
    }
    scene->levels[0] = (mu_level){0};
    scene->level_count = 1;
    for (uint32_t level = 0; level < work->source->level_count; level++) {
        const mu_part_list *parts = &work->source->levels[level].parts;
        mu_passthrough_json extras = describe_level(work, level);
        if (!extras) {
            return mu_fail_memory(&job->error);
        }
        for (size_t i = 0; i < parts->count; i++) {
            add_part(work, parts->items[i], level, extras);
        }
    }
    for (size_t i = 0; i < scene->meshes.count; i++) {
        add_missing_uvs(&scene->arena, &scene->meshes.items[i]);
    }
    add_rigid_skin(work);
    join_roots(work);
    for (size_t i = 0; !scene->arena.failed && i < scene->clips.count; i++) {
        follow_morphs(work, &scene->clips.items[i]);
    }
    return (record_heights(work) || mu_fail_memory(&job->error)) && mu_job_check(job, &scene->arena);
}

mu_model *mu_godot_scene(muster_job *job, const mu_model *model, mu_bounds bounds) {
    builder work = {model, mu_model_view(job, model), bounds, .moves = has_motion(model)};
    if (work.scene && !build(job, &work)) {
        muster_model_destroy(work.scene);
        return NULL;
    }
    return work.scene;
}
