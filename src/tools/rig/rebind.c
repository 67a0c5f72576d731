// A vertex lies at  S inverse_bind v  for the part's bone S. The body's bone is  space S axes,  so with
// inverse(axes) inverse_bind  the vertex lies in the same place on the body.
#include "tools/rig/rebind.h"

#include "tools/rig/morph_match.h"
#include "tools/rig/rotation.h"
#include "tools/support/names.h"

#define NEAR_UNIT 0.4F  // as a logarithm
#define FAR_JOINT 0.08F // of the body's size

typedef struct rebinder {
    const mu_rig_match *match;
    mu_model *view;
    mu_model old;   // the view as it was
    int32_t *bones; // per old node: the body's bone that it matches, or MU_NONE
    int32_t *nodes; // per old node: its new one, once it has one
    float growth;   // undoes the part of the match's scale that is only another build
} rebinder;

static bool follows_body(const mu_rig_match *match, int32_t node) {
    for (; node != MU_NONE; node = mu_rig_parent(&match->source, node)) {
        if (match->targets[node] != MU_NONE && match->target.nodes[match->targets[node]].is_bone) {
            return true;
        }
    }
    return false;
}

static bool fail_to_match(muster_job *job, const mu_rig_match *match, int32_t joint) {
    const mu_model *body = match->target.model;
    const char *name = mu_rig_name(&match->source, joint);
    if (!name[0]) {
        return MU_JOB_FAIL(
            job, MUSTER_ERROR_DATA,
            "%s: its bones have no names, and do not lie where those of %s do; export it with them",
            match->source.model->path, body->path);
    }
    return MU_JOB_FAIL(
        job, MUSTER_ERROR_DATA,
        "%s: none of its bones is in %s (the nearest to '%s' is '%s'); skin it to that skeleton, "
        "pair the bones with --bone-map, or export it with no skin",
        match->source.model->path, body->path, name,
        mu_names_nearest(MU_NAMES("bone", body->nodes.items, body->nodes.count), name));
}

bool mu_check_part_match(muster_job *job, mu_arena *scratch, const mu_rig_match *match) {
    const mu_rig *rig = &match->source;
    bool *weighs = MU_NEW(scratch, bool, rig->count);
    if (!mu_job_check(job, scratch)) {
        return false;
    }
    int32_t first = MU_NONE;
    bool follows = false;
    for (int32_t node = rig->count - 1; node >= 0; node--) {
        weighs[node] = rig->nodes[node].subtree_weight > 0 && !rig->nodes[node].holds_mesh;
        if (rig->nodes[node].is_joint && rig->nodes[node].weight > 0) {
            first = node;
            follows |= follows_body(match, node);
        }
    }
    if (!mu_match_check_ambiguity(job, match, weighs)) {
        return false;
    }
    if (first != MU_NONE && !follows) {
        return fail_to_match(job, match, first);
    }
    return first == MU_NONE || !mu_match_is_misshapen(match) ||
           MU_JOB_FAIL(
               job, MUSTER_ERROR_DATA,
               "%s: shares names with %s, but %u of those %u bones are of quite another length; skin it to "
               "that skeleton, or refit it with wrap --made-for",
               rig->model->path, match->target.model->path, match->misfit_count, match->bone_count);
}

// A part follows the joints of a body of another build, as it would in an engine, but does not grow with it.
// Only another unit, or a skeleton that is larger all over, scales it.
static float find_growth(const rebinder *work) {
    const mu_rig_match *match = work->match;
    const uint32_t fewest_bones = 3;
    for (int32_t rank = 0; rank < match->source.count; rank++) {
        int32_t bone = work->bones[match->source.rest.order[rank]];
        if (bone != MU_NONE && (!match->same_proportions || match->bone_count < fewest_bones)) {
            float scale = mu_matrix_mean_scale(&match->axes[bone]);
            float growth = scale / powf(10, roundf(log10f(scale)));
            return fabsf(logf(growth)) < NEAR_UNIT ? growth : 1;
        }
    }
    return 1;
}

