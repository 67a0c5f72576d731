// A mesh's skin and blend shapes.
#include "tools/io/common/limits.h"
#include "tools/io/fbx/writer.h"
#include "tools/model/weights.h"

#include <string.h>

typedef struct cluster {
    MU_LIST(int32_t) points;
    MU_LIST(double) weights;
} cluster;

typedef struct deformer_writer {
    mu_fbx_writer *writer;
    mu_arena arena;
    mu_fbx_out_mesh *instance;
    const mu_mesh *mesh;
    const char *name;
    int64_t geometry;
} deformer_writer;

static void gather_vertex(deformer_writer *out, const mu_primitive *primitive, size_t vertex, int32_t point,
                          cluster *clusters) {
    uint16_t joints[MU_MAX_INFLUENCES] = {0};
    float weights[MU_MAX_INFLUENCES] = {1};
    uint32_t count =
        out->instance->part.skin == MU_NONE ? 0 : MU_MIN(primitive->influence_count, MU_MAX_INFLUENCES);
    if (count > 0) {
        memcpy(joints, primitive->joints + vertex * primitive->influence_count, count * sizeof *joints);
        memcpy(weights, primitive->weights + vertex * primitive->influence_count, count * sizeof *weights);
    }
    count = mu_weights_tidy(joints, weights, MU_MAX(count, 1), MU_MAX_INFLUENCES, MU_SMALLEST_WEIGHT);
    for (uint32_t slot = 0; slot < count; slot++) {
        MU_LIST_PUSH(&out->arena, &clusters[joints[slot]].points, point);
        MU_LIST_PUSH(&out->arena, &clusters[joints[slot]].weights, weights[slot]);
    }
}

// Blender makes the node above the bones its armature, and takes that one's bind matrix from here.
static mu_matrix armature_bind(const mu_fbx_writer *writer, int32_t bone) {
    while (bone != MU_NONE && writer->fbx_nodes.items[bone].role == MU_FBX_BONE) {
        bone = writer->fbx_nodes.items[bone].parent;
    }
    return bone == MU_NONE ? mu_matrix_identity() : writer->fbx_nodes.items[bone].bind;
}

static void write_cluster(deformer_writer *out, int64_t skin, uint32_t joint, const cluster *members) {
    mu_fbx_writer *writer = out->writer;
    mu_fbx_emitter *emit = &writer->emit;
    const mu_fbx_out_node *bone = &writer->fbx_nodes.items[out->instance->skin.joints[joint]];
    mu_matrix from_node;
    mu_matrix_invert(&out->instance->to_node, &from_node);
    mu_matrix to_bone = mu_matrix_multiply(&out->instance->skin.inverse_binds[joint], &from_node);
    mu_matrix armature = armature_bind(writer, out->instance->skin.joints[joint]);

    int64_t id = mu_fbx_open_object(writer, MU_FBX_DEFORMER, bone->name, "SubDeformer", "Cluster");
    mu_fbx_int_record(emit, "Version", 100);
    mu_fbx_open(emit, "UserData");
    mu_fbx_put_text(emit, "");
    mu_fbx_put_text(emit, "");
    mu_fbx_close(emit);
    if (members->points.count > 0) {
        mu_fbx_array_record(emit, "Indexes", 'i', members->points.items, members->points.count);
        mu_fbx_array_record(emit, "Weights", 'd', members->weights.items, members->weights.count);
    }
    mu_fbx_matrix_record(emit, "Transform", &to_bone);
    mu_fbx_matrix_record(emit, "TransformLink", &bone->bind);
    mu_fbx_matrix_record(emit, "TransformAssociateModel", &armature);
    mu_fbx_close(emit);
    mu_fbx_connect(writer, id, skin, NULL);
    mu_fbx_connect(writer, bone->id, id, NULL);
}

static void write_skin(deformer_writer *out) {
    mu_fbx_writer *writer = out->writer;
    cluster *clusters = MU_NEW(&out->arena, cluster, out->instance->skin.joint_count);
    if (!clusters) {
        return;
    }
    int32_t point = 0;
    for (uint32_t p = 0; p < out->mesh->primitive_count; p++) {
        for (size_t vertex = 0; vertex < mu_fbx_vertex_count(&out->mesh->primitives[p]); vertex++) {
            gather_vertex(out, &out->mesh->primitives[p], vertex, point++, clusters);
        }
    }
    int64_t skin = mu_fbx_open_object(writer, MU_FBX_DEFORMER, out->name, "Deformer", "Skin");
    mu_fbx_int_record(&writer->emit, "Version", 101);
    mu_fbx_double_record(&writer->emit, "Link_DeformAcuracy", 50); // spelt so in the format
    mu_fbx_close(&writer->emit);
    mu_fbx_connect(writer, skin, out->geometry, NULL);
    for (uint32_t joint = 0; joint < out->instance->skin.joint_count; joint++) {
        if (out->instance->lists_every_bone || clusters[joint].points.count > 0) {
            write_cluster(out, skin, joint, &clusters[joint]);
        }
    }
}

