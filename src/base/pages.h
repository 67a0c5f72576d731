// Advice to the operating system about large arrays.
#ifndef MU_BASE_PAGES_H
#define MU_BASE_PAGES_H

#include <stddef.h>

// Asks for huge pages, which spare scattered writes a page walk each. Call it before the memory is
// first touched. It does nothing for a small array, or outside Linux.
void mu_prefer_huge_pages(void *memory, size_t size);

#endif
