// What one scan of a matrix finds. R checks the input by it, and the engine takes its scales.
#pragma once

#include <cmath>

#include "core/workers.h"
#include "kernels/kernels.h"

namespace nonneg {

// The engine's rows are the features, and its columns the samples.
enum class Side { rows, columns };

constexpr Side opposite(Side side) { return side == Side::rows ? Side::columns : Side::rows; }

template <class Value>
struct BySide {
  Value rows;
  Value columns;

  Value& operator[](Side side) { return side == Side::rows ? rows : columns; }
  const Value& operator[](Side side) const { return side == Side::rows ? rows : columns; }
};

// Weighted sums over the observed cells of a row, a column or the whole.
struct Margin {
  double weight = 0;
  double squares = 0;

  void operator+=(const Margin& other) {
    weight += other.weight;
    squares += other.squares;
  }
};

// Of the data times `scale`, a power of two that brings the largest entry near 1, and of the
// weights times `weight_scale`, which brings their mean over the observed cells to 1.
struct Summary : Totals, Margin {
  BySide<Index> size;
  BySide<std::vector<Margin>> margins;
  double scale = 1;
  double weight_scale = 1;
  bool complete = true;  // every cell is observed, with the same weight

  double cells() const {
    return static_cast<double>(size.rows) * static_cast<double>(size.columns);
  }
  double root_mean_square() const { return squares > 0 ? std::sqrt(squares / observed) : 1; }

  // What one component costs in a product, in dense cells; a gathered entry is worth four. It
  // ignores how the data is stored, so that the choices made from it do too.
  double work() const { return std::min(cells(), 4 * (complete ? nonzero : observed)); }
};

// A matrix as it lies in memory, by columns. NaN is missing.
struct Storage {
  Index rows;
  Index columns;
  Side side;  // the engine's side that the stored columns are
  const double* values;
  const double* weights;  // or null
  // Null if every cell is stored.
  const int* starts = nullptr;
  const int* index = nullptr;
  bool absent_is_zero = false;  // or else missing

  Index first(Index column) const { return starts != nullptr ? starts[column] : column * rows; }
};

// With an infinite entry only `lowest` and `highest` mean anything. A `scale` other than 0 is used
// as given.
Summary summarise(const Storage& x, double scale, const Workers& workers);

// Multiplies the data by `scale`, and the weights by `weight_scale`.
void rescale(Summary& summary, double scale, double weight_scale);

}  // namespace nonneg
