// The names that a baked wardrobe offers a program: its slots, items and parameters.
#ifndef CLI_WARDROBE_CONTENTS_H
#define CLI_WARDROBE_CONTENTS_H

#include "cli/cli.h"
#include "runtime/outfit/wardrobe_asset.h"

// NULL if memory ran out.
json_t *cli_describe_wardrobe(cli *call, const mu_wardrobe_asset *wardrobe);

void cli_print_wardrobe(cli *call, const mu_wardrobe_asset *wardrobe);

#endif
