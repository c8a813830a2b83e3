#pragma once

#include "kernels/kernels.h"
#include "linalg/buffer.h"

namespace nonneg {

// `size` items (the rows of w, or the columns of h) by `rank` components, in the kernels' blocks.
// The lanes past the last item are 0.
template <class T>
class Factor {
 public:
  Factor() = default;
  // The items are left uninitialised.
  Factor(Index size, Index rank) : size_(size), rank_(rank), values_(blocks() * block_size()) {
    clear_padding();
  }

  // From a matrix with a row for each item.
  explicit Factor(const Matrix& items) : Factor(items.rows(), items.cols()) {
    for (Index b = 0; b < blocks(); ++b) {
      for (Index r = 0; r < rank_; ++r) {
        std::copy_n(items.column(r) + b * kLanes, lanes(b), block(b) + r * kLanes);
      }
    }
  }

  static Factor zeros(Index size, Index rank) {
    Factor result(size, rank);
    result.values_.fill(0);
    return result;
  }

  Matrix to_matrix() const {
    Matrix items(size_, rank_);
    for (Index b = 0; b < blocks(); ++b) {
      for (Index r = 0; r < rank_; ++r) {
        std::copy_n(block(b) + r * kLanes, lanes(b), items.column(r) + b * kLanes);
      }
    }
    return items;
  }

  // Copies are large, so they are asked for by name.
  template <class To = T>
  Factor<To> copy() const {
    Factor<To> result(size_, rank_);
    std::copy_n(block(0), values_.size(), result.block(0));
    return result;
  }

  Index size() const { return size_; }
  Index rank() const { return rank_; }
  Index blocks() const { return ceil_div(size_, kLanes); }
  Index block_size() const { return rank_ * kLanes; }
  Index lanes(Index b) const { return std::min(kLanes, size_ - b * kLanes); }

  T* block(Index b) { return values_.data() + b * block_size(); }
  const T* block(Index b) const { return values_.data() + b * block_size(); }
  T& operator()(Index item, Index r) { return block(item / kLanes)[r * kLanes + item % kLanes]; }
  T operator()(Index item, Index r) const {
    return block(item / kLanes)[r * kLanes + item % kLanes];
  }

  void clear_padding() {
    for (Index r = 0; r < rank_; ++r) {
      for (Index item = size_; item % kLanes != 0; ++item) (*this)(item, r) = 0;
    }
  }

 private:
  Index size_ = 0;
  Index rank_ = 0;
  Buffer<T> values_;
};

}  // namespace nonneg
