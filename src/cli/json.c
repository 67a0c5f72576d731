#include "cli/json.h"

#include "base/text.h"

void cli_json_append(json_t **list, json_t *value) {
    if (json_array_append_new(*list, value) != 0) {
        json_decref(*list);
        *list = NULL;
    }
}

json_t *cli_json_text(cli *call, const char *text) {
    char *printable = mu_arena_string(&call->arena, text);
    if (printable) {
        mu_make_printable(printable);
    }
    return json_string(printable);
}

json_t *cli_json_warnings(const cli *call) {
    json_t *warnings = json_array();
    for (size_t i = 0; i < call->job->warnings.count; i++) {
        cli_json_append(&warnings, json_string(call->job->warnings.items[i]));
    }
    return warnings;
}
