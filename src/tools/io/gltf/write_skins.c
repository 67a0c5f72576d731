// Skins.
#include "tools/io/gltf/writer.h"

static int32_t add_node(mu_model *model, const char *name, int32_t parent, bool outside_scene) {
    mu_node node = {
        .name = name, .parent = parent, .rest = mu_transform_identity(), .outside_scene = outside_scene};
    return name && MU_LIST_PUSH(&model->arena, &model->nodes, node) ? (int32_t)model->nodes.count - 1
                                                                    : MU_NONE;
}

// `last_skin` has, for each of the original nodes, one more than the last skin that listed it.
static void separate_repeated_joints(mu_model *model, size_t index, size_t *last_skin) {
    mu_skin *skin = &model->skins.items[index];
    skin->joints = MU_COPY(&model->arena, int32_t, skin->joints, skin->joint_count);
    for (uint32_t i = 0; skin->joints && i < skin->joint_count; i++) {
        int32_t joint = skin->joints[i];
        if (last_skin[joint] == index + 1) {
            const mu_node *node = &model->nodes.items[joint];
            const char *name = mu_arena_format(&model->arena, "%s.bind%u", node->name, i);
            skin->joints[i] = add_node(model, name, joint, node->outside_scene);
        }
        last_skin[joint] = index + 1;
    }
}

static void join_roots(mu_model *model, const mu_skin *skin) {
    int32_t added = MU_NONE;
    for (uint32_t i = 1; i < skin->joint_count; i++) {
        int32_t first = mu_gltf_root_of(model, skin->joints[0]);
        int32_t root = mu_gltf_root_of(model, skin->joints[i]);
        if (root == first) {
            continue;
        }
        if (added == MU_NONE) {
            added = add_node(model, "Skeleton", MU_NONE, model->nodes.items[first].outside_scene);
            model->nodes.items[first].parent = added;
        }
        model->nodes.items[root].parent = added;
        if (added != MU_NONE && !model->nodes.items[root].outside_scene) {
            model->nodes.items[added].outside_scene = false;
        }
    }
}

static bool is_marked_invisible(mu_model *model, int32_t node) {
    bool is_invisible = false;
    for (; !is_invisible && node != MU_NONE; node = model->nodes.items[node].parent) {
        json_t *json = mu_passthrough_parse(model->nodes.items[node].passthrough);
        model->arena.failed |= !json;
        is_invisible = mu_gltf_is_invisible(json);
        json_decref(json);
    }
    return is_invisible;
}

// A common root brings joints from outside the scene into it. Their meshes must not start to show, and nor
// must those that another format hid.
static void drop_parts_brought_in(mu_model *model) {
    mu_part_list *parts = &model->other_parts;
    size_t kept = 0;
    for (size_t i = 0; i < parts->count; i++) {
        if (!mu_gltf_is_shown(model, parts->items[i].node) ||
            is_marked_invisible(model, parts->items[i].node)) {
            parts->items[kept++] = parts->items[i];
        }
    }
    parts->count = kept;
}

bool mu_gltf_conform_skins(muster_job *job, mu_model *model) {
    size_t *last_skin = MU_NEW(&model->arena, size_t, model->nodes.count);
    for (size_t i = 0; last_skin && i < model->skins.count; i++) {
        join_roots(model, &model->skins.items[i]);
        separate_repeated_joints(model, i, last_skin);
    }
    drop_parts_brought_in(model);
    return mu_job_check(job, &model->arena);
}

static bool holds_all_joints(const mu_model *model, const mu_skin *skin, double ancestor) {
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        int32_t node = skin->joints[i];
        while (node != MU_NONE && node != ancestor) {
            node = model->nodes.items[node].parent;
        }
        if (node == MU_NONE) {
            return false;
        }
    }
    return true;
}

static json_t *write_skin(mu_gltf_writer *writer, const mu_skin *skin) {
    json_t *json = mu_gltf_begin(writer, skin->name, skin->passthrough);
    float *columns = MU_NEW(&writer->scratch, float, 16 * (size_t)skin->joint_count);
    for (size_t i = 0; columns && i < skin->joint_count; i++) {
        mu_gltf_append(writer, json, "joints", json_integer(skin->joints[i]));
        for (size_t row = 0; row < 3; row++) {
            for (size_t column = 0; column < 4; column++) {
                columns[16 * i + 4 * column + row] = skin->inverse_binds[i].m[row][column];
            }
        }
        columns[16 * i + 15] = 1;
    }
    mu_gltf_source binds = {columns, skin->joint_count, 16, MU_GLTF_FLOAT, MU_GLTF_FOR_BINDS, false};
    mu_gltf_set_index(writer, json, "inverseBindMatrices", mu_gltf_add_accessor(writer, binds));
    const json_t *skeleton = json_object_get(json, "skeleton");
    if (skeleton && !holds_all_joints(writer->model, skin, json_number_value(skeleton))) {
        json_object_del(json, "skeleton");
    }
    return json;
}

void mu_gltf_write_skins(mu_gltf_writer *writer) {
    for (size_t i = 0; i < writer->model->skins.count; i++) {
        mu_gltf_append(writer, writer->root, "skins", write_skin(writer, &writer->model->skins.items[i]));
    }
}
