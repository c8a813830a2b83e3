// The semi-non-negative rank is the rank if the non-zero columns lie in an open half-space, and one
// more if they do not (Chouh, Hanafi and Boukhetala, 2015).

#include "exact/semi_rank.h"

#include <numeric>
#include <utility>

#include "core/error.h"
#include "exact/half_space.h"
#include "exact/lift.h"
#include "exact/span.h"
#include "exact/vectors.h"
#include "exact/wedderburn.h"

namespace nonneg::exact {
namespace {

// Below this margin the factors of the smaller size have lost half their digits.
constexpr double kThinMargin = 1e-8;

// The non-zero columns at unit length. A length is held as two factors, lest it overflow.
struct Directions {
  Matrix y;
  std::vector<Index> columns;
  Vector largest;
  Vector stretch;
};

Directions find_directions(const Matrix& x, double zero_tol, const Workers& workers) {
  const Index rows = x.rows();
  Directions result{x, {}, {}, {}};
  Vector largest(x.cols());
  Vector stretch(x.cols());
  for_columns(workers, x, [&](Index begin, Index end) {
    for (Index j = begin; j < end; ++j) {
      largest[j] = largest_modulus(x.column(j), rows);
      if (largest[j] > 0) divide(result.y.column(j), largest[j], rows);
      stretch[j] = normalise(result.y.column(j), rows);
    }
  });
  const auto log_length = [&](Index j) { return std::log(largest[j]) + std::log(stretch[j]); };
  double longest = -kInfinity;
  for (Index j = 0; j < x.cols(); ++j) longest = std::max(longest, log_length(j));
  for (Index j = 0; j < x.cols(); ++j) {
    if (log_length(j) <= longest + std::log(zero_tol)) continue;
    result.columns.push_back(j);
    result.largest.push_back(largest[j]);
    result.stretch.push_back(stretch[j]);
  }
  if (length(result.columns) < x.cols()) result.y = select_columns(result.y, result.columns);
  return result;
}

// From factors of the directions to factors of x.
Factorization restore_factors(Factorization factors, const Directions& directions, Index cols) {
  move_scale_to_h(factors);
  Matrix h(factors.size(), cols);
  for (Index j = 0; j < factors.h.cols(); ++j) {
    const double size = directions.stretch[j] * directions.largest[j];
    for (Index k = 0; k < h.rows(); ++k) h(k, directions.columns[j]) = factors.h(k, j) * size;
  }
  return {std::move(factors.w), std::move(h)};
}

// From weights on the directions to convex weights on the columns of x.
Vector restore_weights(const Vector& weights, const Directions& directions, Index cols) {
  // On a short column, a weight that is only rounding error would swell to dwarf the true ones.
  const double noise = 0.1 * kTouching * largest_modulus(weights.data(), length(weights));
  double shortest = kInfinity;
  for (Index j = 0; j < length(weights); ++j) {
    if (weights[j] > noise) shortest = std::min(shortest, directions.largest[j]);
  }
  Vector result(cols);
  for (Index j = 0; j < length(weights); ++j) {
    if (weights[j] <= noise) continue;
    result[directions.columns[j]] =
        weights[j] / directions.stretch[j] * (shortest / directions.largest[j]);
  }
  divide(result.data(), std::accumulate(result.begin(), result.end(), 0.0), cols);
  return result;
}

// Checks the certificate on x itself, as the user would.
bool is_certified(const Matrix& x, const Directions& directions, const SemiRank& result) {
  if (result.weights.empty()) {
    return std::all_of(directions.columns.begin(), directions.columns.end(), [&](Index j) {
      return dot(x.column(j), result.alpha.data(), x.rows()) > 0;
    });
  }
  double allowed = 0;
  for (Index j = 0; j < length(directions.columns); ++j) {
    allowed += (100 * kTouching + result.residual) * directions.stretch[j] *
               (result.weights[directions.columns[j]] * directions.largest[j]);
  }
  const Vector sum = combine_columns(x, result.weights);
  return std::all_of(sum.begin(), sum.end(), [&](double v) { return std::fabs(v) <= allowed; });
}

double least_product(const Matrix& points, const Vector& normal) {
  const Vector products = project_columns(points, normal);
  return *std::min_element(products.begin(), products.end());
}

// For a hull that holds the origin: the normal of a face within `depth` of it, if the hull lets go
// of the origin when it moves that far along the line to its centroid. Otherwise empty. (The
// nearest face in any direction is NP-hard to find.)
Vector find_near_face(Matrix points, double depth, const Workers& workers) {
  Vector centroid = combine_columns(points, Vector(points.cols(), 1));
  if (normalise(centroid.data(), points.rows()) == 0) return {};
  for (Index j = 0; j < points.cols(); ++j) {
    add_multiple(points.column(j), depth, centroid.data(), points.rows());
  }
  return separate_by_active_set(points, workers).normal;
}

// Roughly the direction in which the points spread most, by power steps from the farthest.
Vector widest_direction(const Matrix& points) {
  const Vector lengths = column_lengths(points);
  Vector direction =
      copy_column(points, position_of_largest_modulus(lengths.data(), points.cols()));
  for (int step = 0; step < 4; ++step) {
    direction = combine_columns(points, project_columns(points, direction));
    normalise(direction.data(), points.rows());
  }
  return direction;
}

// An orthogonal projection onto a plane. A hull that holds the origin does so in every projection;
// one that misses or only just holds it is seen to do so in those that contain the `normal`.
Matrix project_on_plane(Matrix points, const Vector& normal) {
  const Vector axis = normal.empty() ? widest_direction(points) : normal;
  const Vector first = project_out(points, axis);
  return bind_columns({first, project_columns(points, widest_direction(points))}, points.cols());
}

std::vector<Index> find_faint_rows(const Matrix& y) {
  Vector largest(y.rows());
  for (Index j = 0; j < y.cols(); ++j) {
    for (Index i = 0; i < y.rows(); ++i) largest[i] = std::max(largest[i], std::fabs(y(i, j)));
  }
  std::vector<Index> faint;
  for (Index i = 0; i < y.rows(); ++i) {
    if (largest[i] > 0 && largest[i] <= 4 * rounding_level(y)) faint.push_back(i);
  }
  return faint;
}

// Factors of the usual rank, the verdict on the columns of their h, and its normal among the rows
// of x.
struct Verdict {
  Factorization factors;
  Separation separation;
  Vector alpha;
};

Verdict decide_by_active_set(const Span& span, const Separation& nearest) {
  if (!nearest.separable()) return {span.factors, nearest, {}};
  return {span.factors, nearest, combine_columns(span.factors.w, nearest.normal)};
}

Verdict decide_by_elimination(const Matrix& y, Index rank, const Workers& workers) {
  RankReduction reduction = reduce_rank(y, 0, rank, workers);
  Separation separation = separate_by_elimination(reduction.factors.h, workers);
  Vector alpha;
  if (separation.separable()) alpha = reduction.solve_transposed(separation.normal);
  return {std::move(reduction.factors), std::move(separation), std::move(alpha)};
}

}  // namespace

SemiRank find_semi_rank(const Matrix& x, const SemiRankOptions& options, const Workers& workers) {
  const Directions directions = find_directions(x, options.zero_tol, workers);
  const Matrix& y = directions.y;
  SemiRank result;
  result.columns = directions.columns;
  if (y.empty()) {
    result.factors = {Matrix(x.rows(), 0), Matrix(0, x.cols())};
    result.margin = kInfinity;
    result.alpha.resize(x.rows());
    result.plane = Matrix(0, 2);
    return result;
  }

  const Span span = find_span(y, options.tol, workers);
  const Matrix& points = span.factors.h;
  Verdict verdict;
  if (options.eliminate) verdict = decide_by_elimination(y, span.rank(), workers);
  const Separation nearest = separate_by_active_set(points, workers);
  if (!options.eliminate) verdict = decide_by_active_set(span, nearest);
  const bool separable = verdict.separation.separable();

  result.rank = verdict.factors.size();
  Factorization factors = separable ? lift_by_normal(verdict.factors, verdict.separation.normal)
                                    : lift_by_extra_component(verdict.factors);
  const Vector errors = column_errors(y, factors, workers);
  result.residual = largest_modulus(errors.data(), length(errors));
  result.factors = restore_factors(std::move(factors), directions, x.cols());
  if (separable) {
    result.alpha = std::move(verdict.alpha);
    normalise(result.alpha.data(), x.rows());
  } else {
    result.weights = restore_weights(verdict.separation.weights, directions, x.cols());
  }
  if (!is_certified(x, directions, result)) {
    throw Error(options.eliminate
                    ? "Elimination lost too many digits on `x` to prove its answer. Use the "
                      "default, `method = \"active_set\"`."
                    : "No certificate for `x` holds in double precision. Bring the lengths of its "
                      "samples closer to 1, which does not change the ranks.");
  }

  result.resolution = std::max(kThinMargin, span.discarded);
  Vector normal = nearest.normal;
  if (nearest.separable()) {
    if (separable) result.margin = least_product(points, normal);
    result.fragile = result.margin < result.resolution;
  } else {
    normal = find_near_face(points, result.resolution, workers);
    result.fragile = !normal.empty();
  }
  if (separable && result.margin < kThinMargin) {
    result.stable = restore_factors(lift_by_extra_component(span.factors), directions, x.cols());
  }
  result.plane = project_on_plane(points, normal);
  if (options.tol == 0 && result.rank < y.cols()) result.faint_rows = find_faint_rows(y);
  return result;
}

}  // namespace nonneg::exact
