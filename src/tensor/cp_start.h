#pragma once

#include "core/random.h"
#include "tensor/cp_problem.h"

namespace nonneg::tensor {

// A feasible point. Each mode takes its `fixed` columns, then the rest from `given`; a mode that is
// empty there, or a column of zeros, is drawn at random. Only `with_sizes` do the lengths of
// the given columns count, in the units of the data.
Cp start_from(const CpProblem& problem, const ModeFactors& fixed, const ModeFactors& given,
              bool with_sizes, Random random);

// For each mode, the NNDSVD start of its unfolding, with 0 for missing entries; columns of zeros
// once the singular vectors run out. Main thread only.
ModeFactors singular_vectors(const CpProblem& problem, const Workers& workers);

}  // namespace nonneg::tensor
