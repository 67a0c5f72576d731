// Which members of a cast read what others write.
#ifndef CLI_BATCH_DEPENDENCIES_H
#define CLI_BATCH_DEPENDENCIES_H

#include "cli/batch/cast.h"

// Fills in each member's `needs`. It refuses a member whose own file is another's output, and members that
// would wait for each other. If it is false, the arguments' `problem` says why.
bool cast_find_dependencies(cli *call, cast *all);

#endif
