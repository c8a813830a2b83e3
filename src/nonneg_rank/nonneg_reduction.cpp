// The greedy non-negative rank reduction of Dong, Lin and Chu (problem 2.18 of Chouh's thesis):
// find a and b with R a >= 0, b'R >= 0 and b'R a = 1 that leave R - R a b'R non-negative, and
// repeat. The problem is not convex. With a unit vector for a, or for b, it is linear in the other,
// and that is solved exactly here for each unit vector in turn.

#include <utility>

#include "exact/vectors.h"
#include "nonneg_rank/cone.h"
#include "nonneg_rank/witness.h"

namespace nonneg::exact {
namespace {

constexpr double kRounding = 0.01 * kExact;

// The greatest multiple of u that can be taken from each column.
Vector find_room(const Matrix& residual, const Vector& u) {
  Vector room(residual.cols(), kInfinity);
  for (Index j = 0; j < residual.cols(); ++j) {
    for (Index i = 0; i < residual.rows(); ++i) {
      if (u[i] > 0) room[j] = std::min(room[j], residual(i, j) / u[i]);
    }
  }
  return room;
}

// For a column u of R: a row v = b'R with b'u = 1 and 0 <= v <= room, or an empty vector. By
// Farkas's lemma b exists unless -u is in the cone of the constraints, and the residual is then -b.
Vector find_row(const Matrix& residual, const Vector& u, Budget& budget) {
  const Vector room = find_room(residual, u);
  std::vector<Vector> constraints;
  for (Index j = 0; j < residual.cols(); ++j) {
    Vector lower = copy_column(residual, j);
    Vector upper(u.size());
    for (Index i = 0; i < length(u); ++i) upper[i] = room[j] * u[i] - lower[i];
    for (Vector* constraint : {&lower, &upper}) {
      if (normalise(constraint->data(), length(u)) > kRounding) constraints.push_back(*constraint);
    }
  }
  Vector target = u;
  divide(target.data(), -norm(u), length(u));
  const Vector b = project_on_cone(bind_columns(constraints, length(u)), target, budget).residual;
  if (norm(b) < 1e-6 || budget.exhausted()) return {};

  Vector v = project_columns(residual, b);
  divide(v.data(), dot(b.data(), u.data(), length(u)), length(v));
  for (Index j = 0; j < length(v); ++j) v[j] = std::clamp(v[j], 0.0, room[j]);
  return v;
}

// Takes one term u v' from the residual, with a column of it as u. False if none will do.
bool reduce(Matrix& residual, std::vector<Vector>& us, std::vector<Vector>& vs, Budget& budget) {
  for (Index column = 0; column < residual.cols(); ++column) {
    Vector u = copy_column(residual, column);
    if (norm(u) == 0) continue;
    if (!budget.spend(20 * residual.size())) return false;
    Vector v = find_row(residual, u, budget);
    if (v.empty()) continue;
    for (Index j = 0; j < residual.cols(); ++j) {
      add_multiple(residual.column(j), -v[j], u.data(), residual.rows());
    }
    for (double& entry : residual) entry = entry > kRounding ? entry : 0;
    us.push_back(std::move(u));
    vs.push_back(std::move(v));
    return true;
  }
  return false;
}

}  // namespace

std::optional<Factorization> factor_by_rank_reduction(const Matrix& x, Index rank, Budget budget) {
  Matrix residual = x;
  std::vector<Vector> w_columns;
  std::vector<Vector> h_rows;
  while (length(w_columns) < rank) {
    if (reduce(residual, w_columns, h_rows, budget)) continue;
    Matrix transposed = residual.transposed();
    if (!reduce(transposed, h_rows, w_columns, budget)) return std::nullopt;
    residual = transposed.transposed();
  }
  return Factorization{bind_columns(w_columns, x.rows()),
                       bind_columns(h_rows, x.cols()).transposed()};
}

}  // namespace nonneg::exact
