#include "tools/lod/reference.h"

#include "tools/lod/importance.h"
#include "tools/proxy/merge.h"

#define FIRST_FACE_GAIN 5 // a guess, which the meter corrects

bool mu_reference_init(muster_job *job, muster_chain *chain, const muster_lod_options *options,
                       const bool *left_out, mu_reference *reference) {
    *reference = (mu_reference){job, chain, .arena = mu_job_arena(job), .face_gain = FIRST_FACE_GAIN,
                                .fitting_arena = mu_job_arena(job)};
    reference->meter = (mu_picture_meter){&reference->subject, .arena = &reference->arena};
    const mu_part_list *parts = &chain->source->levels[0].parts;
    for (size_t i = 0; i < parts->count; i++) {
        if (!left_out || !left_out[i]) {
            (void)MU_LIST_PUSH(&reference->arena, &reference->level.parts, parts->items[i]);
        }
    }
    bool ok = mu_subject_init(job, &reference->arena, &reference->level, &chain->shaping_frames,
                              &chain->textures, mu_bounds_size(chain->bounds), &reference->subject);
    reference->subject.is_rough = chain->manner.trusts;
    return ok && mu_attention_init(job, &reference->arena, &reference->subject, options, !left_out,
                                   &reference->attention);
}

void mu_reference_clear(mu_reference *reference) {
    for (int kind = 0; kind < MU_BASE_KINDS; kind++) {
        mu_simplifier_destroy(reference->full_bases[kind].simplifier);
        mu_simplifier_destroy(reference->coarse_bases[kind].simplifier);
    }
    mu_arena_clear(&reference->fitting_arena);
    mu_arena_clear(&reference->arena);
    *reference = (mu_reference){0};
}

const mu_visibility *mu_reference_visibility(mu_reference *reference) {
    bool ok = reference->visibility.seen ||
              mu_find_visibility(reference->job, &reference->arena, &reference->subject, MU_SEARCH_SHOTS,
                                 MU_SEARCH_SIZE / (reference->chain->manner.quick ? 2.0F : 1),
                                 &reference->visibility);
    return ok ? &reference->visibility : NULL;
}

const mu_material_probe *mu_reference_probe(mu_reference *reference) {
    const mu_visibility *visibility = mu_reference_visibility(reference);
    bool ok = visibility &&
              (reference->probe.subject ||
               mu_material_probe_init(reference->job, &reference->arena, &reference->subject,
                                      &reference->chain->textures, visibility->seen, &reference->probe));
    return ok ? &reference->probe : NULL;
}

const mu_level *mu_reference_merged(mu_reference *reference, float size) {
    mu_merge_options options = {reference->chain->moving_nodes,
                                MU_LEAST_MORPH_PIXELS * reference->subject.size / size};
    mu_part part;
    bool ok = reference->merged.parts.count > 0 ||
              (mu_merge_parts(reference->job, reference->chain->animated, &reference->subject.rest, options,
                              &part) &&
               (MU_LIST_PUSH(&reference->arena, &reference->merged.parts, part) ||
                mu_fail_memory(&reference->job->error)));
    return ok ? &reference->merged : NULL;
}

const mu_picture_set *mu_reference_fitting_pictures(mu_reference *reference, float size, uint32_t count) {
    if (reference->fitting.size == size && reference->fitting.count == count) {
        return &reference->fitting;
    }
    mu_arena_clear(&reference->fitting_arena);
    bool ok = mu_subject_photograph(reference->job, &reference->fitting_arena, &reference->subject,
                                    MU_SHOTS_TO_FIT, count, size, &reference->fitting);
    return ok ? &reference->fitting : NULL;
}

const bool *mu_reference_counted(mu_reference *reference, bool seen_alone) {
    const mu_model *source = reference->chain->source;
    const mu_visibility *visibility = seen_alone ? mu_reference_visibility(reference) : NULL;
    bool *counted =
        MU_NEW(&reference->chain->arena, bool, mu_level_triangle_count(source, &source->levels[0]));
    if ((seen_alone && !visibility) || !mu_job_check(reference->job, &reference->chain->arena)) {
        return NULL;
    }
    const mu_part_list *all = &source->levels[0].parts;
    const mu_part_list *own = &reference->level.parts;
    for (size_t i = 0, kept = 0, to = 0, from = 0; i < all->count; i++) {
        size_t count = mu_level_triangle_count(source, &(mu_level){.parts = {&all->items[i], 1, 1}});
        bool is_kept = kept < own->count && own->items[kept].node == all->items[i].node &&
                       own->items[kept].mesh == all->items[i].mesh;
        for (size_t triangle = 0; is_kept && triangle < count; triangle++, from++) {
            counted[to + triangle] = !visibility || visibility->seen[from];
        }
        to += count;
        kept += is_kept;
    }
    return counted;
}
