// Steps on h'Gh - 2b'h for the items of a block, one item to a lane.
#pragma once

#include "kernels/vec.h"

// The best value of one component, given what the others leave of its b.
template <class T>
NONNEG_INLINE Vec<T> best_value(Vec<T> left, Vec<T> inverse, T l1, bool any_sign) {
  Vec<T> shrunk = larger(left - l1, Vec<T>{});
  if (any_sign) shrunk += smaller(left + l1, Vec<T>{});
  return shrunk * inverse;
}

// left[c] -= sum over l < count of gram(l, c) * h[l], on two vectors of lanes.
template <class T, Index Count>
NONNEG_INLINE void subtract_others(const T* gram, Index rank, const T* h, Index count,
                                   Vec<T> (&left)[Count][2]) {
  for (Index l = 0; l < count; ++l) {
    const Vec<T> front = load(h + l * kLanes);
    const Vec<T> back = load(h + l * kLanes + kWidth<T>);
    NONNEG_UNROLL for (Index c = 0; c < Count; ++c) {
      left[c][0] -= front * gram[c * rank + l];
      left[c][1] -= back * gram[c * rank + l];
    }
  }
}

// Count components share each load of h; then each passes its change on to the later ones.
template <class T, Index Count = 4>
NONNEG_INLINE void sweep_tile(const T* off_diagonal, const T* inverse, const Limits<T>& limits,
                              Index r, const T* b, T* h) {
  const Index rank = limits.rank;
  if constexpr (Count > 1) {
    if (rank - r < Count) return sweep_tile<T, Count - 1>(off_diagonal, inverse, limits, r, b, h);
  }
  const T* const gram = off_diagonal + r * rank;
  Vec<T> left[Count][2];
  NONNEG_UNROLL for (Index c = 0; c < Count; ++c) {
    left[c][0] = load(b + (r + c) * kLanes);
    left[c][1] = load(b + (r + c) * kLanes + kWidth<T>);
  }
  subtract_others<T, Count>(gram, rank, h, rank, left);
  NONNEG_UNROLL for (Index c = 0; c < Count; ++c) {
    NONNEG_UNROLL for (Index half = 0; half < 2; ++half) {
      T* const at = h + (r + c) * kLanes + half * kWidth<T>;
      const Vec<T> best =
          best_value<T>(left[c][half], splat(inverse[r + c]), limits.l1[r + c], limits.any_sign);
      const Vec<T> change = best - load(at);
      store(at, best);
      NONNEG_UNROLL for (Index later = c + 1; later < Count; ++later) {
        left[later][half] -= change * gram[later * rank + r + c];
      }
    }
  }
}

template <class T>
void sweep(const T* off_diagonal, const T* inverse, const Limits<T>& limits, Index sweeps,
           const T* b, T* h) {
  for (; sweeps > 0; --sweeps) {
    for (Index r = limits.first_free; r < limits.rank; r += 4) {
      for (Index lane = 0; lane < kLanes; lane += 2 * kWidth<T>) {
        sweep_tile<T>(off_diagonal, inverse, limits, r, b + lane, h + lane);
      }
    }
  }
}

template <class T>
void sweep_each(const T* grams, const Limits<T>& limits, Index sweeps, const T* b, T* h) {
  constexpr Index kVectors = kLanes / kWidth<T>;
  for (; sweeps > 0; --sweeps) {
    for (Index r = limits.first_free; r < limits.rank; ++r) {
      Vec<T> left[kVectors];
      NONNEG_UNROLL for (Index v = 0; v < kVectors; ++v) {
        left[v] = load(b + r * kLanes + v * kWidth<T>);
      }
      // Ends on the component updated last, so that the rest need not wait for it.
      for (Index step = 1; step < limits.rank; ++step) {
        const Index l = r + step < limits.rank ? r + step : r + step - limits.rank;
        const T* const gram = grams + pair_index(r, l) * kLanes;
        NONNEG_UNROLL for (Index v = 0; v < kVectors; ++v) {
          left[v] -= load(gram + v * kWidth<T>) * load(h + l * kLanes + v * kWidth<T>);
        }
      }
      NONNEG_UNROLL for (Index v = 0; v < kVectors; ++v) {
        const Vec<T> diagonal = load(grams + pair_index(r, r) * kLanes + v * kWidth<T>);
        const Vec<T> inverse = diagonal > std::numeric_limits<T>::min() ? 1 / diagonal : Vec<T>{};
        store(h + r * kLanes + v * kWidth<T>,
              best_value<T>(left[v], inverse, limits.l1[r], limits.any_sign));
      }
    }
  }
}

template <class T, Index Count = 4>
NONNEG_INLINE Vec<T> value_tile(const T* gram, Index rank, Index r, const T* b, const T* h) {
  if constexpr (Count > 1) {
    if (rank - r < Count) return value_tile<T, Count - 1>(gram, rank, r, b, h);
  }
  Vec<T> left[Count][2] = {};
  subtract_others<T, Count>(gram + r * rank, rank, h, r, left);
  Vec<T> sum = {};
  NONNEG_UNROLL for (Index c = 0; c < Count; ++c) {
    const T* const column = gram + (r + c) * rank + r;
    NONNEG_UNROLL for (Index half = 0; half < 2; ++half) {
      const Index at = r * kLanes + half * kWidth<T>;
      Vec<T> rest = left[c][half] + load(b + at + c * kLanes);
      NONNEG_UNROLL for (Index l = 0; l < c; ++l) rest -= load(h + at + l * kLanes) * column[l];
      const Vec<T> own = load(h + at + c * kLanes);
      sum += own * (own * column[c] - 2 * rest);
    }
  }
  return sum;
}

