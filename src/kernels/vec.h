// Vectors of the instruction set being compiled, in the extension that GCC and Clang share.
#pragma once

template <class T, Index Count>
struct VectorOf {
  using Type __attribute__((vector_size(Count * sizeof(T)))) = T;
};

template <class T>
constexpr Index kWidth = kVectorBytes / sizeof(T);
template <class T>
using Vec = typename VectorOf<T, kWidth<T>>::Type;
// A tile of a block is so many vectors of lanes wide, and so many lanes.
template <class T>
constexpr Index kAbreast = kWidth<T> < kLanes ? 2 : 1;
template <class T>
constexpr Index kTileLanes = kAbreast<T>* kWidth<T>;
// 128 bits, within which shuffles are cheap on every processor.
template <class T>
using Short = typename VectorOf<T, 16 / sizeof(T)>::Type;

template <class V, class T>
NONNEG_INLINE V load_as(const T* from) {
  V vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class T>
NONNEG_INLINE Vec<T> load(const T* from) {
  return load_as<Vec<T>>(from);
}

template <class T, class V>
NONNEG_INLINE void store(T* to, V vector) {
  std::memcpy(to, &vector, sizeof vector);
}

template <class T>
NONNEG_INLINE Vec<T> splat(T value) {
  return value - Vec<T>{};
}

template <class V>
NONNEG_INLINE V larger(V a, V b) {
  return a > b ? a : b;
}

template <class V>
NONNEG_INLINE V smaller(V a, V b) {
  return a < b ? a : b;
}

constexpr Index fewer(Index a, Index b) { return a < b ? a : b; }

template <class T>
NONNEG_INLINE Short<T> fold(Vec<T> v) {
  constexpr Index kShort = 16 / sizeof(T);
  Short<T> parts[kVectorBytes / 16];
  NONNEG_UNROLL for (Index i = 0; i < kWidth<T>; i += kShort) {
    if constexpr (kShort == 4) {
      parts[i / kShort] = Short<T>{v[i], v[i + 1], v[i + 2], v[i + 3]};
    } else {
      parts[i / kShort] = Short<T>{v[i], v[i + 1]};
    }
  }
  NONNEG_UNROLL for (Index i = 1; i < kVectorBytes / 16; ++i) parts[0] += parts[i];
  return parts[0];
}

// The sums of a's neighbouring pairs, then of b's.
template <class T>
NONNEG_INLINE Short<T> add_pairs(Short<T> a, Short<T> b) {
  if constexpr (sizeof(T) == 4) {
    return Short<T>{a[0], a[2], b[0], b[2]} + Short<T>{a[1], a[3], b[1], b[3]};
  } else {
    return Short<T>{a[0], b[0]} + Short<T>{a[1], b[1]};
  }
}

// out[i] = the sum of v[i]'s elements, for four vectors.
template <class T>
NONNEG_INLINE void store_totals(T* out, const Vec<T> (&v)[4]) {
  const Short<T> front = add_pairs<T>(fold<T>(v[0]), fold<T>(v[1]));
  const Short<T> back = add_pairs<T>(fold<T>(v[2]), fold<T>(v[3]));
  if constexpr (sizeof(T) == 4) {
    store(out, add_pairs<T>(front, back));
  } else {
    store(out, front);
    store(out + 2, back);
  }
}

template <class T>
NONNEG_INLINE double total(Vec<T> v) {
  double sum = 0;
  for (Index i = 0; i < kWidth<T>; ++i) sum += v[i];
  return sum;
}

// sums[c] += a tile's lanes * coefficients[c * across].
template <class T, Index Count>
NONNEG_INLINE void add_outer(const T* lanes, const T* coefficients, Index across,
                             Vec<T> (&sums)[Count][kAbreast<T>]) {
  Vec<T> values[kAbreast<T>];
  NONNEG_UNROLL for (Index v = 0; v < kAbreast<T>; ++v) values[v] = load(lanes + v * kWidth<T>);
  NONNEG_UNROLL for (Index c = 0; c < Count; ++c) {
    NONNEG_UNROLL for (Index v = 0; v < kAbreast<T>; ++v) {
      sums[c][v] += values[v] * coefficients[c * across];
    }
  }
}
