#pragma once

#include <optional>

#include "init/sketch.h"
#include "search/job.h"

namespace nonneg {

// A deterministic start would only repeat itself, so later runs start at random.
Start kind_for_run(Start asked, Index run);

// Any start but a given one. It has h, and may have w.
Factors computed_start(Start kind, const StartSettings& settings, const Problem& problem,
                       const Spectrum& spectrum, Index rank, const Random& random,
                       const Workers& workers);

// Makes the start of each run of an order. This is the one place where starts are wired in.
class Starter {
 public:
  // Does what the runs share, on the main thread. It takes the order's given factors.
  Starter(Order& order, const Workers& workers);

  Start kind(Index run) const { return kind_for_run(order_.start, run); }

  // From any thread, once for each run. `ridge` is the strength of the quadratic penalties.
  Factors make(Index run, double ridge, const Workers& workers);

  // The SVD's relative error, if the order's model or start needs it.
  double svd_error() const { return spectrum_.error; }
  bool svd_exact() const { return spectrum_.exact; }

 private:
  Factors bare(Index run, const Workers& workers);

  const Order& order_;
  Factors given_;
  Spectrum spectrum_;
  std::optional<Sketch> sketch_;
};

}  // namespace nonneg
