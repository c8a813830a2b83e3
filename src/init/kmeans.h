#pragma once

#include "core/random.h"
#include "core/workers.h"
#include "linalg/factor.h"

namespace nonneg {

// The cluster of each point, from 0. Of `tries` seedings, the most promising is run to the end.
std::vector<Index> kmeans(const Factor<float>& points, Index clusters, Index tries,
                          const Random& random, const Workers& workers);

}  // namespace nonneg
