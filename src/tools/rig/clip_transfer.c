#include "tools/rig/clip_transfer.h"

#include "tools/rig/armature.h"
#include "tools/rig/carry_keys.h"
#include "tools/rig/morph_keys.h"
#include "tools/rig/retarget.h"
#include "tools/support/text.h"

typedef struct transfer {
    mu_rig_match match;
    mu_model *model;
    mu_key_carrier *carrier; // one of these two is NULL
    mu_retargeter *retargeter;
    bool *reaches; // per source node: it, or a node under it, has a match
    const char *lost_morph;
} transfer;

static bool *find_reaching(mu_arena *arena, const mu_rig_match *match) {
    bool *reaches = MU_NEW(arena, bool, match->source.count);
    for (int32_t rank = match->source.count - 1; reaches && rank >= 0; rank--) {
        int32_t node = match->source.rest.order[rank];
        reaches[node] |= match->targets[node] != MU_NONE;
        if (reaches[node] && mu_rig_parent(&match->source, node) != MU_NONE) {
            reaches[mu_rig_parent(&match->source, node)] = true;
        }
    }
    return reaches;
}

// What exporters add to mark the end of a bone or a footprint.
static bool is_marker(const mu_rig *rig, int32_t node) {
    static const char *const patterns[] = {"*nub", "*_end", "*_leaf*", "*footsteps"};
    bool fits = false;
    for (size_t i = 0; i < MU_COUNT(patterns); i++) {
        fits |= mu_text_matches(mu_rig_name(rig, node), patterns[i]);
    }
    return fits && !(rig->nodes[node].subtree_weight > 0);
}

// Per source node: whether it moves and the target will not show it. Motion above the skeleton is carried
// down into it. Cameras, lights and the like stand apart from the skeleton, and are no loss.
static bool *find_lost(mu_arena *arena, const mu_rig_match *match) {
    const bool *reaches = find_reaching(arena, match);
    bool *lost = MU_NEW(arena, bool, match->source.count);
    for (int32_t node = 0; !arena->failed && node < match->source.count; node++) {
        const mu_rig_node *own = &match->source.nodes[node];
        bool is_inside = mu_rig_linked_ancestor(&match->source, match->targets, node) != MU_NONE;
        bool is_scenery = own->first_child == MU_NONE && mu_rig_parent(&match->source, node) == MU_NONE;
        lost[node] = own->moves && match->reasons[node] <= MU_AMBIGUOUS && !is_scenery &&
                     !is_marker(&match->source, node) && (is_inside || !reaches[node]);
    }
    return lost;
}

static bool matches_most(const mu_rig *rig, const int32_t *counterparts) {
    int excess = 0;
    for (int32_t node = 0; node < rig->count; node++) {
        excess += !rig->nodes[node].is_bone ? 0 : counterparts[node] != MU_NONE ? 1 : -1;
    }
    return excess > 0;
}

bool mu_check_clip_match(muster_job *job, mu_arena *scratch, const mu_rig_match *match) {
    const bool *lost = find_lost(scratch, match);
    if (!mu_job_check(job, scratch) || mu_needs_retargeting(match)) {
        return !scratch->failed;
    }
    mu_buffer names = mu_buffer_make(scratch);
    size_t count = mu_rig_quote_names(&match->source, lost, &names);
    if (!mu_job_check(job, scratch) || !mu_match_check_ambiguity(job, match, lost)) {
        return false;
    }
    const char *source = match->source.model->path;
    const char *target = match->target.model->path;
    if (count > 0 && !matches_most(&match->source, match->targets) &&
        !matches_most(&match->target, match->sources)) {
        return MU_JOB_FAIL(
            job, MUSTER_ERROR_DATA,
            "%s: hardly matches %s, and the two are not both humanoids; export it from the same rig, "
            "or pair the bones with --bone-map. Nothing matches %zu of its animated bones: %s",
            source, target, count, names.data);
    }
    return !mu_match_is_misshapen(match) ||
           MU_JOB_FAIL(
               job, MUSTER_ERROR_DATA,
               "%s: shares names with %s, but %u of those %u bones are of quite another length; export it "
               "from the same rig, or pair the bones with --bone-map",
               source, target, match->misfit_count, match->bone_count);
}

