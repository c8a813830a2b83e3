#pragma once

#include "data/data.h"
#include "models/loop.h"
#include "models/penalty.h"
#include "solver/half_step.h"

namespace nonneg {

class Checkpoints;

// w has an item for each row of the data, and h for each column.
struct Factors {
  Factor<double> w;
  Factor<double> h;

  Factors copy() const { return {w.copy(), h.copy()}; }
};

// Under Lp, as a fraction of the data's root mean square.
constexpr double kLeastSmoothing = 1e-8;

// x = w h, to be solved by improving each factor in turn. All is in the data's scaled units.
struct Problem {
  const Data* data = nullptr;
  Checkpoints* checkpoints = nullptr;  // if there are any, the run is on the main thread

  Loss loss;
  double smoothing_floor = 1;  // under Lp, the smoothing falls to this times the median residual
  Penalty penalty;
  Solver solver;
  Control control;
  BySide<bool> any_sign = {false, false};
  Index fixed = 0;  // so many components of w, the first, stay as they start

  // The size of the loss at a relative error of 1.
  double zero_fit() const {
    const Summary& x = data->summary();
    if (x.squares == 0) return 0;
    return loss.is_kl() ? x.sum : x.observed * std::pow(x.root_mean_square(), loss.power);
  }

  Terms terms(Side side, const Moments& own, const Moments& other) const {
    Terms result = penalty.terms(side, own, other);
    result.first_free = side == Side::rows ? fixed : 0;
    result.any_sign = any_sign[side];
    return result;
  }
};

}  // namespace nonneg
