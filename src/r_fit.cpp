// Fits and predictions of the matrix models. R speaks in the data's units, the engine in
// scaled ones; this file converts.
#include <map>

#include "models/measure.h"
#include "models/scores.h"
#include "r_data.h"
#include "search/formed_job.h"
#include "search/job.h"

namespace nonneg {
namespace {

using Rcpp::List;
using Rcpp::Named;

template <class Value>
Value named(SEXP name, const std::map<std::string, Value>& choices) {
  return choices.at(Rcpp::as<std::string>(name));
}

std::optional<double> to_optional(SEXP value, double scale = 1) {
  if (Rf_isNull(value)) return std::nullopt;
  return Rcpp::as<double>(value) * scale;
}

// From c(basis, scores).
BySide<double> to_sides(SEXP values, double scale = 1) {
  const auto both = Rcpp::as<Vector>(values);
  return {both.at(0) * scale, both.at(1) * scale};
}

Loss to_loss(const List& loss) {
  using Family = Loss::Family;
  return {named<Family>(loss["family"],
                        {{"squares", Family::squares}, {"beta", Family::beta}, {"lp", Family::lp}}),
          loss["power"]};
}

Solver to_solver(const List& solver) {
  using Kind = Solver::Kind;
  Solver result;
  result.kind = named<Kind>(solver["name"], {{"cd", Kind::cd},
                                             {"irls", Kind::cd},
                                             {"mu", Kind::mu},
                                             {"ogm", Kind::ogm},
                                             {"pg", Kind::pg},
                                             {"anls", Kind::anls}});
  if (solver.containsElementNamed("simultaneous")) result.kind = Kind::em;
  if (solver.containsElementNamed("steps")) result.inner_steps = Rcpp::as<int>(solver["steps"]);
  if (result.kind != Kind::pg) return result;
  using Rule = Solver::Rule;
  result.rule = named<Rule>(solver["rule"], {{"armijo", Rule::armijo},
                                             {"golden", Rule::golden},
                                             {"parabola", Rule::parabola},
                                             {"fixed", Rule::fixed}});
  result.step_size = solver["size"];
  return result;
}

StartSettings to_start_settings(Start kind, const List& start) {
  const auto count = [&](const char* name) { return Rcpp::as<int>(start[name]); };
  const auto text = [&](const char* name) { return Rcpp::as<std::string>(start[name]); };
  StartSettings settings;
  if (kind == Start::kmeans) {
    settings.kmeans = {text("of") == "features" ? Side::rows : Side::columns,
                       text("by") == "direction", count("tries"), start["offset"]};
  } else if (kind == Start::genetic) {
    const auto bounds = Rcpp::as<Vector>(start["bounds"]);
    settings.genetic = {
        count("population"), count("generations"),           bounds.at(0),
        bounds.at(1),        text("selection") == "ranking", start["pressure"],
        count("points"),     start["crossover_rate"],        start["mutation_rate"]};
  }
  return settings;
}

std::optional<Swarm> to_swarm(SEXP search) {
  if (Rf_isNull(search)) return std::nullopt;
  const List swarm(search);
  const auto count = [&](const char* name) { return Rcpp::as<int>(swarm[name]); };
  return Swarm{count("rounds"),  count("steps"), count("patience"),
               swarm["inertia"], swarm["own"],   swarm["social"]};
}

Problem to_problem(const List& order) {
  Problem problem;
  problem.data = &to_data(order["data"]);
  const List loss = order["loss"];
  problem.loss = to_loss(loss);
  problem.smoothing_floor = loss["smoothing"];
  problem.solver = to_solver(order["solver"]);
  problem.control = to_control(order["control"]);
  problem.any_sign.rows = order["signed_basis"];
  return problem;
}

Order to_order(const List& from) {
  Order order;
  order.problem = to_problem(from);
  const double scale = order.problem.data->summary().scale;
  order.rank = Rcpp::as<int>(from["rank"]);
  order.runs = Rcpp::as<int>(from["starts"]);
  order.random = to_random(from["seed"]);
  order.known = to_factor(from["known"]);
  order.problem.fixed = order.known.rank();

  const List start = from["start"];
  order.start = named<Start>(start["name"], {{"given", Start::given},
                                             {"random", Start::random},
                                             {"nndsvd", Start::nndsvd},
                                             {"kmeans", Start::kmeans},
                                             {"svd", Start::shifted_svd},
                                             {"ica", Start::ica},
                                             {"genetic", Start::genetic}});
  order.start_settings = to_start_settings(order.start, start);
  order.swarm = to_swarm(from["swarm"]);
  if (order.start == Start::given) {
    order.given = {to_factor(start["basis"]), to_factor(start["scores"])};
    if (!order.given.w.empty()) order.given.h.transform([&](double h, Index) { return h * scale; });
    order.derived.smoothing = to_optional(start["smoothing"], scale);
    order.derived.l1_scale = to_sides(start["l1_scale"], scale);
  }
  order.strengths = {to_optional(from["ridge"]), to_sides(from["l1"]), from["l2"]};
  return order;
}

List to_result(Outcome& outcome, const Summary& x, const Loss& loss) {
  Fit& fit = outcome.best;
  const double units = std::pow(x.scale, -loss.power);
  const auto in_units = [&](Vector values) {
    for (double& value : values) value = value == 0 ? 0 : value * units;
    return values;
  };
  fit.factors.h.transform([&](double h, Index) { return h / x.scale; });
  return List::create(
      Named("basis") = to_r(std::exchange(fit.factors.w, {})),
      Named("scores") = to_r(std::exchange(fit.factors.h, {})),
      Named("objective") = in_units({fit.objective}), Named("loss_value") = in_units({fit.loss}),
      Named("relative_error") = x.squares > 0 ? std::sqrt(fit.squared_error / x.squares) : 0,
      Named("converged") = fit.converged, Named("trace") = in_units(fit.trace.objective),
      Named("seconds") = fit.trace.seconds, Named("objectives") = in_units(outcome.objectives),
      Named("ridge") = outcome.ridge,
      Named("l1_scale") =
          Vector{outcome.l1_scale.rows / x.scale, outcome.l1_scale.columns / x.scale},
      Named("smoothing") = fit.smoothing / x.scale,
      Named("svd_error") = outcome.svd_error.value_or(NA_REAL),
      Named("svd_exact") = outcome.svd_exact, Named("squares") = fit.terms.squares,
      Named("absolutes") = fit.terms.absolutes);
}

// The data's units go to the factor that the form leaves free.
List to_result(FormedOutcome& outcome, Form form, const Summary& x) {
  FormedFit& fit = outcome.best;
  Factors& factors = fit.formed.factors;
  const auto unscale = [](Factor<double>& factor, double scale) {
    factor.transform([&](double value, Index) { return value / scale; });
  };
  if (form == Form::convex) unscale(factors.w, x.scale);
  if (form == Form::orthogonal || form == Form::binary) unscale(factors.h, x.scale);
  if (form == Form::symmetric) {
    unscale(factors.w, std::sqrt(x.scale));
    unscale(factors.h, std::sqrt(x.scale));
  }
  for (double& entry : fit.formed.core) entry /= x.scale;
  const auto in_units = [&](Vector values) {
    for (double& value : values) value = value / x.scale / x.scale;
    return values;
  };
  return List::create(
      Named("basis") = to_r(factors.w), Named("scores") = to_r(factors.h),
      Named("core") = to_r(fit.formed.core), Named("mixing") = to_r(fit.formed.mixing),
      Named("objective") = in_units({fit.objective}), Named("loss_value") = in_units({fit.loss}),
      Named("relative_error") = x.squares > 0 ? std::sqrt(fit.loss / x.squares) : 0,
      Named("converged") = fit.formed.converged, Named("trace") = in_units(fit.trace.objective),
      Named("seconds") = fit.trace.seconds, Named("objectives") = in_units(outcome.objectives),
      Named("ridge") = outcome.ridge);
}

// From NULL, or an R function that takes such a result.
std::function<void(Outcome)> to_saver(SEXP save, const Problem& problem) {
  if (Rf_isNull(save)) return nullptr;
  return [save, problem](Outcome outcome) {
    Rcpp::Function{save}(to_result(outcome, problem.data->summary(), problem.loss));
  };
}

}  // namespace
}  // namespace nonneg

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit(const Rcpp::List& orders, int threads, SEXP progress) {
  const nonneg::Runtime runtime(threads, progress);
  std::vector<nonneg::Order> converted;
  std::vector<nonneg::Problem> problems;
  for (SEXP order : orders) {
    converted.push_back(nonneg::to_order(order));
    problems.push_back(converted.back().problem);
    converted.back().save = nonneg::to_saver(Rcpp::List(order)["save"], problems.back());
  }
  std::vector<nonneg::Outcome> outcomes = nonneg::fit_all(std::move(converted), runtime.workers());
  Rcpp::List results(orders.size());
  for (nonneg::Index i = 0; i < orders.size(); ++i) {
    results[i] = nonneg::to_result(outcomes[i], problems[i].data->summary(), problems[i].loss);
  }
  return results;
}

