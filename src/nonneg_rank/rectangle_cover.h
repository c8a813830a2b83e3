#pragma once

#include "core/matrix.h"
#include "nonneg_rank/budget.h"

namespace nonneg::exact {

// Each term of a non-negative factorization is positive on a rectangle of entries that holds no
// zero of x, and the rectangles cover the positive entries. Returns a lower bound on how many that
// takes, between `known` and `limit`; given budget enough, the best. The largest entry of x is 1.
Index bound_rectangle_cover(const Matrix& x, Index known, Index limit, Budget budget);

}  // namespace nonneg::exact
