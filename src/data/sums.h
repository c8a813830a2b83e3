#pragma once

#include <functional>

#include "core/workers.h"
#include "linalg/factor.h"

namespace nonneg {

// The sums that a Request asks for, for one block of items. The visitor may overwrite them.
template <class T>
struct BlockSums {
  Index block;
  T* first;      // [component][lane]
  T* second;     // [component][lane] for ratio sums, [pair][lane] for quadratic ones
  double* loss;  // [lane]
};

// Called once for each block, from any thread. It may change that block of the items' own factor.
template <class T>
using Visitor = std::function<void(const BlockSums<T>&)>;

constexpr Index second_rank(Sums sums, Index rank) {
  return sums == Sums::quadratic ? pair_count(rank) : sums == Sums::ratio ? rank : 0;
}

// One sweep over the data, as the routines that walk cells see it.
template <class T>
struct Pass {
  Request request;
  const Factor<T>* own;  // the items' current values, if request.needs_fitted()
  const Workers& workers;
  const Visitor<T>& visit;
  // Under KL on complete data, the terms in the fitted values alone come from the factors' sums.
  // Without them, zeros add nothing.
  bool kl_linear = true;
  // No cell is missing or weighted, so a product can take the values as they are.
  bool complete = false;
  // If not null, a flag for each block: those that are set need no visit.
  const char* settled = nullptr;

  bool is_plain_product() const { return complete && request.sums == Sums::product; }
  bool skips(Index block) const { return settled != nullptr && settled[block] != 0; }

  bool needs_second() const {
    return request.sums == Sums::quadratic || (request.sums == Sums::ratio && kl_linear);
  }
};

// Room for one block's sums.
template <class T>
class SumsSpace {
 public:
  SumsSpace(Sums sums, Index rank)
      : first_(rank * kLanes), second_(second_rank(sums, rank) * kLanes), loss_(kLanes) {}

  BlockSums<T> cleared(Index block) {
    first_.fill(0);
    second_.fill(0);
    loss_.fill(0);
    return {block, first_.data(), second_.data(), loss_.data()};
  }

 private:
  Buffer<T> first_;
  Buffer<T> second_;
  Buffer<double> loss_;
};

// Room for a run of cells on their way through the `cells` kernel.
template <class T>
class CellSpace {
 public:
  explicit CellSpace(Index most) : stride_(most + 3 * kLanes), values_(6 * stride_) {}

  T* x() { return array(0); }
  T* weight() { return array(1); }
  T* fitted() { return array(2); }
  T* first() { return array(3); }
  T* second() { return array(4); }
  T* loss() { return array(5); }
  void clear() { values_.fill(0); }

  void apply(const Pass<T>& pass, Index count, const T* x, const T* weight) {
    kernels<T>().cells(pass.request, pass.kl_linear,
                       {count, x, weight, fitted(), first(), second(), loss()});
  }

 private:
  T* array(Index position) { return values_.data() + position * stride_; }

  Index stride_;
  Buffer<T> values_;
};

}  // namespace nonneg
