// Finding a humanoid's limbs with no help from names. It stands with Y up: its lowest bones are feet, its
// outermost ones hands, and its highest one is on the head.
#include "tools/rig/humanoid.h"
#include "tools/rig/rotation.h"

#define MAX_PATH 32
#define OFF_CENTRE 0.015F           // of the height: a bone any nearer to the middle is on no side
#define ALONG_LEG MU_DEGREES(32.0F) // a bone that points further from the leg's line is a hip or a foot
#define SHORT_BONE 0.05F            // of a limb
#define ARM_SHARE 0.7F              // of the way from the chest to a fingertip, for the two long bones

typedef struct figure {
    const mu_rig *rig;
    mu_vec3 across; // to the left, if it faces as glTF says
    float centre;   // along it
    float height;
} figure;

typedef struct path {
    int32_t nodes[MAX_PATH];
    mu_vec3 points[MAX_PATH];
    int count;
} path;

// Controls and pole targets move nothing, and would pass for hands and feet.
static bool is_in_body(const mu_rig *rig, int32_t node) {
    const mu_rig_node *own = &rig->nodes[node];
    return own->is_bone && (!rig->has_bind || own->subtree_weight > 0) && mu_rig_parent(rig, node) != MU_NONE;
}

static figure measure_figure(const mu_rig *rig) {
    mu_bounds bounds = mu_bounds_empty();
    for (int32_t node = 0; node < rig->count; node++) {
        bounds = is_in_body(rig, node) ? mu_bounds_include(bounds, mu_rig_position(rig, node)) : bounds;
    }
    mu_vec3 extent = mu_sub(bounds.max, bounds.min);
    mu_vec3 across = extent.z > 1.5F * extent.x ? mu_v3(0, 0, 1) : mu_v3(1, 0, 0);
    return (figure){rig, across, mu_dot(mu_bounds_centre(bounds), across), extent.y};
}

// The bone furthest along `direction`, on one side if `side` is not 0, and not under `apart`.
static int32_t find_extreme(const figure *body, mu_vec3 direction, float side, int32_t apart) {
    int32_t best = MU_NONE;
    float furthest = -INFINITY;
    for (int32_t node = 0; node < body->rig->count; node++) {
        mu_vec3 position = mu_rig_position(body->rig, node);
        bool is_on_side =
            side == 0 || side * (mu_dot(position, body->across) - body->centre) > OFF_CENTRE * body->height;
        if (is_in_body(body->rig, node) && is_on_side && mu_dot(position, direction) > furthest &&
            (apart == MU_NONE || !mu_rig_contains(body->rig, apart, node))) {
            furthest = mu_dot(position, direction);
            best = node;
        }
    }
    return best;
}

// From below `top` down to `tip`. Empty if it is too long.
static path make_path(const mu_rig *rig, int32_t top, int32_t tip) {
    path made = {0};
    int count = 0;
    for (int32_t node = tip; node != top; node = mu_rig_parent(rig, node)) {
        count++;
    }
    made.count = count = count <= MAX_PATH ? count : 0;
    for (int32_t node = tip; count > 0; node = mu_rig_parent(rig, node)) {
        made.nodes[--count] = node;
        made.points[count] = mu_rig_position(rig, node);
    }
    return made;
}

static float span(const path *limb, int from, int to) {
    return mu_distance(limb->points[from], limb->points[to]);
}

static float imbalance(const path *limb, int top, int middle, int end) {
    return fabsf(logf(span(limb, top, middle) / span(limb, middle, end)));
}

// The leg is the run of bones that point down it, and the knee is the joint that halves it best.
static void find_leg(const path *limb, int32_t *bones) {
    int top = -1;
    int end = -1;
    for (int i = 0; i + 1 < limb->count; i++) {
        mu_vec3 line = mu_sub(limb->points[limb->count - 1], limb->points[0]);
        mu_vec3 bone = mu_sub(limb->points[i + 1], limb->points[i]);
        if (mu_length(bone) > SHORT_BONE * mu_length(line) &&
            mu_angle_between(bone, mu_v3(0, -1, 0)) < ALONG_LEG) {
            top = top < 0 ? i : top;
            end = i + 1;
        }
    }
    float least = INFINITY;
    for (int knee = top + 1; knee < end; knee++) {
        if (imbalance(limb, top, knee, end) < least) {
            least = imbalance(limb, top, knee, end);
            bones[MU_UPPER_LEG] = limb->nodes[top];
            bones[MU_LOWER_LEG] = limb->nodes[knee];
            bones[MU_FOOT] = limb->nodes[end];
        }
    }
}

