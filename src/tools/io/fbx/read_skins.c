// An FBX skin lists the points of each bone, in a cluster. Ours lists the bones of each vertex.
#include "tools/io/common/limits.h"
#include "tools/io/fbx/reader.h"
#include "tools/model/weights.h"

#include <string.h>

typedef struct cluster {
    mu_fbx_array points;
    mu_fbx_array weights;
} cluster;

typedef struct skinner {
    mu_fbx_mesh_job *work;
    mu_skin skin;
    cluster *clusters; // by joint
    uint32_t *counts;  // of weights, by point
    uint32_t slot_count;
    uint16_t *joints; // `slot_count` per point
    float *weights;
} skinner;

static void warn(const mu_fbx_mesh_job *work, const char *message) {
    mu_warn(work->reader->job, "%s: '%s' %s", work->reader->model->path, work->fbx_node->object->name,
            message);
}

// In metres. `*found` is false if the cluster has none of that name.
static bool read_matrix(mu_fbx_mesh_job *work, const mu_fbx_object *object, const char *name,
                        mu_matrix *matrix, bool *found) {
    mu_fbx_reader *reader = work->reader;
    mu_fbx_array numbers;
    if (!mu_fbx_read_array(&reader->document, &work->arena, object->record, name, &numbers)) {
        return false;
    }
    *found = numbers.count == 16;
    if (*found) {
        mu_vec3 translation = mu_scale(mu_fbx_vec3(numbers.items + 12), (float)reader->metres);
        *matrix = mu_matrix_from_columns(mu_fbx_vec3(numbers.items), mu_fbx_vec3(numbers.items + 4),
                                         mu_fbx_vec3(numbers.items + 8), translation);
    }
    return true;
}

// A cluster's Transform takes the mesh's node to the bone, and its TransformLink the bone to the world, as
// they were bound.
static bool read_inverse_bind(mu_fbx_mesh_job *work, const mu_fbx_object *object, mu_matrix *inverse_bind) {
    mu_fbx_node *fbx_node = work->fbx_node;
    bool found;
    if (!read_matrix(work, object, "Transform", inverse_bind, &found)) {
        return false;
    }
    if (!found) {
        return MU_FBX_DAMAGED(&work->reader->document, object->record->offset,
                              "a bone of '%s' has no bind matrix", fbx_node->object->name);
    }
    if (fbx_node->is_bound) {
        return true;
    }
    mu_matrix bone = mu_matrix_identity();
    mu_matrix axes = mu_matrix_from_transform(&work->reader->axes);
    bool done = read_matrix(work, object, "TransformLink", &bone, &fbx_node->is_bound);
    bone = mu_matrix_multiply(&axes, &bone);
    fbx_node->bind = mu_matrix_multiply(&bone, inverse_bind);
    return done;
}

static bool read_cluster(skinner *skin, const mu_fbx_object *object, const mu_fbx_object *bone) {
    mu_fbx_mesh_job *work = skin->work;
    mu_fbx_document *document = &work->reader->document;
    uint32_t joint = skin->skin.joint_count++;
    cluster *read = &skin->clusters[joint];
    skin->skin.joints[joint] = work->reader->fbx_nodes[bone->made].scale_node;
    if (!mu_fbx_read_array(document, &work->arena, object->record, "Indexes", &read->points) ||
        !mu_fbx_read_array(document, &work->arena, object->record, "Weights", &read->weights) ||
        !read_inverse_bind(work, object, &skin->skin.inverse_binds[joint])) {
        return false;
    }
    if (read->points.count != read->weights.count) {
        return MU_FBX_DAMAGED(document, object->record->offset, "bone '%s' has %zu vertices and %zu weights",
                              bone->name, read->points.count, read->weights.count);
    }
    for (size_t i = 0; i < read->points.count; i++) {
        double point = read->points.items[i];
        if (point < 0 || point >= (double)work->point_count) {
            return MU_FBX_DAMAGED(document, object->record->offset,
                                  "an index of bone '%s' is out of range: vertex %.0f of %zu", bone->name,
                                  point, work->point_count);
        }
        skin->counts[(size_t)point] += (float)read->weights.items[i] > 0;
    }
    return true;
}

