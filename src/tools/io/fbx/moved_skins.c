// A skinned mesh that was moved after binding. Other programs leave it with its bones, but Maya adds the
// move:
//
//     vertex = mesh now * (mesh when bound)^-1 * skinned vertex
//
// A skin ignores its node here, so the move goes above the skeleton, as two nodes. What moves the skeleton
// and the meshes alike counts once: artists turn the mesh's inheritance off for that, which FBX does not
// record.
#include "tools/io/fbx/reader.h"
#include "tools/model/pose.h"

#include <string.h>

#define SAME_PLACE 1e-3F // relative to the matrices' scale, and in metres

typedef struct mover {
    mu_fbx_reader *reader;
    mu_model *model;
    mu_pose rest;
    bool *is_animated; // per node: a clip takes it from its rest transform
    bool *is_skeleton; // per node: it is a joint or lies above one; a skinned mesh's own node is not
    int32_t holder;    // the lowest node with all the skinned meshes at or below it
} mover;

static bool is_same_place(const mu_matrix *a, const mu_matrix *b) {
    return mu_matrix_near(a, b, SAME_PLACE * MU_MAX(mu_matrix_stretch(a), 0.1F));
}

static int32_t parent_of(const mover *work, int32_t node) {
    return work->model->nodes.items[node].parent;
}

static mu_matrix world_of(const mover *work, int32_t node) {
    return node == MU_NONE ? mu_matrix_identity() : work->rest.worlds[node];
}

static mu_matrix relative_to(const mu_matrix *base, const mu_matrix *matrix) {
    mu_matrix inverse;
    mu_matrix_invert(base, &inverse);
    return mu_matrix_multiply(&inverse, matrix);
}

static bool leaves_rest(const mover *work, const mu_channel *channel) {
    mu_transform moved = work->model->nodes.items[channel->node].rest;
    mu_matrix rest = mu_matrix_from_transform(&moved);
    void *targets[] = {&moved.translation, &moved.rotation, &moved.scale};
    for (uint32_t key = 0; channel->target != MU_MORPH_WEIGHTS && key < channel->key_count; key++) {
        memcpy(targets[channel->target], mu_channel_key(channel, key), channel->width * sizeof(float));
        mu_matrix matrix = mu_matrix_from_transform(&moved);
        if (!is_same_place(&rest, &matrix)) {
            return true;
        }
    }
    return false;
}

static void flag_nodes(const mover *work) {
    const mu_model *model = work->model;
    for (size_t c = 0; c < model->clips.count; c++) {
        const mu_clip *clip = &model->clips.items[c];
        for (uint32_t i = 0; i < clip->channel_count; i++) {
            bool *flag = &work->is_animated[clip->channels[i].node];
            *flag = *flag || leaves_rest(work, &clip->channels[i]);
        }
    }
    for (size_t i = 0; i < work->reader->fbx_node_count; i++) {
        bool is_bone = mu_fbx_first_linked(&work->reader->fbx_nodes[i].object->owners, "Deformer", "Cluster");
        for (int32_t node = (int32_t)i; is_bone && node != MU_NONE && !work->is_skeleton[node];
             node = parent_of(work, node)) {
            work->is_skeleton[node] = true;
        }
    }
}

// The lowest node at or above this one that the skeleton has too, or MU_NONE.
static int32_t shared_ancestor(const mover *work, int32_t node) {
    while (node != MU_NONE && !work->is_skeleton[node]) {
        node = parent_of(work, node);
    }
    return node;
}

// Whether a clip moves a node from `node` up to just below `top`.
static bool is_animated_below(const mover *work, int32_t node, int32_t top) {
    while (node != top && !work->is_animated[node]) {
        node = parent_of(work, node);
    }
    return node != top;
}

// Besides being where it was bound, a mesh may have gone along with a bone, or with a group around
// everything.
static bool was_moved(const mover *work, const mu_part *part) {
    const mu_fbx_node *fbx_node = &work->reader->fbx_nodes[part->node];
    const mu_skin *skin = &work->model->skins.items[part->skin];
    const mu_matrix *now = &work->rest.worlds[part->node];
    int32_t shared = shared_ancestor(work, part->node);
    bool stayed = is_same_place(now, &fbx_node->bind) ||
                  (shared != MU_NONE && is_same_place(now, &work->rest.worlds[shared]));
    for (uint32_t i = 0; !stayed && i < skin->joint_count; i++) {
        mu_matrix carried = mu_matrix_multiply(&work->rest.worlds[skin->joints[i]], &skin->inverse_binds[i]);
        stayed = work->is_skeleton[skin->joints[i]] && is_same_place(now, &carried);
    }
    return fbx_node->is_bound && (!stayed || is_animated_below(work, part->node, shared));
}

static int32_t common_ancestor(const mover *work, int32_t a, int32_t b) {
    for (; a != MU_NONE; a = parent_of(work, a)) {
        for (int32_t node = b; node != MU_NONE; node = parent_of(work, node)) {
            if (node == a) {
                return a;
            }
        }
    }
    return MU_NONE;
}

