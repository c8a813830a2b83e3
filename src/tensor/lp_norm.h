// Norms, differences and norm balls, for any order p from 1 to infinity.
#pragma once

#include <limits>

#include "linalg/dot.h"

namespace nonneg::tensor {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

double lp_norm(const Vector& x, double p);

// Lx, where L is the first-difference matrix. A cyclic one also joins the last entry to the first.
Vector differences(const Vector& x, bool cyclic = false);

// A vector g with g'x = ||x||_p, and g'y <= ||y||_p for every y. Needs x >= 0, not all zero.
Vector norm_gradient(const Vector& x, double p);

// Moves x to the nearest point with ||x||_p <= radius.
void project_to_ball(Vector& x, double p, double radius);

}  // namespace nonneg::tensor
