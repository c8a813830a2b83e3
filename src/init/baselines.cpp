#include "init/baselines.h"

#include "init/starts.h"
#include "linalg/products.h"

namespace nonneg {
namespace {

Factor<double> centres_of(const Data& data, const Factor<double>& members, const Workers& workers) {
  const Vector sizes = absolute_sums(members, workers);
  Factor<double> centres = data.product(Side::rows, members, workers);
  centres.transform([&](double sum, Index r) { return sum / std::max(sizes[r], 1.0); });
  return centres;
}

// Puts each column in the cluster of its nearest centre, and says whether any moved.
bool reassign(const Data& data, Factors& clusters, const Workers& workers) {
  const Matrix gram = inner(clusters.w, clusters.w, workers);
  const Factor<double> products = data.product(Side::columns, clusters.w, workers);
  bool moved = false;
  for (Index j = 0; j < products.size(); ++j) {
    const auto closeness = [&](Index r) { return 2 * products(j, r) - gram(r, r); };
    Index nearest = 0;
    for (Index r = 1; r < products.rank(); ++r) {
      if (closeness(r) > closeness(nearest)) nearest = r;
    }
    moved |= clusters.h(j, nearest) == 0;
    for (Index r = 0; r < products.rank(); ++r) clusters.h(j, r) = r == nearest ? 1 : 0;
  }
  return moved;
}

// The clusters are found on the singular vectors, and finished by Lloyd's algorithm on the data.
Factors kmeans_factors(const Data& data, const Spectrum& spectrum, Index rank, const Random& random,
                       const Workers& workers) {
  constexpr int kMostTurns = 100;
  KMeans settings;
  settings.offset = 0;
  settings.dimensions = spectrum.count();
  Factors clusters;
  clusters.h = kmeans_memberships(data.summary(), spectrum, settings, rank, random, workers);
  for (int turn = 0;; ++turn) {
    clusters.w = centres_of(data, clusters.h, workers);
    if (turn == kMostTurns || !reassign(data, clusters, workers)) return clusters;
  }
}

}  // namespace

Baselines fit_baselines(const Data& data, Index rank, const Random& random,
                        const Workers& workers) {
  // So many spare vectors make the leading ones accurate, where they are only estimated.
  const Spectrum spectrum =
      leading_spectrum(data, {rank, 3 * rank + 30, Accuracy::good, true, true}, workers);
  Factor<double> vectors = spectrum.vectors.rows.leading(rank);
  Factor<double> scores = data.product(Side::columns, vectors, workers);
  return {{std::move(vectors), std::move(scores)},
          kmeans_factors(data, spectrum, rank, random, workers)};
}

}  // namespace nonneg
