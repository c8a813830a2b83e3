#include "exact/lift.h"

#include "exact/vectors.h"

namespace nonneg::exact {

// The positive row normal'h replaces one row of h, and a multiple of it lifts each of the others.
// That row then gives up what it can spare, which narrows the cone of w and so the rounding error.
Factorization lift_by_normal(Factorization factors, const Vector& normal) {
  Matrix& w = factors.w;
  Matrix& h = factors.h;
  const Index replaced = position_of_largest_modulus(normal.data(), h.rows());
  const Vector heights = project_columns(h, normal);
  Vector lifts(h.rows());
  for (Index j = 0; j < h.cols(); ++j) {
    for (Index k = 0; k < h.rows(); ++k) lifts[k] = std::max(lifts[k], -h(k, j) / heights[j]);
  }
  lifts[replaced] = 0;
  Vector totals(h.cols());
  double spare = h.rows() > 1 ? kInfinity : 0;
  for (Index j = 0; j < h.cols(); ++j) {
    h(replaced, j) = 0;
    for (Index k = 0; k < h.rows(); ++k) {
      h(k, j) = std::max(0.0, h(k, j) + lifts[k] * heights[j]);
      totals[j] += h(k, j);
    }
    spare = std::min(spare, heights[j] / totals[j]);
  }
  for (Index j = 0; j < h.cols(); ++j)
    h(replaced, j) = std::max(0.0, heights[j] - spare * totals[j]);

  // The inverse steps on w.
  const auto add_to_others = [&w, replaced](const Vector& multiples) {
    for (Index k = 0; k < w.cols(); ++k) {
      if (k != replaced) add_multiple(w.column(k), multiples[k], w.column(replaced), w.rows());
    }
  };
  Vector negated = normal;
  for (double& entry : negated) entry = -entry;
  divide(w.column(replaced), normal[replaced], w.rows());
  add_to_others(negated);
  add_multiple(w.column(replaced), -1, combine_columns(w, lifts).data(), w.rows());
  add_to_others(Vector(w.cols(), spare));
  return factors;
}

// The new component is minus the sum of the others, so a shift of a column of h changes nothing.
Factorization lift_by_extra_component(const Factorization& factors) {
  const Index size = factors.size();
  Factorization result{Matrix(factors.w.rows(), size + 1), Matrix(size + 1, factors.h.cols())};
  std::copy(factors.w.begin(), factors.w.end(), result.w.begin());
  const Vector extra = combine_columns(factors.w, Vector(size, -1));
  std::copy(extra.begin(), extra.end(), result.w.column(size));
  for (Index j = 0; j < result.h.cols(); ++j) {
    double* column = result.h.column(j);
    std::copy_n(factors.h.column(j), size, column);
    const double least = *std::min_element(column, column + size + 1);
    for (Index k = 0; k <= size; ++k) column[k] -= least;
  }
  return result;
}

}  // namespace nonneg::exact
