#include "models/fit.h"

#include "models/alternating.h"
#include "models/measure.h"
#include "models/scores.h"

namespace nonneg {
namespace {

Precision first_precision(const Problem& problem, Index rank) {
  const Summary& x = problem.data->summary();
  const bool small = x.work() * static_cast<double>(rank) < 3e5;
  // At other powers, small entries matter too much or their powers leave a float's range.
  const bool tame = problem.loss.family != Loss::Family::beta ||
                    (problem.loss.power >= 1 && problem.loss.power <= 3) ||
                    (problem.loss.power >= 0 && x.least_positive > 1e-9 && problem.loss.power < 1);
  return small || !tame || problem.solver.is_published() ? Precision::full : Precision::single;
}

Precision last_precision(const Problem& problem) {
  const Summary& x = problem.data->summary();
  const bool by_gram = problem.loss.is_squares() && x.complete;
  return by_gram && cells_are_affordable(x) ? Precision::residuals : Precision::full;
}

Precision next(Precision precision) {
  return precision == Precision::single ? Precision::full : Precision::residuals;
}

Loop make_loop(const Problem& problem, const Workers& workers) {
  Control control = problem.control;
  control.extrapolate = !problem.solver.is_published();
  // On exact data, ratio steps bring the objective to 0 only as a power of the iterations.
  if (problem.loss.family == Loss::Family::beta) {
    control.negligible = control.tol / 100 * problem.zero_fit();
  }
  const double degree = problem.loss.family == Loss::Family::lp ? problem.loss.power : 2;
  return {control, problem.zero_fit(), degree, workers};
}

// Moves each component's scale into its scores. What has dwindled to nothing becomes 0.
void normalise(const Problem& problem, Factors& factors, const Workers& workers) {
  const Matrix w = inner(factors.w, factors.w, workers);
  const Matrix h = inner(factors.h, factors.h, workers);
  const double negligible = 1e-26 * problem.data->summary().squares;
  Vector lengths(w.rows());
  Vector inverses(w.rows());
  for (Index r = 0; r < w.rows(); ++r) {
    if (w(r, r) * h(r, r) <= negligible && r >= problem.fixed) continue;
    lengths[r] = std::sqrt(w(r, r));
    inverses[r] = lengths[r] > 0 ? 1 / lengths[r] : 0;
  }
  factors.w.transform([&](double value, Index r) { return value * inverses[r]; }, &workers);
  factors.h.transform([&](double value, Index r) { return value * lengths[r]; }, &workers);
}

double measure(const Problem& problem, const Loss& loss, const Factors& factors,
               const Workers& workers) {
  return exact_loss(*problem.data, loss, factors.w, factors.h, workers);
}

Fit finish(const Problem& problem, Factors factors, bool converged, const Workers& workers) {
  normalise(problem, factors, workers);
  const Moments w = problem.penalty.moments(factors.w, workers);
  Moments h = problem.penalty.moments(factors.h, workers);
  Terms terms = problem.terms(Side::columns, h, w);
  if (converged) {
    factors.h = {};
    factors.h = solve_items(*problem.data, Side::columns, factors.w, problem.loss, terms, workers);
    h = problem.penalty.moments(factors.h, workers);
  }
  Loss unsmoothed = problem.loss;
  unsmoothed.smoothing = 0;
  const double loss = measure(problem, unsmoothed, factors, workers);
  const double squared = unsmoothed.is_squares() ? loss : measure(problem, {}, factors, workers);
  return {std::move(factors),
          loss + problem.penalty.value(w, h),
          loss,
          squared,
          converged,
          {},
          std::move(terms),
          problem.loss.smoothing};
}

// The objective as the loop saw it.
double smoothed_objective(const Problem& problem, const Fit& fit, const Workers& workers) {
  if (problem.loss.smoothing == 0) return fit.objective;
  return fit.objective - fit.loss + measure(problem, problem.loss, fit.factors, workers);
}

}  // namespace

Fit fit_from(Problem problem, Factors start, const Workers& workers) {
  Loop loop = make_loop(problem, workers);
  const Precision last = last_precision(problem);
  // Ratio steps can stall near a zero, which the final solve for the scores then leaves.
  const bool may_stall =
      problem.loss.family == Loss::Family::beta && !problem.solver.is_published();
  double last_stall = std::numeric_limits<double>::infinity();
  for (Precision precision = first_precision(problem, start.w.rank());;
       precision = std::min(last, next(precision))) {
    const Stop stop = alternate(problem, precision, precision != last, start, loop, workers);
    if (stop == Stop::resolution) continue;
    Fit fit = finish(problem, std::move(start), stop == Stop::converged, workers);
    const bool in_doubt =
        precision == Precision::single || (may_stall && fit.objective < 0.99 * last_stall);
    if (!fit.converged || !in_doubt || loop.confirms(smoothed_objective(problem, fit, workers))) {
      fit.trace = loop.finish(fit.objective);
      return fit;
    }
    last_stall = fit.objective;
    start = std::move(fit.factors);
  }
}

Fit fit_so_far(const Problem& problem, Factors factors, Trace trace, const Workers& workers) {
  Fit fit = finish(problem, std::move(factors), false, workers);
  fit.trace = std::move(trace);
  fit.trace.objective.back() = fit.objective;
  return fit;
}

void improve(Problem problem, Factors& factors, const Workers& workers) {
  Loop loop = make_loop(problem, workers.part(0));
  if (first_precision(problem, factors.w.rank()) == Precision::full ||
      alternate(problem, Precision::single, true, factors, loop, workers) == Stop::resolution) {
    alternate(problem, Precision::full, false, factors, loop, workers);
  }
}

}  // namespace nonneg