static bool read_clusters(skinner *skin, const mu_fbx_object *deformer) {
    const mu_fbx_object *object;
    bool additive = false;
    bool orphaned = false;
    for (size_t cursor = 0;
         (object = mu_fbx_next_linked(&deformer->members, "Deformer", "Cluster", &cursor));) {
        const mu_fbx_object *bone = mu_fbx_first_linked(&object->members, "Model", NULL);
        if (bone && !read_cluster(skin, object, bone)) {
            return false;
        }
        orphaned |= !bone && mu_fbx_child(object->record, "Weights");
        additive |= mu_fbx_is(mu_fbx_text(mu_fbx_child(object->record, "Mode"), 0), "Additive");
    }
    if (orphaned) {
        warn(skin->work, "has weights for bones that are not in the file; export it with its whole skeleton");
    }
    if (additive) {
        warn(skin->work, "has additive skin weights, which are normalised here");
    }
    return true;
}

// A point with more weights than slots keeps its strongest.
static void gather_weights(skinner *skin) {
    for (uint32_t joint = 0; joint < skin->skin.joint_count; joint++) {
        const cluster *read = &skin->clusters[joint];
        for (size_t i = 0; i < read->points.count; i++) {
            size_t first = (size_t)read->points.items[i] * skin->slot_count;
            size_t weakest = first;
            for (size_t slot = first; slot < first + skin->slot_count; slot++) {
                weakest = skin->weights[slot] < skin->weights[weakest] ? slot : weakest;
            }
            if ((float)read->weights.items[i] > skin->weights[weakest]) {
                skin->weights[weakest] = (float)read->weights.items[i];
                skin->joints[weakest] = (uint16_t)joint;
            }
        }
    }
}

// A point with no weight stays with the mesh's own node, which becomes one more joint.
static void finish_vertex(skinner *skin, uint32_t cluster_count, uint32_t point, uint16_t *joints,
                          float *weights) {
    memcpy(joints, skin->joints + (size_t)point * skin->slot_count, skin->slot_count * sizeof *joints);
    memcpy(weights, skin->weights + (size_t)point * skin->slot_count, skin->slot_count * sizeof *weights);
    if (skin->counts[point] == 0) {
        joints[0] = (uint16_t)cluster_count;
        skin->skin.joint_count = cluster_count + 1;
        skin->skin.joints[cluster_count] = skin->work->fbx_node->scale_node;
        skin->skin.inverse_binds[cluster_count] = mu_matrix_identity();
    }
    mu_weights_tidy(joints, weights, skin->slot_count, skin->slot_count, 0);
}

static bool weigh_vertices(skinner *skin) {
    mu_fbx_mesh_job *work = skin->work;
    mu_fbx_reader *reader = work->reader;
    uint32_t cluster_count = skin->skin.joint_count;
    skin->slot_count = 1;
    for (size_t point = 0; point < work->point_count; point++) {
        skin->slot_count = MU_MAX(skin->slot_count, MU_MIN(skin->counts[point], MU_MAX_INFLUENCES));
    }
    if (!mu_fbx_spend(&reader->document, work->point_count, skin->slot_count * sizeof(double))) {
        return false;
    }
    skin->joints = MU_NEW(&work->arena, uint16_t, work->point_count * skin->slot_count);
    skin->weights = MU_NEW(&work->arena, float, work->point_count * skin->slot_count);
    if (!mu_job_check(reader->job, &work->arena)) {
        return false;
    }
    gather_weights(skin);
    for (uint32_t p = 0; p < work->mesh.primitive_count; p++) {
        mu_primitive *primitive = &work->mesh.primitives[p];
        size_t size = (size_t)primitive->vertex_count * skin->slot_count;
        primitive->influence_count = skin->slot_count;
        primitive->joints = MU_NEW(&reader->model->arena, uint16_t, size);
        primitive->weights = MU_NEW(&reader->model->arena, float, size);
        if (!mu_job_check(reader->job, &reader->model->arena)) {
            return false;
        }
        for (size_t vertex = 0; vertex < primitive->vertex_count; vertex++) {
            size_t first = vertex * skin->slot_count;
            finish_vertex(skin, cluster_count, work->vertex_points[p][vertex], primitive->joints + first,
                          primitive->weights + first);
        }
    }
    return true;
}

