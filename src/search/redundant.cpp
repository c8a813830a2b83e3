// A common local minimum spends a component on what the others could carry between them, such as a
// background that every sample has. Its scores are then nearly a non-negative sum of the others'
// scores, so its basis vector can be shared out among theirs; or likewise with the sides exchanged.
// The component that this frees starts again from the residuals.
#include "search/redundant.h"

#include "core/random.h"
#include "linalg/elementwise.h"
#include "linalg/inverse.h"
#include "linalg/products.h"

namespace nonneg {
namespace {

// On this side, `component` is nearly the sum of the others with these weights.
struct Redundancy {
  Side side;
  Index component;
  Factor<double> weights;
  double cost;  // the squares of the change in the fitted values
};

// The least-squares weights, and the squares that they leave.
std::pair<Factor<double>, double> nearest_sum(Matrix gram, Index component) {
  const double squares = gram(component, component);
  Factor<double> products = Factor<double>::zeros(1, gram.rows());
  for (Index r = 0; r < gram.rows(); ++r) {
    if (r != component) products(0, r) = gram(r, component);
    gram(r, component) = gram(component, r) = 0;
  }
  Factor<double> weights = Factor<double>::zeros(1, gram.rows());
  const double gain = -shared_gram_step<double>(gram, Terms(gram.rows()), {0, true}, true)
                           ->improve({0, products.block(0), nullptr, nullptr}, 1, weights.block(0));
  return {std::move(weights), squares - gain};
}

// The cheapest, if it costs under half of what is typical of the components, or less than the mean
// of the residuals' squared singular values.
std::optional<Redundancy> cheapest(const Fit& fit, const Workers& workers) {
  const Factors& factors = fit.factors;
  const Index rank = factors.w.rank();
  const BySide<Matrix> grams = {inner(factors.w, factors.w, workers),
                                inner(factors.h, factors.h, workers)};
  // The costs with weights of any sign are quick to find, and rule out nearly every component.
  BySide<Vector> bounds = {Vector(rank), Vector(rank)};
  Vector larger(rank);
  for (const Side side : {Side::rows, Side::columns}) {
    const Matrix inverse = gram_inverse(grams[side], 1e-10);
    for (Index r = 0; r < rank; ++r) {
      if (inverse(r, r) > 0) bounds[side][r] = grams[opposite(side)](r, r) / inverse(r, r);
      larger[r] = std::max(larger[r], bounds[side][r]);
    }
  }
  std::sort(larger.begin(), larger.end());
  const auto shorter = static_cast<double>(std::min(factors.w.size(), factors.h.size()));
  double limit = std::clamp(larger[(rank - 1) / 2] / 2, fit.loss / shorter, fit.loss);

  std::optional<Redundancy> best;
  for (const Side side : {Side::rows, Side::columns}) {
    for (Index r = 0; r < rank; ++r) {
      if (bounds[side][r] >= limit) continue;
      auto [weights, left] = nearest_sum(grams[side], r);
      const double cost = grams[opposite(side)](r, r) * left;
      if (cost >= limit) continue;
      limit = cost;
      best = {side, r, std::move(weights), cost};
    }
  }
  return best;
}

// A non-negative component of the residuals, whose w has length 1: the positive parts of their
// leading singular vectors, roughly. None if that pair holds no more than `least` of the squares.
// Its negative parts count too, since the other components can give way: where one covers two
// topics, the pair is their difference.
std::optional<Factors> residual_component(const Data& data, const Factors& fit, double least,
                                          const Workers& workers) {
  const auto times = [&](Side side, const Factor<double>& vector) {
    const bool rows = side == Side::rows;
    const Matrix overlap = inner(rows ? fit.h : fit.w, vector, workers);
    return combine(data.product(side, vector, workers),
                   multiply(rows ? fit.w : fit.h, overlap, workers), std::minus<>());
  };
  Factors found = {{}, Factor<double>::zeros(fit.h.size(), 1)};
  Random random(0);
  found.h.transform([&](double, Index) { return random.normal(); });
  const auto refine = [&](int rounds, bool positive) {
    for (; rounds > 0; --rounds) {
      found.w = times(Side::rows, found.h);
      if (positive) keep_positive(found.w);
      make_unit(found.w);
      found.h = times(Side::columns, found.w);
      if (positive) keep_positive(found.h);
    }
  };
  refine(5, false);
  if (dot(found.h, found.h) <= least) return std::nullopt;
  refine(2, true);
  return found;
}

Factors replaced(const Redundancy& redundant, const Factors& factors, const Factors& by,
                 const Workers& workers) {
  const Index rank = factors.w.rank();
  Matrix share(rank, rank);
  for (Index r = 0; r < rank; ++r) {
    share(r, r) = 1;
    share(redundant.component, r) = redundant.weights(0, r);
  }
  const bool in_basis = redundant.side == Side::rows;
  Factors result = {in_basis ? factors.w.copy() : multiply(factors.w, share, workers),
                    in_basis ? multiply(factors.h, share, workers) : factors.h.copy()};
  for (Index i = 0; i < by.w.size(); ++i) result.w(i, redundant.component) = by.w(i, 0);
  for (Index j = 0; j < by.h.size(); ++j) result.h(j, redundant.component) = by.h(j, 0);
  return result;
}

bool may_regroup(const Problem& problem) {
  return problem.loss.is_squares() && problem.data->summary().complete && !problem.any_sign.rows &&
         problem.fixed == 0 && !problem.solver.is_published() && !problem.penalty.has_absolutes();
}

// The trace goes on with the lower of the two objectives.
void prepend(const Fit& earlier, Trace& trace) {
  for (double& objective : trace.objective) objective = std::min(objective, earlier.objective);
  const Trace& first = earlier.trace;
  trace.objective.insert(trace.objective.begin(), first.objective.begin(), first.objective.end());
  trace.seconds.insert(trace.seconds.begin(), first.seconds.begin(), first.seconds.end());
}

}  // namespace

Fit fit_without_redundancy(const Problem& problem, Factors start, const Workers& workers) {
  const Summary& x = problem.data->summary();
  Fit fit = fit_from(problem, std::move(start), workers);
  while (may_regroup(problem) && fit.converged && fit.loss > 1e-6 * x.squares) {
    const std::optional<Redundancy> redundant = cheapest(fit, workers);
    Problem rest = problem;
    rest.control.max_iter -= length(fit.trace.objective);
    if (!redundant || rest.control.max_iter <= 0) break;
    const auto fresh =
        residual_component(*problem.data, fit.factors, 1.5 * redundant->cost, workers);
    if (!fresh) break;

    Fit next = fit_from(rest, replaced(*redundant, fit.factors, *fresh, workers), workers.part(0));
    if (!next.converged || next.objective > 0.9999 * fit.objective) break;
    prepend(fit, next.trace);
    fit = std::move(next);
  }
  return fit;
}

}  // namespace nonneg
