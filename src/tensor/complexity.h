// The maximal complexity C_{p,q}(rho, W) of Durand, Roueff, Jicquel and Paul (2022), equation 2:
// the least max_n ||L a_n||_p / rho_n over rank-one tensors, with ||a_n||_q = 1, that vanish on
// every observed cell.
#pragma once

#include <cstdint>

#include "core/matrix.h"
#include "core/watch.h"

namespace nonneg::tensor {

struct Mask {
  std::vector<Index> dim;
  std::vector<std::uint8_t> observed;  // 0 or 1 for each cell, the first mode running fastest
};

struct Complexity {
  double value;
  bool exact;  // or else a lower bound
  // Indices for each mode, whose product is unobserved and sets the value. Empty if there is none.
  std::vector<std::vector<Index>> box;
};

// Searches unobserved boxes, in time proportional to the cells. Exact for p <= q.
Complexity complexity_by_boxes(const Mask& mask, const Vector& rho, double p, double q,
                               Watch& watch);

// The paper's enumeration of minimal covers. Exact unless it runs out of `budget`, a number of
// operations on covers.
Complexity complexity_by_covers(const Mask& mask, const Vector& rho, double p, double q,
                                double budget, Watch& watch);

// Moves to the next cell of the box from `first` to `last`. False when it has wrapped round.
inline bool next_cell(std::vector<Index>& cell, const std::vector<Index>& first,
                      const std::vector<Index>& last) {
  for (Index mode = 0; mode < length(cell); ++mode) {
    if (++cell[mode] <= last[mode]) return true;
    cell[mode] = first[mode];
  }
  return false;
}

inline bool is_observed(const Mask& mask, const std::vector<Index>& cell) {
  Index offset = 0;
  for (Index mode = length(cell) - 1; mode >= 0; --mode) {
    offset = offset * mask.dim[mode] + cell[mode];
  }
  return mask.observed[offset] != 0;
}

}  // namespace nonneg::tensor
