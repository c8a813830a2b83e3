#pragma once

#include "core/matrix.h"
#include "nonneg_rank/budget.h"

namespace nonneg::exact {

// target = generators * coefficients + residual
struct ConeProjection {
  Vector coefficients;  // non-negative
  Vector residual;      // has no positive product with a generator, unless the budget ran out
};

// The nearest point to `target` in the cone of the columns, which have a length of about 1.
ConeProjection project_on_cone(const Matrix& generators, const Vector& target, Budget& budget);

}  // namespace nonneg::exact
