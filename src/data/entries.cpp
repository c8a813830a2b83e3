#include "data/entries.h"

#include <numeric>

#include "core/simd.h"

namespace nonneg {

template <class T>
const T* Values::read(Index first, Index count, T* buffer) const {
  if (full_ != nullptr) {
    kernels<T>().convert(full_ + first, count, scale_, buffer);
    return buffer;
  }
  if constexpr (std::is_same_v<T, float>) {
    if (first + count + kLanes <= single_.size()) return single_.data() + first;
  }
  const float* const values = single_.data() + first;
  NONNEG_OMP(omp simd)
  for (Index e = 0; e < count; ++e) buffer[e] = values[e];
  return buffer;
}

template const float* Values::read(Index, Index, float*) const;
template const double* Values::read(Index, Index, double*) const;

Entries::Entries(EntryList list, double scale, double weight_scale)
    : list_(std::move(list)),
      scale_(scale),
      weight_scale_(weight_scale),
      grouped_(list_.sizes.size()) {}

const Grouped& Entries::by(Index mode) const {
  return grouped_[mode].get([&] { return group(mode); });
}

// A counting sort, which keeps the list's order within each item.
Grouped Entries::group(Index mode) const {
  const Index count = list_.count;
  const int* const item = list_.index + mode * count;
  Grouped result;
  result.items = list_.sizes[mode];

  int* const starts = result.storage.emplace_back(result.items + 1).data();
  std::fill_n(starts, result.items + 1, 0);
  for (Index e = 0; e < count; ++e) ++starts[item[e]];
  std::partial_sum(starts, starts + result.items + 1, starts);
  result.starts = starts;

  std::vector<int> next(starts, starts + result.items);
  std::vector<int> place(count);
  for (Index e = 0; e < count; ++e) place[e] = next[item[e] - 1]++;

  for (Index other = 0; other < length(list_.sizes); ++other) {
    if (other == mode) continue;
    int* const index = result.storage.emplace_back(count).data();
    for (Index e = 0; e < count; ++e) index[place[e]] = list_.index[other * count + e] - 1;
    result.others.push_back(index);
  }
  const auto placed = [&](const double* values, double scale) {
    Buffer<double> sorted(count);
    for (Index e = 0; e < count; ++e) sorted[place[e]] = values[e] * scale;
    return Values(std::move(sorted));
  };
  result.x = placed(list_.x, scale_);
  if (list_.weight != nullptr) result.weight = placed(list_.weight, weight_scale_);
  return result;
}

}  // namespace nonneg
