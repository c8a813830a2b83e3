// A matrix with some cells held out, at little more than the cost of a complete one.
#pragma once

#include "data/data.h"

namespace nonneg {

// The rows and the columns are dealt into groups, and some pairs of groups are held out.
struct Holdout {
  Index count;                      // of groups
  std::vector<int> pairs;           // count x count and symmetric; 1 if held out, or else 0
  BySide<std::vector<int>> groups;  // each item's, from 0

  const int* pairs_of(Index group) const { return &pairs[group * count]; }
};

// Both make a copy of `x`, which has no weights.
std::unique_ptr<Data> make_held_out(const DenseMatrix& x, Reading reading, Holdout holdout,
                                    const Workers& workers);
std::unique_ptr<Data> make_held_out(const SparseMatrix& x, Reading reading, Holdout holdout,
                                    const Workers& workers);

}  // namespace nonneg
