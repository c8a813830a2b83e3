#pragma once

#include "tensor/wopt.h"

namespace nonneg::tensor {

// R's own L-BFGS-B, as a BoxMinimiser. Main thread only.
void minimise_by_lbfgsb(Vector start, Vector lower, Vector upper, const Objective& objective);

}  // namespace nonneg::tensor
