// A matrix with some cells held out, at little more than the cost of a complete one.
#pragma once

#include "data/data.h"

namespace nonneg {

// A cell is held out if its row and its column are in the same group.
struct Holdout {
  Index count;                      // of groups
  BySide<std::vector<int>> groups;  // each item's, from 0
};

// `zeroed` is dense or sparse, has no weights, and is 0 at the cells held out.
std::unique_ptr<Data> make_held_out(std::unique_ptr<Data> zeroed, Holdout holdout);

}  // namespace nonneg
