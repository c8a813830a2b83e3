// A call of one of the models of a special form: its starts and its runs.
#pragma once

#include "models/constrained.h"
#include "search/job.h"

namespace nonneg {

struct FormedOrder {
  Form form;
  Order order;            // whose rank is that of h
  Index row_rank;         // of w
  Factor<double> mixing;  // to go on from, if not empty
};

struct FormedFit {
  Formed formed;
  double objective;
  double loss;
  Trace trace;
};

struct FormedOutcome {
  FormedFit best;
  Vector objectives;  // of each run; NaN if it failed
  double ridge;
};

// Main thread only.
FormedOutcome fit_formed(FormedOrder order, const Workers& workers);

}  // namespace nonneg
