#include "tensor/tv_step.h"

#include <algorithm>
#include <cmath>

#include "tensor/lp_norm.h"
#include "tensor/root.h"

namespace nonneg::tensor {
namespace {

constexpr double kTolerance = 1e-11;

Vector plus_multiple(Vector x, double multiple, const Vector& y) {
  for (Index i = 0; i < length(x); ++i) x[i] += multiple * y[i];
  return x;
}

Vector plus_constant(Vector x, double constant) {
  for (double& value : x) value += constant;
  return x;
}

// The least multiplier at which `excess`, positive at zero, is not; about `guess` in size.
template <class Excess>
double least_multiplier(const Excess& excess, double guess) {
  constexpr int kMostWidenings = 40;
  Probe outside{0, kInfinity};
  Probe inside{guess, excess(guess)};
  for (int i = 0; inside.value > 0 && i < kMostWidenings; ++i) {
    outside = inside;
    inside = {4 * outside.at, excess(4 * outside.at)};
  }
  return find_root(excess, outside, inside, kTolerance);
}

// Minimises the Lagrangian of ||Lx||^2 <= c^2 ||x||^2. Where that is convex and its minimiser lies
// on the boundary, this is the global optimum. Otherwise it returns the point that came closest.
Vector solve_lagrangian(const ColumnProblem& problem, const TvCone& cone) {
  const double squared = cone.radius * cone.radius;
  Vector closest = problem.unconstrained();
  double least = cone.excess(closest);
  const auto excess = [&](double multiplier) {
    const auto x =
        solve_penalised({plus_constant(problem.curvature, -multiplier * squared), problem.target},
                        multiplier, false);
    if (!x) return -kInfinity;
    const double value = cone.excess(*x);
    if (std::abs(value) < std::abs(least)) {
      least = value;
      closest = *x;
    }
    return value;
  };
  // Beyond this, the constant vectors have no positive curvature.
  const double largest =
      lp_norm(problem.curvature, 1) / static_cast<double>(closest.size()) / squared;
  find_root(excess, {0, least}, {largest, -kInfinity}, kTolerance);
  return closest;
}

// For p = q = 2, with ||x||^2 replaced by its tangent at `start`.
Vector solve_inside_ellipsoid(const ColumnProblem& problem, const TvCone& cone,
                              const Vector& start) {
  const double squared = cone.radius * cone.radius;
  const double size = dot(start, start);
  const auto solve = [&](double multiplier) {
    const Vector target = plus_multiple(problem.target, multiplier * squared, start);
    return solve_penalised({problem.curvature, target}, multiplier, false).value_or(start);
  };
  const auto excess = [&](double multiplier) {
    const Vector x = solve(multiplier);
    const Vector steps = differences(x);
    return (dot(steps, steps) / squared - 2 * dot(start, x)) / size + 1;
  };
  return solve(least_multiplier(excess, lp_norm(problem.curvature, kInfinity)));
}

// For p = 1, with ||x||_q replaced by its tangent at `start`, which for q = 1 changes nothing.
Vector solve_inside_polytope(const ColumnProblem& problem, const TvCone& cone,
                             const Vector& start) {
  const Vector tangent = norm_gradient(start, cone.q);
  const double size = dot(tangent, start);
  const auto solve = [&](double multiplier) {
    const Vector target = plus_multiple(problem.target, multiplier * cone.radius, tangent);
    return solve_fused({problem.curvature, target}, multiplier);
  };
  const auto excess = [&](double multiplier) {
    const Vector x = solve(multiplier);
    return (lp_norm(differences(x), 1) / cone.radius - dot(tangent, x)) / size;
  };
  return solve(least_multiplier(excess, lp_norm(problem.target, kInfinity)));
}

}  // namespace

double TvCone::excess(const Vector& x) const {
  const double variation = lp_norm(differences(x), p);
  return variation == 0 ? -1 : variation / (radius * lp_norm(x, q)) - 1;
}

Vector TvCone::lift(Vector x) const {
  const double outside = excess(x);
  if (outside <= 0) return x;
  const auto excess_after = [&](double constant) { return excess(plus_constant(x, constant)); };
  const double enough = 2 * lp_norm(differences(x), p) / radius;
  const double constant =
      find_root(excess_after, {0, outside}, {enough, excess_after(enough)}, 1e-14);
  return plus_constant(std::move(x), constant);
}

Vector TvStep::operator()(ColumnProblem problem, const Vector& current) {
  const double largest = lp_norm(problem.curvature, kInfinity);
  if (largest == 0) return current;
  // Below this radius, only constant columns can be told to lie in the cone.
  if (cone_.radius < 1e-13) return problem.best_multiple(Vector(current.size(), 1.0));
  // Where nothing is observed, any height fits: tie those entries to where they are.
  for (Index i = 0; i < length(current); ++i) {
    const double tie = std::max(0.0, 1e-8 * largest - problem.curvature[i]);
    problem.curvature[i] += tie;
    problem.target[i] += tie * current[i];
  }
  Vector free = problem.unconstrained();
  if (cone_.excess(free) <= 0) return free;

  Vector best = problem.best_multiple(current);
  const auto consider = [&](const Vector& candidate) {
    Vector x = problem.best_multiple(cone_.lift(candidate));
    if (problem.objective(x) < problem.objective(best)) best = std::move(x);
  };
  consider(free);
  if (lp_norm(best, 1) > 0) consider(descend(problem, best));
  return best;
}

Vector MultiplierStep::descend(const ColumnProblem& problem, const Vector& start) {
  if (cone().p == 1) return solve_inside_polytope(problem, cone(), start);
  Vector x = solve_lagrangian(problem, cone());
  if (std::abs(cone().excess(x)) < 1e-8) return x;
  x = problem.best_multiple(cone().lift(x));
  if (problem.objective(start) < problem.objective(x)) x = start;
  for (int round = 0; round < 3; ++round) x = solve_inside_ellipsoid(problem, cone(), x);
  return x;
}

}  // namespace nonneg::tensor
