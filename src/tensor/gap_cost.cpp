#include "tensor/gap_cost.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tensor/lp_norm.h"
#include "tensor/root.h"

namespace nonneg::tensor {
namespace {

// The steps of the profile that minimises ||La||_p^p / p - load'a, up to scale. It rises from a
// zero on the left; `rest` is the share of the load that a zero on the right carries.
Vector steps_under_load(const Vector& load, double rest, double p) {
  Vector steps(load.size() + 1, -rest * lp_norm(load, 1));
  for (Index i = length(load) - 1; i >= 0; --i) steps[i] = steps[i + 1] + load[i];
  const double largest = lp_norm(steps, kInfinity);
  for (double& step : steps) {
    step = std::copysign(std::pow(std::abs(step) / largest, 1 / (p - 1)), step);
  }
  return steps;
}

// Boyd's (1974) power method for an operator norm, from a load on the gap. Each round lowers the
// ratio ||La||_p / ||a||_q.
double least_ratio(Vector load, bool at_end, double p, double q, Watch& watch) {
  const auto height_at_right = [&](double rest) {
    const Vector steps = steps_under_load(load, rest, p);
    return std::accumulate(steps.begin(), steps.end(), 0.0);
  };
  Vector profile(load.size());
  for (double least = kInfinity;;) {
    watch.poll();
    const double rest = at_end ? 0
                               : find_root(height_at_right, {0, height_at_right(0)},
                                           {1, height_at_right(1)}, 1e-14);
    Vector steps = steps_under_load(load, rest, p);
    std::partial_sum(steps.begin(), steps.end() - 1, profile.begin());
    for (double& height : profile) height = std::max(height, 0.0);
    steps = differences(profile);
    steps.push_back(profile.front());
    if (!at_end) steps.push_back(profile.back());
    const double ratio = lp_norm(steps, p) / lp_norm(profile, q);
    if (!(ratio < least * (1 - 1e-14))) return std::min(ratio, least);
    least = ratio;
    load = norm_gradient(profile, q);
  }
}

}  // namespace

double GapCost::operator()(Index size, bool at_end) {
  const auto found = known_.find({size, at_end});
  if (found != known_.end()) return found->second;
  return known_[{size, at_end}] = compute(size, at_end);
}

double GapCost::compute(Index size, bool at_end) const {
  constexpr double kPi = 3.141592653589793;
  const auto g = static_cast<double>(size);
  if (p_ == 1) return (at_end ? 1 : 2) * std::pow(g, -1 / q_);
  if (p_ == 2 && q_ == 2) return 2 * std::sin(kPi / (at_end ? 4 * g + 2 : 2 * g + 2));
  if (p_ == kInfinity) {
    Vector tent(size);
    for (Index i = 0; i < size; ++i) {
      tent[i] = static_cast<double>(at_end ? i + 1 : std::min(i + 1, size - i));
    }
    return 1 / lp_norm(tent, q_);
  }
  double least = least_ratio(Vector(size, 1.0), at_end, p_, q_, *watch_);
  if (p_ >= q_ || size == 1) return least;
  // There may be several local minima, and the least need not be symmetric.
  const Index top = at_end ? size - 1 : size / 2;
  for (const double beside : {0.0, 0.5}) {
    Vector load(size, 0.0);
    load[top] = 1;
    load[top - 1] = beside;
    least = std::min(least, least_ratio(load, at_end, p_, q_, *watch_));
  }
  return least;
}

double GapCost::combine(double a, double b) const {
  if (p_ <= q_ || a == kInfinity || b == kInfinity) return std::min(a, b);
  return 1 / lp_norm({1 / a, 1 / b}, 1 / (1 / q_ - 1 / p_));
}

}  // namespace nonneg::tensor
