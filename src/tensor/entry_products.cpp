#include "tensor/entry_products.h"

#include <algorithm>
#include <numeric>

namespace nonneg::tensor {
namespace {

// Each entry's row in each mode's matrix, with the row's numbers side by side.
class EntryRows {
 public:
  EntryRows(const EntryList& x, const ModeFactors& matrices) : x_(x) {
    for (const Matrix& matrix : matrices) rows_.push_back(matrix.transposed());
  }

  Index level(Index mode, Index e) const { return x_.index[mode * x_.count + e] - 1; }
  const double* operator()(Index mode, Index e) const { return rows_[mode].column(level(mode, e)); }

 private:
  const EntryList& x_;
  ModeFactors rows_;
};

// In pairs that are read before either is written, which compilers make into vector code.
void add_multiple(const double* from, Index count, double multiple, double* to) {
  for (; count >= 2; count -= 2, from += 2, to += 2) {
    const double first = to[0] + multiple * from[0];
    const double second = to[1] + multiple * from[1];
    to[0] = first;
    to[1] = second;
  }
  if (count > 0) *to += multiple * *from;
}

}  // namespace

void model_values(const EntryList& x, const ModeFactors& factors, const Workers& workers,
                  double* out) {
  const EntryRows rows(x, factors);
  const Index rank = factors[0].cols();
  const Index last = length(factors) - 1;
  const auto cost = static_cast<double>(8 * rank * length(factors));
  for_blocks(workers, x.count, cost, [&](Index begin, Index end) {
    Vector product(rank);
    for (Index e = begin; e < end; ++e) {
      const double* terms = rows(0, e);
      for (Index mode = 1; mode < last; ++mode) {
        std::transform(terms, terms + rank, rows(mode, e), product.begin(), std::multiplies<>());
        terms = product.data();
      }
      out[e] = std::inner_product(terms, terms + rank, rows(last, e), 0.0);
    }
  });
}

// sums[n] gathers the modes up to n over a run of entries that agree in all the later modes. When
// the run ends, it is multiplied by their row of mode n + 1, once for all of them.
Vector tucker_product(const EntryList& x, const ModeFactors& matrices, Watch& watch) {
  const EntryRows rows(x, matrices);
  const Index last = length(matrices) - 1;
  std::vector<Vector> sums;
  for (const Matrix& matrix : matrices) {
    sums.emplace_back(matrix.cols() * (sums.empty() ? 1 : length(sums.back())), 0.0);
  }
  for (Index e = 0; e < x.count; ++e) {
    add_multiple(rows(0, e), length(sums[0]), x.x[e], sums[0].data());
    Index ending = last;
    while (ending > 0 && e + 1 < x.count && rows.level(ending, e) == rows.level(ending, e + 1)) {
      --ending;
    }
    if (ending > 1 || e % 1024 == 0) watch.poll();
    for (Index mode = 1; mode <= ending; ++mode) {
      Vector& run = sums[mode - 1];
      for (Index c = 0; c < matrices[mode].cols(); ++c) {
        add_multiple(run.data(), length(run), rows(mode, e)[c], &sums[mode][c * length(run)]);
      }
      std::fill(run.begin(), run.end(), 0.0);
    }
  }
  return std::move(sums[last]);
}

}  // namespace nonneg::tensor