// The basis has columns of length 1. The terms are in scaled units, as a fit returned them.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_scores(SEXP handle, const Rcpp::NumericMatrix& basis,
                               const Rcpp::List& loss, double smoothing,
                               const std::vector<double>& squares,
                               const std::vector<double>& absolutes, int threads) {
  const nonneg::Data& data = nonneg::to_data(handle);
  nonneg::Terms terms;
  terms.squares = squares;
  terms.absolutes = absolutes;
  if (basis.nrow() != data.size(nonneg::Side::rows) || basis.ncol() != terms.rank() ||
      absolutes.size() != squares.size()) {
    Rcpp::stop("The fit has been altered: its basis no longer matches its settings.");
  }
  const double scale = data.summary().scale;
  nonneg::Loss smoothed = nonneg::to_loss(loss);
  smoothed.smoothing = smoothing * scale;
  const nonneg::Runtime runtime(threads);
  nonneg::Factor<double> scores = nonneg::solve_items(
      data, nonneg::Side::columns, nonneg::to_factor(basis), smoothed, terms, runtime.workers());
  scores.transform([&](double h, nonneg::Index) { return h / scale; });
  return nonneg::to_r(scores);
}

// An order as for cpp_fit(), with its `form`, its `row_rank` and maybe a `mixing` to go on from.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_formed(const Rcpp::List& order, int threads, SEXP progress) {
  using nonneg::Form;
  const auto form = nonneg::named<Form>(order["form"], {{"convex_nmf", Form::convex},
                                                        {"orthogonal_nmf", Form::orthogonal},
                                                        {"tri_nmf", Form::tri},
                                                        {"symmetric_nmf", Form::symmetric},
                                                        {"binary_nmf", Form::binary}});
  const nonneg::Runtime runtime(threads, progress);
  nonneg::FormedOutcome outcome =
      nonneg::fit_formed({form, nonneg::to_order(order), Rcpp::as<int>(order["row_rank"]),
                          nonneg::to_factor(order["mixing"])},
                         runtime.workers());
  return nonneg::to_result(outcome, form, nonneg::to_data(order["data"]).summary());
}

