#pragma once

#include "models/problem.h"

namespace nonneg {

// The arithmetic of a run, from the quickest to the most exact.
enum class Precision {
  single,
  full,
  residuals,  // full, with a least-squares objective from each residual, not from Gram matrices
};

// Improves h and w in turn until the loop stops. Under Lp the problem's smoothing falls meanwhile.
Stop alternate(Problem& problem, Precision precision, bool refinable, Factors& factors, Loop& loop,
               const Workers& workers);

}  // namespace nonneg
