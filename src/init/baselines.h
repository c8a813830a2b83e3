// The two classical ways to extract features that NMF is compared with. Both need complete data.
#pragma once

#include "core/random.h"
#include "models/problem.h"

namespace nonneg {

struct Baselines {
  Factors svd;     // orthonormal w; h carries the singular values
  Factors kmeans;  // w holds the centres of the columns' clusters, and h their indicators
};

// Main thread only.
Baselines fit_baselines(const Data& data, Index rank, const Random& random, const Workers& workers);

}  // namespace nonneg
