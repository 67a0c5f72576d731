#include "tools/outfit/wardrobe.h"

#include "tools/support/config_json.h"
#include "tools/support/file.h"
#include "tools/support/path.h"
#include "tools/support/text.h"

#include <string.h>

#define DEFAULT_ATLAS_SIDE 4096

bool mu_wardrobe_init(muster_job *job, const char *body_path, mu_wardrobe *wardrobe) {
    *wardrobe = (mu_wardrobe){.arena = mu_job_arena(job), .atlas_side = DEFAULT_ATLAS_SIDE};
    wardrobe->path = mu_arena_string(&wardrobe->arena, body_path);
    mu_wardrobe_part body = {.name = "body", .origin = wardrobe->path, .path = wardrobe->path, .priority = 1};
    (void)MU_LIST_PUSH(&wardrobe->arena, &wardrobe->parts, body);
    return mu_job_check(job, &wardrobe->arena);
}

void mu_wardrobe_set_body(mu_wardrobe *wardrobe, const char *path) {
    wardrobe->parts.items[MU_BODY].path = path;
    wardrobe->parts.items[MU_BODY].origin = path;
    if (wardrobe->links.count > 0) {
        wardrobe->links.items[0].path = NULL;
    }
}

bool mu_wardrobe_check_links(muster_job *job, const mu_wardrobe *wardrobe) {
    mu_arena scratch = mu_job_arena(job);
    const char *folder = mu_path_folder(&scratch, wardrobe->path);
    const mu_wardrobe_link *outside = NULL;
    for (size_t i = 0; folder && !outside && i < wardrobe->links.count; i++) {
        const mu_wardrobe_link *link = &wardrobe->links.items[i];
        outside = link->path && mu_file_lies_outside(job, &scratch, link->path, folder) ? link : NULL;
    }
    bool had_memory = mu_job_check(job, &scratch);
    mu_arena_clear(&scratch);
    return had_memory &&
           (!outside || MU_JOB_FAIL(job, MUSTER_ERROR_FILE,
                                    "%s: '%s' is outside the wardrobe's folder; move it there, or pass "
                                    "--allow-outside-files",
                                    outside->origin, outside->path));
}

bool mu_wardrobe_add_part(muster_job *job, mu_wardrobe *wardrobe, const char *path) {
    if (wardrobe->parts.count == MU_MAX_WARDROBE_PARTS) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_LIMIT, "%s: a wardrobe holds at most %d parts; use fewer", path,
                           MU_MAX_WARDROBE_PARTS - 1);
    }
    mu_arena *arena = &wardrobe->arena;
    mu_wardrobe_part part = {.name = mu_path_stem(arena, path), .layer = 1, .covers = true, .priority = 1};
    part.path = mu_arena_string(arena, path);
    part.origin = part.path;
    (void)MU_LIST_PUSH(arena, &wardrobe->parts, part);
    return mu_job_check(job, arena);
}

static bool read_box(const char *text, mu_bounds *box) {
    const char *end = text + strlen(text);
    double numbers[6];
    for (size_t i = 0; i < MU_COUNT(numbers); i++) {
        text = mu_text_number(text, end, &numbers[i]);
        if (!text || *text != (i + 1 < MU_COUNT(numbers) ? ',' : '\0')) {
            return false;
        }
        text++;
    }
    *box = mu_bounds_include(mu_bounds_empty(), mu_v3(numbers[0], numbers[1], numbers[2]));
    *box = mu_bounds_include(*box, mu_v3(numbers[3], numbers[4], numbers[5]));
    return true;
}

bool mu_region_from_text(muster_job *job, const char *text, mu_origin origin, mu_region *region) {
    *region = (mu_region){.origin = origin, .of = MU_BODY};
    if (strcmp(text, "overlap") == 0) {
        region->overlap = true;
    } else if (mu_text_starts_with(text, "box:")) {
        region->has_box = true;
        if (!read_box(text + strlen("box:"), &region->box)) {
            return MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                               "%s: '%s' is not a box; give two corners in metres, as in box:-1,0,-1,1,0.5,1",
                               origin, text);
        }
    } else if (strcmp(text, "all") != 0) {
        region->name = text;
    }
    return true;
}
