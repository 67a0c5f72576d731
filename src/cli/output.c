#include "cli/cli.h"

#include "base/text.h"
#include "tools/support/platform.h"

#include <stdio.h>

enum {
    LINE_BYTES = 4096
};

static void format_line(char line[LINE_BYTES], const char *format, va_list arguments) MU_PRINTF(2, 0);

static void format_line(char line[LINE_BYTES], const char *format, va_list arguments) {
    vsnprintf(line, LINE_BYTES, format, arguments);
    mu_make_printable(line);
}

void cli_clear_progress(cli *call) {
    if (call->progress_showing) {
        fputs("\r\033[K", stderr);
        call->progress_showing = false;
    }
}

bool cli_show_progress(void *user, const char *stage, float fraction) {
    cli *call = user;
    if (cli_has(call, "--progress")) {
        fprintf(stderr, "progress: %.2f %s\n", fraction, stage);
    } else if (mu_platform_is_terminal(stderr)) {
        fprintf(stderr, "\r\033[K%3.0f%% %s", fraction * 100, stage);
        call->progress_showing = true;
    }
    return true;
}

void cli_show_warning(void *user, const char *message) {
    cli_clear_progress(user);
    fprintf(stderr, "warning: %s\n", message);
}

cli_status cli_usage_error(const cli *call, const char *format, ...) {
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    format_line(line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "error: %s (see 'muster %s --help')\n", line, call->command->name);
    return CLI_BAD_USAGE;
}

static bool dump(json_t *value) {
    bool ok =
        value && json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(7)) == 0;
    json_decref(value);
    return ok && putchar('\n') != EOF;
}

cli_status cli_fail(cli *call) {
    cli_clear_progress(call);
    fprintf(stderr, "error: %s\n", call->job->error.message);
    if (call->json) {
        dump(json_pack("{ss}", "error", call->job->error.message));
    }
    return CLI_FAILED;
}

void cli_print(cli *call, const char *format, ...) {
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    format_line(line, format, arguments);
    va_end(arguments);
    cli_clear_progress(call);
    puts(line);
}

cli_status cli_print_json(cli *call, json_t *value) {
    cli_clear_progress(call);
    if (dump(value)) {
        return CLI_DONE;
    }
    mu_fail_memory(&call->job->error);
    return cli_fail(call);
}

void cli_print_heading(cli *call, uint32_t index, const char *heading) {
    if (index == 0) {
        cli_print(call, "%s", "");
        cli_print(call, "%s", heading);
    }
}
