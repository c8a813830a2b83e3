// R - R a b'R / (b'R a) has rank one less than R (Wedderburn; Chu, Funderlic and Golub, 1995).
// Here a and b are the unit vectors that pick the largest entry of the residual R.

#include "exact/wedderburn.h"

#include "exact/span.h"
#include "exact/vectors.h"

namespace nonneg::exact {

Vector RankReduction::solve_transposed(const Vector& target) const {
  const Matrix& w = factors.w;
  Vector result(w.rows());
  for (Index k = w.cols() - 1; k >= 0; --k) {
    result[pivot_rows[k]] = target[k] - dot(w.column(k), result.data(), w.rows());
  }
  return result;
}

RankReduction reduce_rank(Matrix x, double tol, Index most, const Workers& workers) {
  const Index rows = x.rows();
  const double rounding = 8 * rounding_level(x);
  const double largest = largest_modulus(x.data(), x.size());

  // Columns are scaled by powers of two, which is exact. Each has its own level of negligible
  // entries, and pivots are compared in units of that level.
  std::vector<int> exponents(x.cols());
  Vector negligible(x.cols(), 1);
  Vector excess(x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    const double size = largest_modulus(x.column(j), rows);
    if (size == 0) continue;
    const double fraction = std::frexp(size, &exponents[j]);
    for (Index i = 0; i < rows; ++i) x(i, j) = std::ldexp(x(i, j), -exponents[j]);
    negligible[j] = fraction * std::max(rounding, tol * largest / size);
    excess[j] = fraction / negligible[j];
  }

  RankReduction result;
  std::vector<Vector> w_columns;
  std::vector<Vector> h_rows;
  while (length(w_columns) < most) {
    const Index column = position_of_largest_modulus(excess.data(), x.cols());
    if (excess[column] <= 1) break;
    const Index row = position_of_largest_modulus(x.column(column), rows);
    Vector& w = w_columns.emplace_back(copy_column(x, column));
    Vector& h = h_rows.emplace_back(x.cols());
    divide(w.data(), w[row], rows);
    for_columns(workers, x, [&](Index begin, Index end) {
      for (Index j = begin; j < end; ++j) {
        h[j] = std::ldexp(x(row, j), exponents[j]);
        add_multiple(x.column(j), -x(row, j), w.data(), rows);
        excess[j] = largest_modulus(x.column(j), rows) / negligible[j];
      }
    });
    std::fill_n(x.column(column), rows, 0);
    excess[column] = 0;
    result.pivot_rows.push_back(row);
  }
  result.factors = {bind_columns(w_columns, rows), bind_columns(h_rows, x.cols()).transposed()};
  return result;
}

}  // namespace nonneg::exact
