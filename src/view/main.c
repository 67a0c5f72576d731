// muster-view: the artist's viewer, and the reference for putting Muster into a renderer.
#include "view/display.h"
#include "view/options.h"

#include <stdlib.h>

#define FIXED_STEP (1.0F / 60)
#define LONGEST_STEP 0.25F // after a stall, such as building levels

static void place_camera(camera *orbit, const options *chosen) {
    if (!isnan(chosen->orbit[0])) {
        orbit->yaw = chosen->orbit[0] * PI / 180;
        orbit->pitch = chosen->orbit[1] * PI / 180;
    }
    if (!isnan(chosen->orbit[2])) {
        orbit->distance = chosen->orbit[2];
    }
}

static void step(stage *set, void *state, const options *chosen, input user, uint32_t frame, bool drawn) {
    int left = chosen->panel_hidden ? 0 : (int)fminf(PANEL_WIDTH * user.scale, (float)user.width - 1);
    set->area = (viewport){left, 0, user.width - left, user.height};
    set->scale = user.scale;
    camera_steer(&set->orbit, &user, (float)left / user.scale);
    stage_set_views(set); // for captions; a scene sets them again after its controls
    if (chosen->panel_hidden) {
        user.clicked = user.held = false;
    }
    renderer_clear_marks(set->gpu);
    panel_begin(set->ui, &user, frame, drawn && chosen->json ? stdout : NULL);
    panel_title(set->ui, chosen->shown->title);
    panel_note(set->ui, chosen->shown->about);
    chosen->shown->step(set, state);
    panel_end(set->ui);
}

static void draw(stage *set, display *screen, const options *chosen) {
    display_begin_frame(screen);
    renderer_draw(set->gpu, set->frame, set->views, &set->look, set->area);
    if (!chosen->panel_hidden) {
        panel_draw(set->ui);
    }
    display_end_frame(screen);
}

static void run_window(stage *set, void *state, display *screen, const options *chosen) {
    double before = clock_seconds();
    input user;
    for (uint32_t frame = 0; display_poll(screen, &user); frame++) {
        double now = clock_seconds();
        set->seconds = clamp((float)(now - before), 0, LONGEST_STEP);
        before = now;
        step(set, state, chosen, user, frame, true);
        draw(set, screen, chosen);
    }
}

static void take_screenshots(stage *set, void *state, display *screen, const options *chosen) {
    input user;
    display_poll(screen, &user);
    const screenshot *next = chosen->screenshots;
    for (uint32_t frame = 0; next < chosen->screenshots + chosen->screenshot_count; frame++) {
        set->seconds = frame == 0 ? 0 : FIXED_STEP;
        step(set, state, chosen, user, frame, frame == next->frame);
        if (frame == next->frame) {
            draw(set, screen, chosen);
            display_save(screen, next->path);
            next++;
        }
    }
}

int main(int count, char **words) {
    failure_prefix = "muster-view";
    options chosen;
    options_parse(&chosen, count, words);
    bool headless = chosen.screenshot_count > 0;
    display *screen = headless ? display_open_hidden(chosen.width, chosen.height)
                               : display_open_window("Muster", chosen.width, chosen.height);
    stage set = {.file = chosen.file, .sources = &chosen.sources, .repeatable = headless};
    set.builder = asset_builder_create(&chosen.sources);
    set.ui = panel_create(chosen.actions, chosen.action_count);
    set.gpu = renderer_create();
    muster_error error;
    set.world = muster_world_create(NULL, &error);
    if (!set.world) {
        give_up("%s", error.message);
    }

    void *state = allocate(1, chosen.shown->state_size);
    chosen.shown->start(&set, state);
    place_camera(&set.orbit, &chosen);
    if (headless) {
        take_screenshots(&set, state, screen, &chosen);
    } else {
        run_window(&set, state, screen, &chosen);
    }

    if (chosen.shown->stop) {
        chosen.shown->stop(state);
    }
    free(state);
    muster_world_destroy(set.world);
    renderer_destroy(set.gpu);
    panel_destroy(set.ui);
    asset_builder_destroy(set.builder);
    display_close(screen);
    arguments_free(&chosen.args);
    return 0;
}
