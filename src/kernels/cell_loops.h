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
  T squared_split;

  NONNEG_INLINE CellTerms<T> operator()(Vec<T> x, Vec<T> y) const {
    const Vec<T> square = (x - y) * (x - y) + squared_smoothing;
    const Vec<T> slope = raise<T>(larger(square, splat(kTiny<T> * kTiny<T>)), half_power - 1);
    const Vec<T> vote = (x - y) * (x - y) < squared_split ? splat(T{1}) : splat(T{-1});
    return {half_power * slope * x, half_power * slope, squared_split > 0 ? vote : slope * square};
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

// Newton's model keeps at least a tenth of the curvature that an exact fit would have.
template <class T>
struct BetaCell {
  T beta;
  bool newton;
  bool with_loss;

  NONNEG_INLINE CellTerms<T> operator()(Vec<T> x, Vec<T> y) const {
    y = larger(y, splat(kTiny<T>));
    // Further below x a high power of the ratio overflows, and the loss no longer depends on y.
    if (beta > 2) y = larger(x * std::numeric_limits<T>::epsilon(), y);
    const Vec<T> inverse = 1 / y;
    const Vec<T> rising = beta == 0 ? inverse : raise<T>(y, beta - 1);
    const Vec<T> ratio = x * inverse;
    CellTerms<T> terms = {ratio * rising, rising, Vec<T>{}};
    if (newton) {
      const Vec<T> bend = larger(beta - 1 + (2 - beta) * ratio, splat(static_cast<T>(0.1)));
      terms = {(bend + ratio - 1) * rising / 2, bend * rising * inverse / 2, Vec<T>{}};
    }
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
  const auto split = static_cast<T>(request.split);
  if (loss.is_squares()) {
    for_cells(SquaredCell<T>{}, request.needs_fitted(), cells);
  } else if (loss.family == Loss::Family::lp) {
    for_cells(LpCell<T>{power / 2, smoothing * smoothing, split * split}, true, cells);
  } else if (loss.is_kl()) {
    for_cells(KlCell<T>{newton, request.with_loss, kl_linear ? T{1} : T{0}}, true, cells);
  } else {
    for_cells(BetaCell<T>{power, newton, request.with_loss}, true, cells);
  }
}

template <class T>
void ratio_step(const T* first, const T* second, Index count, T power, T* h) {
  for (Index i = 0; i < count; i += kWidth<T>) {
    const Vec<T> below = load(second + i);
    const Vec<T> ratio = below > std::numeric_limits<T>::min() ? load(first + i) / below : Vec<T>{};
    const Vec<T> factor = power == 1 ? ratio : raise<T>(larger(ratio, splat(kTiny<T>)), power);
    store(h + i, ratio > 0 ? larger(load(h + i) * factor, splat(kTiny<T>)) : Vec<T>{});
  }
}

// A value near 0 that wants to grow would take many steps to matter, and the objective would
// seem to have settled meanwhile. So it moves as if it were a fraction of its item's mean.
template <class T>
void extrapolate_positive(const T* from, const T* to, Index rank, T step, T* out) {
  for (Index lane = 0; lane < kLanes; lane += kWidth<T>) {
    Vec<T> least = {};
    for (Index r = 0; r < rank; ++r) least += load(to + r * kLanes + lane);
    least *= static_cast<T>(0.01) / static_cast<T>(rank);
    for (Index at = lane; at < rank * kLanes; at += kLanes) {
      const Vec<T> end = load(to + at);
      const Vec<T> rate = step * (end - load(from + at)) / larger(end, splat(kTiny<T>));
      store(out + at, rate < 0 ? end / (1 - rate) : end + rate * larger(end, least));
    }
  }
}

template <class T>
void clipped_slopes(const T* fitted, const T* x, const T* weight, const T* widths, T lambda,
                    Index depth, T* out) {
  for (Index t = 0; t < depth; ++t) {
    const T steepness = widths[t] > 0 ? 1 / (lambda * widths[t]) : 0;
    NONNEG_UNROLL for (Index at = t * kLanes; at < (t + 1) * kLanes; at += kWidth<T>) {
      const Vec<T> slope = (load(fitted + at) - load(x + at)) * steepness;  // NaN becomes -1
      store(out + at, load(weight + at) * smaller(larger(slope, splat(T{-1})), splat(T{1})));
    }
  }
}
