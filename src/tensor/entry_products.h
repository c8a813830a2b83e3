// Products of a list of entries with a matrix for each mode, for the work after a fit.
#pragma once

#include "tensor/tensor_data.h"

namespace nonneg::tensor {

// The CP model's value at each entry's cell. The entries' own values are not read.
void model_values(const EntryList& x, const ModeFactors& factors, const Workers& workers,
                  double* out);

// The sum over the entries of the value times the outer product of its rows in the matrices, as an
// array whose first mode runs fastest. It is quickest when the entries are in that order too.
Vector tucker_product(const EntryList& x, const ModeFactors& matrices, Watch& watch);

}  // namespace nonneg::tensor
