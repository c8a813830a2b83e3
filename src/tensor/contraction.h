// The product of a dense array with the Khatri-Rao product of all factors but one.
//
// The array is cut into fibres along one mode, the axis. Contracting that mode is one matrix
// product, which then serves all the other modes; so a sweep reads the array twice, at any order.
// Equal fibres are stored once, which makes a mask of wholly missing fibres nearly free.
#pragma once

#include <tuple>

#include "core/lazy.h"
#include "tensor/tensor_data.h"

namespace nonneg::tensor {

class Fibres {
 public:
  // The weights times the values, with 0 where they are missing.
  static std::unique_ptr<Fibres> of_values(const DenseArray& x, const Summary& summary);
  // The weights, along the axis that makes them cheapest.
  static std::unique_ptr<Fibres> of_weights(const DenseArray& x, const Summary& summary);

  // `kinds` numbers each fibre by its contents, from 0 in order of first appearance.
  Fibres(DenseArray x, const Summary& summary, bool with_values, Index axis,
         std::vector<int> kinds);

  Index axis() const { return axis_; }
  Index order() const { return length(x_.sizes); }
  Index count() const { return length(index_[0]); }
  // Each fibre's level in a mode; for the axis, its kind.
  const int* index(Index mode) const { return index_[mode].data(); }
  // The operations for one component in a sweep.
  double cost() const;

  // A fibre of each kind. Products are fastest with the longer side as the items: the positions
  // along the axis if is_long(), and otherwise the kinds.
  bool is_long() const { return x_.sizes[axis_] > length(first_cell_); }
  template <class T>
  const Factor<T>& packed(const Workers& workers) const;

 private:
  // Fills a row of lanes from so many cells, each moved on by `offset`.
  template <class T>
  void read(Index offset, const Index* cells, Index count, T* out) const;

  DenseArray x_;
  double scale_;
  double weight_scale_;
  bool with_values_;
  Index axis_;
  Index step_ = 1;                 // between the cells of a fibre
  std::vector<Index> first_cell_;  // of each kind
  std::vector<std::vector<int>> index_;
  std::tuple<Lazy<Factor<float>>, Lazy<Factor<double>>> packed_;
};

template <class T>
class Contraction {
 public:
  Contraction(const Fibres& fibres, const Workers& workers);

  void set(Index mode, Factor<T> factor);

  // Needs the factors of all the other modes.
  Factor<double> without(Index mode, Index size);

 private:
  // For each level of `mode`, the sum over its fibres of the product of their other rows.
  Factor<T> sum_products(Index mode, Index size) const;

  const Fibres& fibres_;
  Workers workers_;
  Index width_ = 0;
  Factor<T> along_axis_;  // until it has been contracted
  // Each mode's factor; for the axis, its product with each kind of fibre.
  std::vector<Buffer<T>> rows_;
};

}  // namespace nonneg::tensor
