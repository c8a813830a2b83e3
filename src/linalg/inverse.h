#pragma once

#include "core/matrix.h"

namespace nonneg {

// The inverse of a Gram matrix whose diagonal is first multiplied by 1 + damping. A component that
// is zero, or depends on the earlier ones, gets a row and column of zeros. Safe in any thread.
Matrix gram_inverse(const Matrix& gram, double damping);

// The matrix M for which A M is orthonormal, if `gram` is A'A. Damping shortens what is nearly
// dependent, rather than blowing up its rounding errors.
Matrix whitening(const Matrix& gram, double damping);

// The largest variance inflation factor of the components that are not zero: 1 if they are
// orthogonal, and 1 / sin^2 of the least angle between one and the span of the others.
double collinearity(const Matrix& gram);

}  // namespace nonneg
