// The cutoff rises at once when a frame is over its budget, and falls slowly while frames are well under it.
// Levels come in steps, so a fall can take a frame from well under to over. The cutoff then goes back, and
// stays until the scene itself has become cheaper, since trying again and again would flicker.
#include "runtime/world/world.h"

#define FIRST_CUTOFF (1.0F / 256)

// Time also goes on work that no level can save, so it never hides more than 1/64 of the screen's height.
#define MAX_TIME_PRESSURE (10 * MU_PRESSURE_PER_OCTAVE)

#define RELIEF_LOAD 0.9F      // the cutoff falls below this
#define FAST_RELIEF_LOAD 0.5F // and faster below this
#define FAST_RELIEF 4         // steps a frame
#define CHEAPER_SCENE 0.93F   // of the load that a failed relief settled at
#define CALM_FRAMES 20        // after a rise, before it may fall
#define TIME_LAG 30           // frames in which a change may still show in the smoothed time

#define TIME_SMOOTHING 0.125F
#define MAX_TIME_SAMPLE 1.5F   // a load: one long frame, as for loading, must not count for many
#define STEPS_PER_TIME_LOAD 14 // a frame, for each unit of load over one

float mu_budget_cutoff(const mu_budget *budget) {
    uint32_t pressure = budget->state.pressure;
    return pressure ? FIRST_CUTOFF * exp2f((float)pressure / MU_PRESSURE_PER_OCTAVE) : 0;
}

static void raise_cutoff(mu_budget_state *state, uint32_t steps, uint32_t most, bool undoes_relief) {
    state->pressure = MU_MIN(state->pressure + steps, most);
    state->calm_frames = 0;
    state->ceiling = undoes_relief ? 0 : RELIEF_LOAD;
}

static void relieve(mu_budget_state *state, float load) {
    state->calm_frames = MU_MIN(state->calm_frames + 1, CALM_FRAMES);
    if (state->pressure == 0 || state->calm_frames < CALM_FRAMES) {
        return;
    }
    if (state->ceiling == 0) {
        state->ceiling = MU_MIN(CHEAPER_SCENE * load, RELIEF_LOAD);
        state->ceiling = MU_MAX(state->ceiling, MU_TINY);
    } else if (load < state->ceiling) {
        uint32_t steps = load < FAST_RELIEF_LOAD ? FAST_RELIEF : 1;
        state->last_relief = MU_MIN(steps, state->pressure);
        state->pressure -= state->last_relief;
        state->relief_age = 0;
        state->ceiling = RELIEF_LOAD;
    }
}

static void sample_time(mu_budget *budget, const muster_timings *timings) {
    float update = 1000 * (timings->visibility + timings->layout + timings->posing + timings->garments);
    float load = MU_MIN((update + budget->draw_milliseconds) / budget->milliseconds, MAX_TIME_SAMPLE);
    budget->time_load += TIME_SMOOTHING * (load - budget->time_load);
}

void mu_budget_begin_frame(muster_world *world) {
    mu_budget *budget = &world->budget;
    mu_budget_state *state = &budget->state;
    if (!mu_budget_is_set(budget)) {
        return;
    }
    state->relief_age = MU_MIN(state->relief_age + 1, TIME_LAG);
    if (budget->milliseconds > 0) {
        sample_time(budget, &world->timings);
    }
    if (budget->time_load <= 1) {
        relieve(state, MU_MAX(budget->time_load, state->triangle_load));
    } else if (state->pressure < MAX_TIME_PRESSURE) {
        bool undoes_relief = state->relief_age < TIME_LAG || (state->calm_frames == 0 && state->ceiling == 0);
        raise_cutoff(state, 1 + (uint32_t)(STEPS_PER_TIME_LOAD * (budget->time_load - 1)), MAX_TIME_PRESSURE,
                     undoes_relief);
    }
}

static uint64_t counted_triangles(const muster_world *world) {
    uint64_t triangles = world->budget.state.dynamic_triangles;
    for (uint32_t set = 0; set < world->mesh_sets.list.count; set++) {
        const mu_mesh_set *mesh_set = world->mesh_sets.list.items[set];
        for (uint32_t level = 0; mesh_set && level < mesh_set->asset->info.level_count; level++) {
            size_t first = mu_instance_count_index(world, set, level);
            uint64_t instances = 0;
            for (uint32_t slice = 0; slice < world->work.slice_count; slice++) {
                for (uint32_t view = 0; view < world->views.count; view++) {
                    instances += world->work.slices[slice].instance_counts[first + view];
                }
            }
            triangles += instances * mesh_set->levels[level].triangle_count;
        }
    }
    return triangles;
}

// The first steps are small, for a scene that has grown a little, and they double, for a cut to another.
bool mu_budget_tighten(muster_world *world, uint32_t attempt) {
    const uint32_t octave = MU_PRESSURE_PER_OCTAVE;
    mu_budget_state *state = &world->budget.state;
    if (world->budget.triangles == 0 || world->views.count == 0 || state->pressure == MU_MAX_PRESSURE) {
        return false;
    }
    uint64_t triangles = counted_triangles(world);
    if (triangles <= world->budget.triangles) {
        return false;
    }
    bool undoes_relief = state->relief_age == 0;
    float excess = log2f((float)triangles / (float)world->budget.triangles);
    uint32_t steps = MU_MAX((uint32_t)(MU_MIN(excess, 1) * (float)octave), 2U << MU_MIN(attempt, 4));
    raise_cutoff(state, undoes_relief && attempt == 0 ? state->last_relief : steps, MU_MAX_PRESSURE,
                 undoes_relief);
    return true;
}

void mu_budget_end_frame(muster_world *world) {
    muster_frame *frame = &world->output.frame;
    uint64_t dynamic = 0;
    for (size_t i = 0; i < world->output.batches.count; i++) {
        const muster_batch *batch = &world->output.batches.items[i];
        uint64_t triangles = (uint64_t)batch->instance_count * (batch->mesh->index_count / 3);
        frame->triangle_count += triangles;
        dynamic += batch->dynamic ? triangles : 0;
    }
    mu_budget *budget = &world->budget;
    budget->state.dynamic_triangles = (uint32_t)MU_MIN(dynamic, UINT32_MAX);
    budget->state.triangle_load =
        budget->triangles ? (float)frame->triangle_count / (float)budget->triangles : 0;
    frame->budget_height = mu_budget_cutoff(budget);
}

bool muster_set_budget(muster_world *world, uint64_t triangles, float milliseconds) {
    mu_budget *budget = &world->budget;
    if (!mu_accept_amount(world, milliseconds, "budget's time")) {
        return false;
    }
    if (triangles != budget->triangles || milliseconds != budget->milliseconds) {
        budget->triangles = triangles;
        budget->milliseconds = milliseconds;
        budget->time_load = milliseconds > 0 ? budget->time_load : 0;
        budget->state.pressure = mu_budget_is_set(budget) ? budget->state.pressure : 0;
        budget->state.relief_age = TIME_LAG;
        budget->state.ceiling = RELIEF_LOAD;
    }
    return true;
}

bool muster_report_draw_time(muster_world *world, float milliseconds) {
    if (!mu_accept_amount(world, milliseconds, "draw time")) {
        return false;
    }
    world->budget.draw_milliseconds = milliseconds;
    return true;
}
