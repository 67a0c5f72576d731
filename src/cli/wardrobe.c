#include "cli/commands.h"
#include "cli/json.h"

#include "tools/outfit/draft.h"
#include "tools/support/file.h"
#include "tools/support/path.h"
#include "tools/support/platform.h"

static cli_status run(cli *call) {
    const char *path;
    if (!cli_required(call, "--output", &path)) {
        return CLI_BAD_USAGE;
    }
    if (!mu_path_has_extension(path, ".json")) {
        return cli_usage_error(call, "the output '%s' must end in .json", path);
    }
    if (mu_platform_examine(path, NULL) != MU_PATH_MISSING) {
        mu_error_set(
            &call->job->error, MUSTER_ERROR_FILE,
            "%s: exists, and a draft would lose what was edited in it; remove it, or choose another name",
            path);
        return cli_fail(call);
    }
    mu_wardrobe_draft draft;
    if (!mu_wardrobe_draft_folder(call->job, &call->arena, call->operands.items[0], call->operands.items[1],
                                  path, &draft) ||
        !mu_file_write(call->job, path, draft.text)) {
        return cli_fail(call);
    }
    if (call->json) {
        return cli_print_json(call, json_pack("{sosisiso}", "file", cli_json_text(call, path), "parts",
                                              (int)draft.part_count, "props", (int)draft.prop_count,
                                              "warnings", cli_json_warnings(call)));
    }
    cli_print(call, "Wrote %s, with %zu parts and %zu props. Its slots and sockets are guesses: check them.",
              path, draft.part_count, draft.prop_count);
    return CLI_DONE;
}

static const cli_option options[] = {
    {"--output", "FILE", "the .json to write; it must not exist yet"},
    {0},
};

const cli_command cli_wardrobe = {
    .name = "wardrobe",
    .usage = "BODY FOLDER -o OUT.json",
    .summary = "Draft a wardrobe from a folder of parts and props, to finish by hand.",
    .options = options,
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
