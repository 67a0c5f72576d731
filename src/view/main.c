// muster-view: the artist's viewer, and the reference for putting Muster into a renderer.
#include "program/platform.h"
#include "view/benchmark.h"
#include "view/display.h"
#include "view/options.h"

#include <stdlib.h>

#define FIXED_STEP (1.0F / 60)
#define LONGEST_STEP 0.25F // after a stall, such as building levels
#define WARM_UP_FRAMES                                                                                       \
    40 // after the last control is set: every character has had its turn, and a budget its first

static void place_camera(camera *orbit, const options *chosen) {
    if (!isnan(chosen->orbit[0])) {
        orbit->yaw = chosen->orbit[0] * PI / 180;
        orbit->pitch = chosen->orbit[1] * PI / 180;
    }
    if (!isnan(chosen->orbit[2])) {
        orbit->distance = chosen->orbit[2];
    }
}

static void step(viewer *app, void *state, const options *chosen, input user, uint32_t frame, bool drawn) {
    int left = chosen->panel_hidden ? 0 : (int)fminf(PANEL_WIDTH * user.scale, (float)user.width - 1);
    app->area = (viewport){left, 0, user.width - left, user.height};
    app->scale = user.scale;
    camera_steer(&app->orbit, &user, (float)left / user.scale);
    viewer_set_views(app); // for captions; a scene sets them again after its controls
    if (chosen->panel_hidden) {
        user.clicked = user.held = false;
    }
    renderer_clear_marks(app->gpu);
    panel_begin(app->ui, &user, frame, drawn && chosen->json ? stdout : NULL);
    panel_title(app->ui, chosen->shown->title);
    panel_note(app->ui, chosen->shown->about);
    chosen->shown->step(app, state);
    panel_end(app->ui);
}

static void draw(viewer *app, display *screen, const options *chosen) {
    display_begin_frame(screen);
    renderer_draw(app->gpu, app->frame, app->views, &app->render, app->area);
    if (!chosen->panel_hidden) {
        panel_draw(app->ui);
    }
    display_end_frame(screen);
}

static void run_window(viewer *app, void *state, display *screen, const options *chosen) {
    double before = clock_seconds();
    input user;
    for (uint32_t frame = 0; display_poll(screen, &user); frame++) {
        double now = clock_seconds();
        app->seconds = clamp((float)(now - before), 0, LONGEST_STEP);
        before = now;
        step(app, state, chosen, user, frame, true);
        draw(app, screen, chosen);
    }
}

static void take_screenshots(viewer *app, void *state, display *screen, const options *chosen) {
    input user;
    display_poll(screen, &user);
    const screenshot *next = chosen->screenshots;
    for (uint32_t frame = 0; next < chosen->screenshots + chosen->screenshot_count; frame++) {
        app->seconds = frame == 0 ? 0 : FIXED_STEP;
        step(app, state, chosen, user, frame, frame == next->frame);
        if (frame == next->frame) {
            draw(app, screen, chosen);
            display_save(screen, next->path);
            next++;
        }
    }
}

// Each frame waits for the GPU, so that no time overlaps another. One untimed frame is drawn first, which
// builds the shaders and uploads the meshes.
static void run_benchmark(viewer *app, void *state, display *screen, const options *chosen) {
    uint32_t first_timed = WARM_UP_FRAMES;
    for (const panel_action *action = chosen->actions; action < chosen->actions + chosen->action_count;
         action++) {
        first_timed =
            action->frame + WARM_UP_FRAMES > first_timed ? action->frame + WARM_UP_FRAMES : first_timed;
    }
    benchmark *run = benchmark_create(chosen->benchmark_frames);
    input user;
    display_poll(screen, &user);
    for (uint32_t frame = 0; frame < first_timed + chosen->benchmark_frames; frame++) {
        double start = clock_seconds();
        app->seconds = frame == 0 ? 0 : FIXED_STEP;
        step(app, state, chosen, user, frame, false);
        if (frame + 1 >= first_timed) {
            draw(app, screen, chosen);
            display_wait(screen);
        }
        if (frame >= first_timed) {
            benchmark_record(run, app, clock_seconds() - start);
        }
    }
    benchmark_finish(run);
}

int main(int count, char **words) {
    failure_prefix = "muster-view";
    words = platform_start(&count, words);
    options chosen;
    options_parse(&chosen, count, words);
    bool headless = chosen.screenshot_count > 0 || chosen.benchmark_frames > 0;
    display *screen = headless ? display_open_hidden(chosen.width, chosen.height)
                               : display_open_window("Muster", chosen.width, chosen.height);
    viewer app = {.file = chosen.file, .sources = &chosen.sources, .deterministic = headless};
    app.builder = asset_builder_create(&chosen.sources);
    app.ui = panel_create(chosen.actions, chosen.action_count);
    app.gpu = renderer_create();
    muster_error error;
    app.world = muster_world_create(NULL, &error);
    if (!app.world) {
        give_up("%s", error.message);
    }

    void *state = allocate(1, chosen.shown->state_size);
    chosen.shown->start(&app, state);
    place_camera(&app.orbit, &chosen);
    if (chosen.benchmark_frames > 0) {
        run_benchmark(&app, state, screen, &chosen);
    } else if (headless) {
        take_screenshots(&app, state, screen, &chosen);
    } else {
        run_window(&app, state, screen, &chosen);
    }

    if (chosen.shown->stop) {
        chosen.shown->stop(state);
    }
    free(state);
    muster_world_destroy(app.world);
    renderer_destroy(app.gpu);
    panel_destroy(app.ui);
    asset_builder_destroy(app.builder);
    display_close(screen);
    arguments_free(&chosen.args);
    return 0;
}