static bool same_skin(const mu_skin *a, const mu_skin *b) {
    return a->joint_count == b->joint_count &&
           memcmp(a->joints, b->joints, a->joint_count * sizeof *a->joints) == 0 &&
           memcmp(a->inverse_binds, b->inverse_binds, a->joint_count * sizeof *a->inverse_binds) == 0;
}

// FBX repeats a skin for each of its meshes.
static bool store_skin(mu_fbx_mesh_job *work, const mu_skin *skin) {
    mu_model *model = work->reader->model;
    size_t count = model->skins.count;
    if (count == 0 || !same_skin(&model->skins.items[count - 1], skin)) {
        MU_LIST_PUSH(&model->arena, &model->skins, *skin);
    }
    work->skin = (int32_t)model->skins.count - 1;
    return mu_job_check(work->reader->job, &model->arena);
}

// 3ds Max calls a linear skin a blended one, with no weight for dual quaternions.
static bool warn_of_method(mu_fbx_mesh_job *work, const mu_fbx_object *deformer) {
    mu_bytes method = mu_fbx_text(mu_fbx_child(deformer->record, "SkinningType"), 0);
    double range[2] = {0, 0};
    if (mu_fbx_is(method, "Blend") &&
        !mu_fbx_include_range(work->reader, deformer->record, "BlendWeights", range)) {
        return false;
    }
    if (mu_fbx_is(method, "DualQuaternion") || range[1] > 0) {
        warn(work, "has dual-quaternion skinning; Muster skins linearly, as engines do, so joints will look "
                   "thinner");
    }
    if (mu_fbx_first_linked(&work->geometry->owners, "Model", NULL) != work->fbx_node->object) {
        warn(work, "is an instance of a skinned mesh, so it lies where the bones put the original; make it a "
                   "copy, and bind that");
    }
    if (mu_fbx_count_linked(&work->geometry->members, "Deformer", "Skin") > 1) {
        warn(work, "has several skins, and only the first is read; merge them before you export");
    }
    return true;
}

bool mu_fbx_read_skin(mu_fbx_mesh_job *work) {
    mu_fbx_reader *reader = work->reader;
    mu_arena *kept = &reader->model->arena;
    const mu_fbx_object *deformer = mu_fbx_first_linked(&work->geometry->members, "Deformer", "Skin");
    if (!deformer) {
        return true;
    }
    size_t most = mu_fbx_count_linked(&deformer->members, "Deformer", "Cluster") + 1;
    if (most > MU_MAX_NODES) {
        return MU_JOB_FAIL(reader->job, MUSTER_ERROR_LIMIT, "%s: '%s' has more than %d bones; remove some",
                           reader->model->path, work->fbx_node->object->name, MU_MAX_NODES - 1);
    }
    if (!mu_fbx_spend(&reader->document, most, sizeof(mu_matrix))) {
        return false;
    }
    skinner skin = {
        .work = work,
        .skin = {.name = mu_arena_string(kept, deformer->name),
                 .joints = MU_NEW(kept, int32_t, most),
                 .inverse_binds = MU_NEW(kept, mu_matrix, most)},
        .clusters = MU_NEW(&work->arena, cluster, most),
        .counts = MU_NEW(&work->arena, uint32_t, work->point_count),
    };
    if (!mu_job_check(reader->job, kept) || !mu_job_check(reader->job, &work->arena) ||
        !read_clusters(&skin, deformer) || !warn_of_method(work, deformer)) {
        return false;
    }
    return skin.skin.joint_count == 0 || (weigh_vertices(&skin) && store_skin(work, &skin.skin));
}
