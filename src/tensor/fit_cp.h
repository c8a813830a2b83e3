#pragma once

#include "core/random.h"
#include "tensor/wopt.h"

namespace nonneg::tensor {

enum class Init {
  race,  // the best of a few random starts, after a few iterations of each
  random,
  svd,
  given,
};

struct CpPlan {
  Init init = Init::race;  // of the first run; the others are races if it is one, and else random
  ModeFactors given;       // for each mode, empty unless it is given
  ModeFactors fixed;       // likewise
  Index starts = 1;
  Control control;
  BoxMinimiser wopt;  // empty for the alternating solvers
};

// In the units of the scaled data.
struct CpFit {
  Cp point;
  double objective = 0;
  double squared_error = 0;
  bool converged = false;
  Trace trace;
  Vector objectives;  // of every run
};

CpFit fit_cp(const CpProblem& problem, CpPlan plan, Random random, const Workers& workers);

// The point, with an exact solve for the first mode that is neither fixed nor kept smooth.
Cp settled(const CpProblem& problem, const Cp& point, const Workers& workers);

}  // namespace nonneg::tensor
