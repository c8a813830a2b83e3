// Sums over stored entries, with vectors across the components of each entry's row.
#pragma once

#include "kernels/vec.h"

// Count vectors of each row, from `offset` on. Narrow rows take several entries at once, so that
// no sum waits for the one before.
template <class T, Index Count>
void gather_sum_tile(const Gather<T>& entries, const T* value, Index offset, T* out) {
  constexpr Index kAtOnce = Count <= 1 ? 4 : Count <= 4 ? 2 : 1;
  const T* const rows = entries.rows + offset;
  const int* const index = entries.index;
  const Index stride = entries.stride;
  for (Index lane = 0; lane < kLanes; ++lane) {
    Vec<T> sums[kAtOnce][Count] = {};
    Index e = entries.starts[lane];
    const Index end = entries.starts[lane + 1];
    for (; e + kAtOnce <= end; e += kAtOnce) {
      NONNEG_UNROLL for (Index i = 0; i < kAtOnce; ++i) {
        const T* const row = rows + index[e + i] * stride;
        NONNEG_UNROLL for (Index c = 0; c < Count; ++c) {
          sums[i][c] += load(row + c * kWidth<T>) * value[e + i];
        }
      }
    }
    for (; e < end; ++e) {
      const T* const row = rows + index[e] * stride;
      NONNEG_UNROLL for (Index c = 0; c < Count; ++c) {
        sums[0][c] += load(row + c * kWidth<T>) * value[e];
      }
    }
    NONNEG_UNROLL for (Index c = 0; c < Count; ++c) {
      T* const to = out + lane * stride + offset + c * kWidth<T>;
      Vec<T> sum = load(to);
      NONNEG_UNROLL for (Index i = 0; i < kAtOnce; ++i) sum += sums[i][c];
      store(to, sum);
    }
  }
}

constexpr Index kGatherTile = 8;

template <class T, Index Count = kGatherTile>
NONNEG_INLINE void gather_sum_strip(Index count, const Gather<T>& entries, const T* value,
                                    Index offset, T* out) {
  if constexpr (Count > 1) {
    if (count < Count) return gather_sum_strip<T, Count - 1>(count, entries, value, offset, out);
  }
  gather_sum_tile<T, Count>(entries, value, offset, out);
}

template <class T>
void gather_sum(const Gather<T>& entries, const T* value, T* out) {
  for (Index offset = 0; offset < entries.stride; offset += kGatherTile * kWidth<T>) {
    gather_sum_strip<T>((entries.stride - offset) / kWidth<T>, entries, value, offset, out);
  }
}

// Count components from r on, by one vector of components from l on.
template <class T, Index Count = 12>
NONNEG_INLINE void gather_gram_tile(Index count, const Gather<T>& entries, Index lane,
                                    const T* value, Index r, Index l, T* out) {
  if constexpr (Count > 2) {
    if (count <= Count - 2) {
      return gather_gram_tile<T, Count - 2>(count, entries, lane, value, r, l, out);
    }
  }
  const Index stride = entries.stride;
  Vec<T> sums[Count] = {};
  for (Index e = entries.starts[lane], end = entries.starts[lane + 1]; e < end; ++e) {
    const T* const row = entries.rows + entries.index[e] * stride;
    const Vec<T> weighted = load(row + l) * value[e];
    NONNEG_UNROLL for (Index c = 0; c < Count; ++c) sums[c] += weighted * row[r + c];
  }
  NONNEG_UNROLL for (Index c = 0; c < Count; ++c) {
    T* const to = out + (r + c) * stride + l;
    store(to, load(to) + sums[c]);
  }
}

template <class T>
void gather_gram(const Gather<T>& entries, const T* value, Index rank, T* out) {
  for (Index lane = 0; lane < kLanes; ++lane, out += entries.stride * entries.stride) {
    if (entries.starts[lane] == entries.starts[lane + 1]) continue;
    for (Index l = 0; l < rank; l += kWidth<T>) {
      for (Index r = l; r < rank; r += 12) {
        gather_gram_tile<T>(rank - r, entries, lane, value, r, l, out);
      }
    }
  }
}

// Rows of Count vectors, whose loop unrolls; or of any number, if Count is 0.
template <class T, Index Count>
NONNEG_INLINE void gather_dot_rows(const Gather<T> entries, const T* own, T* __restrict out) {
  const Index stride = Count > 0 ? Count * kWidth<T> : entries.stride;
  for (Index lane = 0; lane < kLanes; ++lane, own += stride) {
    const Index end = entries.starts[lane + 1];
    for (Index e = entries.starts[lane]; e < end; e += 4) {
      const T* rows[4];
      if (e + 4 <= end) {
        NONNEG_UNROLL for (Index i = 0; i < 4; ++i) {
          rows[i] = entries.rows + entries.index[e + i] * stride;
        }
      } else {
        NONNEG_UNROLL for (Index i = 0; i < 4; ++i) {
          rows[i] = entries.rows + entries.index[fewer(e + i, end - 1)] * stride;
        }
      }
      Vec<T> sums[4];
      NONNEG_UNROLL for (Index i = 0; i < 4; ++i) sums[i] = load(rows[i]) * load(own);
      _Pragma("GCC unroll 4") for (Index c = kWidth<T>; c < stride; c += kWidth<T>) {
        NONNEG_UNROLL for (Index i = 0; i < 4; ++i) sums[i] += load(rows[i] + c) * load(own + c);
      }
      store_totals<T>(out + e, sums);
    }
  }
}

template <class T, Index Count = 4>
void gather_dot(const Gather<T>& entries, const T* own, T* out) {
  if constexpr (Count > 0) {
    if (entries.stride != Count * kWidth<T>) return gather_dot<T, Count - 1>(entries, own, out);
  }
  gather_dot_rows<T, Count>(entries, own, out);
}

template <class T>
void gather_times(const T* a, const int* index_a, const T* b, const int* index_b, Index count,
                  Index stride, T* out) {
  for (Index e = 0; e < count; ++e, out += stride) {
    const T* const row_a = a + index_a[e] * stride;
    const T* const row_b = b + index_b[e] * stride;
    for (Index c = 0; c < stride; c += kWidth<T>) store(out + c, load(row_a + c) * load(row_b + c));
  }
}

template <class T>
void scatter_times(const T* a, const int* index_a, const T* b, const int* index_b, Index count,
                   Index stride, T* out, const int* index_out) {
  for (Index e = 0; e < count; ++e) {
    const T* const row_a = a + index_a[e] * stride;
    const T* const row_b = b + index_b[e] * stride;
    T* const sum = out + index_out[e] * stride;
    for (Index c = 0; c < stride; c += kWidth<T>) {
      store(sum + c, load(sum + c) + load(row_a + c) * load(row_b + c));
    }
  }
}
