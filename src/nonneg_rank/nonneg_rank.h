#pragma once

#include "core/random.h"
#include "exact/factorization.h"

namespace nonneg::exact {

// Where a factorization came from, the plainest first.
enum class Witness : char { kIdentity, kSeparable, kReduction, kSearch };

struct NonnegRank {
  Index rank = 0;
  Index lower = 0;
  Factorization factors;  // non-negative; their size is the upper bound
  Witness witness = Witness::kIdentity;
};

// Bounds on the least size of a factorization x = w h with w, h >= 0. x is finite and non-negative.
// The search makes up to `starts` runs at each size.
NonnegRank bound_nonneg_rank(const Matrix& x, Index starts, const Random& random,
                             const Workers& workers);

}  // namespace nonneg::exact
