#pragma once

#include "core/matrix.h"
#include "core/workers.h"

namespace nonneg::exact {

// x = w h
struct Factorization {
  Matrix w;
  Matrix h;

  Index size() const { return w.cols(); }
};

// Runs task(begin, end) over ranges of the columns of x, for work that is one pass over each.
void for_columns(const Workers& workers, const Matrix& x,
                 const std::function<void(Index, Index)>& task);

// The length of each column of x - w h.
Vector column_errors(const Matrix& x, const Factorization& factors, const Workers& workers);

// Gives the columns of w unit length, and leaves the product as it is.
void move_scale_to_h(Factorization& factors);

}  // namespace nonneg::exact
