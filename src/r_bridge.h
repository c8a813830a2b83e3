// What every glue file needs: R's matrices, threads, interrupts and seeds as the core sees them.
#pragma once

#include <Rcpp/Lightest>

#include "core/matrix.h"
#include "core/random.h"
#include "core/workers.h"
#include "linalg/factor.h"
#include "models/loop.h"

namespace nonneg {

// NULL gives an empty matrix.
Matrix to_matrix(SEXP x);
Rcpp::NumericMatrix to_r(const Matrix& x);

// From and to a matrix with a row for each item. NULL gives an empty factor.
Factor<double> to_factor(SEXP items);
Rcpp::NumericMatrix to_r(const Factor<double>& factor);

// From R's resolve_control().
Control to_control(const Rcpp::List& control);

// From R's draw_seed().
Random to_random(double seed);

// The workers for one call from R, which answer Ctrl-C. `progress` is NULL, or an R function that
// takes the fraction done.
class Runtime {
 public:
  explicit Runtime(int threads, SEXP progress = R_NilValue);
  const Workers& workers() const { return workers_; }

 private:
  Watch watch_;
  Workers workers_;
};

}  // namespace nonneg
