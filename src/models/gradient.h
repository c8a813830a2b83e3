#pragma once

#include "models/problem.h"

namespace nonneg {

// Projected gradient on h and w in turn, under least squares, until the loop stops.
Stop descend_gradients(const Problem& problem, Factors& factors, Loop& loop,
                       const Workers& workers);

}  // namespace nonneg
