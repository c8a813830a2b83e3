#include "linalg/inverse.h"

#include <algorithm>
#include <cmath>

#include "linalg/dot.h"

namespace nonneg {
namespace {

// The lower triangular M with M'M = G^-1: the inverse of Cholesky's factor.
Matrix inverse_root(const Matrix& gram, double damping) {
  const Index rank = gram.rows();
  Matrix upper(rank, rank);
  Vector reciprocal(rank);
  for (Index r = 0; r < rank; ++r) {
    double* const column = upper.column(r);
    for (Index l = 0; l < r; ++l) {
      column[l] = (gram(l, r) - dot(column, upper.column(l), l)) * reciprocal[l];
    }
    const double pivot = gram(r, r) * (1 + damping) - dot(column, column, r);
    reciprocal[r] = pivot > 1e-15 * gram(r, r) + 1e-300 ? 1 / std::sqrt(pivot) : 0;
  }
  Matrix root(rank, rank);
  for (Index l = 0; l < rank; ++l) {
    double* const column = root.column(l);
    column[l] = reciprocal[l];
    for (Index r = l + 1; r < rank; ++r) {
      column[r] = -dot(upper.column(r) + l, column + l, r - l) * reciprocal[r];
    }
  }
  return root;
}

}  // namespace

Matrix gram_inverse(const Matrix& gram, double damping) {
  const Index rank = gram.rows();
  const Matrix root = inverse_root(gram, damping);
  Matrix inverse(rank, rank);
  for (Index r = 0; r < rank; ++r) {
    for (Index l = 0; l <= r; ++l) {
      inverse(r, l) = inverse(l, r) = dot(root.column(r) + r, root.column(l) + r, rank - r);
    }
  }
  return inverse;
}

Matrix whitening(const Matrix& gram, double damping) {
  return inverse_root(gram, damping).transposed();
}

double collinearity(const Matrix& gram) {
  constexpr double kMost = 1e12;
  const Matrix root = inverse_root(gram, 1 / kMost);
  double largest = 1;
  for (Index r = 0; r < gram.rows(); ++r) {
    if (gram(r, r) <= 0) continue;
    if (root(r, r) == 0) return kMost;
    largest = std::max(largest, gram(r, r) * dot(root.column(r), root.column(r), gram.rows()));
  }
  return largest;
}

}  // namespace nonneg
