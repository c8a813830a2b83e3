#include "kernels/targets.h"

#ifdef NONNEG_HAS_AVX

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2,fma")
#endif

namespace nonneg::avx2 {
constexpr Index kVectorBytes = 32;
#include "kernels/table.h"
}  // namespace nonneg::avx2

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

nonneg::InstructionSet nonneg::avx2_instruction_set() {
  return {"avx2", avx2::table<float>(), avx2::table<double>(), avx2::totals};
}

#endif
