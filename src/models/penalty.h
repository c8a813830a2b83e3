// The penalty on the components, which no rescaling of w against h can change:
//   sum over r of  squares |w_r|^2 |h_r|^2 + absolutes.columns |w_r| |h_r|_1
//                                          + absolutes.rows |w_r|_1 |h_r|.
#pragma once

#include "data/summary.h"
#include "linalg/products.h"
#include "solver/step.h"

namespace nonneg {

// What a step needs to know of a whole factor. Those of column shards add up.
struct Moments {
  Matrix gram;
  Vector absolutes;  // of each component, if the penalty needs them

  void operator+=(const Moments& other);
};

struct Penalty {
  double squares = 0;
  BySide<double> absolutes = {0, 0};

  bool has_absolutes() const { return absolutes.rows > 0 || absolutes.columns > 0; }

  template <class T>
  Moments moments(const Factor<T>& factor, const Workers& workers) const {
    return {inner(factor, factor, workers),
            has_absolutes() ? absolute_sums(factor, workers) : Vector(factor.rank())};
  }

  double value(const Moments& w, const Moments& h) const;

  // The penalty on one side's items is at most these terms plus that offset, with equality at the
  // side's current values: its length is bounded by a tangent in its square.
  Terms terms(Side side, const Moments& own, const Moments& other) const;
  double offset(Side side, const Moments& own, const Moments& other) const;
};

}  // namespace nonneg