static int count_chains(const mu_rig *rig, int32_t node) {
    int count = 0;
    for (int32_t child = rig->nodes[node].first_child; child != MU_NONE;
         child = rig->nodes[child].next_sibling) {
        count += rig->nodes[child].is_bone && mu_rig_main_child(rig, child) != MU_NONE;
    }
    return count;
}

// The wrist is where fingers branch, if they do. The two long bones are of about one length.
static void find_arm(const mu_rig *rig, const path *limb, int32_t *bones) {
    int branch = -1;
    for (int i = limb->count - 1; i >= 2; i--) {
        branch = count_chains(rig, limb->nodes[i]) > (branch < 0 ? 1 : 2) ? i : branch;
    }
    float least = INFINITY;
    for (int end = 2; end < limb->count; end++) {
        for (int elbow = 1; (branch < 0 || end == branch) && elbow < end; elbow++) {
            for (int top = 0; top < elbow; top++) {
                float share =
                    (span(limb, top, elbow) + span(limb, elbow, end)) / span(limb, 0, limb->count - 1);
                float cost = imbalance(limb, top, elbow, end) + fabsf(share - ARM_SHARE);
                if (cost < least) {
                    least = cost;
                    bones[MU_UPPER_ARM] = limb->nodes[top];
                    bones[MU_LOWER_ARM] = limb->nodes[elbow];
                    bones[MU_HAND] = limb->nodes[end];
                }
            }
        }
    }
}

// The bone of the path that moves most of the mesh; with no mesh, the one after the neck.
static int32_t find_head(const mu_rig *rig, const path *neck) {
    int32_t head = neck->count > 0 ? neck->nodes[MU_MIN(1, neck->count - 1)] : MU_NONE;
    for (int i = 0; i < neck->count; i++) {
        float weight = rig->nodes[neck->nodes[i]].weight;
        head = weight > 0 && weight >= rig->nodes[head].weight ? neck->nodes[i] : head;
    }
    return head;
}

static void find_limbs(mu_humanoid *humanoid, const figure *body) {
    const mu_rig *rig = body->rig;
    const float signs[2] = {1, -1};
    int32_t feet[2];
    int32_t hands[2];
    for (int side = 0; side < 2; side++) {
        feet[side] = find_extreme(body, mu_v3(0, -1, 0), signs[side], MU_NONE);
    }
    if (feet[0] == MU_NONE || feet[1] == MU_NONE) {
        return;
    }
    for (int side = 0; side < 2; side++) {
        path leg = make_path(rig, mu_rig_common_ancestor(rig, feet[0], feet[1]), feet[side]);
        find_leg(&leg, humanoid->sides[side]);
        hands[side] = find_extreme(body, mu_scale(body->across, signs[side]), signs[side],
                                   humanoid->sides[side][MU_UPPER_LEG]);
    }
    if (hands[0] == MU_NONE || hands[1] == MU_NONE) {
        return;
    }
    int32_t chest = mu_rig_common_ancestor(rig, hands[0], hands[1]);
    if (mu_rig_contains(rig, chest, feet[0])) { // a skirt, or a creature with more legs
        return;
    }
    for (int side = 0; side < 2; side++) {
        path arm = make_path(rig, chest, hands[side]);
        find_arm(rig, &arm, humanoid->sides[side]);
    }
    int32_t crown = find_extreme(body, mu_v3(0, 1, 0), 0, MU_NONE);
    if (mu_rig_contains(rig, chest, crown) && mu_rig_common_ancestor(rig, crown, hands[0]) == chest &&
        mu_rig_common_ancestor(rig, crown, hands[1]) == chest) {
        path neck = make_path(rig, chest, crown);
        humanoid->head = find_head(rig, &neck);
    }
}

void mu_humanoid_limbs_by_shape(mu_humanoid *humanoid, const mu_rig *rig) {
    figure body = measure_figure(rig);
    find_limbs(humanoid, &body);
}
