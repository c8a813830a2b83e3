// Solves z'a > 0, for every point z, by Fourier-Motzkin elimination (Chouh's thesis, section 3.6).
// Each derived inequality is a convex combination of the points and remembers its weights, so one
// that reads 0 > 0 is itself the proof that there is no solution.

#include <utility>

#include "core/error.h"
#include "exact/half_space.h"
#include "exact/vectors.h"

namespace nonneg::exact {
namespace {

// The budget, as ?semi_rank states it.
constexpr double kMostPairs = 5e6;
constexpr double kMostCoefficients = 2e6;

// Rounding grows through the eliminations, so this is wider than kTouching.
constexpr double kNegligible = 1e-12;

struct Inequality {
  Vector coefficients;
  std::vector<Index> origins;  // the points it combines, in order
  Vector weights;
};

using System = std::vector<Inequality>;

// The inequalities that bounded one unknown when it was eliminated.
struct Bounds {
  Index unknown = 0;
  System lower;
  System upper;
};

[[noreturn]] void refuse() {
  throw Error(
      "`x` is too large for `method = \"fourier_motzkin\"`, whose budget is 5 million pairs of "
      "inequalities and 2 million new coefficients. The default, `method = \"active_set\"`, "
      "answers the same question at any size.");
}

Index count_union(const std::vector<Index>& a, const std::vector<Index>& b) {
  Index count = length(a) + length(b);
  for (Index i = 0, j = 0; i < length(a) && j < length(b);) {
    const Index difference = a[i] - b[j];
    count -= difference == 0;
    i += difference <= 0;
    j += difference >= 0;
  }
  return count;
}

// The convex combination in which `unknown` cancels.
Inequality combine(const Inequality& lower, const Inequality& upper, Index unknown) {
  const double gap = lower.coefficients[unknown] - upper.coefficients[unknown];
  Inequality result{Vector(lower.coefficients.size()), {}, {}};
  const auto add = [&](const Inequality& part, double share) {
    add_multiple(result.coefficients.data(), share, part.coefficients.data(),
                 length(part.coefficients));
    for (Index k = 0; k < length(part.origins); ++k) {
      auto& origins = result.origins;
      const Index at =
          std::lower_bound(origins.begin(), origins.end(), part.origins[k]) - origins.begin();
      if (at == length(origins) || origins[at] != part.origins[k]) {
        origins.insert(origins.begin() + at, part.origins[k]);
        result.weights.insert(result.weights.begin() + at, 0);
      }
      result.weights[at] += share * part.weights[k];
    }
  };
  add(lower, -upper.coefficients[unknown] / gap);
  add(upper, lower.coefficients[unknown] / gap);
  result.coefficients[unknown] = 0;
  return result;
}

class Elimination {
 public:
  Elimination(const Matrix& points, const Workers& workers) : points_(points), workers_(workers) {
    for (Index i = 0; i < points.rows(); ++i) unknowns_.push_back(i);
  }

  Separation solve() {
    for (Index j = 0; j < points_.cols(); ++j) {
      if (!admit({copy_column(points_, j), {j}, {1}})) return {{}, contradiction_};
    }
    while (!unknowns_.empty()) {
      if (!eliminate(take_cheapest_unknown())) return {{}, contradiction_};
    }
    return {substitute_back(), {}};
  }

 private:
  // False if the inequality reads 0 > 0.
  bool admit(Inequality inequality) {
    if (largest_modulus(inequality.coefficients.data(), points_.rows()) > kNegligible) {
      system_.push_back(std::move(inequality));
      return true;
    }
    contradiction_.resize(points_.cols());
    for (Index k = 0; k < length(inequality.origins); ++k) {
      contradiction_[inequality.origins[k]] = inequality.weights[k];
    }
    return false;
  }

  // The one that makes the fewest pairs.
  Index take_cheapest_unknown() {
    Vector pairs;
    for (const Index unknown : unknowns_) {
      workers_.watch().poll();
      double lower = 0;
      double upper = 0;
      for (const Inequality& inequality : system_) {
        lower += inequality.coefficients[unknown] > kNegligible;
        upper += inequality.coefficients[unknown] < -kNegligible;
      }
      pairs.push_back(lower * upper);
    }
    const auto at = std::min_element(pairs.begin(), pairs.end()) - pairs.begin();
    // With one unknown left, the first pair is a contradiction.
    if (unknowns_.size() > 1) pairs_ += pairs[at];
    if (pairs_ > kMostPairs) refuse();
    const Index unknown = unknowns_[at];
    unknowns_.erase(unknowns_.begin() + at);
    return unknown;
  }

  bool eliminate(Index unknown) {
    Bounds& bounds = steps_.emplace_back();
    bounds.unknown = unknown;
    for (Inequality& inequality : std::exchange(system_, {})) {
      double& coefficient = inequality.coefficients[unknown];
      if (std::fabs(coefficient) <= kNegligible) coefficient = 0;
      System& group = coefficient > 0 ? bounds.lower : coefficient < 0 ? bounds.upper : system_;
      group.push_back(std::move(inequality));
    }
    for (const Inequality& lower : bounds.lower) {
      workers_.watch().poll();
      for (const Inequality& upper : bounds.upper) {
        // Chernikov's rule: after s eliminations, what combines over s + 1 points is redundant.
        if (count_union(lower.origins, upper.origins) > length(steps_) + 1) continue;
        coefficients_ += static_cast<double>(points_.rows());
        if (coefficients_ > kMostCoefficients) refuse();
        if (!admit(combine(lower, upper, unknown))) return false;
      }
    }
    return true;
  }

  // Each unknown goes to the middle of its interval, or well inside its half-line.
  Vector substitute_back() const {
    Vector a(points_.rows());
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      const auto limit = [&](const Inequality& inequality) {
        return -dot(inequality.coefficients.data(), a.data(), length(a)) /
               inequality.coefficients[step->unknown];
      };
      double low = -kInfinity;
      double high = kInfinity;
      for (const Inequality& inequality : step->lower) low = std::max(low, limit(inequality));
      for (const Inequality& inequality : step->upper) high = std::min(high, limit(inequality));
      double& value = a[step->unknown];
      if (std::isfinite(low) && std::isfinite(high)) {
        value = (low + high) / 2;
      } else if (std::isfinite(low)) {
        value = low + std::max(1.0, std::fabs(low));
      } else if (std::isfinite(high)) {
        value = high - std::max(1.0, std::fabs(high));
      }
      normalise(a.data(), length(a));
    }
    return a;
  }

  const Matrix& points_;
  const Workers& workers_;
  std::vector<Index> unknowns_;
  System system_;
  std::vector<Bounds> steps_;
  Vector contradiction_;
  double pairs_ = 0;
  double coefficients_ = 0;
};

}  // namespace

Separation separate_by_elimination(const Matrix& points, const Workers& workers) {
  return Elimination(points, workers).solve();
}

}  // namespace nonneg::exact
