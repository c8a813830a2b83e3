#pragma once

#include "models/fit.h"

namespace nonneg {

// As fit_from(), but a least-squares NMF that converges with a redundant component puts it to a new
// use, and goes on if that ends lower.
Fit fit_without_redundancy(const Problem& problem, Factors start, const Workers& workers);

}  // namespace nonneg
