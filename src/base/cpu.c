#include "base/cpu.h"

#include "base/simd/simd.h"

#ifdef MU_HAVE_AVX2
#ifdef _MSC_VER
#include <intrin.h>

static void identify(unsigned leaf, unsigned registers[4]) {
    __cpuidex((int *)registers, (int)leaf, 0);
}

static uint64_t saved_state(void) {
    return _xgetbv(0);
}
#else
#include <cpuid.h>

static void identify(unsigned leaf, unsigned registers[4]) {
    __cpuid_count(leaf, 0, registers[0], registers[1], registers[2], registers[3]);
}

static uint64_t saved_state(void) {
    uint32_t low;
    uint32_t high;
    __asm__("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (uint64_t)high << 32 | low;
}
#endif

bool mu_cpu_has_avx2(void) {
    enum {
        EAX,
        EBX,
        ECX
    };
    enum {
        FMA = 1 << 12,
        OSXSAVE = 1 << 27,
        AVX = 1 << 28,
        F16C = 1 << 29,
        AVX2 = 1 << 5,
        YMM_STATE = 6
    };
    const unsigned needed = FMA | OSXSAVE | AVX | F16C;
    unsigned registers[4];
    identify(0, registers);
    if (registers[EAX] < 7) {
        return false;
    }
    identify(1, registers);
    if ((registers[ECX] & needed) != needed || (saved_state() & YMM_STATE) != YMM_STATE) {
        return false;
    }
    identify(7, registers);
    return (registers[EBX] & AVX2) != 0;
}
#else
bool mu_cpu_has_avx2(void) {
    return false;
}
#endif

const char *mu_cpu_kernel_name(bool use_avx2) {
    return use_avx2 ? "avx2" : MU_SIMD_NAME;
}
