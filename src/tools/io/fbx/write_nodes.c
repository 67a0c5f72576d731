// The file's FBX nodes, their attributes, and the bind pose.
#include "tools/io/fbx/euler.h"
#include "tools/io/fbx/writer.h"

#include <stdio.h>

void mu_fbx_matrix_record(mu_fbx_emitter *emit, const char *name, const mu_matrix *matrix) {
    double columns[16] = {[15] = 1};
    for (int column = 0; column < 4; column++) {
        mu_fbx_store_vec3(&columns[4 * column], mu_matrix_column(matrix, column),
                          column == 3 ? MU_FBX_UNITS_PER_METRE : 1);
    }
    mu_fbx_array_record(emit, name, 'd', columns, 16);
}

static void write_transform(mu_fbx_emitter *emit, const mu_transform *transform) {
    double translation[3];
    double rotation[3] = {0, 0, 0};
    double scale[3];
    mu_fbx_store_vec3(translation, transform->translation, MU_FBX_UNITS_PER_METRE);
    mu_fbx_to_euler(transform->rotation, 0, rotation);
    mu_fbx_store_vec3(scale, transform->scale, 1);
    mu_fbx_vector_property(emit, "Lcl Translation", MU_FBX_OWN_VECTOR, translation);
    mu_fbx_vector_property(emit, "Lcl Rotation", MU_FBX_OWN_VECTOR, rotation);
    mu_fbx_vector_property(emit, "Lcl Scaling", MU_FBX_OWN_VECTOR, scale);
}

// The thresholds are percentages of the screen's height.
static void write_thresholds(mu_fbx_writer *writer) {
    mu_fbx_emitter *emit = &writer->emit;
    mu_fbx_open(emit, "Properties70");
    mu_fbx_number_property(emit, "ThresholdsUsedAsPercentage", MU_FBX_BOOL, 1);
    for (uint32_t level = 0; level < writer->model->level_count; level++) {
        char name[40];
        if (level + 1 < writer->model->level_count) {
            snprintf(name, sizeof name, "Thresholds|Level%u", level);
            mu_fbx_number_property(emit, name, MU_FBX_DISTANCE,
                                   100.0 * writer->model->levels[level].screen_height);
        }
        snprintf(name, sizeof name, "DisplayLevels|Level%u", level);
        mu_fbx_number_property(emit, name, MU_FBX_ENUM, 0);
    }
    mu_fbx_close(emit);
}

static void write_fbx_node(mu_fbx_writer *writer, mu_fbx_out_node *fbx_node) {
    static const char *const subtypes[] = {"Null", "LimbNode", "Mesh", "LodGroup"};
    enum {
        INHERIT_WHOLE_MATRIX = 1
    };
    mu_fbx_emitter *emit = &writer->emit;
    fbx_node->id =
        mu_fbx_open_object(writer, MU_FBX_MODEL, fbx_node->name, "Model", subtypes[fbx_node->role]);
    mu_fbx_int_record(emit, "Version", 232);
    mu_fbx_open(emit, "Properties70");
    mu_fbx_number_property(emit, "InheritType", MU_FBX_ENUM, INHERIT_WHOLE_MATRIX);
    mu_fbx_number_property(emit, "DefaultAttributeIndex", MU_FBX_INT, 0);
    write_transform(emit, &fbx_node->rest);
    if (fbx_node->is_hidden) {
        mu_fbx_number_property(emit, "Visibility", MU_FBX_VISIBLE, 0);
    }
    mu_fbx_close(emit);
    mu_fbx_text_record(emit, "Culling", "CullingOff");
    mu_fbx_close(emit);
    if (fbx_node->role == MU_FBX_MESH) {
        return;
    }
    int64_t attribute = mu_fbx_open_object(writer, MU_FBX_NODE_ATTRIBUTE, fbx_node->name, "NodeAttribute",
                                           subtypes[fbx_node->role]);
    if (fbx_node->role == MU_FBX_LOD_GROUP) {
        write_thresholds(writer);
    } else {
        mu_fbx_text_record(emit, "TypeFlags", fbx_node->role == MU_FBX_BONE ? "Skeleton" : "Null");
    }
    mu_fbx_close(emit);
    mu_fbx_connect(writer, attribute, fbx_node->id, NULL);
}

static void write_bind_pose(mu_fbx_writer *writer) {
    mu_fbx_emitter *emit = &writer->emit;
    mu_fbx_open_object(writer, MU_FBX_POSE, "BindPose", "Pose", "BindPose");
    mu_fbx_text_record(emit, "Type", "BindPose");
    mu_fbx_int_record(emit, "Version", 100);
    mu_fbx_int_record(emit, "NbPoseNodes", (int32_t)writer->object_counts[MU_FBX_MODEL]);
    for (size_t i = 0; i < writer->fbx_nodes.count; i++) {
        const mu_fbx_out_node *fbx_node = &writer->fbx_nodes.items[i];
        if (fbx_node->role != MU_FBX_LEFT_OUT) {
            mu_fbx_open(emit, "PoseNode");
            mu_fbx_open(emit, "Node");
            mu_fbx_put_long(emit, fbx_node->id);
            mu_fbx_close(emit);
            mu_fbx_matrix_record(emit, "Matrix", &fbx_node->bind);
            mu_fbx_close(emit);
        }
    }
    mu_fbx_close(emit);
}

void mu_fbx_write_nodes(mu_fbx_writer *writer) {
    mu_fbx_out_node *fbx_nodes = writer->fbx_nodes.items;
    bool has_bones = false;
    for (size_t i = 0; i < writer->fbx_nodes.count; i++) {
        if (fbx_nodes[i].role != MU_FBX_LEFT_OUT) {
            write_fbx_node(writer, &fbx_nodes[i]);
        }
        has_bones |= fbx_nodes[i].role == MU_FBX_BONE;
    }
    for (size_t i = 0; i < writer->fbx_nodes.count; i++) {
        if (fbx_nodes[i].role != MU_FBX_LEFT_OUT) {
            mu_fbx_connect(writer, fbx_nodes[i].id,
                           fbx_nodes[i].parent == MU_NONE ? 0 : fbx_nodes[fbx_nodes[i].parent].id, NULL);
        }
    }
    if (has_bones) {
        write_bind_pose(writer);
    }
}
