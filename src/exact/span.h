#pragma once

#include "exact/factorization.h"

namespace nonneg::exact {

// The relative size below which a singular value of x may be rounding error.
double rounding_level(const Matrix& x);

struct Span {
  Factorization factors;  // w has orthonormal columns, and h = w'x
  double discarded = 0;   // the greatest distance of a column from the span

  Index rank() const { return factors.size(); }
};

// The span of the left singular vectors whose values exceed `tol` times the largest. `tol` is
// raised to the rounding level. The longest column of x must have a length of about 1.
Span find_span(const Matrix& x, double tol, const Workers& workers);

}  // namespace nonneg::exact
