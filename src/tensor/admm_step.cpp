// Section 4 of Durand, Roueff, Jicquel and Paul (2022): split z = La, and project z onto the ball.
//
// The paper returns to the sphere ||a||_q = 1 by clipping and normalising, which can go uphill when
// entries are missing. Here the sphere's tangent plane stands in for it. The problem is then
// convex, so that ADMM converges, and its solution is feasible, since the plane lies outside the
// sphere.
#include <algorithm>
#include <cmath>

#include "tensor/lp_norm.h"
#include "tensor/tv_step.h"

namespace nonneg::tensor {
namespace {

// Minimises a'(diag(diagonal) + stiffness L'L)a / 2 - b'a on the plane normal'a = 1.
class PlaneSystem {
 public:
  PlaneSystem(const Vector& diagonal, double stiffness, const Vector& normal)
      : system_(diagonal, stiffness, false), normal_(normal), response_(normal) {
    system_.solve(response_);
    reach_ = dot(normal_, response_);
  }

  void solve(Vector& b) const {
    system_.solve(b);
    const double multiplier = (1 - dot(normal_, b)) / reach_;
    for (Index i = 0; i < length(b); ++i) b[i] += multiplier * response_[i];
  }

 private:
  SmoothSystem system_;
  Vector normal_;
  Vector response_;
  double reach_;
};

// How far one split is from agreement, and how far its copy has just moved; both squared.
struct Residuals {
  double gap = 0;
  double move = 0;
};

// The ADMM update of a `copy` of `original` that `project` keeps in a set, and of its scaled dual.
template <class Projection>
Residuals update_split(const Vector& original, Vector& copy, Vector& dual,
                       const Projection& project) {
  for (Index i = 0; i < length(dual); ++i) dual[i] += original[i];
  Vector projected = dual;
  project(projected);
  Residuals residuals;
  for (Index i = 0; i < length(dual); ++i) {
    dual[i] -= projected[i];
    residuals.gap += (original[i] - projected[i]) * (original[i] - projected[i]);
    residuals.move += (copy[i] - projected[i]) * (copy[i] - projected[i]);
  }
  copy = std::move(projected);
  return residuals;
}

}  // namespace

Vector AdmmStep::descend(const ColumnProblem& problem, const Vector& start) {
  const Index size = length(start);
  const double norm = lp_norm(start, cone().q);
  const double unit = lp_norm(problem.curvature, 1) / static_cast<double>(size);
  const Vector normal = norm_gradient(start, cone().q);
  // In these units the direction has norm 1 and the mean curvature is 1, as is the sign split's.
  Vector diagonal(size);
  Vector target(size);
  Vector clipped(size);
  for (Index i = 0; i < size; ++i) {
    diagonal[i] = problem.curvature[i] / unit + 1;
    target[i] = problem.target[i] / (unit * norm);
    clipped[i] = start[i] / norm;
  }
  Vector steps = differences(clipped);
  if (stiffness_ == 0) {
    stiffness_ = std::sqrt(static_cast<double>(size));
    ball_dual_.assign(size - 1, 0.0);
    sign_dual_.assign(size, 0.0);
  }

  PlaneSystem system(diagonal, stiffness_, normal);
  Vector direction(size);
  for (int iteration = 1; iteration <= options_.max_iter; ++iteration) {
    for (Index i = 0; i < size; ++i) direction[i] = target[i] + clipped[i] - sign_dual_[i];
    for (Index i = 0; i + 1 < size; ++i) {
      const double pull = stiffness_ * (steps[i] - ball_dual_[i]);
      direction[i] -= pull;
      direction[i + 1] += pull;
    }
    system.solve(direction);
    const Residuals ball = update_split(differences(direction), steps, ball_dual_, [&](Vector& z) {
      project_to_ball(z, cone().p, cone().radius);
    });
    const Residuals sign = update_split(direction, clipped, sign_dual_, [](Vector& a) {
      for (double& value : a) value = std::max(value, 0.0);
    });
    const double gap = std::sqrt(ball.gap / std::max(dot(steps, steps), ball.gap + 1e-300));
    const double move = std::sqrt(ball.move / (dot(ball_dual_, ball_dual_) + 1e-300));
    const double drift = (sign.gap + sign.move) / dot(direction, direction);
    if (std::max(gap, std::sqrt(drift)) < options_.tol) break;

    // Balance the relative residuals (Wohlberg, 2017).
    if (iteration % 10 != 0 || std::max(gap, move) < 5 * std::min(gap, move)) continue;
    const double changed = std::clamp(stiffness_ * (gap > move ? 2 : 0.5), 1.0, 1e12);
    for (double& value : ball_dual_) value *= stiffness_ / changed;
    stiffness_ = changed;
    system = PlaneSystem(diagonal, stiffness_, normal);
  }
  return clipped;
}

}  // namespace nonneg::tensor