// The points that one morph moves. Each array has room for all points.
typedef struct shape {
    size_t count;
    int32_t *points;
    double *positions;
    double *normals;
} shape;

static void gather_shape(const deformer_writer *out, uint32_t index, shape *moved) {
    const mu_matrix *to_node = &out->instance->to_node;
    const mu_vec3 still = {0, 0, 0};
    int32_t point = 0;
    moved->count = 0;
    for (uint32_t p = 0; p < out->mesh->primitive_count; p++) {
        const mu_primitive *primitive = &out->mesh->primitives[p];
        const mu_morph *morph = &primitive->morphs[index];
        for (size_t vertex = 0; vertex < mu_fbx_vertex_count(primitive); vertex++, point++) {
            mu_vec3 position = morph->positions ? morph->positions[vertex] : still;
            mu_vec3 normal = morph->normals ? morph->normals[vertex] : still;
            // The first point is always listed, as importers drop a shape that has none.
            if (point == 0 || mu_length(position) > 0 || mu_length(normal) > 0) {
                mu_fbx_store_vec3(moved->positions + 3 * moved->count, mu_matrix_vector(to_node, position),
                                  MU_FBX_UNITS_PER_METRE);
                mu_fbx_store_vec3(moved->normals + 3 * moved->count, mu_matrix_normal(to_node, normal),
                                  mu_length(normal));
                moved->points[moved->count++] = point;
            }
        }
    }
}

static int64_t write_channel(deformer_writer *out, uint32_t index, const shape *moved) {
    static const double full = 100;
    mu_fbx_writer *writer = out->writer;
    mu_fbx_emitter *emit = &writer->emit;
    const char *name = out->mesh->morph_names[index];
    name = name[0] ? name : mu_arena_format(&out->arena, "morph%u", index);
    int64_t geometry = mu_fbx_open_object(writer, MU_FBX_GEOMETRY, name, "Geometry", "Shape");
    mu_fbx_int_record(emit, "Version", 100);
    mu_fbx_array_record(emit, "Indexes", 'i', moved->points, moved->count);
    mu_fbx_array_record(emit, "Vertices", 'd', moved->positions, 3 * moved->count);
    mu_fbx_array_record(emit, "Normals", 'd', moved->normals, 3 * moved->count);
    mu_fbx_close(emit);

    double percent = full * mu_pose_morph_weight(&writer->rest, &out->instance->part, index);
    int64_t channel = mu_fbx_open_object(writer, MU_FBX_DEFORMER, name, "SubDeformer", "BlendShapeChannel");
    mu_fbx_int_record(emit, "Version", 100);
    mu_fbx_open(emit, "Properties70");
    mu_fbx_number_property(emit, "DeformPercent", MU_FBX_ANIMATABLE, percent);
    mu_fbx_close(emit);
    mu_fbx_double_record(emit, "DeformPercent", percent);
    mu_fbx_array_record(emit, "FullWeights", 'd', &full, 1);
    mu_fbx_close(emit);
    mu_fbx_connect(writer, geometry, channel, NULL);
    return channel;
}

static void write_blend_shapes(deformer_writer *out, size_t vertex_count) {
    mu_fbx_writer *writer = out->writer;
    shape moved = {0, MU_NEW(&out->arena, int32_t, vertex_count),
                   MU_NEW(&out->arena, double, 3 * vertex_count),
                   MU_NEW(&out->arena, double, 3 * vertex_count)};
    out->instance->morph_ids = MU_NEW(&writer->arena, int64_t, out->mesh->morph_count);
    if (out->arena.failed || !out->instance->morph_ids) {
        return;
    }
    int64_t deformer = mu_fbx_open_object(writer, MU_FBX_DEFORMER, out->name, "Deformer", "BlendShape");
    mu_fbx_int_record(&writer->emit, "Version", 100);
    mu_fbx_close(&writer->emit);
    mu_fbx_connect(writer, deformer, out->geometry, NULL);
    for (uint32_t index = 0; index < out->mesh->morph_count; index++) {
        gather_shape(out, index, &moved);
        out->instance->morph_ids[index] = write_channel(out, index, &moved);
        mu_fbx_connect(writer, out->instance->morph_ids[index], deformer, NULL);
    }
}

void mu_fbx_write_deformers(mu_fbx_writer *writer, mu_fbx_out_mesh *mesh, int64_t geometry,
                            size_t vertex_count) {
    deformer_writer out = {.writer = writer,
                           .arena = mu_job_arena(writer->job),
                           .instance = mesh,
                           .mesh = &writer->model->meshes.items[mesh->part.mesh],
                           .name = writer->fbx_nodes.items[mesh->fbx_node].name,
                           .geometry = geometry};
    if (out.mesh->morph_count > 0) {
        write_blend_shapes(&out, vertex_count);
    }
    if (mesh->skin.joint_count > 0) {
        write_skin(&out);
    }
    writer->arena.failed |= out.arena.failed;
    mu_arena_clear(&out.arena);
}
