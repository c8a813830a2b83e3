#include "data/summary.h"

#include <algorithm>

namespace nonneg {
namespace {

// Adds the cells of some columns to their own margins and to those of their rows.
template <bool Indexed, bool Weighted>
void add_margins(const Storage& x, Index begin, Index end, double scale, Margin* columns,
                 Margin* rows) {
  for (Index j = begin; j < end; ++j) {
    Margin column;
    for (Index e = x.first(j), last = x.first(j + 1), i = 0; e < last; ++e, ++i) {
      const double weight = Weighted ? x.weights[e] : 1;
      if (std::isnan(x.values[e]) || weight <= 0) continue;
      const double value = x.values[e] * scale;
      const Margin cell = {weight, weight * value * value};
      column += cell;
      rows[Indexed ? x.index[e] : i] += cell;
    }
    columns[j] = column;
  }
}

// The same for dense columns with nothing missing or weighted: four at a time, so that no sum
// waits for the one before.
void add_complete_margins(const Storage& x, Index begin, Index end, double scale, Margin* columns,
                          Margin* rows) {
  constexpr Index kAtOnce = 4;
  for (; begin + kAtOnce <= end; begin += kAtOnce) {
    const double* const values = x.values + begin * x.rows;
    double sums[kAtOnce] = {};
    for (Index i = 0; i < x.rows; ++i) {
      double row = 0;
      _Pragma("GCC unroll 4") for (Index j = 0; j < kAtOnce; ++j) {
        const double value = values[j * x.rows + i] * scale;
        sums[j] += value * value;
        row += value * value;
      }
      rows[i] += {kAtOnce, row};
    }
    for (Index j = 0; j < kAtOnce; ++j) columns[begin + j] = {static_cast<double>(x.rows), sums[j]};
  }
  add_margins<false, false>(x, begin, end, scale, columns, rows);
}

Summary scan(const Storage& x, double scale, const Workers& workers) {
  const bool weighted = x.weights != nullptr;
  const auto add = x.index != nullptr
                       ? (weighted ? add_margins<true, true> : add_margins<true, false>)
                       : (weighted ? add_margins<false, true> : add_margins<false, false>);
  // Each part keeps sums for every row, so parts are few beside the cells of a row.
  const Index cells = x.first(x.columns);
  const Index part_size =
      ceil_div(x.columns, std::clamp<Index>(cells / (32 * x.rows + 16384), 1, 32));
  const Index run = 4 * (1 + 2048 * x.columns / std::max<Index>(cells, 1));  // stays in cache
  std::vector<std::vector<Margin>> rows(ceil_div(x.columns, part_size));
  std::vector<Margin> columns(x.columns);
  std::vector<Totals> totals(rows.size());
  workers.for_ranges(x.columns, part_size, [&](Index begin, Index end) {
    const Index part = begin / part_size;
    rows[part].resize(x.rows);
    for (Index j = begin; j < end; j += run) {
      const Index last = std::min(end, j + run);
      const Index e = x.first(j);
      const Index count = x.first(last) - e;
      const Totals found =
          instruction_set().totals(x.values + e, weighted ? x.weights + e : nullptr, count, scale);
      totals[part] += found;
      const bool complete =
          x.starts == nullptr && !weighted && found.observed == static_cast<double>(count);
      (complete ? add_complete_margins : add)(x, j, last, scale, columns.data(), rows[part].data());
    }
  });

  Summary summary;
  summary.scale = scale;
  for (const Totals& part : totals) summary.Totals::operator+=(part);
  for (const Margin& column : columns) summary.Margin::operator+=(column);
  for (Index part = 1; part < length(rows); ++part) {
    for (Index i = 0; i < x.rows; ++i) rows[0][i] += rows[part][i];
  }
  summary.margins[x.side] = std::move(columns);
  summary.margins[opposite(x.side)] = std::move(rows[0]);
  return summary;
}

double scale_for(const Totals& totals) {
  const double largest = std::max(totals.highest, -totals.lowest);
  if (largest == 0 || std::isinf(largest)) return 1;
  return std::ldexp(1, -std::clamp(std::ilogb(largest) + 1, -1000, 1000));
}

}  // namespace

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

Summary summarise(const Storage& x, double scale, const Workers& workers) {
  Summary summary = scan(x, scale > 0 ? scale : 1, workers);
  // Far from 1, the squares have overflowed or vanished.
  if (scale == 0 && std::abs(std::ilogb(scale_for(summary))) > 100) {
    summary = scan(x, scale_for(summary), workers);
  }
  rescale(summary, scale > 0 ? 1 : scale_for(summary),
          summary.weight > 0 ? summary.observed / summary.weight : 1);

  summary.size[x.side] = x.columns;
  summary.size[opposite(x.side)] = x.rows;
  if (x.absent_is_zero) {
    summary.observed += summary.cells() - static_cast<double>(x.first(x.columns));
    summary.weight = summary.observed;
  }
  summary.complete = x.weights == nullptr && summary.observed == summary.cells();
  return summary;
}

}  // namespace nonneg
