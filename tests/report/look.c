// Draws models to a PNG, for a developer to look at. It is not installed.
#include "tools/measure/picture.h"
#include "tools/support/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILES 8

static const char usage[] =
    "Usage: look OUT.png FILE... [SETTING=VALUE]...\n"
    "Files are drawn together, and levels side by side.\n"
    "  clip=NAME time=SECONDS  level=N (default: all)  style=shaded|wire|grey\n"
    "  yaw=25 pitch=8 (degrees)  size=700 (pixels high)  zoom=1 x=0 y=0 (shift, in metres)\n";

typedef struct request {
    int count;
    char **words;
} request;

static const char *setting(const request *asked, const char *name, const char *otherwise) {
    size_t length = strlen(name);
    for (int i = 2; i < asked->count; i++) {
        if (strncmp(asked->words[i], name, length) == 0 && asked->words[i][length] == '=') {
            return asked->words[i] + length + 1;
        }
    }
    return otherwise;
}

static float number(const request *asked, const char *name, const char *otherwise) {
    return strtof(setting(asked, name, otherwise), NULL);
}

// A model with no clips or too few levels shows what it has.
static bool pose_model(muster_job *job, const request *asked, const mu_texture_cache *textures,
                       uint32_t level, mu_drawable *drawable) {
    const mu_model *model = textures->model;
    const char *clip = setting(asked, "clip", NULL);
    const char *style = setting(asked, "style", "shaded");
    mu_moment moment = {MU_NONE, number(asked, "time", "0")};
    mu_posed_mesh *mesh = MU_NEW(&job->arena, mu_posed_mesh, 1);
    bool ok =
        mu_job_check(job, &job->arena) &&
        (!clip || model->clips.count == 0 || mu_model_find_clip(job, model, clip, &moment.clip)) &&
        mu_posed_mesh_init(job, &job->arena, model, &model->levels[MU_MIN(level, model->level_count - 1)],
                           MU_WITH_NORMALS, mesh);
    if (ok) {
        mu_posed_mesh_sample(mesh, moment);
        *drawable = mu_drawable_make(mesh, strcmp(style, "grey") == 0 ? NULL : textures);
        drawable->style = strcmp(style, "wire") == 0 ? MU_WIREFRAME : MU_SHADED;
    }
    return ok;
}

static void aim(const request *asked, const mu_drawable *drawables, size_t count, mu_camera *camera) {
    camera->height = (uint32_t)mu_clamp(number(asked, "size", "700"), 16, 4096);
    camera->width = camera->height * 3 / 4;
    camera->yaw = number(asked, "yaw", "25") * MU_PI / 180;
    camera->pitch = number(asked, "pitch", "8") * MU_PI / 180;
    mu_camera_frame(camera, drawables, count);
    camera->half_height /= number(asked, "zoom", "1");
    camera->centre.x += number(asked, "x", "0");
    camera->centre.y += number(asked, "y", "0");
}

static bool draw_levels(muster_job *job, const request *asked, const mu_texture_cache *caches, size_t count) {
    uint32_t first = (uint32_t)mu_clamp(number(asked, "level", "0"), 0, MUSTER_MAX_LEVELS);
    uint32_t columns = setting(asked, "level", NULL) ? 1 : caches[0].model->level_count;
    mu_camera camera;
    mu_pixels sheet = {0};
    for (size_t column = 0; column < columns; column++) {
        mu_drawable drawables[MAX_FILES];
        for (size_t i = 0; i < count; i++) {
            if (!pose_model(job, asked, &caches[i], first + (uint32_t)column, &drawables[i])) {
                return false;
            }
        }
        if (column == 0) {
            aim(asked, drawables, count, &camera);
            sheet = (mu_pixels){camera.width * columns, camera.height, NULL};
            sheet.rgba = MU_NEW(&job->arena, uint8_t, 4 * (size_t)sheet.width * sheet.height);
        }
        mu_pixels one;
        if (!mu_picture_draw(job, &job->arena, &camera, drawables, count, &one)) {
            return false;
        }
        size_t row_size = 4 * (size_t)one.width;
        for (size_t row = 0; row < one.height; row++) {
            memcpy(sheet.rgba + (row * columns + column) * row_size, one.rgba + row * row_size, row_size);
        }
    }
    mu_bytes encoded;
    return mu_image_encode_png(job, &job->arena, &sheet, &encoded) &&
           mu_file_write(job, asked->words[1], encoded);
}

int main(int count, char **words) {
    if (count < 3 || strchr(words[2], '=')) {
        fputs(usage, stderr);
        return 2;
    }
    muster_job *job = muster_job_create(NULL, NULL);
    if (!job) {
        return 1;
    }
    muster_model *models[MAX_FILES] = {0};
    mu_texture_cache caches[MAX_FILES];
    size_t loaded = 0;
    bool ok = true;
    for (int i = 2; ok && i < count && loaded < MAX_FILES && !strchr(words[i], '='); i++, loaded++) {
        models[loaded] = muster_model_load(job, words[i], NULL);
        ok = models[loaded] && mu_texture_cache_init(job, &job->arena, models[loaded], &caches[loaded]);
    }
    ok = ok && loaded > 0 && draw_levels(job, &(request){count, words}, caches, loaded);
    if (!ok) {
        fprintf(stderr, "%s\n", muster_job_error(job)->message);
    }
    for (size_t i = 0; i < loaded; i++) {
        muster_model_destroy(models[i]);
    }
    muster_job_destroy(job);
    return ok ? 0 : 1;
}
