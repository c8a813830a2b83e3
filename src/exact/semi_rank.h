#pragma once

#include "exact/factorization.h"

namespace nonneg::exact {

struct SemiRankOptions {
  double tol = 0;       // for singular values, relative to the largest
  double zero_tol = 0;  // for the lengths of columns, relative to the longest
  bool eliminate = false;
};

// Distances and errors refer to the non-zero columns, scaled to unit length.
struct SemiRank {
  Index rank = 0;
  Factorization factors;  // h >= 0; their size is the semi-non-negative rank
  Factorization stable;   // of size rank + 1, where a thin margin makes `factors` inaccurate
  double residual = 0;
  double margin = 0;
  double resolution = 0;  // the answer is fragile if the origin is this near the hull's boundary
  bool fragile = false;
  Vector alpha;                   // the certificate is this,
  Vector weights;                 // or else this
  std::vector<Index> columns;     // the non-zero ones
  Matrix plane;                   // their two coordinates in a picture, one row each
  std::vector<Index> faint_rows;  // not zero, but lost in the rounding error of the others
};

// The least size of a factorization x = w h with h >= 0, and its proof. x must be finite.
SemiRank find_semi_rank(const Matrix& x, const SemiRankOptions& options, const Workers& workers);

}  // namespace nonneg::exact
