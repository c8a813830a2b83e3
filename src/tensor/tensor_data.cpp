#include "tensor/tensor_data.h"

#include <algorithm>
#include <numeric>

namespace nonneg::tensor {
namespace {

// There may be too many for an Index.
double count_cells(const std::vector<Index>& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), 1.0, std::multiplies<>());
}

bool suits_array(const std::vector<Index>& sizes, Index observed, Index rank) {
  // A tensor's entry is gathered from several factors, once for every mode.
  constexpr double kCellsPerEntry = 10;
  constexpr double kNumbersAlwaysAffordable = 1 << 25;
  const double cells = count_cells(sizes);
  const double fibres = cells / static_cast<double>(*std::max_element(sizes.begin(), sizes.end()));
  const auto count = static_cast<double>(observed);
  const auto width = static_cast<double>(count == cells ? rank : pair_count(rank));
  const double partial_products = (3 * fibres + 4 * cells / fibres + cells / 256) * width;
  return cells <= kCellsPerEntry * count &&
         partial_products <= std::max(kNumbersAlwaysAffordable, 8 * count);
}

Index count_observed(const DenseArray& x) {
  Index count = 0;
  for (Index cell = 0, cells = x.cells(); cell < cells; ++cell) count += x.observed(cell) ? 1 : 0;
  return count;
}

}  // namespace

Index DenseArray::cells() const {
  return std::accumulate(sizes.begin(), sizes.end(), Index{1}, std::multiplies<>());
}

double TensorData::share() const { return summary_.observed / count_cells(sizes_); }

OwnedEntries observed_entries(const DenseArray& x) {
  const Index count = count_observed(x);
  const Index order = length(x.sizes);
  OwnedEntries result{x.sizes, std::vector<int>(count * order), Vector(count),
                      Vector(x.weights != nullptr ? count : 0)};
  std::vector<int> at(order, 1);
  // Every cell is written, and an unobserved one overwritten: a branch would be mispredicted.
  for (Index cell = 0, e = 0; e < count; e += x.observed(cell++) ? 1 : 0) {
    for (Index mode = 0; mode < order; ++mode) result.index[mode * count + e] = at[mode];
    if (x.weights != nullptr) result.weight[e] = x.weights[cell];
    result.x[e] = x.x[cell];
    for (Index mode = 0; mode < order && ++at[mode] > x.sizes[mode]; ++mode) at[mode] = 1;
  }
  return result;
}

std::unique_ptr<TensorData> make_tensor(const DenseArray& x, Index rank, const Workers& workers) {
  if (suits_array(x.sizes, count_observed(x), rank)) return hold_as_array(x, nullptr, workers);
  const auto entries = std::make_shared<OwnedEntries>(observed_entries(x));
  return hold_as_entries(entries->list(), entries, workers);
}

std::unique_ptr<TensorData> make_tensor(const EntryList& x, Index rank, const Workers& workers) {
  if (!suits_array(x.sizes, x.count, rank)) return hold_as_entries(x, nullptr, workers);
  DenseArray array{x.sizes, nullptr, nullptr};
  const Index cells = array.cells();
  const auto values = std::make_shared<Matrix>(cells, x.weight != nullptr ? 2 : 1);
  std::fill_n(values->data(), cells, NAN);
  for (Index e = 0; e < x.count; ++e) {
    Index cell = 0;
    for (Index mode = length(x.sizes) - 1; mode >= 0; --mode) {
      cell = cell * x.sizes[mode] + x.index[mode * x.count + e] - 1;
    }
    (*values)(cell, 0) = x.x[e];
    if (x.weight != nullptr) (*values)(cell, 1) = x.weight[e];
  }
  array.x = values->column(0);
  if (x.weight != nullptr) array.weights = values->column(1);
  return hold_as_array(array, values, workers);
}

double total_loss(const Factor<double>& own, const Workers& workers,
                  const std::function<void(const Pass<double>&)>& walk) {
  Vector losses(own.blocks());
  const Visitor<double> keep = [&](const BlockSums<double>& sums) {
    losses[sums.block] = std::accumulate(sums.loss, sums.loss + own.lanes(sums.block), 0.0);
  };
  walk({{Sums::none, {}, true}, &own, workers, keep});
  return std::accumulate(losses.begin(), losses.end(), 0.0);
}

}  // namespace nonneg::tensor
