// Gillis and Kumar's start (2015, Algorithm 3). Let V be the leading right singular vectors, as
// rows. If its columns lie in a half-space, V has a non-negative basis, and the start is as good as
// the SVD. Otherwise find the least e for which (V + e)'y > 0 has a solution, and add to each row
// of V the least multiple of that positive vector that makes it non-negative.
#include "exact/half_space.h"
#include "exact/lift.h"
#include "exact/vectors.h"
#include "init/starts.h"

namespace nonneg {
namespace {

// Each row with its larger end up, and with exact zeros in the columns that are only rounding.
Matrix right_vectors(const Spectrum& spectrum, Index rank) {
  Matrix v = spectrum.vectors.columns.leading(rank).to_matrix();
  for (Index r = 0; r < rank; ++r) {
    const double largest = v(exact::position_of_largest_modulus(v.column(r), v.rows()), r);
    exact::divide(v.column(r), std::copysign(1.0, largest), v.rows());
  }
  v = v.transposed();
  for (Index j = 0; j < v.cols(); ++j) {
    if (exact::norm(v.column(j), rank) < 1e-12) std::fill_n(v.column(j), rank, 0);
  }
  return v;
}

Matrix shifted(Matrix v, double shift) {
  for (double& entry : v) entry += shift;
  return v;
}

// A y with a positive product with each column that is not 0, or nothing.
Vector half_space(const Matrix& v, const Workers& workers) {
  Vector directions;
  for (Index j = 0; j < v.cols(); ++j) {
    const double size = exact::norm(v.column(j), v.rows());
    for (Index r = 0; r < v.rows() && size > 0; ++r) directions.push_back(v(r, j) / size);
  }
  Matrix points(v.rows(), length(directions) / v.rows());
  std::copy(directions.begin(), directions.end(), points.begin());
  return exact::separate_by_active_set(points, workers).normal;
}

Matrix lift_by_shift(Matrix v, const Workers& workers) {
  double too_small = 0;
  double enough = -1.01 * *std::min_element(v.begin(), v.end());
  for (int halving = 0; halving < 10; ++halving) {
    const double shift = (too_small + enough) / 2;
    (half_space(shifted(v, shift), workers).empty() ? too_small : enough) = shift;
  }
  const Matrix moved = shifted(v, 1.001 * enough);  // on the boundary the multiples have no bound
  const Vector positive = exact::project_columns(moved, half_space(moved, workers));
  for (Index r = 0; r < v.rows(); ++r) {
    double multiple = 0;
    for (Index j = 0; j < v.cols(); ++j) multiple = std::max(multiple, -v(r, j) / positive[j]);
    for (Index j = 0; j < v.cols(); ++j) v(r, j) = std::max(0.0, v(r, j) + multiple * positive[j]);
  }
  return v;
}

}  // namespace

Factors shifted_svd_start(const Spectrum& spectrum, Index rank, const Workers& workers) {
  Index live = 0;
  while (live < rank && spectrum.values[live] > 0) ++live;
  Matrix scores(spectrum.vectors.columns.size(), rank);
  if (live > 0) {
    const Matrix v = right_vectors(spectrum, live);
    const Vector normal = half_space(v, workers);
    const exact::Factorization rows = {Matrix(1, live), v};  // the basis is solved for later
    const Matrix lifted = !normal.empty() ? exact::lift_by_normal(rows, normal).h
                          : live < rank   ? exact::lift_by_extra_component(rows).h
                                          : lift_by_shift(v, workers);
    const Matrix by_columns = lifted.transposed();
    std::copy(by_columns.begin(), by_columns.end(), scores.begin());
  }
  return {{}, Factor<double>(scores)};
}

}  // namespace nonneg
