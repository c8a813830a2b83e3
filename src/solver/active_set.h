#pragma once

#include "solver/step.h"

namespace nonneg {

// Packed Gram matrices, which hold the terms' squares already: entry (r, l) of an item is at
// pair_index(r, l) * pair_step + lane * lane_step.
template <class G>
struct PackedGrams {
  const G* values;
  Index pair_step;
  Index lane_step;
};

// Minimises h'Gh - 2b'h and the terms' absolutes exactly, in double precision, for the first
// `lanes` items of a block. It is quickest when h has the right zeros already. Components of any
// sign take no absolutes.
template <class G, class T>
void solve_exactly(const PackedGrams<G>& grams, const Terms& terms, const T* b, Index lanes, T* h);

}  // namespace nonneg
