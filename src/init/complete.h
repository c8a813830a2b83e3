// From a bare start to one that the solver can use.
#pragma once

#include "models/problem.h"

namespace nonneg {

// Solves for whichever factor is empty, by least squares under the problem's quadratic penalty.
void fill_in(const Problem& problem, Factors& start, const Workers& workers);

// Puts the known components first, each in place of the start's most similar one, and leaves the
// scores to be filled in.
void insert_known(const Factor<double>& known, Factors& start, const Workers& workers);

// Raises the zeros of the non-negative factors, which a multiplicative solver could never move.
void lift_zeros(const Problem& problem, Factors& start, const Workers& workers);

}  // namespace nonneg
