// Apart from eigen.cpp, because Armadillo is slow to compile.
#include <RcppArmadillo/Lighter>

#include "core/error.h"
#include "linalg/eigen.h"

namespace nonneg {

Eigenpairs all_eigenpairs(const Matrix& symmetric) {
  const Index size = symmetric.rows();
  arma::vec values;
  arma::mat vectors;
  if (!arma::eig_sym(values, vectors, arma::mat(symmetric.data(), size, size))) {
    throw Error("LAPACK could not find the singular vectors.");
  }
  Eigenpairs pairs = {Vector(size), Matrix(size, size)};
  for (Index r = 0; r < size; ++r) {
    pairs.values[r] = values[size - 1 - r];
    std::copy_n(vectors.colptr(size - 1 - r), size, pairs.vectors.column(r));
  }
  return pairs;
}

}  // namespace nonneg
