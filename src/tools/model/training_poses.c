#include "tools/model/training_poses.h"

#include "base/random.h"
#include "tools/model/posed_mesh.h"

enum {
    SAMPLES_PER_SECOND = 30,
    MOST_CANDIDATES = 4096, // beyond two per clip
    FURTHER_FRAMES = 192,
    LEAST_MEASURING = 128,
    LEAST_TRAINING = 16, // so that a few distinct poses still outweigh the rest pose
    SKETCH_SIZE = 128
};

#define SAME_POSE 1e-8F // squared distance between sketches
// A morph that moves a vertex by a twentieth of the body counts like a large bone's turn.
#define MORPH_GAIN 20
#define MORPH_WEIGHT 1.5F
#define SHIFT_GAIN 10     // a joint that slides by a tenth of the body counts like a turn of a radian
#define LARGEST_FEATURE 4 // a bone that is thrown away or scaled to nothing is one pose, not many
#define GOLDEN_FRACTION 0.6180339887 // its multiples spread most evenly between 0 and 1

// A count sketch of a pose's features: each is added to one slot with a fixed random sign. That keeps
// distances to about a tenth, at a cost that does not grow with the skeleton.
typedef struct sketch {
    float slots[SKETCH_SIZE];
} sketch;

// A bone that moves vertices, and the nearest such bone above it.
typedef struct bone_link {
    int32_t node;
    int32_t neighbour;
    float weight;
    mu_vec3 joint; // at rest
} bone_link;

typedef struct sketcher {
    mu_posed_mesh mesh;
    mu_matrix *rest_inverses; // per node
    MU_LIST(bone_link) links;
    float *morph_scales; // each submesh's morphs in turn
    float size;
} sketcher;

// Adds up each node's part of the surface, and returns the total.
static float add_areas(const mu_surface *surface, const mu_vec3 *positions, float *areas) {
    float total = 0;
    for (size_t corner = 0; corner < 3 * (size_t)surface->triangle_count; corner++) {
        const uint32_t *triangle = surface->indices + corner / 3 * 3;
        float area = mu_length(
            mu_triangle_normal(positions[triangle[0]], positions[triangle[1]], positions[triangle[2]]));
        size_t first = (size_t)surface->indices[corner] * surface->influence_count;
        for (size_t i = first; i < first + surface->influence_count; i++) {
            areas[surface->bones[surface->vertex_bones[i]].node] += area * surface->vertex_weights[i];
        }
        total += area;
    }
    return total;
}

// Small bones count for less than large ones, but for more than their area, or a hand's many
// joints would either choose every pose or none.
static void find_links(sketcher *work, mu_arena *arena, const float *areas, float total_area) {
    const mu_model *model = work->mesh.pose.model;
    int32_t first_root = MU_NONE;
    for (size_t i = 0; i < model->nodes.count; i++) {
        int32_t node = work->mesh.pose.order[i];
        mu_matrix_invert(&work->mesh.pose.worlds[node], &work->rest_inverses[node]);
        if (!(areas[node] > 0)) {
            continue;
        }
        int32_t above = model->nodes.items[node].parent;
        while (above != MU_NONE && !(areas[above] > 0)) {
            above = model->nodes.items[above].parent;
        }
        first_root = first_root == MU_NONE ? node : first_root;
        bone_link made = {node, above == MU_NONE ? first_root : above, sqrtf(sqrtf(areas[node] / total_area)),
                          mu_matrix_column(&work->mesh.pose.worlds[node], 3)};
        (void)MU_LIST_PUSH(arena, &work->links, made);
    }
}

static void find_morph_scales(sketcher *work) {
    float *scale = work->morph_scales;
    for (uint32_t i = 0; i < work->mesh.surface.submesh_count; i++) {
        const mu_submesh *submesh = &work->mesh.surface.submeshes[i];
        mu_matrix to_world =
            mu_surface_vertex_matrix(&work->mesh.surface, work->mesh.palette, submesh->first_vertex);
        for (uint32_t morph = 0; morph < submesh->morph_count; morph++) {
            const mu_vec3 *offsets = submesh->primitive->morphs[morph].positions;
            float longest = 0;
            for (uint32_t vertex = 0; offsets && vertex < submesh->primitive->vertex_count; vertex++) {
                longest = fmaxf(longest, mu_length(mu_matrix_vector(&to_world, offsets[vertex])));
            }
            *scale++ = MORPH_WEIGHT * sqrtf(fminf(MORPH_GAIN * longest / work->size, 1));
        }
    }
}

