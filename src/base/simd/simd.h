// Eight floats per vector. A kernel is written once over this layer (see cpu.h), and every intrinsic is in
// this folder. Loads and stores need no alignment. A comparison gives a mask, which is a vector of all-one or
// all-zero lanes.
//
//   mu_f8_splat load store sum least     add sub mul div min max sqrt     madd (a*b+c) nmadd (c-a*b)
//   less less_equal     and or xor andnot (~a&b)     select (mask?a:b)     bits (one bit per lane)
//   from_uint8 from_int8 from_int16
//
// To go between records of four floats (AoS) and one record per lane (SoA), a vector is also two quads.
// Vector k of four holds record k in its low quad and record k + 4 in its high quad.
//
//   mu_quads_load        one quad from each of two addresses
//   mu_quads_transpose   a 4x4 transpose of the low quads, and another of the high quads
//   mu_quads_spread      fills each quad of spread[i] with its own float i
//   mu_quads_mix_int16   before * weights[0] + after * weights[1] per quad. It may read 16 bytes from each
//                        source
//   mu_mix_weights_load  its weights: each quad's pair, four times. _load_both takes the high quad's after
//   the low mu_quads_stream      a non-temporal store of two quads, to an address aligned to 32 bytes
//   mu_finish_streaming  makes this thread's non-temporal stores visible to the others
//
// A new instruction set is one file like sse2.h, and a line in portable.h.
#ifndef MU_BASE_SIMD_SIMD_H
#define MU_BASE_SIMD_SIMD_H

#include "base/cpu.h"
#include "muster/base.h"

#include <string.h>

#define MU_LANES 8

#ifdef _MSC_VER
#define MU_INLINE static __forceinline
#else
#define MU_INLINE static inline __attribute__((always_inline))
#endif

#ifdef MU_BUILDING_AVX2
#include "base/simd/avx2.h"
#else
#include "base/simd/portable.h"
#endif

MU_INLINE mu_f8 mu_f8_zero(void) {
    return mu_f8_splat(0);
}

MU_INLINE mu_f8 mu_f8_abs(mu_f8 a) {
    return mu_f8_andnot(mu_f8_splat(-0.0F), a);
}

MU_INLINE mu_f8 mu_f8_negate(mu_f8 a) {
    return mu_f8_xor(mu_f8_splat(-0.0F), a);
}

// The lowest lane in a result of mu_f8_bits(), which must not be zero.
MU_INLINE uint32_t mu_first_lane(uint32_t bits) {
#ifdef __GNUC__
    return (uint32_t)__builtin_ctz(bits);
#else
    uint32_t lane = 0;
    while (!(bits >> lane & 1)) {
        lane++;
    }
    return lane;
#endif
}

// Eight 3D vectors.
typedef struct mu_v8 {
    mu_f8 x, y, z;
} mu_v8;

MU_INLINE mu_v8 mu_v8_splat(float x, float y, float z) {
    return (mu_v8){mu_f8_splat(x), mu_f8_splat(y), mu_f8_splat(z)};
}

// From eight x, then eight y, then eight z.
MU_INLINE mu_v8 mu_v8_load(const float *from) {
    return (mu_v8){mu_f8_load(from), mu_f8_load(from + MU_LANES), mu_f8_load(from + 2 * MU_LANES)};
}

MU_INLINE void mu_v8_store(float *to, mu_v8 a) {
    mu_f8_store(to, a.x);
    mu_f8_store(to + MU_LANES, a.y);
    mu_f8_store(to + 2 * MU_LANES, a.z);
}

MU_INLINE mu_v8 mu_v8_add(mu_v8 a, mu_v8 b) {
    return (mu_v8){mu_f8_add(a.x, b.x), mu_f8_add(a.y, b.y), mu_f8_add(a.z, b.z)};
}

MU_INLINE mu_v8 mu_v8_sub(mu_v8 a, mu_v8 b) {
    return (mu_v8){mu_f8_sub(a.x, b.x), mu_f8_sub(a.y, b.y), mu_f8_sub(a.z, b.z)};
}

MU_INLINE mu_v8 mu_v8_scale(mu_v8 a, mu_f8 factor) {
    return (mu_v8){mu_f8_mul(a.x, factor), mu_f8_mul(a.y, factor), mu_f8_mul(a.z, factor)};
}

// a + b * factor
MU_INLINE mu_v8 mu_v8_add_scaled(mu_v8 a, mu_v8 b, mu_f8 factor) {
    return (mu_v8){mu_f8_madd(b.x, factor, a.x), mu_f8_madd(b.y, factor, a.y), mu_f8_madd(b.z, factor, a.z)};
}

MU_INLINE mu_f8 mu_v8_dot(mu_v8 a, mu_v8 b) {
    return mu_f8_madd(a.x, b.x, mu_f8_madd(a.y, b.y, mu_f8_mul(a.z, b.z)));
}

MU_INLINE mu_v8 mu_v8_cross(mu_v8 a, mu_v8 b) {
    mu_f8 x = mu_f8_nmadd(a.z, b.y, mu_f8_mul(a.y, b.z));
    mu_f8 y = mu_f8_nmadd(a.x, b.z, mu_f8_mul(a.z, b.x));
    mu_f8 z = mu_f8_nmadd(a.y, b.x, mu_f8_mul(a.x, b.y));
    return (mu_v8){x, y, z};
}

MU_INLINE mu_v8 mu_v8_select(mu_f8 mask, mu_v8 a, mu_v8 b) {
    return (mu_v8){mu_f8_select(mask, a.x, b.x), mu_f8_select(mask, a.y, b.y), mu_f8_select(mask, a.z, b.z)};
}

// Zero stays zero.
MU_INLINE mu_v8 mu_v8_normalize(mu_v8 a) {
    const float least_squared = 1e-36F; // just above the denormals
    mu_f8 length = mu_f8_sqrt(mu_f8_max(mu_v8_dot(a, a), mu_f8_splat(least_squared)));
    return mu_v8_scale(a, mu_f8_div(mu_f8_splat(1), length));
}

MU_INLINE mu_v8 mu_v8_of(muster_vec3 v) {
    return mu_v8_splat(v.x, v.y, v.z);
}

MU_INLINE void mu_prefetch(const void *address) {
#if defined(__GNUC__)
    __builtin_prefetch(address);
#elif defined(MU_BUILDING_AVX2) || defined(MU_BASE_SIMD_SSE2_H)
    _mm_prefetch(address, _MM_HINT_T0);
#else
    (void)address;
#endif
}

// For records that are mostly read in order, but with gaps that the processor's own prefetcher loses.
MU_INLINE void mu_prefetch_ahead(const void *address) {
    enum {
        DISTANCE = 2048
    }; // bytes: 32 cache lines of work hide one wait for memory
    mu_prefetch((const void *)((uintptr_t)address + DISTANCE));
}

#endif