static bool moves_bones(const transfer *work, const mu_clip *clip) {
    bool moves = false;
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        moves |= clip->channels[i].target != MU_MORPH_WEIGHTS && work->reaches[clip->channels[i].node];
    }
    return moves;
}

static bool transfer_clip(muster_job *job, transfer *work, int32_t index) {
    const mu_clip *clip = &work->match.source.model->clips.items[index];
    mu_arena *arena = &work->model->arena;
    mu_channel_list channels = {0};
    bool ok = !moves_bones(work, clip) ||
              (work->retargeter ? mu_retarget(job, work->retargeter, index, arena, &channels)
                                : mu_carry_keys(job, work->carrier, index, arena, &channels));
    mu_rescale_keys(work->match.target.model, work->model, channels.items, channels.count, arena);
    if (!ok || !mu_carry_morph_keys(job, &work->match, clip, arena, &channels, &work->lost_morph) ||
        !mu_job_check(job, arena)) {
        return false;
    }
    if (channels.count > 0) {
        mu_clip copy = {mu_arena_string(arena, clip->name), .channels = channels.items,
                        .channel_count = (uint32_t)channels.count};
        mu_clip_update_range(&copy);
        (void)MU_LIST_PUSH(arena, &work->model->clips, copy);
    }
    return mu_job_check(job, arena);
}

// Between two humanoids, helper bones and fingers that one lacks are to be expected.
static void warn_of_losses(muster_job *job, mu_arena *scratch, const transfer *work) {
    const mu_rig_match *match = &work->match;
    const char *source = match->source.model->path;
    const bool *lost = work->carrier ? find_lost(scratch, match) : NULL;
    mu_buffer names = mu_buffer_make(scratch);
    size_t count = lost ? mu_rig_quote_names(&match->source, lost, &names) : 0;
    if (names.data) {
        mu_warn(job, "%s: nothing in %s matches %zu of its animated bones, whose motion is left out: %s",
                source, work->model->path, count, names.data);
    }
    if (work->carrier && match->guessed != MU_NONE) {
        mu_warn(
            job,
            "%s: has no skin to show how its bones were bound, so the axes of '%s' are inferred; export it "
            "with its mesh if that bone or others look twisted",
            source, mu_rig_name(&match->source, match->guessed));
    }
    if (work->lost_morph) {
        mu_warn(job, "%s: nothing in %s matches its animated morph '%s'; pair them with --bone-map", source,
                work->model->path, work->lost_morph);
    }
}

bool mu_transfer_clips(muster_job *job, const mu_model *source, mu_model *model) {
    if (source->clips.count == 0) {
        return true;
    }
    mu_arena scratch = mu_job_arena(job);
    transfer work = {.model = model};
    size_t before = model->clips.count;
    bool ok = mu_match_even_rigs(job, &scratch, source, model, &work.match) &&
              mu_check_clip_match(job, &scratch, &work.match);
    if (ok) {
        bool retargets = mu_needs_retargeting(&work.match);
        work.retargeter = retargets ? mu_retargeter_create(&scratch, &work.match) : NULL;
        work.carrier = retargets ? NULL : mu_key_carrier_create(&scratch, &work.match);
        work.reaches = find_reaching(&scratch, &work.match);
    }
    for (size_t i = 0; ok && i < source->clips.count; i++) {
        ok = mu_job_check(job, &scratch) && transfer_clip(job, &work, (int32_t)i);
    }
    if (ok && model->clips.count > before) {
        warn_of_losses(job, &scratch, &work);
    }
    ok = ok && mu_job_check(job, &scratch);
    mu_arena_clear(&scratch);
    return ok;
}
