// The first look at a run of the data.
#pragma once

#include "kernels/vec.h"

struct TotalLanes {
  using V = Vec<double>;
  using Singles = VectorOf<float, kWidth<double>>::Type;

  V observed, nonzero, sum, negative_squares, lowest, highest, least_positive, too_precise;

  NONNEG_INLINE void add(V x, V weight) {
    const V one = splat(1.0);
    const auto counts = (x >= -std::numeric_limits<double>::infinity()) & (weight > 0);  // not NaN
    x = counts ? x : V{};
    observed += counts ? one : V{};
    nonzero += x != 0 ? one : V{};
    sum += weight * x;
    negative_squares += weight * x * smaller(x, V{});
    lowest = smaller(lowest, x);
    highest = larger(highest, x);
    least_positive = x > 0 ? smaller(least_positive, x) : least_positive;
    too_precise += __builtin_convertvector(__builtin_convertvector(x, Singles), V) != x ? one : V{};
  }
};

inline Totals totals(const double* x, const double* weights, Index count, double scale) {
  constexpr Index kStep = kWidth<double>;
  Totals result;
  TotalLanes lanes = {};
  lanes.least_positive = splat(result.least_positive);
  Index e = 0;
  for (; e + kStep <= count; e += kStep) {
    lanes.add(load(x + e) * scale, weights == nullptr ? splat(1.0) : load(weights + e));
  }
  double last_x[kStep] = {};
  double last_weights[kStep] = {};
  for (Index i = 0; e + i < count; ++i) {
    last_x[i] = x[e + i];
    last_weights[i] = weights == nullptr ? 1 : weights[e + i];
  }
  lanes.add(load(last_x) * scale, load(last_weights));
  for (Index i = 0; i < kStep; ++i) {
    result += {lanes.observed[i],         lanes.nonzero[i],         lanes.sum[i],
               lanes.negative_squares[i], lanes.lowest[i],          lanes.highest[i],
               lanes.least_positive[i],   lanes.too_precise[i] == 0};
  }
  return result;
}
