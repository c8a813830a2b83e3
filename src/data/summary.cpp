#include "data/summary.h"

#include <algorithm>

namespace nonneg {
namespace {

using Scan = std::function<ColumnScan(Index, const ColumnScan&)>;

Summary scan_all(const Storage& storage, double scale, const Workers& workers, const Scan& scan) {
  // Each part keeps sums for every row, so parts are few beside the cells of a row.
  const Index parts = std::clamp<Index>(storage.cells / (32 * storage.rows + 16384), 1, 32);
  const Index part_size = ceil_div(storage.columns, parts);
  std::vector<std::vector<Margin>> rows(ceil_div(storage.columns, part_size));
  std::vector<Margin> columns(storage.columns);
  std::vector<Totals> totals(rows.size());
  workers.for_ranges(storage.columns, part_size, [&](Index begin, Index end) {
    std::vector<Margin>& own_rows = rows[begin / part_size];
    own_rows.resize(storage.rows);
    Totals own;
    for (Index j = begin; j < end; ++j) {
      const ColumnScan found = scan(j, ColumnScan(scale, own_rows.data()));
      columns[j] = found.margin;
      own += found.totals;
    }
    totals[begin / part_size] = own;
  });

  Summary summary;
  summary.scale = scale;
  for (const Totals& part : totals) summary.Totals::operator+=(part);
  for (const Margin& column : columns) summary.Margin::operator+=(column);
  for (Index part = 1; part < length(rows); ++part) {
    for (Index i = 0; i < storage.rows; ++i) rows[0][i] += rows[part][i];
  }
  summary.margins[storage.side] = std::move(columns);
  summary.margins[opposite(storage.side)] = std::move(rows[0]);
  return summary;
}

void rescale(Summary& summary, double scale, double weight_scale) {
  const double squared = weight_scale * scale * scale;
  const auto apply = [&](Margin& margin) {
    margin.weight *= weight_scale;
    margin.squares *= squared;
  };
  apply(summary);
  for (Margin& row : summary.margins.rows) apply(row);
  for (Margin& column : summary.margins.columns) apply(column);
  summary.sum *= weight_scale * scale;
  summary.negative_squares *= squared;
  summary.lowest *= scale;
  summary.highest *= scale;
  summary.least_positive *= scale;
  summary.scale *= scale;
  summary.weight_scale = weight_scale;
}

double scale_for(const Totals& totals) {
  const double largest = std::max(totals.highest, -totals.lowest);
  if (largest == 0 || std::isinf(largest)) return 1;
  return std::ldexp(1, -std::clamp(std::ilogb(largest) + 1, -1000, 1000));
}

}  // namespace

void Totals::operator+=(const Totals& other) {
  observed += other.observed;
  nonzero += other.nonzero;
  sum += other.sum;
  negative_squares += other.negative_squares;
  lowest = std::min(lowest, other.lowest);
  highest = std::max(highest, other.highest);
  least_positive = std::min(least_positive, other.least_positive);
  fits_single &= other.fits_single;
}

Summary summarise(const Storage& storage, double scale, const Workers& workers, const Scan& scan) {
  Summary summary = scan_all(storage, scale > 0 ? scale : 1, workers, scan);
  // Far from 1, the squares have overflowed or vanished.
  if (scale == 0 && std::abs(std::ilogb(scale_for(summary))) > 100) {
    summary = scan_all(storage, scale_for(summary), workers, scan);
  }
  rescale(summary, scale > 0 ? 1 : scale_for(summary),
          summary.weight > 0 ? summary.observed / summary.weight : 1);

  summary.size[storage.side] = storage.columns;
  summary.size[opposite(storage.side)] = storage.rows;
  const double cells = summary.cells();
  if (storage.absent_is_zero) {
    summary.observed += cells - static_cast<double>(storage.cells);
    summary.weight = summary.observed;
  }
  summary.complete = !storage.weighted && summary.observed == cells;
  return summary;
}

}  // namespace nonneg
