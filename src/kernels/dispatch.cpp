#include <algorithm>

#include "kernels/targets.h"

namespace nonneg {
namespace {

Index position_in_use = 0;

std::vector<InstructionSet> detect() {
  std::vector<InstructionSet> sets;
#ifdef NONNEG_HAS_AVX
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
      sets.push_back(avx512_instruction_set());
    }
    sets.push_back(avx2_instruction_set());
  }
#endif
  sets.push_back(portable_instruction_set());
  return sets;
}

}  // namespace

void Totals::operator+=(const Totals& other) {
  observed += other.observed;
  nonzero += other.nonzero;
  sum += other.sum;
  negative_squares += other.negative_squares;
  lowest = std::min(lowest, other.lowest);
  highest = std::max(highest, other.highest);
  least_positive = std::min(least_positive, other.least_positive);
  fits_single &= other.fits_single;
}

const std::vector<InstructionSet>& instruction_sets() {
  static const std::vector<InstructionSet> sets = detect();
  return sets;
}

void use_instruction_set(Index position) { position_in_use = position; }

const InstructionSet& instruction_set() { return instruction_sets()[position_in_use]; }

template <>
const Kernels<float>& kernels() {
  return instruction_set().single;
}

template <>
const Kernels<double>& kernels() {
  return instruction_set().full;
}

}  // namespace nonneg