// Takes the skeleton's frame to the holder's, so that the part's move lies between them.
static mu_matrix find_offset(const mover *work, const mu_part *part) {
    mu_matrix top = world_of(work, shared_ancestor(work, part->node));
    mu_matrix in_holder = relative_to(&work->rest.worlds[work->holder], &work->rest.worlds[part->node]);
    mu_matrix unbound = relative_to(&work->reader->fbx_nodes[part->node].bind, &top);
    return mu_matrix_multiply(&in_holder, &unbound);
}

// One skeleton can carry one move, and would take its rigid meshes along. A node cannot shear.
static bool can_follow(const mover *work, const mu_part *moved, mu_transform *offset) {
    const mu_part_list *parts = &work->model->levels[0].parts;
    if (work->holder == MU_NONE || work->is_skeleton[work->holder]) {
        return false;
    }
    int32_t shared = shared_ancestor(work, work->holder);
    mu_matrix wanted = find_offset(work, moved);
    *offset = mu_matrix_decompose(&wanted);
    mu_matrix made = mu_matrix_from_transform(offset);
    bool can = true;
    for (const mu_part *part = parts->items; can && part < parts->items + parts->count; part++) {
        if (part->skin == MU_NONE) {
            can = shared_ancestor(work, part->node) == shared;
            continue;
        }
        wanted = find_offset(work, part);
        can = is_same_place(&wanted, &made) && !is_animated_below(work, part->node, work->holder);
    }
    for (size_t i = 0; can && shared != MU_NONE && i < work->model->skins.count; i++) {
        for (uint32_t j = 0; j < work->model->skins.items[i].joint_count; j++) {
            int32_t joint = work->model->skins.items[i].joints[j];
            can &= joint != shared && common_ancestor(work, shared, joint) == shared;
        }
    }
    return can;
}

static void copy_channels(mu_model *model, int32_t from, int32_t to) {
    for (size_t c = 0; c < model->clips.count; c++) {
        mu_clip *clip = &model->clips.items[c];
        MU_LIST(mu_channel) channels = {0};
        for (uint32_t i = 0; i < clip->channel_count; i++) {
            mu_channel channel = clip->channels[i];
            MU_LIST_PUSH(&model->arena, &channels, channel);
            if (channel.node == from && channel.target != MU_MORPH_WEIGHTS) {
                channel.node = to;
                MU_LIST_PUSH(&model->arena, &channels, channel);
            }
        }
        clip->channels = channels.items;
        clip->channel_count = (uint32_t)channels.count;
    }
}

// The first node is a twin of the holder, since importers do not expect bones beneath a mesh.
static void hang_skeleton(const mover *work, const mu_transform *offset) {
    mu_model *model = work->model;
    int32_t twin = (int32_t)model->nodes.count;
    int32_t shared = shared_ancestor(work, work->holder);
    mu_node node = model->nodes.items[work->holder];
    const char *name = node.name;
    for (int32_t i = 0; i < twin; i++) {
        if (work->is_skeleton[i] && parent_of(work, i) == shared) {
            model->nodes.items[i].parent = twin + 1;
        }
    }
    node.name = mu_arena_format(&model->arena, "%s_moved", name);
    MU_LIST_PUSH(&model->arena, &model->nodes, node);
    node =
        (mu_node){.name = mu_arena_format(&model->arena, "%s_bound", name), .parent = twin, .rest = *offset};
    MU_LIST_PUSH(&model->arena, &model->nodes, node);
    copy_channels(model, work->holder, twin);
}

static void follow(mover *work) {
    const mu_part_list *parts = &work->model->levels[0].parts;
    const mu_part *moved = NULL;
    bool is_first = true;
    for (size_t i = 0; i < parts->count; i++) {
        const mu_part *part = &parts->items[i];
        if (part->skin != MU_NONE) {
            moved = !moved && was_moved(work, part) ? part : moved;
            work->holder = is_first ? part->node : common_ancestor(work, work->holder, part->node);
            is_first = false;
        }
    }
    mu_transform offset;
    if (moved && can_follow(work, moved, &offset)) {
        hang_skeleton(work, &offset);
    } else if (moved) {
        mu_warn(work->reader->job,
                "%s: '%s' was moved after it was bound; Maya adds that move, but here it follows its bones "
                "alone, as in engines; move the skeleton instead",
                work->model->path, work->model->nodes.items[moved->node].name);
    }
}

bool mu_fbx_follow_moved_skins(mu_fbx_reader *reader) {
    mu_model *model = reader->model;
    if (model->skins.count == 0 || strcmp(reader->application, "Maya") != 0) {
        return true;
    }
    mover work = {.reader = reader,
                  .model = model,
                  .is_animated = MU_NEW(&reader->arena, bool, model->nodes.count),
                  .is_skeleton = MU_NEW(&reader->arena, bool, model->nodes.count)};
    if (mu_pose_init(&work.rest, &reader->arena, model) && !reader->arena.failed) {
        flag_nodes(&work);
        follow(&work);
    }
    return mu_job_check(reader->job, &reader->arena) && mu_job_check(reader->job, &model->arena);
}