// From the space of the part's node to that of the node that stands for it.
static mu_matrix change_of_space(const rebinder *work, int32_t node) {
    mu_matrix change = mu_matrix_identity();
    if (work->bones[node] != MU_NONE) {
        (void)mu_matrix_invert(&work->match->axes[work->bones[node]], &change);
        change = mu_matrix_linear(&change, work->growth);
    }
    return change;
}

// Adds a node of the part's own, and any above it. The depth of nodes is limited, and so is this recursion.
static int32_t keep_node(rebinder *work, int32_t node) {
    if (node == MU_NONE || work->nodes[node] != MU_NONE) {
        return node == MU_NONE ? MU_NONE : work->nodes[node];
    }
    const mu_node *old = &work->old.nodes.items[node];
    mu_node kept = {.name = old->name, .parent = keep_node(work, old->parent), .rest = old->rest};
    mu_matrix change = old->parent == MU_NONE ? mu_matrix_identity() : change_of_space(work, old->parent);
    mu_matrix identity = mu_matrix_identity();
    if (!mu_matrix_near(&change, &identity, 0)) {
        mu_matrix local = mu_matrix_from_transform(&old->rest);
        local = mu_matrix_multiply(&change, &local);
        kept.rest = mu_matrix_decompose(&local);
    }
    if (MU_LIST_PUSH(&work->view->arena, &work->view->nodes, kept)) {
        work->nodes[node] = (int32_t)work->view->nodes.count - 1;
    }
    return work->nodes[node];
}

// A mesh on a node that is itself one of the body's bones gets a node of its own under that.
static int32_t keep_mesh_node(rebinder *work, int32_t node) {
    if (work->bones[node] == MU_NONE) {
        return keep_node(work, node);
    }
    mu_matrix change = change_of_space(work, node);
    mu_node holder = {
        .name = work->old.nodes.items[node].name, work->bones[node], mu_matrix_decompose(&change)};
    (void)MU_LIST_PUSH(&work->view->arena, &work->view->nodes, holder);
    return (int32_t)work->view->nodes.count - 1;
}

static void rebind_skin(rebinder *work, mu_skin *skin) {
    skin->joints = MU_COPY(&work->view->arena, int32_t, skin->joints, skin->joint_count);
    skin->inverse_binds = MU_COPY(&work->view->arena, mu_matrix, skin->inverse_binds, skin->joint_count);
    for (uint32_t i = 0; !work->view->arena.failed && i < skin->joint_count; i++) {
        mu_matrix change = change_of_space(work, skin->joints[i]);
        skin->inverse_binds[i] = mu_matrix_multiply(&change, &skin->inverse_binds[i]);
        skin->joints[i] = keep_node(work, skin->joints[i]);
    }
}

static void respell_morphs(mu_arena *scratch, mu_model *view, mu_mesh *mesh, const mu_model *body) {
    const mu_mesh old = *mesh;
    mesh->morph_names = MU_COPY(&view->arena, const char *, old.morph_names, old.morph_count);
    for (size_t i = body->levels[0].parts.count; mesh->morph_names && i > 0;
         i--) { // the first mesh has the last word
        const mu_mesh *own = &body->meshes.items[body->levels[0].parts.items[i - 1].mesh];
        const int32_t *matches = mu_match_morphs(scratch, &old, own, body->bone_map, false);
        for (uint32_t morph = 0; matches && morph < old.morph_count; morph++) {
            mesh->morph_names[morph] =
                matches[morph] == MU_NONE ? mesh->morph_names[morph] : own->morph_names[matches[morph]];
        }
    }
}