static bool sketcher_init(muster_job *job, mu_arena *arena, const mu_model *model, sketcher *work) {
    if (!mu_posed_mesh_init(job, arena, model, &model->levels[0], MU_WITH_ALL_SHOWN, &work->mesh)) {
        return false;
    }
    size_t morph_count = 0;
    for (uint32_t i = 0; i < work->mesh.surface.submesh_count; i++) {
        morph_count += work->mesh.surface.submeshes[i].morph_count;
    }
    float *areas = MU_NEW(arena, float, model->nodes.count);
    work->rest_inverses = MU_NEW(arena, mu_matrix, model->nodes.count);
    work->morph_scales = MU_NEW(arena, float, morph_count);
    if (!mu_job_check(job, arena)) {
        return false;
    }
    work->size = fmaxf(mu_bounds_size(mu_posed_mesh_bounds(&work->mesh)), 1e-9F);
    float total_area = add_areas(&work->mesh.surface, work->mesh.positions, areas);
    find_links(work, arena, areas, total_area);
    find_morph_scales(work);
    return mu_job_check(job, arena);
}

static void add_feature(sketch *to, mu_random *slots, float value) {
    uint32_t random = mu_random_next(slots);
    value = mu_clamp(value, -LARGEST_FEATURE, LARGEST_FEATURE);
    to->slots[random % SKETCH_SIZE] += random >> 31 ? value : -value;
}

static void add_vector(sketch *to, mu_random *slots, mu_vec3 vector, float weight) {
    add_feature(to, slots, vector.x * weight);
    add_feature(to, slots, vector.y * weight);
    add_feature(to, slots, vector.z * weight);
}

static void make_sketch(sketcher *work, mu_moment moment, sketch *to) {
    mu_random slots = {0};
    mu_pose_sample(&work->mesh.pose, moment);
    for (size_t i = 0; i < work->links.count; i++) {
        const bone_link *bone = &work->links.items[i];
        mu_matrix own =
            mu_matrix_multiply(&work->mesh.pose.worlds[bone->node], &work->rest_inverses[bone->node]);
        mu_matrix above = mu_matrix_multiply(&work->mesh.pose.worlds[bone->neighbour],
                                             &work->rest_inverses[bone->neighbour]);
        mu_matrix undo;
        mu_matrix_invert(&above, &undo);
        mu_matrix relative = mu_matrix_multiply(&undo, &own);
        for (int column = 0; column < 3; column++) {
            add_vector(to, &slots, mu_matrix_column(&relative, column), bone->weight);
        }
        mu_vec3 shift = mu_sub(mu_matrix_point(&relative, bone->joint), bone->joint);
        add_vector(to, &slots, shift, bone->weight * SHIFT_GAIN / work->size);
    }
    const float *scale = work->morph_scales;
    for (uint32_t i = 0; i < work->mesh.surface.submesh_count; i++) {
        const mu_submesh *submesh = &work->mesh.surface.submeshes[i];
        for (uint32_t morph = 0; morph < submesh->morph_count; morph++) {
            add_feature(to, &slots, *scale++ * mu_pose_morph_weight(&work->mesh.pose, &submesh->part, morph));
        }
    }
}

// Eight separate sums let the compiler use vectors.
static float squared_distance(const sketch *a, const sketch *b) {
    float sums[8] = {0};
    for (size_t first = 0; first < SKETCH_SIZE; first += 8) {
        for (size_t i = 0; i < 8; i++) {
            float difference = a->slots[first + i] - b->slots[first + i];
            sums[i] += difference * difference;
        }
    }
    return ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
}

static float duration_of(const mu_clip *clip) {
    return clip->end - clip->start;
}

