#pragma once

#include <map>
#include <utility>

#include "core/matrix.h"
#include "core/watch.h"

namespace nonneg::tensor {

// The least ||La||_p over vectors a >= 0 with ||a||_q = 1 that are zero outside one run of indices,
// the gap. It falls as the gap grows. Values are remembered, so equal gaps compare equal.
class GapCost {
 public:
  GapCost(double p, double q, Watch& watch) : p_(p), q_(q), watch_(&watch) {}

  // A gap `at_end` holds the first or the last index, and so has a zero on one side only.
  double operator()(Index size, bool at_end);

  // The least over vectors that may use two disjoint sets of gaps, given the least for each.
  double combine(double a, double b) const;

 private:
  double compute(Index size, bool at_end) const;

  double p_;
  double q_;
  Watch* watch_;
  std::map<std::pair<Index, bool>, double> known_;
};

}  // namespace nonneg::tensor
