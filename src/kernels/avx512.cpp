#include "kernels/targets.h"

#ifdef NONNEG_HAS_AVX

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma,avx512f,avx512dq,avx512vl"))), \
                             apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2,fma,avx512f,avx512dq,avx512vl")
#endif

namespace nonneg::avx512 {
constexpr Index kVectorBytes = 64;
#include "kernels/table.h"
}  // namespace nonneg::avx512

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

// Rows are padded to 256 bits only, and gathering them is bound by the caches.
nonneg::InstructionSet nonneg::avx512_instruction_set() {
  InstructionSet set = avx2_instruction_set();
  set.name = "avx512";
  avx512::set_block_loops(set.single);
  avx512::set_block_loops(set.full);
  set.totals = avx512::totals;
  return set;
}

#endif
