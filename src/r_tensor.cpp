#include <algorithm>

#include "core/error.h"
#include "linalg/assignment.h"
#include "r_bridge.h"
#include "r_lbfgsb.h"
#include "tensor/complexity.h"
#include "tensor/cp_start.h"
#include "tensor/entry_products.h"
#include "tensor/fit_cp.h"
#include "tensor/lp_norm.h"

namespace nonneg::tensor {
namespace {

Rcpp::IntegerVector from_one(const std::vector<Index>& indices) {
  Rcpp::IntegerVector result(length(indices));
  std::transform(indices.begin(), indices.end(), result.begin(),
                 [](Index index) { return static_cast<int>(index + 1); });
  return result;
}

const double* optional_numbers(SEXP x) { return Rf_isNull(x) ? nullptr : REAL(x); }

// For these two, `x` is what R's tensor_input() makes.
DenseArray to_array(const Rcpp::List& x) {
  const auto dim = Rcpp::as<std::vector<int>>(x["dim"]);
  return {{dim.begin(), dim.end()}, REAL(x["value"]), optional_numbers(x["weights"])};
}

std::unique_ptr<TensorData> to_tensor(const Rcpp::List& x, Index rank, const Workers& workers) {
  const DenseArray array = to_array(x);
  SEXP index = x["index"];
  auto data = Rf_isNull(index) ? make_tensor(array, rank, workers)
                               : make_tensor(EntryList{array.sizes, Rf_xlength(x["value"]),
                                                       INTEGER(index), array.x, array.weights},
                                             rank, workers);
  if (std::isinf(data->summary().lowest) || std::isinf(data->summary().highest)) {
    throw Error("`" + Rcpp::as<std::string>(x["name"]) + "` must be finite, but it holds " +
                (std::isinf(data->summary().lowest) ? "-Inf." : "Inf."));
  }
  return data;
}

ModeFactors to_factors(const Rcpp::List& factors) {
  ModeFactors result(factors.size());
  std::transform(factors.begin(), factors.end(), result.begin(), to_matrix);
  return result;
}

// The cells that `index` lists, which must be rows of the factors, with the given values.
EntryList to_cells(const Rcpp::IntegerMatrix& index, const ModeFactors& factors,
                   const double* values) {
  EntryList cells{{}, index.nrow(), index.begin(), values, nullptr};
  if (index.ncol() != length(factors)) throw Error("The fit and the data differ in their modes.");
  for (const Matrix& factor : factors) {
    const int* const levels = cells.index + length(cells.sizes) * cells.count;
    const auto outside = [&](int level) { return level < 1 || level > factor.rows(); };
    if (std::any_of(levels, levels + cells.count, outside)) {
      throw Error("A cell lies outside the fit's factors.");
    }
    cells.sizes.push_back(factor.rows());
  }
  return cells;
}

// `share` is the observed fraction, by which the penalties are scaled.
CpProblem to_problem(const TensorData& data, const Rcpp::List& model, const ModeFactors& fixed,
                     double share, double ridge) {
  CpProblem problem{data, Rcpp::as<int>(model["rank"]), share * ridge, {}, {}};
  const Rcpp::NumericVector strength = model["strength"];
  const Rcpp::LogicalVector cyclic = model["cyclic"];
  const Rcpp::NumericVector radius = model["radius"];
  for (Index mode = 0; mode < data.order(); ++mode) {
    ModeRule rule{fixed[mode].cols(), share * strength[mode], cyclic[mode] != 0, {}};
    if (std::isfinite(radius[mode])) rule.cone = TvCone{radius[mode], model["p"], model["q"]};
    problem.rules.push_back(rule);
  }
  return problem;
}

Rcpp::List unidentified_levels(const CpProblem& problem) {
  Rcpp::List result(problem.data.order());
  for (Index mode = 0; mode < problem.data.order(); ++mode) {
    std::vector<int> levels;
    for (int level = 0; level < problem.data.sizes()[mode]; ++level) {
      if (problem.is_unidentified(mode, level)) levels.push_back(level + 1);
    }
    result[mode] = levels;
  }
  return result;
}

Init to_init(const std::string& name) {
  return name == "auto"     ? Init::race
         : name == "random" ? Init::random
         : name == "svd"    ? Init::svd
                            : Init::given;
}

}  // namespace
}  // namespace nonneg::tensor

