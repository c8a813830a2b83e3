#include <algorithm>

#include "linalg/assignment.h"
#include "r_bridge.h"
#include "tensor/complexity.h"
#include "tensor/lp_norm.h"
#include "tensor/tv_step.h"

namespace nonneg::tensor {
namespace {

Rcpp::IntegerVector from_one(const std::vector<Index>& indices) {
  Rcpp::IntegerVector result(length(indices));
  std::transform(indices.begin(), indices.end(), result.begin(),
                 [](Index index) { return static_cast<int>(index + 1); });
  return result;
}

}  // namespace
}  // namespace nonneg::tensor

using namespace nonneg;
using namespace nonneg::tensor;

// `budget` is NULL for the search of boxes.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_max_complexity(const Rcpp::RawVector& observed, const std::vector<int>& dim,
                              const std::vector<double>& rho, double p, double q, SEXP budget) {
  const Runtime runtime(1);
  Watch& watch = runtime.workers().watch();
  const Mask mask{{dim.begin(), dim.end()}, {observed.begin(), observed.end()}};
  const Complexity found = Rf_isNull(budget)
                               ? complexity_by_boxes(mask, rho, p, q, watch)
                               : complexity_by_covers(mask, rho, p, q, Rf_asReal(budget), watch);
  Rcpp::List box(length(found.box));
  for (Index mode = 0; mode < box.size(); ++mode) box[mode] = from_one(found.box[mode]);
  return Rcpp::List::create(Rcpp::Named("value") = found.value, Rcpp::Named("exact") = found.exact,
                            Rcpp::Named("box") = box);
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_best_assignment(SEXP gain) {
  return from_one(best_assignment(to_matrix(gain)));
}

// The three below let the tests reach the column problems.

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_project_to_ball(std::vector<double> x, double p, double radius) {
  project_to_ball(x, p, radius);
  return x;
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_penalised_column(const std::vector<double>& curvature,
                                         const std::vector<double>& target, double strength,
                                         bool cyclic) {
  return solve_penalised({curvature, target}, strength, cyclic).value_or(Vector());
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_constrained_column(const std::vector<double>& curvature,
                                           const std::vector<double>& target, double radius,
                                           double p, double q, bool admm, int steps) {
  MultiplierStep by_multiplier({radius, p, q});
  AdmmStep by_admm({radius, p, q}, {500, 1e-9});
  TvStep& step = admm ? static_cast<TvStep&>(by_admm) : by_multiplier;
  Vector x(target.size(), 1.0);
  for (int i = 0; i < steps; ++i) x = step({curvature, target}, x);
  return x;
}
