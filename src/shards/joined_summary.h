#pragma once

#include "data/summary.h"

namespace nonneg {

// Of unweighted data, at another power of two.
inline void set_scale(Summary& summary, double scale) {
  if (summary.nonzero > 0) rescale(summary, scale / summary.scale, 1);
  summary.scale = scale;
}

// Appends the columns of `part` to `whole`, which may be empty, at the scale that suits both.
inline void join(Summary& whole, Summary part) {
  if (whole.margins.rows.empty()) {
    whole = std::move(part);
    return;
  }
  const bool part_is_larger = whole.nonzero == 0 || (part.nonzero > 0 && part.scale < whole.scale);
  if (part_is_larger) set_scale(whole, part.scale);
  set_scale(part, whole.scale);

  whole.Totals::operator+=(part);
  whole.Margin::operator+=(part);
  whole.complete = whole.complete && part.complete;
  whole.size.columns += part.size.columns;
  for (Index i = 0; i < whole.size.rows; ++i) whole.margins.rows[i] += part.margins.rows.at(i);
  std::vector<Margin>& columns = whole.margins.columns;
  columns.insert(columns.end(), part.margins.columns.begin(), part.margins.columns.end());
}

}  // namespace nonneg
