// UTF-8, and making names from files safe to show.
#ifndef MU_BASE_TEXT_H
#define MU_BASE_TEXT_H

#include <stddef.h>

// Replaces control characters and broken UTF-8 with '?', so that a name from a file cannot steer a
// terminal.
void mu_make_printable(char *text);

// The length in bytes of the valid UTF-8 character that `text` starts with, or 0 if there is none.
size_t mu_utf8_length(const char *text);

#endif
