#include "view/dressed_levels.h"

bool dressed_levels_init(dressed_levels *self, viewer *app, const muster_asset *asset) {
    muster_kind kind = viewer_prepare(app, asset, NULL);
    self->held_morph = MUSTER_NONE;
    uint32_t count = muster_asset_get_info(asset)->level_count;
    if (!wardrobe_panel_init(&self->controls, app, kind, self->characters, count)) {
        return false;
    }
    for (uint32_t level = 0; level < count; level++) {
        self->characters[level] = muster_spawn(app->world, kind, NULL);
        viewer_check(app, self->characters[level].generation != 0);
    }
    return true;
}

void dressed_levels_begin(dressed_levels *self, viewer *app) {
    wardrobe_panel_show(&self->controls, app, false);
    for (size_t level = 0; level < self->controls.character_count; level++) {
        viewer_check(app, muster_set_level(app->world, self->characters[level], MUSTER_HIDDEN));
    }
}

void dressed_levels_place(const dressed_levels *self, viewer *app, uint32_t level,
                          const muster_matrix *transform, uint32_t clip, float phase) {
    muster_character character = self->characters[level];
    muster_transform place =
        standing_at(transform->m[0][3], transform->m[2][3], atan2f(transform->m[0][2], transform->m[0][0]));
    muster_play_options play;
    muster_play_options_init(&play, sizeof play);
    play.phase = clamp(phase, 0, 1);
    play.speed = 0;
    play.loop = false;
    viewer_check(app, muster_set_level(app->world, character, (int32_t)level) &&
                          muster_teleport(app->world, character, &place) &&
                          muster_play(app->world, character, clip, &play));
}

void dressed_levels_hold_morph(dressed_levels *self, viewer *app, uint32_t morph, float weight) {
    for (size_t level = 0; level < self->controls.character_count; level++) {
        muster_character character = self->characters[level];
        viewer_check(app,
                     (self->held_morph == MUSTER_NONE ||
                      muster_clear_morph(app->world, character, self->held_morph)) &&
                         (morph == MUSTER_NONE || muster_set_morph(app->world, character, morph, weight)));
    }
    self->held_morph = morph;
}

void dressed_levels_present(viewer *app) {
    viewer_check(app, muster_finish_outfits(app->world));
    viewer_update(app);
}
