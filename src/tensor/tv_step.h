// Column steps under the constraint of Durand, Roueff, Jicquel and Paul (2022), problem 1.
#pragma once

#include "tensor/column.h"

namespace nonneg::tensor {

// The x >= 0 with ||Lx||_p <= radius * ||x||_q. It is convex only for q = 1.
struct TvCone {
  double radius;
  double p;
  double q;

  // Positive outside the cone, relative to its radius.
  double excess(const Vector& x) const;

  // Adds the least constant that brings x inside.
  Vector lift(Vector x) const;
};

// A way to lower a column problem inside a cone. Each column has its own, which may keep state.
class TvStep {
 public:
  explicit TvStep(const TvCone& cone) : cone_(cone) {}
  virtual ~TvStep() = default;

  // A point of the cone that is no worse than any multiple of `current`, which must lie in it.
  Vector operator()(ColumnProblem problem, const Vector& current);

 protected:
  const TvCone& cone() const { return cone_; }

 private:
  // Called when the constraint binds, with a positive curvature and a `start` in the cone that is
  // not zero. The result is lifted into the cone, and kept only if it is better.
  virtual Vector descend(const ColumnProblem& problem, const Vector& start) = 0;

  TvCone cone_;
};

// Searches the constraint's multiplier. For (p, q) = (1, 1) that is exact, and for (2, 2) nearly
// always; otherwise it minimises over a convex part of the cone around the start. Needs p = 1 or
// p = q = 2.
class MultiplierStep : public TvStep {
 public:
  using TvStep::TvStep;

 private:
  Vector descend(const ColumnProblem& problem, const Vector& start) override;
};

struct AdmmOptions {
  int max_iter;
  double tol;
};

// The paper's step, for any p and q: ADMM on the direction at a fixed size, and then the size.
class AdmmStep : public TvStep {
 public:
  AdmmStep(const TvCone& cone, const AdmmOptions& options) : TvStep(cone), options_(options) {}

 private:
  Vector descend(const ColumnProblem& problem, const Vector& start) override;

  AdmmOptions options_;
  // Carried from sweep to sweep, over which a column's problem changes little.
  double stiffness_ = 0;
  Vector ball_dual_;
  Vector sign_dual_;
};

}  // namespace nonneg::tensor
