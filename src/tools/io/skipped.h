// What a model holds that Muster's levels and runtime do nothing with.
#ifndef MU_TOOLS_IO_SKIPPED_H
#define MU_TOOLS_IO_SKIPPED_H

#include "tools/model/model.h"

typedef struct mu_skipped {
    const char *kind; // one of those that docs/files.md lists
    const char *name;
    const char *what; // for people; the name follows it
} mu_skipped;

typedef MU_LIST(mu_skipped) mu_skipped_list;

// Appends them. If memory runs out, the arena has failed.
void mu_list_skipped(const mu_model *model, mu_arena *arena, mu_skipped_list *list);

#endif
