// The one interface through which the CP solvers see a tensor.
#pragma once

#include <memory>

#include "data/data.h"
#include "models/alternating.h"

namespace nonneg::tensor {

// A matrix for each mode, with a row for each of its levels and a column for each component.
using ModeFactors = std::vector<Matrix>;

// The first mode runs fastest. NaN is missing; `weights` may be null. The caller keeps the arrays.
struct DenseArray {
  std::vector<Index> sizes;
  const double* x;
  const double* weights;

  Index cells() const;
  bool observed(Index cell) const {
    return !std::isnan(x[cell]) && (weights == nullptr || weights[cell] > 0);
  }
};

// An entry list with its arrays.
struct OwnedEntries {
  std::vector<Index> sizes;
  std::vector<int> index;
  Vector x;
  Vector weight;

  EntryList list() const {
    return {sizes, length(x), index.data(), x.data(), weight.empty() ? nullptr : weight.data()};
  }
};

// Visits the least-squares problems of one mode's rows given the other factors, as quadratic sums
// without a loss. It keeps partial products between calls, so each fit needs its own.
using ModeSums = std::function<void(Index mode, const ModeFactors&, const Visitor<double>&)>;

// A tensor, scaled as its summary says. Any number of threads may use it at once.
class TensorData {
 public:
  virtual ~TensorData() = default;

  const std::vector<Index>& sizes() const { return sizes_; }
  Index order() const { return length(sizes_); }
  // Of all the entries; its sizes and margins are not those of the modes.
  const Summary& summary() const { return summary_; }
  // The fraction of the cells that is observed.
  double share() const;
  // For each mode, whether each of its slices has an observed entry.
  const std::vector<std::vector<bool>>& seen() const { return seen_; }

  virtual ModeSums mode_sums(Precision precision, const Workers& workers) const = 0;

  // The weighted sum of squared residuals, from the residuals themselves.
  virtual double squared_error(const ModeFactors& factors, const Workers& workers) const = 0;

  // The observed entries, unscaled, in `space` unless they are held already.
  virtual EntryList entries(OwnedEntries& space) const = 0;

  // The mode that is cheapest to update last in a sweep.
  virtual Index last_mode() const { return order() - 1; }

  // About how many operations a sweep over the modes takes.
  virtual double sweep_cost(Index rank) const = 0;

 protected:
  TensorData(std::vector<Index> sizes, Summary summary, std::vector<std::vector<bool>> seen)
      : sizes_(std::move(sizes)), summary_(std::move(summary)), seen_(std::move(seen)) {}

 private:
  std::vector<Index> sizes_;
  Summary summary_;
  std::vector<std::vector<bool>> seen_;
};

// Either input is held as an array or as entries, whichever is faster at this rank.
std::unique_ptr<TensorData> make_tensor(const DenseArray& x, Index rank, const Workers& workers);
std::unique_ptr<TensorData> make_tensor(const EntryList& x, Index rank, const Workers& workers);

// The two forms. `storage` keeps alive whatever `x` points to.
std::unique_ptr<TensorData> hold_as_array(const DenseArray& x, std::shared_ptr<void> storage,
                                          const Workers& workers);
std::unique_ptr<TensorData> hold_as_entries(const EntryList& x, std::shared_ptr<void> storage,
                                            const Workers& workers);

OwnedEntries observed_entries(const DenseArray& x);

// Adds up the losses that `walk` finds in a pass over the items of `own`.
double total_loss(const Factor<double>& own, const Workers& workers,
                  const std::function<void(const Pass<double>&)>& walk);

}  // namespace nonneg::tensor
