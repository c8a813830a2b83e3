// One component's column in one mode, with the component's size absorbed into it:
// minimise sum_i (curvature_i x_i^2 / 2 - target_i x_i) over x >= 0, and keep x smooth.
#pragma once

#include <optional>

#include "core/matrix.h"

namespace nonneg::tensor {

struct ColumnProblem {
  Vector curvature;
  Vector target;

  double objective(const Vector& x) const;

  // With strength * ||Lx||^2 / 2 added.
  Vector gradient(const Vector& x, double strength, bool cyclic) const;

  // The minimiser with no smoothness.
  Vector unconstrained() const;

  // The best multiple of a direction, which may be zero. `bend` adds to the curvature along it.
  Vector best_multiple(Vector direction, double bend = 0) const;
};

// The exact minimiser with strength * ||Lx||^2 / 2 added, or nothing if that is not strictly
// convex.
std::optional<Vector> solve_penalised(const ColumnProblem& problem, double strength, bool cyclic);

// The exact minimiser with strength * ||Lx||_1 added. Needs a positive curvature.
Vector solve_fused(const ColumnProblem& problem, double strength);

// Solves with diag(diagonal) + strength * L'L, on the indices that are `free` (all, by default).
class SmoothSystem {
 public:
  SmoothSystem(const Vector& diagonal, double strength, bool cyclic,
               const std::vector<bool>& free = {});

  bool positive_definite() const { return positive_definite_; }

  // In place. The right-hand side must be zero where the index is not free, and stays so.
  void solve(Vector& x) const;

 private:
  // LDL' of a tridiagonal matrix with a full last row, which a cycle fills in.
  Vector pivot_;
  Vector below_;
  Vector last_row_;
  bool positive_definite_ = true;
};

}  // namespace nonneg::tensor
