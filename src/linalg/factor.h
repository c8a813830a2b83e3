#pragma once

#include <cstring>
#include <type_traits>
#include <utility>

#include "core/workers.h"
#include "kernels/kernels.h"
#include "linalg/buffer.h"

namespace nonneg {

// `size` items (the rows of w, or the columns of h) by `rank` components, in the kernels' blocks.
// The lanes past the last item are 0. What takes `workers` uses them if they are given.
template <class T>
class Factor {
 public:
  Factor() = default;
  // The items are left uninitialised.
  Factor(Index size, Index rank) : size_(size), rank_(rank), values_(blocks() * block_size()) {
    clear_padding();
  }

  // From a matrix with a row for each item.
  explicit Factor(const Matrix& items) : Factor(items.data(), items.rows(), items.cols()) {}
  Factor(const double* items, Index size, Index rank) : Factor(size, rank) {
    for (Index b = 0; b < blocks(); ++b) {
      for (Index r = 0; r < rank_; ++r) {
        std::copy_n(items + r * size_ + b * kLanes, lanes(b), block(b) + r * kLanes);
      }
    }
  }

  static Factor zeros(Index size, Index rank) {
    Factor result(size, rank);
    result.values_.fill(0);
    return result;
  }

  void write_to(double* items, const Workers* workers = nullptr) const {
    for_each_block(workers, [&](Index b) {
      for (Index r = 0; r < rank_; ++r) {
        std::copy_n(block(b) + r * kLanes, lanes(b), items + r * size_ + b * kLanes);
      }
    });
  }

  Matrix to_matrix() const {
    Matrix items(size_, rank_);
    write_to(items.data());
    return items;
  }

  // Copies are large, so they are asked for by name.
  template <class To = T>
  Factor<To> copy(const Workers* workers = nullptr) const {
    return map<To>(
        rank_, [](T value, Index) { return value; }, workers);
  }

  // The first components, with change(value, component) for each value. It must keep 0 at 0.
  template <class To = T, class Change>
  Factor<To> map(Index rank, const Change& change, const Workers* workers = nullptr) const {
    Factor<To> result(size_, rank);
    for_each_block(workers, [&](Index b) { map_block(block(b), rank, change, result.block(b)); });
    return result;
  }

  // From a factor of the same shape.
  void assign(const Factor& from) { std::copy_n(from.block(0), values_.size(), block(0)); }

  // Leaves this factor empty, and copies only to change the precision.
  template <class To>
  Factor<To> release(const Workers* workers = nullptr) {
    Factor<T> taken = std::exchange(*this, {});
    if constexpr (std::is_same_v<To, T>) {
      return taken;
    } else {
      return taken.template copy<To>(workers);
    }
  }

  Index size() const { return size_; }
  bool empty() const { return size_ == 0; }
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

  // The first components.
  Factor leading(Index rank) const {
    return map(rank, [](T value, Index) { return value; });
  }

  Factor slice(Index first, Index count) const {
    Factor part(count, rank_);
    part.paste(0, *this, first, count);
    return part;
  }

  // Sets the items from `at` on to so many of another factor's, from `first` on.
  void paste(Index at, const Factor& from, Index first, Index count) {
    for (Index item = 0; item < count; ++item) {
      for (Index r = 0; r < rank_; ++r) (*this)(at + item, r) = from(first + item, r);
    }
  }

  // Replaces each value by change(value, component).
  template <class Change>
  void transform(const Change& change, const Workers* workers = nullptr) {
    for_each_block(workers, [&](Index b) { map_block(block(b), rank_, change, block(b)); });
    clear_padding();
  }

  void clear_padding() {
    for (Index r = 0; r < rank_; ++r) {
      for (Index item = size_; item % kLanes != 0; ++item) (*this)(item, r) = 0;
    }
  }

 private:
  template <class Use>
  void for_each_block(const Workers* workers, const Use& use) const {
    const auto range = [&](Index begin, Index end) {
      for (Index b = begin; b < end; ++b) use(b);
    };
    if (workers == nullptr) return range(0, blocks());
    for_blocks(*workers, blocks(), static_cast<double>(8 * block_size()), range);
  }

  // The local array rules out aliasing, which lets the compiler use vectors.
  template <class To, class Change>
  static void map_block(const T* from, Index rank, const Change& change, To* to) {
    for (Index r = 0; r < rank; ++r, from += kLanes, to += kLanes) {
      To values[kLanes];
      for (Index lane = 0; lane < kLanes; ++lane)
        values[lane] = static_cast<To>(change(from[lane], r));
      std::memcpy(to, values, sizeof values);
    }
  }

  Index size_ = 0;
  Index rank_ = 0;
  Buffer<T> values_;
};

}  // namespace nonneg
