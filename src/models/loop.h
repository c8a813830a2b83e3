// The one loop. It owns extrapolation, stopping, the trace and progress, for every model.
#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "core/workers.h"

namespace nonneg {

struct Trace {
  Vector objective;  // after each iteration
  Vector seconds;
};

class Model {
 public:
  virtual ~Model() = default;

  // Makes a trial point from the kept one, and returns its objective or a bound above it.
  // With an extrapolation of 0, at the start or after reject(), the objective must not rise.
  virtual double step(double extrapolation) = 0;
  virtual void accept() = 0;
  // Returns to the kept point, at rest.
  virtual void reject() = 0;
  // Between two iterations: the time to save the kept point.
  virtual void rest(const Trace& /*so_far*/) {}

  // How far rounding may put an objective of this size off.
  virtual double resolution(double objective) const = 0;
};

struct Control {
  double tol = 0;  // on the relative fall of the objective per iteration; 0 never converges
  Index max_iter = 0;
  double max_time = std::numeric_limits<double>::infinity();  // on the watch's clock
  bool extrapolate = true;
  double negligible = 0;  // `tol` is relative to this, once the objective is lower
};

enum class Stop {
  converged,
  limit,       // of iterations or time
  resolution,  // going on needs more precise arithmetic
};

class Loop {
 public:
  // `zero_fit` is the objective of a relative error of 1, and `degree` how it follows that error.
  // They tell the loop when a fit is exact.
  Loop(const Control& control, double zero_fit, double degree, const Workers& workers);

  // May be called again, with a more precise form of the model. Only a model that has such a form
  // (`refinable`) stops at its resolution.
  Stop run(Model& model, bool refinable);

  // The two halves of run(), for an optimiser that calls us back instead: whether another iteration
  // may start, and whether to stop after one.
  bool out_of_budget() const;
  std::optional<Stop> record(double kept, double resolution, bool refinable = false);

  // Whether the exact objective bears out the estimates on which a run converged.
  bool confirms(double exact_objective) const;

  Index iterations() const { return length(trace_.objective); }
  // The trace, ending on the exact objective.
  Trace finish(double exact_objective);

 private:
  double tolerated_fall(double objective) const;
  void report(double relative_fall);

  Control control_;
  double exact_fit_;
  Workers workers_;
  Trace trace_;
  Index first_ = 0;      // the row of the trace at which this run began
  Index estimated_ = 0;  // the rows of the trace that came from a refinable model
  double reported_ = 0;
};

}  // namespace nonneg
