// Lloyd's algorithm from the seeding of k-means++ (Arthur and Vassilvitskii, 2007).
#include "init/kmeans.h"

#include <limits>
#include <numeric>
#include <optional>

#include "linalg/products.h"

namespace nonneg {
namespace {

class Clustering {
 public:
  Clustering(const Factor<float>& points, Index clusters, Random random)
      : centres_(Factor<float>::zeros(points.rank(), clusters)) {
    const Index dimensions = points.rank();
    std::vector<float> nearest(points.blocks() * kLanes, std::numeric_limits<float>::max());
    Index chosen = random.below(points.size());
    for (Index c = 0; c < clusters; ++c) {
      for (Index d = 0; d < dimensions; ++d) centres_(d, c) = points(chosen, d);
      for (Index b = 0; b < points.blocks(); ++b) {
        float distances[kLanes] = {};
        for (Index d = 0; d < dimensions; ++d) {
          const float* const values = points.block(b) + d * kLanes;
          const float centre = centres_(d, c);
          for (Index lane = 0; lane < kLanes; ++lane) {
            distances[lane] += (values[lane] - centre) * (values[lane] - centre);
          }
        }
        float* const own = &nearest[b * kLanes];
        for (Index lane = 0; lane < kLanes; ++lane)
          own[lane] = std::min(own[lane], distances[lane]);
      }
      double left = random.uniform() * std::reduce(&nearest[0], &nearest[0] + points.size(), 0.0);
      for (chosen = 0; chosen < points.size() - 1 && left > nearest[chosen]; ++chosen) {
        left -= nearest[chosen];
      }
    }
  }

  // Until hardly a point changes its cluster.
  void iterate(const Factor<float>& points, Index most, const Workers& workers) {
    labels.assign(points.size(), -1);
    Factor<float> members(points.size(), centres_.rank());
    for (Index turn = 0; turn < most && assign(points, members, workers) > points.size() / 200;
         ++turn) {
      const Matrix sums = inner(points, members, workers);
      Vector sizes(centres_.rank());
      for (const Index label : labels) sizes[label] += 1;
      for (Index c = 0; c < centres_.rank(); ++c) {
        for (Index d = 0; d < points.rank() && sizes[c] > 0; ++d) {
          centres_(d, c) = static_cast<float>(sums(d, c) / sizes[c]);
        }
      }
    }
  }

  std::vector<Index> labels;
  double closeness = 0;  // a constant, less half the sum of squared distances

 private:
  // Returns how many points moved.
  Index assign(const Factor<float>& points, Factor<float>& members, const Workers& workers) {
    const Index clusters = centres_.rank();
    std::vector<float> offsets(clusters);
    for (Index c = 0; c < clusters; ++c) {
      for (Index d = 0; d < points.rank(); ++d) offsets[c] -= centres_(d, c) * centres_(d, c) / 2;
    }
    Vector gains(points.blocks());
    std::vector<Index> moved(points.blocks());
    const auto cost = static_cast<double>(clusters * (points.block_size() + 4 * kLanes));
    for_blocks(workers, points.blocks(), cost, [&](Index begin, Index end) {
      for (Index b = begin; b < end; ++b) {
        float* const scores = members.block(b);
        for (Index c = 0; c < clusters; ++c) std::fill_n(scores + c * kLanes, kLanes, offsets[c]);
        kernels<float>().contract(points.block(b), points.rank(), centres_.block(0), clusters,
                                  scores);
        float top[kLanes];
        float best[kLanes];
        kernels<float>().largest(scores, clusters, top, best);
        std::fill_n(scores, members.block_size(), 0);
        for (Index lane = 0; lane < points.lanes(b); ++lane) {
          const auto label = static_cast<Index>(best[lane]);
          scores[label * kLanes + lane] = 1;
          gains[b] += top[lane];
          moved[b] += std::exchange(labels[b * kLanes + lane], label) != label ? 1 : 0;
        }
      }
    });
    closeness = std::accumulate(gains.begin(), gains.end(), 0.0);
    return std::accumulate(moved.begin(), moved.end(), Index{0});
  }

  Factor<float> centres_;  // with an item for each dimension
};

// Evenly spaced points, enough to tell a good seeding from a bad one.
Factor<float> thin(const Factor<float>& points, Index clusters) {
  const Index count = std::min(points.size(), 1000 + 50 * clusters);
  Factor<float> sample(count, points.rank());
  for (Index i = 0; i < count; ++i) sample.paste(i, points, i * points.size() / count, 1);
  return sample;
}

}  // namespace

std::vector<Index> kmeans(const Factor<float>& points, Index clusters, Index tries,
                          const Random& random, const Workers& workers) {
  constexpr Index kTrialTurns = 3;
  constexpr Index kMostTurns = 30;
  const Factor<float> sample = thin(points, clusters);
  std::vector<std::optional<Clustering>> trials(tries);
  const Index cost = 8 * tries * sample.size() * clusters * (points.rank() + 8);
  workers.for_work(static_cast<double>(cost)).for_each(tries, [&](Index index) {
    trials[index].emplace(sample, clusters, random.stream(index));
    trials[index]->iterate(sample, kTrialTurns, workers.alone());
  });
  Clustering& best =
      **std::max_element(trials.begin(), trials.end(),
                         [](const auto& a, const auto& b) { return a->closeness < b->closeness; });
  best.iterate(points, kMostTurns, workers);
  return std::move(best.labels);
}

}  // namespace nonneg
