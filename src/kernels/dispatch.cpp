#include "kernels/targets.h"

namespace nonneg {
namespace {

Index position_in_use = 0;

std::vector<InstructionSet> detect() {
  std::vector<InstructionSet> sets;
#ifdef NONNEG_HAS_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    sets.push_back(avx2_instruction_set());
  }
#endif
  sets.push_back(portable_instruction_set());
  return sets;
}

}  // namespace

const std::vector<InstructionSet>& instruction_sets() {
  static const std::vector<InstructionSet> sets = detect();
  return sets;
}

void use_instruction_set(Index position) { position_in_use = position; }

template <>
const Kernels<float>& kernels() {
  return instruction_sets()[position_in_use].single;
}

template <>
const Kernels<double>& kernels() {
  return instruction_sets()[position_in_use].full;
}

}  // namespace nonneg