// The rest pose, then every clip from end to end.
static mu_moments list_candidates(mu_arena *arena, const mu_model *model) {
    double seconds = 0;
    for (size_t clip = 0; clip < model->clips.count; clip++) {
        seconds += duration_of(&model->clips.items[clip]);
    }
    double rate = fmin(SAMPLES_PER_SECOND, MOST_CANDIDATES / fmax(seconds, 1e-9));
    mu_moments all = {MU_NEW(arena, mu_moment, MOST_CANDIDATES + 2 * model->clips.count + 2), 0};
    if (!all.items) {
        return all;
    }
    all.items[all.count++] = MU_REST;
    for (size_t clip = 0; clip < model->clips.count; clip++) {
        float duration = duration_of(&model->clips.items[clip]);
        uint32_t steps = (uint32_t)fmin(ceil(duration * rate), MOST_CANDIDATES);
        for (uint32_t step = 0; step <= steps; step++) {
            all.items[all.count++] = (mu_moment){(int32_t)clip, step ? duration * step / steps : 0};
        }
    }
    return all;
}

// Farthest-point sampling from the rest pose, until only repeats are left. `gaps` is scratch.
static void take_farthest(mu_moments candidates, const sketch *sketches, float *gaps, uint32_t most,
                          mu_moments *taken) {
    for (uint32_t latest = 0; taken->count < most;) {
        taken->items[taken->count++] = candidates.items[latest];
        uint32_t farthest = 0;
        for (uint32_t i = 0; i < candidates.count; i++) {
            float gap = squared_distance(&sketches[i], &sketches[latest]);
            gaps[i] = latest == 0 || gap < gaps[i] ? gap : gaps[i];
            farthest = gaps[i] > gaps[farthest] ? i : farthest;
        }
        if (!(gaps[farthest] > SAME_POSE)) {
            return;
        }
        latest = farthest;
    }
}

// The times are offset by an irrational fraction of a step, so they fall between the candidates.
static mu_moments list_measuring(mu_arena *arena, const mu_model *model) {
    uint32_t clip_count = (uint32_t)model->clips.count;
    uint32_t each = clip_count ? (LEAST_MEASURING + clip_count - 1) / clip_count : 0;
    mu_moments all = {MU_NEW(arena, mu_moment, (size_t)each * clip_count + 1), 0};
    for (uint32_t clip = 0; all.items && clip < clip_count; clip++) {
        float step = duration_of(&model->clips.items[clip]) / (float)each;
        float offset = 0.25F + 0.5F * (float)fmod((clip + 1) * GOLDEN_FRACTION, 1);
        for (uint32_t i = 0; i < each; i++) {
            all.items[all.count++] = (mu_moment){(int32_t)clip, ((float)i + offset) * step};
        }
    }
    if (all.items && clip_count == 0) {
        all.items[all.count++] = MU_REST;
    }
    return all;
}

static bool choose(muster_job *job, mu_arena *scratch, const mu_model *model, uint32_t most_training,
                   mu_frames *frames) {
    sketcher work = {0};
    mu_moments candidates = list_candidates(scratch, model);
    sketch *sketches = MU_NEW(scratch, sketch, candidates.count);
    float *gaps = MU_NEW(scratch, float, candidates.count);
    if (!sketcher_init(job, scratch, model, &work)) {
        return false;
    }
    for (uint32_t i = 0; i < candidates.count; i++) {
        make_sketch(&work, candidates.items[i], &sketches[i]);
    }
    mu_moments *training = &frames->training;
    take_farthest(candidates, sketches, gaps, most_training + FURTHER_FRAMES, training);
    uint32_t least = MU_MIN(LEAST_TRAINING, most_training);
    for (uint32_t distinct = training->count; distinct > 1 && training->count < least; training->count++) {
        training->items[training->count] = training->items[1 + (training->count - 1) % (distinct - 1)];
    }
    uint32_t count = MU_MIN(training->count, most_training);
    frames->further = (mu_moments){training->items + count, training->count - count};
    training->count = count;
    return true;
}

bool mu_frames_choose(muster_job *job, mu_arena *arena, const mu_model *model, uint32_t most_training,
                      mu_frames *frames) {
    *frames = (mu_frames){.measuring = list_measuring(arena, model)};
    frames->training.items = MU_NEW(arena, mu_moment, most_training + FURTHER_FRAMES);
    mu_arena scratch = mu_job_arena(job);
    bool ok = mu_job_check(job, arena) && choose(job, &scratch, model, most_training, frames);
    mu_arena_clear(&scratch);
    return ok;
}
