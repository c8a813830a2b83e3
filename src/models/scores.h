// The best items on one side for a given other factor: predict(), and the end of every fit.
#pragma once

#include "data/data.h"
#include "solver/step.h"

namespace nonneg {

// Each item starts afresh and stops by its own test, so no item depends on another. Where the loss
// is not convex, the result is a local minimum.
Factor<double> solve_items(const Data& data, Side side, const Factor<double>& other,
                           const Loss& loss, const Terms& terms, const Workers& workers);

}  // namespace nonneg
