#include "tensor/column.h"

#include <algorithm>
#include <deque>

#include "tensor/lp_norm.h"

namespace nonneg::tensor {

double ColumnProblem::objective(const Vector& x) const {
  double sum = 0;
  for (Index i = 0; i < length(x); ++i) sum += x[i] * (curvature[i] * x[i] / 2 - target[i]);
  return sum;
}

Vector ColumnProblem::gradient(const Vector& x, double strength, bool cyclic) const {
  Vector result(x.size());
  for (Index i = 0; i < length(x); ++i) result[i] = curvature[i] * x[i] - target[i];
  const Vector steps = differences(x, cyclic);
  for (Index i = 0; i < length(steps); ++i) {
    result[i] -= strength * steps[i];
    result[(i + 1) % length(x)] += strength * steps[i];
  }
  return result;
}

Vector ColumnProblem::unconstrained() const {
  Vector x(target.size());
  for (Index i = 0; i < length(x); ++i) {
    x[i] = curvature[i] > 0 ? std::max(0.0, target[i] / curvature[i]) : 0;
  }
  return x;
}

Vector ColumnProblem::best_multiple(Vector direction, double bend) const {
  for (Index i = 0; i < length(direction); ++i) bend += curvature[i] * direction[i] * direction[i];
  const double multiple = bend > 0 ? std::max(0.0, dot(target, direction) / bend) : 0;
  for (double& value : direction) value *= multiple;
  return direction;
}

SmoothSystem::SmoothSystem(const Vector& diagonal, double strength, bool cyclic,
                           const std::vector<bool>& free)
    : pivot_(diagonal), below_(diagonal.size(), 0.0), last_row_(diagonal.size(), 0.0) {
  const Index last = length(diagonal) - 1;
  const auto is_free = [&](Index i) { return free.empty() || free[i]; };
  const auto join = [&](Index i, Index j) {
    pivot_[i] += strength;
    pivot_[j] += strength;
    if (is_free(i) && is_free(j)) (j == last ? last_row_ : below_)[i] -= strength;
  };
  for (Index i = 0; i < last; ++i) join(i, i + 1);
  if (cyclic && last > 0) join(0, last);

  for (Index i = 0; i <= last && positive_definite_; ++i) {
    if (!is_free(i)) pivot_[i] = 1;
    positive_definite_ = pivot_[i] > 0;
    if (i == last) break;
    const double below = below_[i];
    const double in_last_row = last_row_[i];
    below_[i] /= pivot_[i];
    last_row_[i] /= pivot_[i];
    pivot_[i + 1] -= below * below_[i];
    last_row_[i + 1] -= below * last_row_[i];
    pivot_[last] -= in_last_row * last_row_[i];
  }
}

void SmoothSystem::solve(Vector& x) const {
  const Index last = length(x) - 1;
  for (Index i = 0; i < last; ++i) {
    x[i + 1] -= below_[i] * x[i];
    x[last] -= last_row_[i] * x[i];
  }
  x[last] /= pivot_[last];
  for (Index i = last - 1; i >= 0; --i) {
    x[i] = x[i] / pivot_[i] - below_[i] * x[i + 1] - last_row_[i] * x[last];
  }
}

// Chandrasekaran (1970): with no positive entry off the diagonal, the free set only ever grows.
std::optional<Vector> solve_penalised(const ColumnProblem& problem, double strength, bool cyclic) {
  const Vector& target = problem.target;
  const Index size = length(target);
  const SmoothSystem whole(problem.curvature, strength, cyclic);
  if (!whole.positive_definite()) return std::nullopt;
  // The minimiser lies above the solution that ignores signs, so it is positive where that is.
  Vector x = target;
  whole.solve(x);
  if (*std::min_element(x.begin(), x.end()) >= 0) return x;
  std::vector<bool> free(size);
  for (Index i = 0; i < size; ++i) free[i] = target[i] >= 0 || x[i] > 0;

  for (bool grew = true; grew;) {
    for (Index i = 0; i < size; ++i) x[i] = free[i] ? target[i] : 0;
    SmoothSystem(problem.curvature, strength, cyclic, free).solve(x);
    grew = false;
    for (Index i = 0; i < size; ++i) {
      const double before = i > 0 ? x[i - 1] : cyclic ? x.back() : 0;
      const double after = i + 1 < size ? x[i + 1] : cyclic ? x.front() : 0;
      if (!free[i] && target[i] + strength * (before + after) > 0) free[i] = grew = true;
    }
  }
  for (double& value : x) value = std::max(value, 0.0);
  return x;
}

// Johnson's (2013) dynamic programme. The derivative of the best cost so far, as a function of the
// current entry, is piecewise linear; each step clamps it to [-strength, strength].
Vector solve_fused(const ColumnProblem& problem, double strength) {
  struct Line {
    double slope;
    double offset;
    double reaches(double level) const { return (level - offset) / slope; }
  };
  struct Knot {
    double at;
    Line change;  // from the piece on its left to the piece on its right
  };
  std::deque<Knot> knots;
  const Index size = length(problem.target);
  Vector x(size);
  Vector highest(size);
  for (Index i = 0; i < size; ++i) {
    const double clamp = i > 0 ? strength : 0;
    const double level = i + 1 < size ? strength : 0;
    Line left{problem.curvature[i], -problem.target[i] - clamp};
    for (; !knots.empty() && left.reaches(-level) > knots.front().at; knots.pop_front()) {
      left = {left.slope + knots.front().change.slope, left.offset + knots.front().change.offset};
    }
    Line right{problem.curvature[i], -problem.target[i] + clamp};
    for (; !knots.empty() && right.reaches(level) < knots.back().at; knots.pop_back()) {
      right = {right.slope - knots.back().change.slope, right.offset - knots.back().change.offset};
    }
    x[i] = left.reaches(-level);
    highest[i] = right.reaches(level);
    knots.push_front({x[i], {left.slope, left.offset + level}});
    knots.push_back({highest[i], {-right.slope, level - right.offset}});
  }
  for (Index i = size - 2; i >= 0; --i) x[i] = std::min(std::max(x[i + 1], x[i]), highest[i]);
  for (double& value : x) value = std::max(value, 0.0);
  return x;
}

}  // namespace nonneg::tensor
