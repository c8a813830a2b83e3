// What one scan of a matrix finds. R checks the input by it, and the engine takes its scales.
#pragma once

#include <cmath>
#include <functional>
#include <limits>

#include "core/workers.h"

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

struct Totals {
  double observed = 0;
  double nonzero = 0;
  double sum = 0;
  double negative_squares = 0;
  double lowest = 0;
  double highest = 0;
  double least_positive = std::numeric_limits<double>::infinity();
  bool fits_single = true;  // no entry has more digits than a float

  void operator+=(const Totals& other);
};

// Of the data times `scale`, a power of two that brings the largest entry near 1, and of the
// weights times `weight_scale`, which brings their mean over the observed cells to 1.
struct Summary : Totals, Margin {
  BySide<Index> size;
  BySide<std::vector<Margin>> margins;
  double scale = 1;
  double weight_scale = 1;
  bool complete = true;  // every cell is observed, with the same weight

  double cells() const { return static_cast<double>(size.rows) * static_cast<double>(size.columns); }
  double root_mean_square() const { return squares > 0 ? std::sqrt(squares / observed) : 1; }

  // What one component costs in a product, in dense cells; a gathered entry is worth four. It
  // ignores how the data is stored, so that the choices made from it do too.
  double work() const { return std::min(cells(), 4 * (complete ? nonzero : observed)); }
};

// Takes in the stored cells of one column.
class ColumnScan {
 public:
  ColumnScan(double scale, Margin* rows) : scale_(scale), rows_(rows) {}

  void add(Index row, double x, double weight) {
    if (std::isnan(x) || weight <= 0) return;
    x *= scale_;
    const Margin cell = {weight, weight * x * x};
    rows_[row] += cell;
    margin += cell;
    totals.observed += 1;
    totals.nonzero += x != 0 ? 1 : 0;
    totals.sum += weight * x;
    totals.negative_squares += weight * x * std::min(x, 0.0);
    totals.lowest = std::min(totals.lowest, x);
    totals.highest = std::max(totals.highest, x);
    totals.least_positive = std::min(totals.least_positive, x > 0 ? x : HUGE_VAL);
    totals.fits_single &= static_cast<float>(x) == x;
  }

  Margin margin;
  Totals totals;

 private:
  double scale_;
  Margin* rows_;
};

// How a matrix lies in memory.
struct Storage {
  Index rows;
  Index columns;
  Index cells;          // that are stored
  bool absent_is_zero;  // or else missing
  bool weighted;
  Side side;  // the engine's side that the stored columns are
};

// `scan` adds a stored column's cells to a scan, and returns it. With an infinite entry only
// `lowest` and `highest` mean anything. A `scale` other than 0 is used as given.
Summary summarise(const Storage& storage, double scale, const Workers& workers,
                  const std::function<ColumnScan(Index, const ColumnScan&)>& scan);

}  // namespace nonneg
