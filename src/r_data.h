#pragma once

#include "data/data.h"
#include "r_bridge.h"

namespace nonneg {

// From a valid dgCMatrix, which is read in place.
SparseMatrix to_sparse(const Rcpp::S4& x);

// From the `handle` of R's open_data().
const Data& to_data(SEXP handle);

// That handle, which keeps alive the `arrays` that the data reads, and what R checks the data by.
Rcpp::List opened(std::unique_ptr<Data> data, const Rcpp::RObject& arrays);

}  // namespace nonneg
