// From factors of any sign to factors with the same product and h >= 0.
#pragma once

#include "exact/factorization.h"

namespace nonneg::exact {

// Of the same size, given a normal that has a positive product with every column of h.
Factorization lift_by_normal(Factorization factors, const Vector& normal);

// With one more component.
Factorization lift_by_extra_component(const Factorization& factors);

}  // namespace nonneg::exact