using namespace nonneg;
using namespace nonneg::tensor;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_tensor(const Rcpp::List& x, const Rcpp::List& model, const Rcpp::List& search,
                          const Rcpp::List& control, double seed, SEXP progress) {
  const Runtime runtime(control["threads"], progress);
  const auto data = to_tensor(x, Rcpp::as<int>(model["rank"]), runtime.workers());
  const Summary& summary = data->summary();
  if (summary.observed == 0) throw Error("`x` must have at least one observed entry.");
  const double share = data->share();

  CpPlan plan;
  plan.init = to_init(search["init"]);
  plan.given = to_factors(search["given"]);
  plan.fixed = to_factors(model["fixed"]);
  plan.starts = Rcpp::as<int>(search["starts"]);
  plan.control = to_control(control);
  const double ridge = Rf_isNull(model["ridge"]) ? 1e-3 * std::max(0.0, 1 - share) : model["ridge"];
  CpProblem problem = to_problem(*data, model, plan.fixed, share, ridge);
  const Rcpp::List solver = search["solver"];
  const std::string solver_name = solver["name"];
  if (solver_name == "admm") {
    problem.admm = AdmmOptions{solver["max_iter"], solver["tol"]};
    plan.control.extrapolate = solver["extrapolate"];
  }
  if (solver_name == "wopt") plan.wopt = minimise_by_lbfgsb;

  const CpFit fit = fit_cp(problem, plan, to_random(seed), runtime.workers());
  Rcpp::List factors(data->order());
  for (Index mode = 0; mode < data->order(); ++mode) factors[mode] = to_r(fit.point.factors[mode]);
  const auto unscaled = [&](Vector values, int degree) {
    for (double& value : values) value = std::ldexp(value, -degree * std::ilogb(summary.scale));
    return values;
  };
  const auto of_squares = [&](double part) { return part > 0 ? part / summary.squares : 0; };
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("factors") = factors, Named("lambda") = unscaled(fit.point.lambda, 1),
      Named("objective") = unscaled({fit.objective}, 2),
      Named("loss_value") = unscaled({fit.squared_error}, 2),
      Named("relative_error") = std::sqrt(of_squares(fit.squared_error)),
      Named("converged") = fit.converged, Named("trace") = unscaled(fit.trace.objective, 2),
      Named("seconds") = fit.trace.seconds, Named("objectives") = unscaled(fit.objectives, 2),
      Named("unidentified") = unidentified_levels(problem), Named("ridge") = ridge,
      Named("observed") = share, Named("weight_scale") = summary.weight_scale,
      Named("negative_share") = of_squares(summary.negative_squares));
}

// The rows of the one mode that `model` leaves free, under the penalties of an earlier fit.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_predict_tensor(const Rcpp::List& x, const Rcpp::List& model, int mode,
                                       double share, double weight_scale, int threads) {
  const Runtime runtime(threads);
  const auto data = to_tensor(x, Rcpp::as<int>(model["rank"]), runtime.workers());
  const Summary& summary = data->summary();
  const ModeFactors fixed = to_factors(model["fixed"]);
  const CpProblem problem =
      to_problem(*data, model, fixed, share * summary.weight_scale / weight_scale, model["ridge"]);
  Cp point = start_from(problem, fixed, ModeFactors(data->order()), false, Random(0));
  point.lambda.assign(problem.rank, 0);
  Matrix rows = settled(problem, point, runtime.workers()).sized(mode - 1);
  for (double& value : rows) value /= summary.scale;
  return to_r(rows);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_cells_at(const Rcpp::List& factors, const Rcpp::IntegerMatrix& index,
                                 int threads) {
  const ModeFactors matrices = to_factors(factors);
  for (const Matrix& matrix : matrices) {
    if (matrix.cols() != matrices[0].cols()) {
      throw Error("The fit's factors differ in their number of components.");
    }
  }
  Rcpp::NumericVector values = Rcpp::no_init(index.nrow());
  const Runtime runtime(threads);
  model_values(to_cells(index, matrices, nullptr), matrices, runtime.workers(), values.begin());
  return values;
}

// `values` has a number for each row of `index`.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_tucker_product(const Rcpp::List& matrices, const Rcpp::IntegerMatrix& index,
                                       const Rcpp::NumericVector& values) {
  const Runtime runtime(1);
  const ModeFactors by_mode = to_factors(matrices);
  return tucker_product(to_cells(index, by_mode, values.begin()), by_mode,
                        runtime.workers().watch());
}

// The `index`, `value` and `weights` of an array's observed entries.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_observed_entries(const Rcpp::List& x) {
  const OwnedEntries entries = observed_entries(to_array(x));
  const Rcpp::IntegerMatrix index(static_cast<int>(entries.x.size()),
                                  static_cast<int>(entries.sizes.size()), entries.index.begin());
  Rcpp::List result = Rcpp::List::create(index, entries.x, R_NilValue);
  if (!Rf_isNull(x["weights"])) result[2] = entries.weight;
  return result;
}

// So many of 1, ..., count, each as likely as any other, in order.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_sample_positions(int count, int size, double seed) {
  Random random = to_random(seed).stream(-1);
  std::vector<Index> chosen;
  for (Index position = 0; position < count; ++position) {
    if (random.below(count - position) < size - length(chosen)) chosen.push_back(position);
  }
  return from_one(chosen);
}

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
