// Loops over one column, or one vector, that the exact routines share.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "linalg/dot.h"

namespace nonneg::exact {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// target += factor * source
inline void add_multiple(double* target, double factor, const double* source, Index count) {
  NONNEG_OMP(omp simd)
  for (Index i = 0; i < count; ++i) target[i] += factor * source[i];
}

inline void divide(double* values, double divisor, Index count) {
  NONNEG_OMP(omp simd)
  for (Index i = 0; i < count; ++i) values[i] /= divisor;
}

// (a, b) becomes (cosine a + sine b, cosine b - sine a).
inline void rotate(double* a, double* b, double cosine, double sine, Index count) {
  NONNEG_OMP(omp simd)
  for (Index i = 0; i < count; ++i) {
    const double first = a[i];
    a[i] = cosine * first + sine * b[i];
    b[i] = cosine * b[i] - sine * first;
  }
}

inline double largest_modulus(const double* values, Index count) {
  double largest = 0;
  NONNEG_OMP(omp simd reduction(max : largest))
  for (Index i = 0; i < count; ++i) {
    const double modulus = std::fabs(values[i]);
    largest = largest > modulus ? largest : modulus;
  }
  return largest;
}

inline Index position_of_largest_modulus(const double* values, Index count) {
  const auto smaller = [](double a, double b) { return std::fabs(a) < std::fabs(b); };
  return std::max_element(values, values + count, smaller) - values;
}

// For values whose squares neither overflow nor vanish.
inline double norm(const double* values, Index count) {
  return std::sqrt(dot(values, values, count));
}

inline double norm(const Vector& values) { return norm(values.data(), length(values)); }

// Scales to unit length, unless all are zero. Returns the length they had.
inline double normalise(double* values, Index count) {
  const double size = norm(values, count);
  if (size > 0) divide(values, size, count);
  return size;
}

inline Vector copy_column(const Matrix& x, Index j) { return {x.column(j), x.column(j + 1)}; }

inline Matrix bind_columns(const std::vector<Vector>& columns, Index rows) {
  Matrix result(rows, length(columns));
  for (Index j = 0; j < result.cols(); ++j) std::copy_n(columns[j].begin(), rows, result.column(j));
  return result;
}

inline Matrix select_columns(const Matrix& x, const std::vector<Index>& columns) {
  Matrix result(x.rows(), length(columns));
  for (Index j = 0; j < result.cols(); ++j) {
    std::copy_n(x.column(columns[j]), x.rows(), result.column(j));
  }
  return result;
}

inline Vector column_lengths(const Matrix& x) {
  Vector lengths(x.cols());
  for (Index j = 0; j < x.cols(); ++j) lengths[j] = norm(x.column(j), x.rows());
  return lengths;
}

// x v
inline Vector combine_columns(const Matrix& x, const Vector& v) {
  Vector result(x.rows());
  for (Index j = 0; j < x.cols(); ++j) {
    if (v[j] != 0) add_multiple(result.data(), v[j], x.column(j), x.rows());
  }
  return result;
}

// x' v
inline Vector project_columns(const Matrix& x, const Vector& v) {
  Vector result(x.cols());
  for (Index j = 0; j < x.cols(); ++j) result[j] = dot(x.column(j), v.data(), x.rows());
  return result;
}

// Takes from each column its part along the unit vector `axis`, and returns those parts.
inline Vector project_out(Matrix& x, const Vector& axis) {
  Vector parts = project_columns(x, axis);
  for (Index j = 0; j < x.cols(); ++j) add_multiple(x.column(j), -parts[j], axis.data(), x.rows());
  return parts;
}

// The positions of the `count` largest values, largest first; the earlier of two that tie.
inline std::vector<Index> positions_of_largest(const Vector& values, Index count) {
  std::vector<Index> order(values.size());
  for (Index i = 0; i < length(order); ++i) order[i] = i;
  count = std::min(count, length(order));
  std::partial_sort(order.begin(), order.begin() + count, order.end(), [&](Index a, Index b) {
    return values[a] > values[b] || (values[a] == values[b] && a < b);
  });
  order.resize(count);
  return order;
}

}  // namespace nonneg::exact
