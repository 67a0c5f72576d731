// Telling the artist when a garment is a poor candidate for wrapping, and what would serve better.
#include "tools/garment/quality.h"

// In body sizes.
#define MISPLACED_DISTANCE 0.25F // a median distance that means that it was not modelled over this body
#define LOOSE_DISTANCE 0.06F     // cloth further than this would swing by itself
#define TORN_GROWTH 0.08F        // an edge that grows by this much shows as a tear
#define SMALL_SIZE 0.35F         // the most that an item for a socket measures

#define RIGID_SHARE 0.98F // of all its weight, on one joint
#define STIFF_SHARE 0.7F  // enough for something that stands off from the body
#define POKED_SHARE 0.1F  // of the covered skin; less is usual at the joints

static int32_t strongest_node(const mu_surface *fitted, float *sums, float *share) {
    uint32_t strongest = 0;
    for (size_t i = 0; i < (size_t)fitted->vertex_count * fitted->influence_count; i++) {
        sums[fitted->vertex_bones[i]] += fitted->vertex_weights[i];
        strongest = sums[fitted->vertex_bones[i]] > sums[strongest] ? fitted->vertex_bones[i] : strongest;
    }
    *share = sums[strongest] / (float)fitted->vertex_count;
    return fitted->bones[strongest].node;
}

static void warn_of_motion(const mu_garment_fit *fit, const mu_form_quality *live) {
    const char *path = fit->garment->path;
    if (live->growth.value > TORN_GROWTH * fit->body.size) {
        mu_warn(fit->job,
                "%s: an edge grows by %ld mm in motion; where the garment spans two limbs, give it more "
                "edges, a slit, or a cloth simulation",
                path, lroundf(1000 * live->growth.value));
    }
    if (live->poke_share > POKED_SHARE) {
        mu_warn(fit->job,
                "%s: %ld%% of the skin under it pokes through in motion; loosen it, or remove that skin with "
                "'muster dress'",
                path, lroundf(100 * live->poke_share));
    }
}

bool mu_garment_warn(mu_garment_fit *fit, mu_garment_quality *quality) {
    float *sums = MU_NEW(&fit->arena, float, quality->fitted.surface.bone_count);
    if (!sums) {
        return mu_fail_memory(&fit->job->error);
    }
    const char *path = fit->garment->path;
    float size = fit->body.size;
    float share;
    int32_t node = strongest_node(&quality->fitted.surface, sums, &share);
    bool is_item = fit->body_model->skins.count > 0 &&
                   mu_bounds_size(mu_posed_mesh_bounds(&fit->binding.rest)) < SMALL_SIZE * size;
    bool is_loose = quality->distance_p95 > LOOSE_DISTANCE * size;
    quality->socket_node = is_item && share > (is_loose ? STIFF_SHARE : RIGID_SHARE) ? node : MU_NONE;
    if (quality->distance_median > MISPLACED_DISTANCE * size) {
        quality->socket_node = MU_NONE;
        mu_warn(
            fit->job,
            "%s is a poor candidate: it lies about %ld mm from the body; model it over the body's rest or "
            "bind pose, in metres with Y up, or name its own body with --made-for",
            path, lroundf(1000 * quality->distance_median));
    } else if (is_loose && quality->socket_node != MU_NONE) {
        mu_warn(
            fit->job,
            "%s is a poor candidate: parts of it are up to %ld mm from the body; if it is rigid, put it on "
            "a socket of '%s', and if it should swing, simulate it",
            path, lroundf(1000 * quality->distance_max), fit->garment->nodes.items[node].name);
    } else if (is_loose) {
        mu_warn(
            fit->job,
            "%s hangs loose: parts of it are up to %ld mm from the body, and will follow the limbs without "
            "swinging; give those parts bones or a cloth simulation if they should",
            path, lroundf(1000 * quality->distance_max));
    } else {
        warn_of_motion(fit, &quality->forms[MU_FORM_LIVE]);
    }
    return true;
}
