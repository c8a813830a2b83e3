// Ding, Li and Jordan's start (2010): scores that are the indicators of the columns' k-means
// clusters, plus 0.2. A little jitter keeps symmetric data off a saddle. The clusters are found on
// the leading singular vectors, which hold what a fit of this rank can see.
#include "init/kmeans.h"
#include "init/starts.h"

namespace nonneg {

Factors kmeans_start(const Summary& x, const Spectrum& spectrum, Index rank, Random random,
                     const Workers& workers) {
  constexpr Index kTries = 10;
  const std::vector<Index> order = canonical_order(x);
  const Factor<double>& vectors = spectrum.vectors.columns;
  Factor<float> points(length(order), rank);
  for (Index r = 0; r < rank; ++r) {
    double mean = 0;  // a large one would use up the digits of a float
    for (const Index j : order) mean += vectors(j, r) / static_cast<double>(order.size());
    for (Index i = 0; i < length(order); ++i) {
      points(i, r) = static_cast<float>((vectors(order[i], r) - mean) * spectrum.values[r]);
    }
  }
  const std::vector<Index> labels = kmeans(points, rank, kTries, random, workers);

  Factor<double> h(length(order), rank);
  for (Index i = 0; i < length(order); ++i) {
    for (Index r = 0; r < rank; ++r) {
      h(order[i], r) = (labels[i] == r ? 1.2 : 0.2) + 0.05 * random.uniform();
    }
  }
  return {{}, std::move(h)};
}

}  // namespace nonneg
