// Armadillo, for decompositions. It calls the BLAS, LAPACK and R: main thread only.
// Every file that includes it adds seconds to an install, so keep it out of other headers.
#pragma once

#include <RcppArmadillo/Lightest>
#include <algorithm>

#include "core/matrix.h"

namespace nonneg {

inline arma::mat to_arma(const Matrix& x) {
  return {x.data(), static_cast<arma::uword>(x.rows()), static_cast<arma::uword>(x.cols())};
}

inline Matrix from_arma(const arma::mat& x) {
  Matrix result(static_cast<Index>(x.n_rows), static_cast<Index>(x.n_cols));
  std::copy(x.begin(), x.end(), result.begin());
  return result;
}

}  // namespace nonneg
