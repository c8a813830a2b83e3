// Data of any order as a list of entries, so that the cost of a pass follows their number.
#pragma once

#include <vector>

#include "core/lazy.h"
#include "data/sums.h"

namespace nonneg {

// Numbers that are read a run at a time in either precision, scaled on the way.
class Values {
 public:
  Values() = default;
  Values(const double* values, double scale) : full_(values), scale_(scale) {}
  explicit Values(Buffer<double> scaled) : own_full_(std::move(scaled)), full_(own_full_.data()) {}
  explicit Values(Buffer<float> scaled) : single_(std::move(scaled)) {}

  bool empty() const { return full_ == nullptr && single_.size() == 0; }
  const double* doubles() const { return full_; }  // unscaled; null if they are floats
  double operator[](Index e) const { return full_ != nullptr ? full_[e] * scale_ : single_[e]; }

  // Gives `buffer`, or the stored numbers if they serve as they are and are followed by padding.
  template <class T>
  const T* read(Index first, Index count, T* buffer) const;

 private:
  Buffer<double> own_full_;
  Buffer<float> single_;
  const double* full_ = nullptr;
  double scale_ = 1;
};

// The entries, grouped by their item in one mode.
struct Grouped {
  Index items = 0;
  const int* starts = nullptr;     // item i has entries starts[i], ..., starts[i + 1] - 1
  std::vector<const int*> others;  // each entry's item in each of the other modes, from 0
  Values x;                        // NaN is missing
  Values weight;                   // or empty
  std::vector<Buffer<int>> storage;

  Index count() const { return starts[items]; }
};

// The sums of each item of the grouping. `others` are the factors of the other modes, in order;
// an entry's z is the product of its rows in them.
template <class T>
void entry_sums(const Grouped& entries, const std::vector<const Factor<T>*>& others,
                const Pass<T>& pass);

// Observed entries, in any order and without duplicates. The caller keeps the arrays.
struct EntryList {
  std::vector<Index> sizes;
  Index count;
  const int* index;  // count x order, by columns, from 1 as in R
  const double* x;
  const double* weight;  // or null
};

// An entry list, times scales, grouped by each mode when that is first needed.
class Entries {
 public:
  Entries(EntryList list, double scale, double weight_scale);

  const Grouped& by(Index mode) const;

 private:
  Grouped group(Index mode) const;

  EntryList list_;
  double scale_;
  double weight_scale_;
  std::vector<Lazy<Grouped>> grouped_;
};

}  // namespace nonneg
