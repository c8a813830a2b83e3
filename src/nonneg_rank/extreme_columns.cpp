// Scaled to sum 1, the columns are points whose hull has the extreme columns as its vertices.

#include <numeric>

#include "exact/updated_qr.h"
#include "exact/vectors.h"
#include "nonneg_rank/cone.h"
#include "nonneg_rank/witness.h"

namespace nonneg::exact {
namespace {

// Successive projection: the longest point is a vertex, and so is the longest that remains once
// those found are projected out.
std::vector<Index> find_independent_vertices(Matrix points, const Workers& workers) {
  std::vector<Index> vertices;
  for (Index k = 0; k < points.rows(); ++k) {
    workers.watch().poll();
    const Vector lengths = column_lengths(points);
    vertices.push_back(position_of_largest_modulus(lengths.data(), points.cols()));
    Vector axis = copy_column(points, vertices.back());
    normalise(axis.data(), points.rows());
    project_out(points, axis);
  }
  return vertices;
}

bool is_inside(const Vector& residual, const Vector& point) {
  return norm(residual) <= 0.01 * kExact * norm(point);
}

// The coefficients of a point on the first vertices alone, if it lies in their simplex.
std::optional<Vector> place_in_simplex(const Matrix& simplex, const UpdatedQr& qr,
                                       const Vector& point) {
  Vector coefficients = qr.coefficients(qr.split(point.data()).along);
  for (double& coefficient : coefficients) coefficient = std::max(0.0, coefficient);
  Vector residual = combine_columns(simplex, coefficients);
  add_multiple(residual.data(), -1, point.data(), length(point));
  if (!is_inside(residual, point)) return std::nullopt;
  return coefficients;
}

// Adds vertices until every point is in their hull: the farthest point in the direction of a
// residual is a new one. False at the limit or the end of the budget.
bool complete_vertices(const Matrix& points, const std::vector<Index>& outside, Index limit,
                       std::vector<Index>& vertices, Budget& budget) {
  Matrix generators = select_columns(points, vertices);
  for (const Index j : outside) {
    const Vector point = copy_column(points, j);
    while (true) {
      const Vector residual = project_on_cone(generators, point, budget).residual;
      if (is_inside(residual, point)) break;
      if (length(vertices) >= limit || !budget.spend(points.size())) return false;
      vertices.push_back(positions_of_largest(project_columns(points, residual), 1).front());
      generators = select_columns(points, vertices);
    }
  }
  return true;
}

// A tie can let in a point of a face that is no vertex.
void drop_false_vertices(const Matrix& points, std::vector<Index>& vertices, Budget& budget) {
  for (Index k = length(vertices) - 1; k >= 0 && length(vertices) > points.rows(); --k) {
    std::vector<Index> others = vertices;
    others.erase(others.begin() + k);
    const Vector point = copy_column(points, vertices[k]);
    const auto projection = project_on_cone(select_columns(points, others), point, budget);
    if (is_inside(projection.residual, point)) vertices.swap(others);
  }
}

}  // namespace

std::optional<Factorization> factor_by_extreme_columns(const Matrix& x, const Span& span,
                                                       Index limit, Budget budget,
                                                       const Workers& workers) {
  Matrix points = span.factors.h;
  Vector sums(x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    sums[j] = std::accumulate(x.column(j), x.column(j + 1), 0.0);
    divide(points.column(j), sums[j], points.rows());
  }

  std::vector<Index> vertices = find_independent_vertices(points, workers);
  const Matrix simplex = select_columns(points, vertices);
  UpdatedQr qr(points.rows());
  for (Index k = 0; k < simplex.cols(); ++k) qr.append(qr.split(simplex.column(k)));
  std::vector<Vector> coefficients(x.cols());
  std::vector<Index> outside;
  for (Index j = 0; j < x.cols(); ++j) {
    workers.watch().poll();
    const auto placed = place_in_simplex(simplex, qr, copy_column(points, j));
    if (placed) coefficients[j] = *placed;
    if (!placed) outside.push_back(j);
  }

  if (!outside.empty()) {
    if (!complete_vertices(points, outside, 2 * limit, vertices, budget)) return std::nullopt;
    drop_false_vertices(points, vertices, budget);
    if (length(vertices) >= limit) return std::nullopt;
    const Matrix generators = select_columns(points, vertices);
    for (Index j = 0; j < x.cols(); ++j) {
      coefficients[j] = project_on_cone(generators, copy_column(points, j), budget).coefficients;
    }
  }

  Factorization factors{select_columns(x, vertices), bind_columns(coefficients, length(vertices))};
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index k = 0; k < factors.size(); ++k) factors.h(k, j) *= sums[j] / sums[vertices[k]];
  }
  return factors;
}

}  // namespace nonneg::exact
