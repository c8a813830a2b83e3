// Lloyd's algorithm from the greedy seeding of k-means++ (Arthur and Vassilvitskii, 2007).
#include "init/kmeans.h"

#include <limits>
#include <numeric>
#include <optional>

#include "linalg/products.h"

namespace nonneg {
namespace {

// Centres have an item for each dimension. These are their -|centre|^2 / 2.
std::vector<float> offsets_of(const Factor<float>& centres) {
  std::vector<float> offsets(centres.rank());
  for (Index c = 0; c < centres.rank(); ++c) {
    for (Index d = 0; d < centres.size(); ++d) offsets[c] -= centres(d, c) * centres(d, c) / 2;
  }
  return offsets;
}

// (|point|^2 - |point - centre|^2) / 2, for one block of points and each centre.
void write_closeness(const float* points, const Factor<float>& centres,
                     const std::vector<float>& offsets, float* out) {
  for (Index c = 0; c < centres.rank(); ++c) std::fill_n(out + c * kLanes, kLanes, offsets[c]);
  kernels<float>().contract(points, centres.size(), centres.block(0), centres.rank(), out);
}

// Draws some candidates for each centre, by their squared distances from the earlier centres, and
// takes the one that lowers those most. A single draw often leaves a small cluster without any.
class Seeding {
 public:
  Seeding(const Factor<float>& points, Random random)
      : points_(points),
        random_(random),
        squares_(points.blocks() * kLanes),
        nearest_(squares_.size()),
        sums_(points.blocks()),
        distances_(points.size(), kCandidates) {
    for (Index i = 0; i < points.size(); ++i) {
      for (Index d = 0; d < points.rank(); ++d) squares_[i] += points(i, d) * points(i, d);
    }
    std::fill_n(nearest_.begin(), points.size(), std::numeric_limits<float>::max());
  }

  Factor<float> centres(Index count) {
    Factor<float> centres(points_.rank(), count);
    Factor<float> candidates(points_.rank(), kCandidates);
    for (Index c = 0; c < count; ++c) {
      const Index first = random_.below(points_.size());
      for (Index t = 0; t < kCandidates; ++t) {
        const Index chosen = c == 0 ? first : draw();
        for (Index d = 0; d < points_.rank(); ++d) candidates(d, t) = points_(chosen, d);
      }
      const Index best = take_best(candidates);
      for (Index d = 0; d < points_.rank(); ++d) centres(d, c) = candidates(d, best);
    }
    return centres;
  }

 private:
  static constexpr Index kCandidates = 5;

  Index draw() {
    double left = random_.uniform() * sums_.back();
    const Index b = std::lower_bound(sums_.begin(), sums_.end(), left) - sums_.begin();
    if (b > 0) left -= sums_[b - 1];
    Index chosen = b * kLanes;
    for (; chosen < b * kLanes + points_.lanes(b) - 1 && left > nearest_[chosen]; ++chosen) {
      left -= nearest_[chosen];
    }
    return chosen;
  }

  Index take_best(const Factor<float>& candidates) {
    const std::vector<float> offsets = offsets_of(candidates);
    Matrix totals(points_.blocks(), kCandidates);
    for (Index b = 0; b < points_.blocks(); ++b) {
      write_closeness(points_.block(b), candidates, offsets, distances_.block(b));
      for (Index t = 0; t < kCandidates; ++t) {
        float* const own = distances_.block(b) + t * kLanes;
        float least[kLanes];
        for (Index lane = 0; lane < kLanes; ++lane) {
          const float distance = std::abs(squares_[b * kLanes + lane] - 2 * own[lane]);
          const float before = nearest_[b * kLanes + lane];
          least[lane] = distance < before ? distance : before;
        }
        std::copy_n(least, kLanes, own);
        totals(b, t) = (b > 0 ? totals(b - 1, t) : 0) + std::reduce(least, least + kLanes);
      }
    }
    const Index last = points_.blocks() - 1;
    Index best = 0;
    for (Index t = 1; t < kCandidates; ++t) {
      if (totals(last, t) < totals(last, best)) best = t;
    }
    sums_.assign(totals.column(best), totals.column(best + 1));
    for (Index b = 0; b <= last; ++b) {
      std::copy_n(distances_.block(b) + best * kLanes, kLanes, &nearest_[b * kLanes]);
    }
    return best;
  }

  const Factor<float>& points_;
  Random random_;
  std::vector<float> squares_;
  std::vector<float> nearest_;  // the squared distance to the nearest centre
  Vector sums_;                 // of those, up to the end of each block
  Factor<float> distances_;     // what they would be with each candidate
};

class Clustering {
 public:
  Clustering(const Factor<float>& points, Index clusters, Random random)
      : centres_(Seeding(points, random).centres(clusters)) {}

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
    const std::vector<float> offsets = offsets_of(centres_);
    Vector gains(points.blocks());
    std::vector<Index> moved(points.blocks());
    const auto cost = static_cast<double>(clusters * (points.block_size() + 4 * kLanes));
    for_blocks(workers, points.blocks(), cost, [&](Index begin, Index end) {
      for (Index b = begin; b < end; ++b) {
        float* const scores = members.block(b);
        write_closeness(points.block(b), centres_, offsets, scores);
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

  Factor<float> centres_;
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
