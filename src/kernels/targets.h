// What the loops need, which must be included outside any target region.
#pragma once

#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "kernels/kernels.h"

// GCC on Windows misaligns the AVX registers that it spills.
#if defined(__x86_64__) && !defined(_WIN32)
#define NONNEG_HAS_AVX
#endif

#define NONNEG_UNROLL _Pragma("GCC unroll 16")
#define NONNEG_INLINE inline __attribute__((always_inline))

namespace nonneg {

InstructionSet portable_instruction_set();
InstructionSet avx2_instruction_set();
InstructionSet avx512_instruction_set();

}  // namespace nonneg
