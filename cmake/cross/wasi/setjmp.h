// WASI cannot jump, which is how cmocka leaves a test. A failure aborts before that (see run.mjs), so a jump
// is a skip, and ends the program with the status that ctest shows as one.
#ifndef TEST_WASI_SETJMP_H
#define TEST_WASI_SETJMP_H

#include <stdlib.h>

typedef int jmp_buf[1];

#define setjmp(buffer) ((void)(buffer), 0)
#define longjmp(buffer, value) exit(77)

#endif