// Whether the joint lies much nearer to its parent, or further, than the body's does.
static bool is_displaced(const rebinder *work, int32_t node) {
    const mu_rig_match *match = work->match;
    int32_t above = mu_rig_linked_ancestor(&match->source, work->bones, node);
    if (work->bones[node] == MU_NONE || above == MU_NONE || match->same_pose) {
        return false;
    }
    float own =
        mu_length(mu_matrix_vector(&match->space, mu_rig_vector(&match->source, above, node))) * work->growth;
    float other = mu_length(mu_rig_vector(&match->target, work->bones[above], work->bones[node]));
    return fabsf(own - other) > FAR_JOINT * match->target.size;
}

static void warn_of_strays(muster_job *job, mu_arena *scratch, const rebinder *work) {
    const mu_rig_match *match = work->match;
    bool *flags = MU_NEW(scratch, bool, match->source.count);
    for (int pass = 0; flags && pass < 2; pass++) {
        for (int32_t node = 0; node < match->source.count; node++) {
            const mu_rig_node *own = &match->source.nodes[node];
            flags[node] = own->is_joint && !own->holds_mesh && own->weight > 0 &&
                          (pass == 0 ? !follows_body(match, node) : is_displaced(work, node));
        }
        mu_buffer names = mu_buffer_make(scratch);
        if (mu_rig_quote_names(&match->source, flags, &names) > 0 && names.data) {
            mu_warn(job,
                    pass == 0
                        ? "%s: no bone of %s carries these, so their vertices stay behind; pair them with "
                          "--bone-map: %s"
                        : "%s: these bones are far from where %s has them, so the part stretches; refit it "
                          "with wrap --made-for: %s",
                    work->old.path, match->target.model->path, names.data);
        }
    }
}

static void rebind(rebinder *work, mu_arena *scratch, const mu_model *body) {
    const mu_rig_match *match = work->match;
    mu_model *view = work->view;
    for (int32_t node = 0; node < match->source.count; node++) {
        int32_t target = match->targets[node];
        bool is_prop = match->source.nodes[node].holds_mesh && !match->source.nodes[node].is_joint;
        bool is_place =
            target != MU_NONE && (match->target.nodes[target].is_bone ||
                                  mu_rig_linked_ancestor(&match->source, match->targets, node) != MU_NONE ||
                                  match->source.nodes[node].is_joint);
        work->nodes[node] = work->bones[node] =
            is_place && !(is_prop && match->target.nodes[target].holds_mesh) ? target : MU_NONE;
    }
    work->growth = find_growth(work);
    view->nodes.items = MU_COPY(&view->arena, mu_node, body->nodes.items, body->nodes.count);
    view->nodes.count = view->nodes.capacity = view->nodes.items ? body->nodes.count : 0;
    view->level_count = 1;
    view->clips.count = view->other_parts.count = 0;
    for (size_t i = 0; i < view->skins.count; i++) {
        rebind_skin(work, &view->skins.items[i]);
    }
    for (size_t i = 0; i < view->levels[0].parts.count; i++) {
        mu_part *part = &view->levels[0].parts.items[i];
        part->node = keep_mesh_node(work, part->node);
        if (view->meshes.items[part->mesh].morph_count > 0) {
            respell_morphs(scratch, view, &view->meshes.items[part->mesh], body);
        }
    }
}

bool mu_rebind_to_body(muster_job *job, mu_model *view, const mu_model *body) {
    mu_arena scratch = mu_job_arena(job);
    mu_rig_match match;
    rebinder work = {.match = &match,
                     view,
                     *view,
                     MU_NEW(&scratch, int32_t, view->nodes.count),
                     MU_NEW(&scratch, int32_t, view->nodes.count)};
    bool ok = mu_match_even_rigs(job, &scratch, &work.old, body, &match) &&
              mu_check_part_match(job, &scratch, &match);
    if (ok) {
        rebind(&work, &scratch, body);
        warn_of_strays(job, &scratch, &work);
    }
    ok = ok && mu_job_check(job, &scratch) && mu_job_check(job, &view->arena);
    mu_arena_clear(&scratch);
    return ok;
}
