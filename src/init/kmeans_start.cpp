// Ding, Li and Jordan's start (2010): the indicators of k-means clusters, plus 0.2. A little jitter
// keeps symmetric data off a saddle. The clusters are found on the leading singular vectors, which
// hold what a fit of this rank can see.
#include "init/kmeans.h"
#include "init/starts.h"

namespace nonneg {
namespace {

// Centred, since a large mean would use up the digits of a float.
Factor<float> coordinates(const Spectrum& spectrum, const KMeans& settings, Index dimensions,
                          const std::vector<Index>& items) {
  const Factor<double>& vectors = spectrum.vectors[settings.side];
  Vector scales(items.size(), 1);
  for (Index i = 0; i < length(items) && settings.by_direction; ++i) {
    double squares = 0;
    for (Index r = 0; r < dimensions; ++r) {
      squares += std::pow(vectors(items[i], r) * spectrum.values[r], 2);
    }
    scales[i] = squares > 0 ? 1 / std::sqrt(squares) : 0;
  }
  Factor<float> points(length(items), dimensions);
  for (Index r = 0; r < dimensions; ++r) {
    const auto at = [&](Index i) { return vectors(items[i], r) * scales[i]; };
    double mean = 0;
    for (Index i = 0; i < length(items); ++i) mean += at(i) / static_cast<double>(items.size());
    for (Index i = 0; i < length(items); ++i) {
      points(i, r) = static_cast<float>((at(i) - mean) * spectrum.values[r]);
    }
  }
  return points;
}

}  // namespace

Factor<double> kmeans_memberships(const Summary& x, const Spectrum& spectrum,
                                  const KMeans& settings, Index rank, Random random,
                                  const Workers& workers) {
  const std::vector<Index> order = canonical_order(x, settings.side);
  std::vector<Index> clustered = order;
  // Zeros have no direction. They come last.
  while (settings.by_direction && length(clustered) > rank &&
         x.margins[settings.side][clustered.back()].squares == 0) {
    clustered.pop_back();
  }
  const Index dimensions = settings.dimensions > 0 ? settings.dimensions : rank;
  std::vector<Index> labels = kmeans(coordinates(spectrum, settings, dimensions, clustered), rank,
                                     settings.tries, random, workers);
  labels.resize(order.size(), -1);

  Factor<double> memberships(length(order), rank);
  for (Index i = 0; i < length(order); ++i) {
    for (Index r = 0; r < rank; ++r) {
      memberships(order[i], r) =
          (labels[i] == r ? 1 : 0) + settings.offset * (1 + random.uniform() / 4);
    }
  }
  return memberships;
}

}  // namespace nonneg
