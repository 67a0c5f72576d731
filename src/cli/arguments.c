#include "cli/cli.h"

#include "tools/support/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const cli_option common_options[] = {
    {"--json", NULL, "print the result as JSON"},
    {"--threads", "N", "threads to use (default: one for each processor)"},
    {"--help", NULL, "show this help"},
    {0},
};

static const cli_option *nearest_option(const cli_command *command, const char *name) {
    const cli_option *tables[] = {command->options, common_options};
    const cli_option *nearest = common_options;
    for (size_t i = 0; i < MU_COUNT(tables); i++) {
        for (const cli_option *option = tables[i]; option && option->name; option++) {
            if (mu_text_distance(option->name, name) < mu_text_distance(nearest->name, name)) {
                nearest = option;
            }
        }
    }
    return nearest;
}

static const char *long_name(const char *name) {
    if (strcmp(name, "-o") == 0) {
        return "--output";
    }
    return strcmp(name, "-h") == 0 ? "--help" : name;
}

// Returns how many arguments the option took, or 0 after a usage error.
static int parse_option(cli *call, const char *argument, const char *following) {
    const char *equals = strchr(argument, '=');
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(argument, "="), argument);
    const cli_option *option = nearest_option(call->command, long_name(name));
    if (strcmp(option->name, long_name(name)) != 0) {
        cli_usage_error(call, "unknown option '%s'; did you mean %s?", name, option->name);
        return 0;
    }
    if (!option->value && equals) {
        cli_usage_error(call, "%s takes no value", name);
        return 0;
    }
    const char *value = equals ? equals + 1 : following;
    if (option->value && (!value || !value[0])) {
        cli_usage_error(call, "%s needs a value: %s", name, option->value);
        return 0;
    }
    (void)MU_LIST_PUSH(&call->arena, &call->given, (cli_given){option, option->value ? value : ""});
    return option->value && !equals ? 2 : 1;
}

bool cli_parse(cli *call, int count, char **arguments) {
    bool options_ended = false;
    for (int i = 0, taken = 1; i < count; i += taken) {
        taken = 1;
        if (options_ended || arguments[i][0] != '-') {
            (void)MU_LIST_PUSH(&call->arena, &call->operands, arguments[i]);
        } else if (strcmp(arguments[i], "--") == 0) {
            options_ended = true;
        } else {
            taken = parse_option(call, arguments[i], i + 1 < count ? arguments[i + 1] : NULL);
        }
        if (taken == 0) {
            return false;
        }
    }
    call->json = cli_has(call, "--json");
    const cli_command *command = call->command;
    bool fits =
        call->operands.count >= command->min_operands && call->operands.count <= command->max_operands;
    if (!fits && !cli_has(call, "--help")) {
        cli_usage_error(call, "expected: muster %s %s", command->name, command->usage);
        return false;
    }
    return true;
}

static void print_options(const cli_option *options) {
    for (const cli_option *option = options; option && option->name; option++) {
        const char *short_name = strcmp(option->name, "--output") == 0 ? "-o, " : "";
        int width = printf("  %s%s %s", short_name, option->name, option->value ? option->value : "");
        printf("%*s %s\n", width < 28 ? 28 - width : 0, "", option->help);
    }
}

void cli_print_help(const cli_command *command) {
    printf("Usage: muster %s %s\n\n%s\n\nOptions:\n", command->name, command->usage, command->summary);
    print_options(command->options);
    print_options(common_options);
}

const char *cli_value(const cli *call, const char *name) {
    for (size_t i = call->given.count; i > 0; i--) {
        if (strcmp(call->given.items[i - 1].option->name, name) == 0) {
            return call->given.items[i - 1].value;
        }
    }
    return NULL;
}

bool cli_has(const cli *call, const char *name) {
    return cli_value(call, name) != NULL;
}

const char **cli_values(cli *call, const char *name, size_t *count) {
    const char **values = MU_NEW(&call->arena, const char *, call->given.count);
    *count = 0;
    for (size_t i = 0; values && i < call->given.count; i++) {
        if (strcmp(call->given.items[i].option->name, name) == 0) {
            values[(*count)++] = call->given.items[i].value;
        }
    }
    return values;
}

bool cli_required(const cli *call, const char *name, const char **value) {
    *value = cli_value(call, name);
    if (!*value) {
        cli_usage_error(call, "%s is missing; expected: muster %s %s", name, call->command->name,
                        call->command->usage);
    }
    return *value != NULL;
}

static bool read_number(const cli *call, const char *name, double low, double high, bool whole,
                        double *value) {
    const char *text = cli_value(call, name);
    if (!text) {
        return true;
    }
    const char *end = text + strlen(text);
    bool is_number = mu_text_number(text, end, value) == end;
    *value = whole ? *value : (float)*value; // the limits were floats too
    if (is_number && *value >= low && *value <= high && (!whole || *value == floor(*value))) {
        return true;
    }
    cli_usage_error(call, "%s takes a %snumber from %.7g to %.7g, not '%s'", name, whole ? "whole " : "", low,
                    high, text);
    return false;
}

bool cli_float(const cli *call, const char *name, float low, float high, float *value) {
    double number = *value;
    bool ok = read_number(call, name, low, high, false, &number);
    *value = ok ? (float)number : *value;
    return ok;
}

bool cli_count(const cli *call, const char *name, uint32_t low, uint32_t high, uint32_t *value) {
    double number = *value;
    bool ok = read_number(call, name, low, high, true, &number);
    *value = ok ? (uint32_t)number : *value;
    return ok;
}
