// The loss of given factors.
#pragma once

#include "data/data.h"

namespace nonneg {

// From each cell's residual; under KL on complete data, from those of the non-zeros.
template <class T>
double loss_by_cells(const Data& data, const Loss& loss, const Factor<T>& w, const Factor<T>& h,
                     const Workers& workers);

// Whether that costs about as much as some iterations, which it does not on a vast sparse matrix.
bool cells_are_affordable(const Summary& x);

// By the quickest way that is accurate.
double exact_loss(const Data& data, const Loss& loss, const Factor<double>& w,
                  const Factor<double>& h, const Workers& workers);

// How far rounding may put off a squared error that was found from Gram matrices.
inline double gram_resolution(const Data& data) {
  return 4 * std::numeric_limits<double>::epsilon() * data.summary().squares;
}

}  // namespace nonneg
