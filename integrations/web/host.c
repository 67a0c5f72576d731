// What muster.wasm takes from JavaScript, in place of the C library's WASI calls. src/host.ts has the other
// side. The library's own printf would be a twentieth of the download.
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#define FROM_HOST(name) __attribute__((import_module("host"), import_name(name)))

// Since the last call. An engine would box a larger number, or a fraction, and so make garbage.
FROM_HOST("microseconds") int mu_host_microseconds(void);
FROM_HOST("format") int mu_host_format(char *text, size_t size, const char *format, va_list arguments);

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
int clock_gettime(clockid_t clock, struct timespec *now) {
    (void)clock;
    static long long microseconds;
    microseconds += mu_host_microseconds();
    *now = (struct timespec){microseconds / 1000000, (long)(microseconds % 1000000) * 1000};
    return 0;
}

int vsnprintf(char *text, size_t size, const char *format, va_list arguments) {
    return mu_host_format(text, size, format, arguments);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// sinf(), cosf() and tanf() call this to reduce an angle of over 2^28 radians, which no float holds to within
// a turn. The library's exact reduction is 3 kB, so such an angle counts as zero here.
int __rem_pio2_large(const double *digits, double *rest, int exponent, int count, int precision);  // NOLINT
int __rem_pio2_large(const double *digits, double *rest, int exponent, int count, int precision) { // NOLINT
    (void)digits, (void)exponent, (void)count, (void)precision;
    *rest = 0;
    return 0;
}
