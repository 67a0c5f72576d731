// What `muster inspect` says of a model. The text is printed from the JSON, so the two agree.
#ifndef CLI_INSPECT_MODEL_H
#define CLI_INSPECT_MODEL_H

#include "cli/cli.h"
#include "tools/model/model.h"

// NULL, with the job's error set, on failure.
json_t *cli_describe_model(cli *call, const mu_model *model);

#endif
