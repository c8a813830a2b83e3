// 128-bit vectors: SSE2, NEON, or whatever the compiler makes of them.
#include "kernels/targets.h"

namespace nonneg {
namespace portable {
constexpr Index kVectorBytes = 16;
#include "kernels/table.h"
}  // namespace portable

InstructionSet portable_instruction_set() {
  return {"portable", portable::table<float>(), portable::table<double>(), portable::totals};
}

}  // namespace nonneg
