// One run, from a start to finished factors.
#pragma once

#include "models/problem.h"

namespace nonneg {

struct Fit {
  Factors factors;  // the columns of w have length 1, or are 0 with their scores
  double objective;
  double loss;
  double squared_error;
  bool converged;
  Trace trace;
  // What the scores were solved under, for predict().
  Terms terms;
  double smoothing;
};

// Single precision only accelerates: the run moves on to double when the tolerance or the data
// needs it, and every number returned is computed in double.
Fit fit_from(Problem problem, Factors start, const Workers& workers);

// What a run would return if it stopped here.
Fit fit_so_far(const Problem& problem, Factors factors, Trace trace, const Workers& workers);

// The iterations alone, for a start that is made by a cheaper problem.
void improve(Problem problem, Factors& factors, const Workers& workers);

}  // namespace nonneg
