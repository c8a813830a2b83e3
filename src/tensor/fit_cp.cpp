#include "tensor/fit_cp.h"

#include <algorithm>
#include <numeric>

#include "search/batch.h"
#include "tensor/alternating_cp.h"
#include "tensor/cp_start.h"

namespace nonneg::tensor {
namespace {

constexpr double kDegree = 2;

Cp random_start(const CpProblem& problem, const CpPlan& plan, Random random) {
  return start_from(problem, plan.fixed, ModeFactors(problem.data.order()), false, random);
}

// With few entries for each unknown, most starts end at a spike that fits a handful of them. A
// stronger ridge smooths such minima away. A problem posed without one gets none.
CpProblem with_starting_ridge(CpProblem problem) {
  const TensorData& data = problem.data;
  const double levels = std::accumulate(data.sizes().begin(), data.sizes().end(), 0.0);
  const double per_entry = levels * static_cast<double>(problem.rank) / data.summary().observed;
  const double wanted = 0.3 * per_entry * per_entry * data.share() * (1 - data.share());
  problem.ridge = std::clamp(wanted, problem.ridge, 100 * problem.ridge);
  return problem;
}

// Real tensors have several local minima, and a run shows early which one it is bound for. The
// runners are more where they cost next to nothing.
Cp race(const CpProblem& problem, const CpPlan& plan, Random random, const Workers& workers) {
  struct Runner {
    Cp point;
    double objective;
  };
  struct Heat {
    Index iterations;
    Index qualifiers;
  };
  const double cost = problem.data.sweep_cost(problem.rank);
  const Index quarter = std::clamp<Index>(std::lround(1.2e7 / cost), 1, 4);
  std::vector<Runner> runners;
  for (Index runner = 0; runner < 4 * quarter; ++runner) {
    runners.push_back({random_start(problem, plan, random.stream(runner)), 0});
  }
  for (const Heat heat : {Heat{8, std::max<Index>(quarter, 2)}, Heat{20, 1}}) {
    Control control = plan.control;
    control.max_iter = std::min(control.max_iter, heat.iterations);
    run_batch(length(runners), cost, workers.part(0), [&](Index runner, const Workers& own) {
      AlternatingCp model(problem, runners[runner].point, Precision::single, own);
      Loop(control, problem.data.summary().squares, kDegree, own).run(model, true);
      runners[runner] = {model.point(), model.objective()};
    });
    std::stable_sort(runners.begin(), runners.end(),
                     [](const Runner& a, const Runner& b) { return a.objective < b.objective; });
    runners.resize(heat.qualifiers);
  }
  return std::move(runners[0].point);
}

Cp start_of_run(const CpProblem& problem, const CpPlan& plan, Index run, Random random,
                const Workers& workers) {
  if (run == 0 && plan.init == Init::given) {
    const bool whole = std::none_of(plan.given.begin(), plan.given.end(),
                                    [](const Matrix& factor) { return factor.empty(); });
    return start_from(problem, plan.fixed, plan.given, whole, random);
  }
  if (run == 0 && plan.init == Init::svd) {
    return start_from(problem, plan.fixed, plan.given, false, random);
  }
  return plan.init == Init::race ? race(with_starting_ridge(problem), plan, random, workers)
                                 : random_start(problem, plan, random);
}

void measure(const CpProblem& problem, CpFit& fit, const Workers& workers) {
  fit.squared_error = problem.squared_error(fit.point, workers);
  fit.objective = fit.squared_error + problem.penalty(fit.point);
}

// Goes on in more accurate arithmetic whenever the cheaper cannot settle the matter.
void alternate(const CpProblem& problem, CpFit& fit, Loop& loop, const Workers& workers) {
  for (const Precision precision : {Precision::single, Precision::full, Precision::residuals}) {
    AlternatingCp model(problem, fit.point, precision, workers);
    const Stop stop = loop.run(model, precision != Precision::residuals);
    fit.point = model.point();
    if (stop == Stop::resolution && precision != Precision::residuals) continue;
    fit.converged = stop == Stop::converged;
    if (fit.converged) fit.point = settled(problem, fit.point, workers);
    measure(problem, fit, workers);
    if (!fit.converged || precision == Precision::residuals || loop.confirms(fit.objective)) return;
  }
}

CpFit run_from(const CpProblem& problem, const CpPlan& plan, Cp start, const Workers& workers) {
  CpFit fit;
  fit.point = std::move(start);
  Loop loop(plan.control, problem.data.summary().squares, kDegree, workers);
  if (plan.wopt) {
    fit.converged = run_wopt(problem, plan.wopt, fit.point, loop, workers) == Stop::converged;
    if (fit.converged) fit.point = settled(problem, fit.point, workers);
    measure(problem, fit, workers);
  } else {
    alternate(problem, fit, loop, workers);
  }
  fit.trace = loop.finish(fit.objective);
  return fit;
}

}  // namespace

CpFit fit_cp(const CpProblem& problem, CpPlan plan, Random random, const Workers& workers) {
  if (plan.init == Init::svd) plan.given = singular_vectors(problem, workers);
  BestRun<CpFit> best(plan.starts);
  const auto run = [&](Index index, const Workers& own) {
    best.attempt(index, [&] {
      Cp start = start_of_run(problem, plan, index, random.stream(index), own);
      return run_from(problem, plan, std::move(start), own);
    });
  };
  // R's optimiser must stay on the main thread, as a fit that is too large to share does.
  run_batch(plan.starts, plan.wopt ? INFINITY : problem.data.sweep_cost(problem.rank), workers,
            run);
  CpFit fit = best.take();
  fit.objectives = best.objectives();
  return fit;
}

Cp settled(const CpProblem& problem, const Cp& point, const Workers& workers) {
  AlternatingCp model(problem, point, Precision::full, workers);
  model.settle();
  return model.point();
}

}  // namespace nonneg::tensor
