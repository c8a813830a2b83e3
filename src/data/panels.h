// Data seen as dense panels: every cell of a block's items, as [position][lane].
#pragma once

#include "data/sums.h"

namespace nonneg {

template <class T>
class Panels {
 public:
  virtual ~Panels() = default;

  virtual Index items() const = 0;
  virtual Index depth() const = 0;  // the cells of each item

  // Positions first, ..., first + count - 1 of a block, in `buffer` unless they are held already.
  // A missing cell is NaN, and lanes past the last item are 0.
  virtual const T* values(Index block, Index first, Index count, T* buffer) const = 0;
  // Likewise, or null if there are none.
  virtual const T* weights(Index block, Index first, Index count, T* buffer) const = 0;
};

template <class T>
void panel_sums(const Panels<T>& panels, const Factor<T>& other, const Pass<T>& pass);

// The items' inner products, at least on and below the diagonal.
Matrix panel_gram(const Panels<double>& panels, const Workers& workers);

}  // namespace nonneg