// The basis is of 0 and 1 if `binary`, and otherwise has columns of length 1.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_formed_scores(SEXP handle, const Rcpp::NumericMatrix& basis, bool binary,
                                      int threads) {
  const nonneg::Data& data = nonneg::to_data(handle);
  if (basis.nrow() != data.size(nonneg::Side::rows))
    Rcpp::stop("The basis does not match the data.");
  const nonneg::Runtime runtime(threads);
  const auto solve = binary ? nonneg::binary_scores : nonneg::orthogonal_scores;
  nonneg::Factor<double> scores = solve(data, nonneg::to_factor(basis), runtime.workers());
  scores.transform([&](double h, nonneg::Index) { return h / data.summary().scale; });
  return nonneg::to_r(scores);
}

// [[Rcpp::export(rng = false)]]
bool cpp_is_symmetric(SEXP handle, int threads) {
  const nonneg::Data& data = nonneg::to_data(handle);
  const nonneg::Runtime runtime(threads);
  return data.size(nonneg::Side::rows) == data.size(nonneg::Side::columns) &&
         nonneg::is_symmetric(data, runtime.workers());
}

// The unsmoothed loss of any factors on the data, with its weights scaled to mean 1.
// [[Rcpp::export(rng = false)]]
double cpp_loss(SEXP handle, const Rcpp::NumericMatrix& basis, const Rcpp::NumericMatrix& scores,
                const Rcpp::List& loss, int threads) {
  const nonneg::Data& data = nonneg::to_data(handle);
  if (basis.nrow() != data.size(nonneg::Side::rows) || basis.ncol() != scores.ncol() ||
      scores.nrow() != data.size(nonneg::Side::columns)) {
    Rcpp::stop("The factors do not match the data.");
  }
  const double scale = data.summary().scale;
  const nonneg::Loss measure = nonneg::to_loss(loss);
  nonneg::Factor<double> h = nonneg::to_factor(scores);
  h.transform([&](double value, nonneg::Index) { return value * scale; });
  const nonneg::Runtime runtime(threads);
  const double sum =
      nonneg::exact_loss(data, measure, nonneg::to_factor(basis), h, runtime.workers());
  return sum == 0 ? 0 : sum * std::pow(scale, -measure.power);
}
