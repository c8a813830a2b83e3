#pragma once

#include "core/matrix.h"
#include "core/workers.h"

namespace nonneg::exact {

// A hull that comes this near to the origin holds it, as far as double precision can tell.
constexpr double kTouching = 1e-13;

// Gordan's alternative for a set of points: exactly one of the two vectors is filled.
struct Separation {
  Vector normal;   // of unit length, with a positive product with every point
  Vector weights;  // non-negative, one a point, not all zero, and the weighted sum is zero

  bool separable() const { return !normal.empty(); }
};

// Whether the columns of `points`, of length about 1 at most, lie in an open half-space.
// The normal points at the nearest point of their hull, so it has the widest margin of any.
Separation separate_by_active_set(const Matrix& points, const Workers& workers);

// The same by elimination, with any normal that serves. Throws an Error beyond its budget.
Separation separate_by_elimination(const Matrix& points, const Workers& workers);

}  // namespace nonneg::exact
