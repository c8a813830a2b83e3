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

// So many components at once keep eight sums in flight.
template <class T>
constexpr Index kComponents = 8 / kAbreast<T>;

// Count components, from r on, share each load of h. The terms that were updated last are added
// last, so that the rest need not wait for them.
template <class T, bool AnySign, Index Count = kComponents<T>>
NONNEG_INLINE void sweep_tile(const T* pulls, const T* inverse, const Limits<T>& limits, Index r,
                              const T* b, T* h) {
  const Index rank = limits.rank;
  if constexpr (Count > 1) {
    if (rank - r < Count) return sweep_tile<T, AnySign, Count - 1>(pulls, inverse, limits, r, b, h);
  }
  pulls += r;
  T* const own = h + r * kLanes;
  Vec<T> best[Count][kAbreast<T>];
  NONNEG_UNROLL for (Index c = 0; c < Count; ++c) {
    NONNEG_UNROLL for (Index v = 0; v < kAbreast<T>; ++v) {
      best[c][v] = (load(b + (r + c) * kLanes + v * kWidth<T>) - limits.l1[r + c]) * inverse[r + c];
      NONNEG_UNROLL for (Index l = c + 1; l < Count; ++l) {
        best[c][v] += load(own + l * kLanes + v * kWidth<T>) * pulls[(r + l) * rank + c];
      }
    }
  }
  for (Index l = r + Count; l < rank; ++l) add_outer<T>(h + l * kLanes, pulls + l * rank, 1, best);
  for (Index l = 0; l < r; ++l) add_outer<T>(h + l * kLanes, pulls + l * rank, 1, best);
  NONNEG_UNROLL for (Index c = 0; c < Count; ++c) {
    NONNEG_UNROLL for (Index v = 0; v < kAbreast<T>; ++v) {
      Vec<T> value = larger(best[c][v], Vec<T>{});
      if (AnySign) value += smaller(best[c][v] + 2 * limits.l1[r + c] * inverse[r + c], Vec<T>{});
      store(own + c * kLanes + v * kWidth<T>, value);
      NONNEG_UNROLL for (Index later = c + 1; later < Count; ++later) {
        best[later][v] += value * pulls[(r + c) * rank + later];
      }
    }
  }
}

template <class T, bool AnySign>
void sweep_once(const T* pulls, const T* inverse, const Limits<T>& limits, const T* b, T* h) {
  for (Index r = limits.first_free; r < limits.rank; r += kComponents<T>) {
    for (Index lane = 0; lane < kLanes; lane += kTileLanes<T>) {
      sweep_tile<T, AnySign>(pulls, inverse, limits, r, b + lane, h + lane);
    }
  }
}

template <class T>
void sweep(const T* pulls, const T* inverse, const Limits<T>& limits, Index sweeps, const T* b,
           T* h) {
  const auto once = limits.any_sign ? sweep_once<T, true> : sweep_once<T, false>;
  for (; sweeps > 0; --sweeps) once(pulls, inverse, limits, b, h);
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

template <class T, Index Count = kComponents<T>>
NONNEG_INLINE Vec<T> value_tile(const T* gram, Index rank, Index r, const T* b, const T* h) {
  if constexpr (Count > 1) {
    if (rank - r < Count) return value_tile<T, Count - 1>(gram, rank, r, b, h);
  }
  Vec<T> earlier[Count][kAbreast<T>] = {};
  for (Index l = 0; l < r; ++l) add_outer<T>(h + l * kLanes, gram + l * rank + r, 1, earlier);
  Vec<T> sum = {};
  NONNEG_UNROLL for (Index c = 0; c < Count; ++c) {
    const T* const column = gram + (r + c) * rank + r;
    NONNEG_UNROLL for (Index v = 0; v < kAbreast<T>; ++v) {
      const Index at = r * kLanes + v * kWidth<T>;
      Vec<T> rest = load(b + at + c * kLanes) - earlier[c][v];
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
  for (Index lane = 0; lane < kLanes; lane += kTileLanes<T>) {
    for (Index r = 0; r < rank; r += kComponents<T>) {
      sum += value_tile<T>(gram, rank, r, b + lane, h + lane);
    }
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

// In each of the rows, on a tile's lanes: row[count] -= sum over l < count of row[l] * shared[l].
template <class T, Index Rows>
NONNEG_INLINE void subtract_dots(T* const (&rows)[Rows], const T* shared, Index count) {
  Vec<T> sums[Rows][kAbreast<T>] = {};
  Index at = 0;
  for (; at < count * kLanes; at += kLanes) {
    NONNEG_UNROLL for (Index v = 0; v < kAbreast<T>; ++v) {
      const Vec<T> common = load(shared + at + v * kWidth<T>);
      NONNEG_UNROLL for (Index i = 0; i < Rows; ++i) {
        sums[i][v] += load(rows[i] + at + v * kWidth<T>) * common;
      }
    }
  }
  NONNEG_UNROLL for (Index i = 0; i < Rows; ++i) {
    NONNEG_UNROLL for (Index v = 0; v < kAbreast<T>; ++v) {
      T* const to = rows[i] + at + v * kWidth<T>;
      store(to, load(to) - sums[i][v]);
    }
  }
}

// G = L D L', row by row; four at a time share their reading of the rows before. The diagonal ends
// up holding 1 / D, and 0 for a dependent unknown.
template <class T>
NONNEG_INLINE void factor_each(T* grams, Index rank) {
  constexpr T kDependent = 64 * std::numeric_limits<T>::epsilon();
  for (Index r = 0; r < rank; ++r) {
    T* const row = grams + pair_count(r) * kLanes;
    const Index first = r - r % 4;
    const bool in_four = first + 4 <= rank;
    for (Index l = 1; in_four && r == first && l < r; ++l) {
      subtract_dots<T>({row, grams + pair_count(r + 1) * kLanes, grams + pair_count(r + 2) * kLanes,
                        grams + pair_count(r + 3) * kLanes},
                       grams + pair_count(l) * kLanes, l);
    }
    for (Index l = in_four ? first : 1; l < r; ++l) {
      subtract_dots<T>({row}, grams + pair_count(l) * kLanes, l);
    }
    NONNEG_UNROLL for (Index lane = 0; lane < kTileLanes<T>; lane += kWidth<T>) {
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
  for (Index done = 0; done < lanes; done += kTileLanes<T>) {
    factor_each(grams + done, rank);
    for (Index r = 1; r < rank; ++r) {
      subtract_dots<T>({b + done}, grams + pair_count(r) * kLanes + done, r);
    }
    for (Index r = rank - 1; r >= 0; --r) {
      NONNEG_UNROLL for (Index v = 0; v < kAbreast<T>; ++v) {
        const Index lane = done + v * kWidth<T>;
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
