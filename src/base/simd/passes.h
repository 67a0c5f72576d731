// For loops that hold more vectors than there are registers. Where a vector is two halves, such a loop runs
// once for each, and stores that half alone; the compiler then drops the arithmetic of the other.
#ifndef MU_BASE_SIMD_PASSES_H
#define MU_BASE_SIMD_PASSES_H

#include "base/simd/simd.h"

// WebAssembly has neither registers to spare nor streaming stores.
#ifdef MU_BASE_SIMD_SIMD128_H
#define MU_PASSES 2
#define MU_STAGES_STORES false

// `pass` is a constant.
MU_INLINE void mu_f8_store_pass(float *to, mu_f8 a, int pass) {
    mu_f4_store(to + 4 * pass, pass == 0 ? a.low : a.high);
}
#else
#define MU_PASSES 1
#define MU_STAGES_STORES true

MU_INLINE void mu_f8_store_pass(float *to, mu_f8 a, int pass) {
    (void)pass;
    mu_f8_store(to, a);
}
#endif

// Takes four lanes from each of four vectors that lie side by side, and stores each lane's record.
MU_INLINE void mu_store_transposed(const float *from, float *a, float *b, float *c, float *d) {
    mu_f8 quads[4];
    for (int i = 0; i < 4; i++) {
        quads[i] = mu_quads_load(from + i * MU_LANES, from + i * MU_LANES);
    }
    mu_quads_transpose(&quads[0], &quads[1], &quads[2], &quads[3]);
    memcpy(a, &quads[0], 4 * sizeof *a);
    memcpy(b, &quads[1], 4 * sizeof *b);
    memcpy(c, &quads[2], 4 * sizeof *c);
    memcpy(d, &quads[3], 4 * sizeof *d);
}

#endif
