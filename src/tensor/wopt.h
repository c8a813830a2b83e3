// CP-WOPT (Acar, Dunlavy, Kolda and Morup, 2011): all the factors at once, by a quasi-Newton method
// that keeps them non-negative.
#pragma once

#include "models/loop.h"
#include "tensor/cp_problem.h"

namespace nonneg::tensor {

// Gives the value at x and fills in the gradient; or gives nothing, to end the search.
using Objective = std::function<std::optional<double>(const double* x, double* gradient)>;

// Lowers an objective from `start`, between bounds, until it is told to end or can go no further.
using BoxMinimiser =
    std::function<void(Vector start, Vector lower, Vector upper, const Objective&)>;

// Each evaluation that improves `point` counts as an iteration of the loop.
Stop run_wopt(const CpProblem& problem, const BoxMinimiser& minimise, Cp& point, Loop& loop,
              const Workers& workers);

}  // namespace nonneg::tensor
