// Dense products, as tiles that stay in the registers.
#pragma once

#include "kernels/vec.h"

// A tile's lanes by Count outputs. The coefficient of (t, c) is at t * Step + c * Across,
// and moves on by `jump` after every `run` values of t. Memory `ahead` bytes on is fetched
// meanwhile.
template <class T, Index Count, Index Step, Index Across>
void product_tile(const T* panel, Index depth, const T* coefficients, Index run, Index jump,
                  Index ahead, T* out) {
  Vec<T> sums[Count][kAbreast<T>] = {};
  for (; depth > 0; depth -= run, coefficients += jump) {
    const T* const end = panel + fewer(depth, run) * kLanes;
    _Pragma("GCC unroll 2") for (const T* at = coefficients; panel != end;
                                 panel += kLanes, at += Step) {
      if constexpr (Step == 1)
        __builtin_prefetch(reinterpret_cast<const char*>(panel) + ahead, 0, 2);
      add_outer<T>(panel, at, Across, sums);
    }
  }
  NONNEG_UNROLL for (Index c = 0; c < Count; ++c) {
    NONNEG_UNROLL for (Index v = 0; v < kAbreast<T>; ++v) {
      T* const to = out + c * kLanes + v * kWidth<T>;
      store(to, load(to) + sums[c][v]);
    }
  }
}

// Without fused multiply-add, a tile of six would leave no register for the product.
constexpr Index kTile = kVectorBytes == 64 ? 12 : kVectorBytes == 32 ? 6 : 5;

template <class T, Index Step, Index Across, Index Count = kTile>
NONNEG_INLINE void product_strip(Index count, const T* panel, Index depth, const T* coefficients,
                                 Index run, Index jump, Index ahead, T* out) {
  if constexpr (Count > 1) {
    if (count < Count) {
      return product_strip<T, Step, Across, Count - 1>(count, panel, depth, coefficients, run, jump,
                                                       ahead, out);
    }
  }
  for (Index lane = 0; lane < kLanes; lane += kTileLanes<T>) {
    product_tile<T, Count, Step, Across>(panel + lane, depth, coefficients, run, jump, ahead,
                                         out + lane);
  }
}

// Tiles of even width: a narrow last one would wait on its own sums.
template <class T, Index Step, Index Across>
NONNEG_INLINE void product(Index outputs, const T* panel, Index depth, const T* coefficients,
                           Index run, Index jump, T* out) {
  const Index tiles = ceil_div(outputs, kTile);
  const Index narrow = outputs / tiles;
  const Index wide_tiles = outputs - narrow * tiles;
  for (Index tile = 0, c = 0; tile < tiles; ++tile) {
    const Index count = tile < wide_tiles ? narrow + 1 : narrow;
    const Index ahead =
        tile == tiles - 1 ? depth * kLanes * Index{sizeof(T)} : 0;  // the next panel
    product_strip<T, Step, Across>(count, panel, depth, coefficients + c * Across, run, jump, ahead,
                                   out + c * kLanes);
    c += count;
  }
}

template <class T>
void contract(const T* panel, Index depth, const T* factor, Index rank, T* out) {
  constexpr Index kChunk = 16384 / (kLanes * sizeof(T));  // stays in the first cache level
  for (Index t = 0; t < depth; t += kChunk) {
    product<T, 1, kLanes>(rank, panel + t * kLanes, fewer(kChunk, depth - t), factor + t * rank,
                          kLanes, rank * kLanes, out);
  }
}

template <class T>
void expand(const T* block, Index rank, const T* factor, Index blocks, T* out) {
  for (Index b = 0; b < blocks; ++b) {
    product<T, kLanes, 1>(kLanes, block, rank, factor + b * rank * kLanes, rank, 0,
                          out + b * kLanes * kLanes);
  }
}

// Three components of b by four of a. Past an edge it repeats the last, and drops the result.
template <class T>
NONNEG_INLINE void inner_tile(const T* a, Index rank_a, Index r, const T* b, Index rank_b, Index l,
                              Index blocks, double* out) {
  Index at_a[4];
  Index at_b[3];
  NONNEG_UNROLL for (Index i = 0; i < 4; ++i) at_a[i] = fewer(r + i, rank_a - 1) * kLanes;
  NONNEG_UNROLL for (Index j = 0; j < 3; ++j) at_b[j] = fewer(l + j, rank_b - 1) * kLanes;
  Vec<T> sums[3][4] = {};
  for (Index block = 0; block < blocks; ++block, a += rank_a * kLanes, b += rank_b * kLanes) {
    for (Index lane = 0; lane < kLanes; lane += kWidth<T>) {
      Vec<T> right[3];
      NONNEG_UNROLL for (Index j = 0; j < 3; ++j) right[j] = load(b + at_b[j] + lane);
      NONNEG_UNROLL for (Index i = 0; i < 4; ++i) {
        const Vec<T> left = load(a + at_a[i] + lane);
        NONNEG_UNROLL for (Index j = 0; j < 3; ++j) sums[j][i] += left * right[j];
      }
    }
  }
  T totals[3][4];
  NONNEG_UNROLL for (Index j = 0; j < 3; ++j) store_totals<T>(totals[j], sums[j]);
  for (Index j = 0; j < fewer(3, rank_b - l); ++j) {
    for (Index i = 0; i < fewer(4, rank_a - r); ++i) out[(l + j) * rank_a + r + i] += totals[j][i];
  }
}

template <class T>
void inner(const T* a, Index rank_a, const T* b, Index rank_b, Index blocks, double* out) {
  constexpr Index kChunk = 16;  // short sums keep single precision accurate
  for (Index block = 0; block < blocks; block += kChunk) {
    for (Index l = 0; l < rank_b; l += 3) {
      for (Index r = a == b ? l : 0; r < rank_a; r += 4) {
        inner_tile(a + block * rank_a * kLanes, rank_a, r, b + block * rank_b * kLanes, rank_b, l,
                   fewer(kChunk, blocks - block), out);
      }
    }
  }
}

template <class T>
void pairs(const T* block, Index rank, T* out) {
  for (Index r = 0; r < rank; ++r) {
    for (Index l = 0; l <= r; ++l, out += kLanes) {
      NONNEG_UNROLL for (Index lane = 0; lane < kLanes; lane += kWidth<T>) {
        store(out + lane, load(block + r * kLanes + lane) * load(block + l * kLanes + lane));
      }
    }
  }
}

template <class T>
T reflect(T* a, Index count, const T* v, const T* w, const T* u, T* y) {
  const T v0 = v[0];
  const T w0 = w[0];
  const T u0 = u[0];
  Vec<T> sums[2] = {};
  Index i = 0;
  for (; i + 2 * kWidth<T> <= count; i += 2 * kWidth<T>) {
    NONNEG_UNROLL for (Index half = 0; half < 2; ++half) {
      const Index at = i + half * kWidth<T>;
      const Vec<T> updated = load(a + at) - load(v + at) * w0 - load(w + at) * v0;
      store(a + at, updated);
      store(y + at, load(y + at) + updated * u0);
      sums[half] += updated * load(u + at);
    }
  }
  T sum = static_cast<T>(total<T>(sums[0] + sums[1]));
  for (; i < count; ++i) {
    a[i] -= v[i] * w0 + w[i] * v0;
    y[i] += a[i] * u0;
    sum += a[i] * u[i];
  }
  return sum;
}