template <class T>
double value(const T* gram, Index rank, const T* b, const T* h) {
  Vec<T> sum = {};
  for (Index lane = 0; lane < kLanes; lane += 2 * kWidth<T>) {
    for (Index r = 0; r < rank; r += 4) sum += value_tile<T>(gram, rank, r, b + lane, h + lane);
  }
  return total<T>(sum);
}

// As (to - from)'(G (to + from) - 2b), whose rounding error shrinks with the step.
template <class T>
void change_each(const T* grams, Index rank, const T* b, const T* from, const T* to, T* out) {
  for (Index lane = 0; lane < kLanes; lane += kWidth<T>) {
    Vec<T> sum = {};
    for (Index r = 0; r < rank; ++r) {
      Vec<T> slope = -2 * load(b + r * kLanes + lane);
      for (Index l = 0; l < rank; ++l) {
        const Index at = l * kLanes + lane;
        slope += load(grams + pair_index(r, l) * kLanes + lane) * (load(to + at) + load(from + at));
      }
      sum += slope * (load(to + r * kLanes + lane) - load(from + r * kLanes + lane));
    }
    store(out + lane, sum);
  }
}

// sums -= sum over l < count of a[l] * b[l], on two vectors of lanes.
template <class T>
NONNEG_INLINE void subtract_dot(const T* a, const T* b, Index count, Vec<T> (&sums)[2]) {
  for (Index at = 0; at < count * kLanes; at += kLanes) {
    sums[0] -= load(a + at) * load(b + at);
    sums[1] -= load(a + at + kWidth<T>) * load(b + at + kWidth<T>);
  }
}

// G = L D L', row by row. The diagonal ends up holding 1 / D, and 0 for a dependent unknown.
template <class T>
NONNEG_INLINE void factor_each(T* grams, Index rank) {
  constexpr T kDependent = 64 * std::numeric_limits<T>::epsilon();
  for (Index r = 0; r < rank; ++r) {
    T* const row = grams + pair_count(r) * kLanes;
    for (Index l = 1; l < r; ++l) {
      Vec<T> sums[2] = {load(row + l * kLanes), load(row + l * kLanes + kWidth<T>)};
      subtract_dot<T>(row, grams + pair_count(l) * kLanes, l, sums);
      store(row + l * kLanes, sums[0]);
      store(row + l * kLanes + kWidth<T>, sums[1]);
    }
    NONNEG_UNROLL for (Index lane = 0; lane < 2 * kWidth<T>; lane += kWidth<T>) {
      const Vec<T> diagonal = load(row + r * kLanes + lane);
      Vec<T> pivot = diagonal;
      for (Index l = 0; l < r; ++l) {
        const Vec<T> entry = load(row + l * kLanes + lane);
        const Vec<T> scaled = entry * load(grams + pair_index(l, l) * kLanes + lane);
        pivot -= entry * scaled;
        store(row + l * kLanes + lane, scaled);
      }
      const Vec<T> least = diagonal * kDependent + std::numeric_limits<T>::min();
      store(row + r * kLanes + lane, pivot > least ? 1 / pivot : Vec<T>{});
    }
  }
}

template <class T>
void solve_each(T* grams, Index rank, Index lanes, T* b) {
  for (Index done = 0; done < lanes; done += 2 * kWidth<T>) {
    factor_each(grams + done, rank);
    for (Index r = 0; r < rank; ++r) {
      T* const at = b + r * kLanes + done;
      Vec<T> sums[2] = {load(at), load(at + kWidth<T>)};
      subtract_dot<T>(grams + pair_count(r) * kLanes + done, b + done, r, sums);
      store(at, sums[0]);
      store(at + kWidth<T>, sums[1]);
    }
    for (Index r = rank - 1; r >= 0; --r) {
      NONNEG_UNROLL for (Index half = 0; half < 2; ++half) {
        const Index lane = done + half * kWidth<T>;
        Vec<T> z = load(b + r * kLanes + lane) * load(grams + pair_index(r, r) * kLanes + lane);
        for (Index l = rank - 1; l > r; --l) {
          z -= load(grams + (pair_count(l) + r) * kLanes + lane) * load(b + l * kLanes + lane);
        }
        store(b + r * kLanes + lane, z);
      }
    }
  }
}

template <class T>
void extrapolate(const T* from, const T* to, Index count, T step, T lowest, T* out) {
  for (Index i = 0; i < count; i += kWidth<T>) {
    const Vec<T> end = load(to + i);
    store(out + i, larger(end + step * (end - load(from + i)), splat(lowest)));
  }
}

template <class T>
void largest(const T* block, Index rank, T* values, T* positions) {
  for (Index lane = 0; lane < kLanes; lane += kWidth<T>) {
    Vec<T> top = load(block + lane);
    Vec<T> position = {};
    for (Index r = 1; r < rank; ++r) {
      const Vec<T> next = load(block + r * kLanes + lane);
      position = next > top ? splat(static_cast<T>(r)) : position;
      top = larger(next, top);
    }
    store(values + lane, top);
    store(positions + lane, position);
  }
}
