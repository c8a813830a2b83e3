#include "init/complete.h"

#include "models/scores.h"

namespace nonneg {

void fill_in(const Problem& problem, Factors& start, const Workers& workers) {
  if (!start.w.empty() && !start.h.empty()) return;
  const Side side = start.w.empty() ? Side::rows : Side::columns;
  const Factor<double>& other = start.w.empty() ? start.h : start.w;
  const Moments moments = problem.penalty.moments(other, workers);
  Terms terms = Penalty{problem.penalty.squares}.terms(side, moments, moments);
  terms.any_sign = problem.any_sign[side];
  (start.w.empty() ? start.w : start.h) =
      solve_items(*problem.data, side, other, {}, terms, workers);
}

void insert_known(const Factor<double>& known, Factors& start, const Workers& workers) {
  const Matrix products = inner(known, start.w, workers);
  const Matrix gram = inner(start.w, start.w, workers);
  std::vector<Index> others(start.w.rank());
  for (Index r = 0; r < length(others); ++r) others[r] = r;
  for (Index k = 0; k < known.rank(); ++k) {
    const auto likeness = [&](Index r) {
      return gram(r, r) > 0 ? products(k, r) / std::sqrt(gram(r, r)) : 2;
    };
    others.erase(std::max_element(others.begin(), others.end(),
                                  [&](Index a, Index b) { return likeness(a) < likeness(b); }));
  }
  Factor<double> w(known.size(), start.w.rank());
  for (Index i = 0; i < w.size(); ++i) {
    for (Index r = 0; r < w.rank(); ++r) {
      w(i, r) = r < known.rank() ? known(i, r) : start.w(i, others[r - known.rank()]);
    }
  }
  start = {std::move(w), {}};
}

void lift_zeros(const Problem& problem, Factors& start, const Workers& workers) {
  const auto lift = [&](Factor<double>& factor, Index first) {
    Vector least = absolute_sums(factor, workers);
    const double largest = *std::max_element(least.begin(), least.end());
    const double if_empty = largest > 0 ? largest / 100 : 1;
    for (double& sum : least) {
      sum = 0.1 * (sum > 0 ? sum : if_empty) / static_cast<double>(factor.size());
    }
    factor.transform(
        [&](double value, Index r) { return r < first ? value : std::max(value, least[r]); });
  };
  if (!problem.any_sign.rows) lift(start.w, problem.fixed);
  lift(start.h, 0);
}

}  // namespace nonneg
