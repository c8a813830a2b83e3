#pragma once

#include "exact/factorization.h"

namespace nonneg::exact {

struct RankReduction {
  Factorization factors;  // the pivot rows of w form a unit lower triangle
  std::vector<Index> pivot_rows;

  // The vector v with w'v = target that is zero outside the pivot rows.
  Vector solve_transposed(const Vector& target) const;
};

// Wedderburn's rank reduction with full pivoting. It stops after `most` steps, or when every entry
// left is rounding error within its column or at most `tol` times the largest entry of x.
RankReduction reduce_rank(Matrix x, double tol, Index most, const Workers& workers);

}  // namespace nonneg::exact
