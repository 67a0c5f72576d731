#include "tools/io/common/hidden.h"

#include "tools/io/common/named_levels.h"

#define MOST_NAMED 4 // in the warning

void mu_add_to_levels(mu_model *model, mu_part part) {
    for (uint32_t level = 0; level < model->level_count; level++) {
        MU_LIST_PUSH(&model->arena, &model->levels[level].parts, part);
    }
}

bool mu_settle_hidden_parts(muster_job *job, mu_model *model) {
    mu_part_list *others = &model->other_parts;
    bool shows_nothing = model->levels[0].parts.count == 0;
    mu_arena scratch = mu_job_arena(job);
    mu_buffer names = mu_buffer_make(&scratch);
    size_t hidden_count = 0;
    size_t kept = 0;
    for (size_t i = 0; i < others->count; i++) {
        mu_part part = others->items[i];
        bool is_hidden = mu_part_is_hidden(model, &part);
        if (is_hidden && (shows_nothing || mu_marked_ancestor(model, part.node) != MU_NONE)) {
            mu_add_to_levels(model, part);
            continue;
        }
        if (is_hidden && hidden_count++ < MOST_NAMED) {
            mu_buffer_text(&names, names.size ? ", '" : "'");
            mu_buffer_text(&names, model->nodes.items[part.node].name);
            mu_buffer_text(&names, "'");
        }
        others->items[kept++] = part;
    }
    others->count = kept;
    bool ok = mu_job_check(job, &scratch) && mu_job_check(job, &model->arena);
    if (ok && hidden_count > 0) {
        mu_warn(job,
                "%s: hidden meshes count only where they are named: %.200s%s; show any that belong before "
                "you export",
                model->path, names.data, hidden_count > MOST_NAMED ? " and more" : "");
    }
    mu_arena_clear(&scratch);
    return ok;
}
