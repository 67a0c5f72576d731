// What the pose kernel needs beyond base/simd/simd.h: moving between one character a half-vector and one
// character a lane. Half-vector k of four holds lane k in its low half and lane k + 4 in its high.
#ifndef MU_RUNTIME_POSE_LANES_H
#define MU_RUNTIME_POSE_LANES_H

#include "base/simd/simd.h"
#include "runtime/asset/format.h"

#include <string.h>

#define MU_KEY_WEIGHT_ONE 16384

// For mu_mix_keys(): the weights of the earlier and the later key in turn, four times for each half.
typedef struct mu_key_weights {
    int16_t values[16];
} mu_key_weights;

#if defined(MU_BUILDING_AVX2)

MU_INLINE mu_f8 mu_load_halves(const float *low, const float *high) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(low)), _mm_loadu_ps(high), 1);
}

MU_INLINE __m256i mu_load_key_halves(const mu_rotation_key *low, const mu_rotation_key *high) {
    __m256i halves = _mm256_castsi128_si256(_mm_loadu_si128((const void *)low));
    return _mm256_inserti128_si256(halves, _mm_loadu_si128((const void *)high), 1);
}

MU_INLINE mu_f8 mu_mix_keys(const mu_rotation_key *low_before, const mu_rotation_key *low_after,
                            const mu_rotation_key *high_before, const mu_rotation_key *high_after,
                            const mu_key_weights *weights) {
    __m256i pairs = _mm256_unpacklo_epi16(mu_load_key_halves(low_before, high_before),
                                          mu_load_key_halves(low_after, high_after));
    return _mm256_cvtepi32_ps(_mm256_madd_epi16(pairs, _mm256_loadu_si256((const void *)weights)));
}

MU_INLINE void mu_transpose_halves(mu_f8 *a, mu_f8 *b, mu_f8 *c, mu_f8 *d) {
    __m256 ab_low = _mm256_unpacklo_ps(*a, *b);
    __m256 ab_high = _mm256_unpackhi_ps(*a, *b);
    __m256 cd_low = _mm256_unpacklo_ps(*c, *d);
    __m256 cd_high = _mm256_unpackhi_ps(*c, *d);
    *a = _mm256_shuffle_ps(ab_low, cd_low, 0x44);
    *b = _mm256_shuffle_ps(ab_low, cd_low, 0xEE);
    *c = _mm256_shuffle_ps(ab_high, cd_high, 0x44);
    *d = _mm256_shuffle_ps(ab_high, cd_high, 0xEE);
}

MU_INLINE void mu_stream_halves(float *to, const float *first, const float *second) {
    _mm256_stream_ps(to, mu_load_halves(first, second));
}

#else

MU_INLINE mu_f8 mu_load_halves(const float *low, const float *high) {
    return (mu_f8){mu_f4_load(low), mu_f4_load(high)};
}

#if defined(MU_BASE_SIMD_SSE2_H)

MU_INLINE mu_f4 mu_mix_key(const mu_rotation_key *before, const mu_rotation_key *after,
                           const int16_t *weights) {
    __m128i pairs =
        _mm_unpacklo_epi16(_mm_loadl_epi64((const void *)before), _mm_loadl_epi64((const void *)after));
    return _mm_cvtepi32_ps(_mm_madd_epi16(pairs, _mm_loadu_si128((const void *)weights)));
}

MU_INLINE void mu_transpose_four(mu_f4 *a, mu_f4 *b, mu_f4 *c, mu_f4 *d) {
    _MM_TRANSPOSE4_PS(*a, *b, *c, *d);
}

MU_INLINE void mu_stream_four(float *to, mu_f4 a) {
    _mm_stream_ps(to, a);
}

#elif defined(MU_BASE_SIMD_NEON_H)

MU_INLINE mu_f4 mu_mix_key(const mu_rotation_key *before, const mu_rotation_key *after,
                           const int16_t *weights) {
    int32x4_t sum = vmull_n_s16(vld1_s16((const int16_t *)before), weights[0]);
    return vcvtq_f32_s32(vmlal_n_s16(sum, vld1_s16((const int16_t *)after), weights[1]));
}

MU_INLINE void mu_transpose_four(mu_f4 *a, mu_f4 *b, mu_f4 *c, mu_f4 *d) {
    float32x4_t ac_low = vzip1q_f32(*a, *c);
    float32x4_t ac_high = vzip2q_f32(*a, *c);
    float32x4_t bd_low = vzip1q_f32(*b, *d);
    float32x4_t bd_high = vzip2q_f32(*b, *d);
    *a = vzip1q_f32(ac_low, bd_low);
    *b = vzip2q_f32(ac_low, bd_low);
    *c = vzip1q_f32(ac_high, bd_high);
    *d = vzip2q_f32(ac_high, bd_high);
}

MU_INLINE void mu_stream_four(float *to, mu_f4 a) {
    mu_f4_store(to, a);
}

#else

MU_INLINE mu_f4 mu_mix_key(const mu_rotation_key *before, const mu_rotation_key *after,
                           const int16_t *weights) {
    return (mu_f4){{
        (float)(before->x * weights[0] + after->x * weights[1]),
        (float)(before->y * weights[0] + after->y * weights[1]),
        (float)(before->z * weights[0] + after->z * weights[1]),
        (float)(before->w * weights[0] + after->w * weights[1]),
    }};
}

MU_INLINE void mu_transpose_four(mu_f4 *a, mu_f4 *b, mu_f4 *c, mu_f4 *d) {
    const mu_f4 rows[4] = {*a, *b, *c, *d};
    for (int i = 0; i < 4; i++) {
        a->f[i] = rows[i].f[0];
        b->f[i] = rows[i].f[1];
        c->f[i] = rows[i].f[2];
        d->f[i] = rows[i].f[3];
    }
}

MU_INLINE void mu_stream_four(float *to, mu_f4 a) {
    mu_f4_store(to, a);
}

#endif

MU_INLINE mu_f8 mu_mix_keys(const mu_rotation_key *low_before, const mu_rotation_key *low_after,
                            const mu_rotation_key *high_before, const mu_rotation_key *high_after,
                            const mu_key_weights *weights) {
    return (mu_f8){mu_mix_key(low_before, low_after, weights->values),
                   mu_mix_key(high_before, high_after, weights->values + 8)};
}

MU_INLINE void mu_transpose_halves(mu_f8 *a, mu_f8 *b, mu_f8 *c, mu_f8 *d) {
    mu_transpose_four(&a->low, &b->low, &c->low, &d->low);
    mu_transpose_four(&a->high, &b->high, &c->high, &d->high);
}

// Stores four floats from each source past the cache, where the processor can. `to` is aligned to 32.
MU_INLINE void mu_stream_halves(float *to, const float *first, const float *second) {
    mu_stream_four(to, mu_f4_load(first));
    mu_stream_four(to + 4, mu_f4_load(second));
}

#endif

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
    mu_prefetch((const void *)((uintptr_t)address + 2048));
}

// Makes this thread's streamed stores visible to the others.
MU_INLINE void mu_finish_streaming(void) {
#if defined(MU_BUILDING_AVX2) || defined(MU_BASE_SIMD_SSE2_H)
    _mm_sfence();
#endif
}

#endif
