#include "tensor/wopt.h"

#include <algorithm>

#include "tensor/lp_norm.h"
#include "tensor/row_problems.h"

namespace nonneg::tensor {
namespace {

// The variables are the factors, one after another, and then a multiplier for each component, which
// is held at 1 unless the component is fixed in every mode.
struct Variables {
  Vector start;
  Vector lower;
  Vector upper;

  void add(double value, bool held) {
    start.push_back(value);
    lower.push_back(held ? value : 0);
    upper.push_back(held ? value : kInfinity);
  }
};

// Spreads each component's size evenly over its free columns.
Variables to_variables(const CpProblem& problem, const Cp& point) {
  Vector free_modes(problem.rank, 0.0);
  for (const ModeRule& rule : problem.rules) {
    for (Index r = rule.fixed; r < problem.rank; ++r) ++free_modes[r];
  }
  Variables variables;
  for (Index mode = 0; mode < problem.data.order(); ++mode) {
    const Matrix& factor = point.factors[mode];
    for (Index r = 0; r < problem.rank; ++r) {
      const bool fixed = r < problem.rules[mode].fixed;
      const double size = fixed ? 1 : std::pow(point.lambda[r], 1 / free_modes[r]);
      for (Index i = 0; i < factor.rows(); ++i) variables.add(factor(i, r) * size, fixed);
    }
  }
  for (Index r = 0; r < problem.rank; ++r) {
    variables.add(free_modes[r] > 0 ? 1 : point.lambda[r], free_modes[r] > 0);
  }
  return variables;
}

// Sets `point` from the variables, fills in their gradient, and returns the objective.
double evaluate(const CpProblem& problem, const ModeSums& sums, const double* x, Cp& point,
                double* gradient, const Workers& workers) {
  const Index order = problem.data.order();
  std::vector<Vector> norms;
  for (Index mode = 0; mode < order; ++mode) {
    Matrix factor = point.factors[mode];
    // Rounding in the line search can leave a variable a hair below its bound.
    for (double& value : factor) value = std::max(*x++, 0.0);
    point.set_sized(mode, factor);
    norms.push_back(point.lambda);
  }
  norms.emplace_back(x, x + problem.rank);
  const auto size_without = [&](Index left_out, Index r) {
    double product = 1;
    for (Index k = 0; k <= order; ++k) product *= k == left_out ? 1 : std::max(norms[k][r], 0.0);
    return product;
  };
  for (Index r = 0; r < problem.rank; ++r) point.lambda[r] = size_without(-1, r);

  Vector by_multiplier(problem.rank);
  for (Index mode = 0; mode < order; ++mode) {
    const RowProblems rows(sums, mode, point.factors);
    const Matrix sized = point.sized(mode);
    const Vector squares = problem.squares(point, mode);
    const ModeRule& rule = problem.rules[mode];
    for (Index r = 0; r < problem.rank; ++r) {
      const Vector slope = rows.column(r, sized, squares[r])
                               .gradient(column_of(sized, r), rule.strength, rule.cyclic);
      const double chain = 2 * size_without(mode, r);
      for (const double value : slope) *gradient++ = chain * value;
      by_multiplier[r] = 2 * size_without(order, r) * dot(slope, column_of(point.factors[mode], r));
    }
  }
  std::copy(by_multiplier.begin(), by_multiplier.end(), gradient);
  return problem.squared_error(point, workers) + problem.penalty(point);
}

}  // namespace

Stop run_wopt(const CpProblem& problem, const BoxMinimiser& minimise, Cp& point, Loop& loop,
              const Workers& workers) {
  const ModeSums sums = problem.data.mode_sums(Precision::full, workers);
  double lowest = problem.squared_error(point, workers) + problem.penalty(point);
  std::optional<Stop> stop;
  const auto record = [&] {
    stop = loop.record(lowest, 0);
    if (!stop && loop.out_of_budget()) stop = Stop::limit;
  };
  const Objective objective = [&](const double* x, double* gradient) -> std::optional<double> {
    if (stop) return std::nullopt;
    workers.watch().poll();
    Cp trial = point;
    const double value = evaluate(problem, sums, x, trial, gradient, workers);
    if (value < lowest) {
      lowest = value;
      point = std::move(trial);
      record();
    }
    return value;
  };
  // When the line search gives up, start again from balanced factors.
  while (!stop) {
    Variables variables = to_variables(problem, point);
    minimise(std::move(variables.start), std::move(variables.lower), std::move(variables.upper),
             objective);
    if (!stop) record();
  }
  return *stop;
}

}  // namespace nonneg::tensor
