// How well garments follow a body, on every frame of its clips: the figures of docs/figures.md.
//
//     wrap_quality BODY GARMENT...
//
// A file of the same name in a folder `reference` beside a garment is what its distance is measured from.
#include "tools/garment/quality.h"
#include "tools/support/path.h"
#include "tools/support/platform.h"

#define FRAME_RATE 30.0F

static mu_moments every_frame(mu_arena *arena, const mu_model *body) {
    MU_LIST(mu_moment) moments = {0};
    (void)MU_LIST_PUSH(arena, &moments, MU_REST);
    for (int32_t clip = 0; clip < (int32_t)body->clips.count; clip++) {
        float duration = body->clips.items[clip].end - body->clips.items[clip].start;
        for (long frame = 0; frame <= lroundf(duration * FRAME_RATE); frame++) {
            (void)MU_LIST_PUSH(arena, &moments, (mu_moment){clip, (float)frame / FRAME_RATE});
        }
    }
    return (mu_moments){moments.items, (uint32_t)moments.count};
}

// It has the body's nodes, and borrows its clips.
static mu_model *load_reference(muster_job *job, const mu_model *body, const char *path) {
    mu_arena *arena = &job->arena;
    const char *reference =
        mu_arena_format(arena, "%s/reference/%s", mu_path_folder(arena, path), mu_path_name(path));
    bool exists = reference && mu_platform_examine(reference, NULL) == MU_PATH_FILE;
    mu_model *loaded = exists ? muster_model_load(job, reference, NULL) : NULL;
    if (!loaded || loaded->nodes.count != body->nodes.count) {
        muster_model_destroy(loaded);
        return NULL;
    }
    loaded->clips.items = body->clips.items;
    loaded->clips.count = body->clips.count;
    return loaded;
}

static void print_row(const char *path, const mu_garment_fit *fit, const mu_garment_quality *quality) {
    const mu_binding *binding = &fit->binding.packed;
    printf("%-26s %5.2f %5.1f ", mu_path_name(path), fit->binding_seconds,
           (double)mu_binding_bytes(binding) / binding->vertex_count);
    const mu_form_quality *forms[] = {&quality->forms[MU_FORM_PLAIN], &quality->forms[MU_FORM_LIVE],
                                      &quality->forms[MU_FORM_FITTED]};
    printf("| %6.1f %6.1f %6.1f ", 1000 * forms[0]->growth.value, 1000 * forms[1]->growth.value,
           1000 * forms[2]->growth.value);
    printf("| %6.2f %6.2f %6.2f ", 100 * forms[0]->poke_share, 100 * forms[1]->poke_share,
           100 * forms[2]->poke_share);
    printf("| %6.2f %6.2f %6.2f\n", 1000 * forms[0]->reference_rms, 1000 * forms[1]->reference_rms,
           1000 * forms[2]->reference_rms);
}

static bool measure(muster_job *job, const mu_model *body, const char *path) {
    mu_model *garment = muster_model_load(job, path, NULL);
    if (!garment) {
        return false;
    }
    mu_model *reference = load_reference(job, body, path);
    mu_garment_quality_request request = {every_frame(&job->arena, body), 2, reference};
    mu_garment_fit fit;
    mu_garment_quality quality;
    bool ok =
        mu_garment_fit_init(job, body, garment, NULL, &fit) && mu_garment_measure(&fit, &request, &quality);
    if (ok) {
        print_row(path, &fit, &quality);
    }
    mu_garment_fit_release(&fit);
    muster_model_destroy(reference);
    muster_model_destroy(garment);
    return ok;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("Usage: wrap_quality BODY GARMENT...\n", stderr);
        return 2;
    }
    muster_job *job = muster_job_create(NULL, NULL);
    if (!job) {
        return 1;
    }
    mu_model *body = muster_model_load(job, argv[1], NULL);
    bool ok = body != NULL;
    printf("%-26s %5s %5s | %-20s | %-20s | %s\n", "", "bind", "bytes", "edge growth, mm", "poke-through, %",
           "RMS distance, mm");
    printf("%-26s %5s %5s |  plain   live fitted |  plain   live fitted |  plain   live fitted\n", "", "s",
           "");
    for (int i = 2; ok && i < argc; i++) {
        ok = measure(job, body, argv[i]);
    }
    if (!ok) {
        fprintf(stderr, "error: %s\n", muster_job_error(job)->message);
    }
    muster_model_destroy(body);
    muster_job_destroy(job);
    return !ok;
}
