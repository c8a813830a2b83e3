// Each loss, cell by cell: its value, and its coefficients in the sums of loss/loss.h.
#pragma once

#include "kernels/math_loops.h"

// Stands in for a fitted value or a residual of 0. The data's largest entry is about 1.
template <class T>
constexpr T kTiny = static_cast<T>(sizeof(T) == 4 ? 1e-15 : 1e-100);

template <class T>
struct CellTerms {
  Vec<T> first;
  Vec<T> second;
  Vec<T> loss;
};

template <class T>
struct SquaredCell {
  NONNEG_INLINE CellTerms<T> operator()(Vec<T> x, Vec<T> y) const {
    return {x, splat(T{1}), (x - y) * (x - y)};
  }
};

// The tangent in r^2 lies above (r^2 + e^2)^(p/2), since that is concave in r^2.
template <class T>
struct LpCell {
  T half_power;
  T squared_smoothing;

  NONNEG_INLINE CellTerms<T> operator()(Vec<T> x, Vec<T> y) const {
    const Vec<T> square = (x - y) * (x - y) + squared_smoothing;
    const Vec<T> slope = raise<T>(larger(square, splat(kTiny<T> * kTiny<T>)), half_power - 1);
    return {half_power * slope * x, half_power * slope, slope * square};
  }
};

template <class T>
struct KlCell {
  bool newton;
  bool with_loss;
  T linear;

  NONNEG_INLINE CellTerms<T> operator()(Vec<T> x, Vec<T> y) const {
    const Vec<T> inverse = 1 / larger(y, splat(kTiny<T>));
    const Vec<T> ratio = x * inverse;
    CellTerms<T> terms = {ratio, splat(linear), Vec<T>{}};
    if (newton) terms = {ratio - linear / 2, ratio * inverse / 2, Vec<T>{}};
    if (with_loss) terms.loss = x * logarithm<T>(larger(ratio, splat(kTiny<T>))) + (linear * y - x);
    return terms;
  }
};

// Newton's model takes the expected curvature y^(beta - 2), which is never negative.
template <class T>
struct BetaCell {
  T beta;
  bool newton;
  bool with_loss;

  NONNEG_INLINE CellTerms<T> operator()(Vec<T> x, Vec<T> y) const {
    y = larger(y, splat(kTiny<T>));
    const Vec<T> inverse = 1 / y;
    const Vec<T> rising = beta == 0 ? inverse : raise<T>(y, beta - 1);
    const Vec<T> ratio = x * inverse;
    CellTerms<T> terms = {ratio * rising, rising, Vec<T>{}};
    if (newton) terms = {ratio * rising / 2, rising * inverse / 2, Vec<T>{}};
    if (with_loss) terms.loss = divergence(ratio) * (rising * y);
    return terms;
  }

  // From 1: d(x, y) = y^beta d(x / y, 1).
  NONNEG_INLINE Vec<T> divergence(Vec<T> ratio) const {
    const Vec<T> log_ratio = logarithm<T>(larger(ratio, splat(kTiny<T>)));
    if (beta == 0) return ratio - 1 - log_ratio;
    const Vec<T> raised = ratio > 0 ? exponential<T>(beta * log_ratio) : Vec<T>{};
    return (raised - 1 - beta * (ratio - 1)) / (beta * (beta - 1));
  }
};

template <class T, class Cell>
void for_cells(const Cell cell, bool with_fitted, const Cells<T> cells) {
  for (Index i = 0; i < cells.count; i += kWidth<T>) {
    const Vec<T> x = load(cells.x + i);
    const CellTerms<T> terms = cell(x, with_fitted ? load(cells.fitted + i) : Vec<T>{});
    const Vec<T> weight = cells.weight == nullptr ? splat(T{1}) : load(cells.weight + i);
    const auto observed = x >= std::numeric_limits<T>::lowest();  // not NaN
    store(cells.first + i, observed ? weight * terms.first : Vec<T>{});
    store(cells.second + i, observed ? weight * terms.second : Vec<T>{});
    store(cells.loss + i, observed ? weight * terms.loss : Vec<T>{});
  }
}

template <class T>
void cells(const Request& request, bool kl_linear, const Cells<T>& cells) {
  const Loss& loss = request.loss;
  const bool newton = request.sums == Sums::quadratic;
  const auto power = static_cast<T>(loss.power);
  const auto smoothing = static_cast<T>(loss.smoothing);
  if (loss.is_squares()) {
    for_cells(SquaredCell<T>{}, request.needs_fitted(), cells);
  } else if (loss.family == Loss::Family::lp) {
    for_cells(LpCell<T>{power / 2, smoothing * smoothing}, true, cells);
  } else if (loss.is_kl()) {
    for_cells(KlCell<T>{newton, request.with_loss, kl_linear ? T{1} : T{0}}, true, cells);
  } else {
    for_cells(BetaCell<T>{power, newton, request.with_loss}, true, cells);
  }
}

template <class T>
void ratio_step(const T* first, const T* second, Index count, T power, T lowest, T* h) {
  for (Index i = 0; i < count; i += kWidth<T>) {
    const Vec<T> below = load(second + i);
    Vec<T> ratio = below > std::numeric_limits<T>::min() ? load(first + i) / below : Vec<T>{};
    if (power != 1) ratio = ratio > 0 ? raise<T>(larger(ratio, splat(kTiny<T>)), power) : Vec<T>{};
    store(h + i, larger(load(h + i) * ratio, splat(lowest)));
  }
}
