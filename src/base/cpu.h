// Choosing a kernel at run time. CMake's muster_add_kernel() compiles a file once for each
// instruction set; the file includes base/simd/simd.h and names its entry points with MU_KERNEL().
#ifndef MU_BASE_CPU_H
#define MU_BASE_CPU_H

#include <stdbool.h>

// Whether this build has AVX2 kernels and the processor runs them, with FMA and F16C. It asks the
// processor, which is slow: keep the answer.
bool mu_cpu_has_avx2(void);

// "avx2", "sse2", "neon", "simd128" or "scalar".
const char *mu_cpu_kernel_name(bool use_avx2);

// Declares every build of a kernel, given the type of the function or of a table of functions.
#define MU_DECLARE_KERNEL(type, name) extern type name##_portable, name##_avx2

#ifdef MU_HAVE_AVX2
#define MU_PICK_KERNEL(use_avx2, name) ((use_avx2) ? &name##_avx2 : &name##_portable)
#else
#define MU_PICK_KERNEL(use_avx2, name) ((void)(use_avx2), &name##_portable)
#endif

#ifdef MU_BUILDING_AVX2
#define MU_KERNEL(name) name##_avx2
#else
#define MU_KERNEL(name) name##_portable
#endif

#endif
