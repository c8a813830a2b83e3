// Gillis and Kumar's start (2015, Algorithm 3). Let V be the leading right singular vectors, as
// rows. Find the least e for which (V + e)'y > 0 has a solution, and add to each row of V the least
// multiple of that positive vector that makes it non-negative. If e = 0, the rows keep their span,
// and the start is as good as the SVD.
#include "exact/half_space.h"
#include "init/starts.h"

namespace nonneg {
namespace {

// The vector (V + shift)'y, or nothing. It is 0 for a column that is.
Vector positive_combination(const Matrix& v, double shift, const Workers& workers) {
  constexpr double kNegligible = 1e-12;
  Matrix points(v.rows(), v.cols());
  Index count = 0;
  for (Index j = 0; j < v.cols(); ++j) {
    double squares = 0;
    for (Index r = 0; r < v.rows(); ++r) squares += (v(r, j) + shift) * (v(r, j) + shift);
    if (squares < kNegligible * kNegligible) continue;
    for (Index r = 0; r < v.rows(); ++r) points(r, count) = (v(r, j) + shift) / std::sqrt(squares);
    ++count;
  }
  if (count == 0) return Vector(v.cols());
  for (Index j = count; j < v.cols(); ++j) std::copy_n(points.data(), v.rows(), points.column(j));

  const exact::Separation found = exact::separate_by_active_set(points, workers);
  if (!found.separable()) return {};
  Vector combination(v.cols());
  for (Index j = 0; j < v.cols(); ++j) {
    for (Index r = 0; r < v.rows(); ++r) combination[j] += (v(r, j) + shift) * found.normal[r];
    if (combination[j] < kNegligible * kNegligible) combination[j] = 0;
  }
  return combination;
}

}  // namespace

Factors shifted_svd_start(const Spectrum& spectrum, Index rank, const Workers& workers) {
  Factor<double> vectors = spectrum.vectors.columns.leading(rank);
  Matrix v = vectors.to_matrix();
  Vector signs(rank);
  double feasible = 0;
  for (Index r = 0; r < rank; ++r) {
    const auto [lowest, highest] = std::minmax_element(v.column(r), v.column(r) + v.rows());
    signs[r] = spectrum.values[r] == 0 ? 0 : *lowest < -*highest ? -1 : 1;
    feasible = std::max(feasible, 1.01 * std::min(std::abs(*lowest), std::abs(*highest)));
  }
  vectors.transform([&](double value, Index r) { return value * signs[r]; });
  v = vectors.to_matrix().transposed();

  Vector positive = positive_combination(v, 0, workers);
  if (positive.empty()) {
    double infeasible = 0;
    for (int halving = 0; halving < 10; ++halving) {
      const double shift = (infeasible + feasible) / 2;
      (positive_combination(v, shift, workers).empty() ? infeasible : feasible) = shift;
    }
    // On the boundary itself the shifts would be enormous.
    positive = positive_combination(v, 1.001 * feasible, workers);
  }

  for (Index r = 0; r < rank; ++r) {
    double multiple = 0;
    for (Index j = 0; j < v.cols(); ++j) {
      if (positive[j] > 0) multiple = std::max(multiple, -v(r, j) / positive[j]);
    }
    for (Index j = 0; j < v.cols(); ++j) {
      vectors(j, r) = std::max(0.0, v(r, j) + multiple * positive[j]);
    }
  }
  return {{}, std::move(vectors)};
}

}  // namespace nonneg
