#pragma once

#include <cmath>

namespace nonneg::tensor {

// One end of an interval that holds a root.
struct Probe {
  double at;
  double value;
};

// Narrows down the root of a monotone function between a probe where it is positive and one where
// it is not, by the Illinois rule; where a value is infinite, by halving. Returns the last point at
// which it was not positive, once the value there is above -tolerance or no room is left.
template <class Function>
double find_root(const Function& function, Probe positive, Probe negative, double tolerance) {
  constexpr int kMostSteps = 200;
  double reached = negative.value;
  int last_side = 0;
  for (int step = 0; step < kMostSteps && reached < -tolerance; ++step) {
    const double share = positive.value / (positive.value - negative.value);
    const bool halve = !(share > 0 && share < 1) || step % 4 == 3;
    const double at = positive.at + (halve ? 0.5 : share) * (negative.at - positive.at);
    if (at == positive.at || at == negative.at) {
      if (halve) break;
      continue;
    }
    const double value = function(at);
    const int side = value > 0 ? 1 : -1;
    if (side == last_side) (side > 0 ? negative : positive).value /= 2;
    (side > 0 ? positive : negative) = {at, value};
    if (side < 0) reached = value;
    last_side = side;
  }
  return negative.at;
}

}  // namespace nonneg::tensor
