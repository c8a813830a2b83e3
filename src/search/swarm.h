#pragma once

#include "core/random.h"
#include "models/fit.h"

namespace nonneg {

struct Swarm {
  Index rounds;
  Index steps;     // iterations of the solver in each round
  Index patience;  // rounds without a gain
  double inertia;
  double own;     // pull towards a particle's own best
  double social;  // pull towards the swarm's
};

// A problem and a start for it. Under Lp each run has a smoothing of its own.
struct Launch {
  Problem problem;
  Factors start;
};

struct SwarmOutcome {
  Fit best;
  Vector objectives;  // each particle's lowest; NaN if it failed
};

// `launch` is called once for each particle, from any thread. An iteration takes `cost` operations.
SwarmOutcome search_swarm(const Swarm& swarm, Index particles, double cost,
                          const std::function<Launch(Index, const Workers&)>& launch, Random random,
                          const Workers& workers);

}  // namespace nonneg
