// Minimises |a| subject to z'a >= 1 for every point z, by the dual active-set method of Goldfarb
// and Idnani (1983). Then 1 / |a| is the distance from the origin to the hull, and a = Z mu for
// multipliers mu >= 0 that sum to |a|^2. If there is no such a, the multipliers show why.

#include <utility>

#include "core/error.h"
#include "exact/half_space.h"
#include "exact/updated_qr.h"
#include "exact/vectors.h"

namespace nonneg::exact {
namespace {

class ActiveSet {
 public:
  ActiveSet(const Matrix& points, const Workers& workers)
      : points_(points), workers_(workers), qr_(points.rows()), a_(points.rows()) {}

  Separation solve() {
    // Steps look only at a pool of the worst points: a pass over them all costs many steps.
    const Index pool_size = 8 * points_.rows() + 64;
    for (bool moved = true; moved;) {
      Vector slacks = project_columns(points_, a_);
      for (double& slack : slacks) slack = 1 - slack;
      const std::vector<Index> pool = positions_of_largest(slacks, pool_size);
      moved = false;
      for (Index point = most_violated(pool); point >= 0; point = most_violated(pool)) {
        if (!enforce(point)) return {{}, weights()};
        moved = true;
      }
    }
    normalise(a_.data(), length(a_));
    return {a_, {}};
  }

 private:
  double slack(Index point) const { return 1 - dot(points_.column(point), a_.data(), length(a_)); }

  // -1 if rounding explains every violation.
  Index most_violated(const std::vector<Index>& pool) const {
    double worst = 1e-10 + 64 * kEpsilon * norm(a_);
    Index found = -1;
    for (const Index point : pool) {
      const double violation = slack(point);
      if (violation <= worst) continue;
      worst = violation;
      found = point;
    }
    return found;
  }

  // Makes the point's constraint hold, releasing those in its way. False if the constraints
  // contradict each other: the multipliers then combine the active points to zero.
  bool enforce(Index point) {
    double violation = slack(point);
    active_.push_back(point);
    multipliers_.push_back(0);
    while (true) {
      count_step();
      UpdatedQr::Split split = qr_.split(points_.column(point));
      const Vector rates = qr_.coefficients(split.along);
      if (opposes(rates, split.distance)) return false;

      const double curvature = split.distance * split.distance;
      double step = curvature > 0 ? std::max(violation, 0.0) / curvature : kInfinity;
      Index blocking = -1;
      for (Index k = 0; k < length(rates); ++k) {
        if (rates[k] <= 0 || multipliers_[k] / rates[k] >= step) continue;
        step = multipliers_[k] / rates[k];
        blocking = k;
      }
      for (Index k = 0; k < length(rates); ++k) {
        multipliers_[k] = std::max(0.0, multipliers_[k] - step * rates[k]);
      }
      multipliers_.back() += step;
      if (blocking < 0) {
        qr_.append(std::move(split));
        a_ = qr_.equiangular();  // afresh, since the sum of the steps drifts
        return norm(a_) * kTouching < 1;
      }
      violation -= step * curvature;
      qr_.remove(blocking);
      active_.erase(active_.begin() + blocking);
      multipliers_.erase(multipliers_.begin() + blocking);
    }
  }

  // Whether the new point is minus a non-negative combination of the active ones. If so, that
  // combination replaces the multipliers.
  bool opposes(const Vector& rates, double distance) {
    double total = 1;
    double left_over = distance;
    for (const double rate : rates) (rate < 0 ? total : left_over) += std::fabs(rate);
    if (left_over > kTouching * total) return false;
    for (Index k = 0; k < length(rates); ++k) multipliers_[k] = std::max(0.0, -rates[k]);
    multipliers_.back() = 1;
    return true;
  }

  // Every step raises |a|, so only rounding could make the method cycle.
  void count_step() {
    workers_.watch().poll();
    if (++steps_ > 1000 * (points_.rows() + 100)) {
      throw Error("The half-space test did not settle: `x` is too close to the boundary.");
    }
  }

  Vector weights() const {
    Vector result(points_.cols());
    for (Index k = 0; k < length(active_); ++k) result[active_[k]] += multipliers_[k];
    return result;
  }

  const Matrix& points_;
  const Workers& workers_;
  UpdatedQr qr_;
  Vector a_;
  std::vector<Index> active_;
  Vector multipliers_;
  Index steps_ = 0;
};

}  // namespace

Separation separate_by_active_set(const Matrix& points, const Workers& workers) {
  return ActiveSet(points, workers).solve();
}

}  // namespace nonneg::exact
