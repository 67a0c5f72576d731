// WASI cannot jump, and cmocka jumps out of a test that fails or skips. Here that ends the program, as a
// failure.
#ifndef TEST_WASI_SETJMP_H
#define TEST_WASI_SETJMP_H

typedef int jmp_buf[1];

#define setjmp(buffer) ((void)(buffer), 0)
#define longjmp(buffer, value) __builtin_trap()

#endif
