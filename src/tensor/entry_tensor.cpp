// A tensor held as its observed entries, at a cost that follows their number.
#include "tensor/tensor_data.h"

namespace nonneg::tensor {
namespace {

// As a matrix whose columns are runs of the list, the last of them short.
Summary summarise_entries(const EntryList& x, const Workers& workers) {
  constexpr Index kRun = 4096;
  std::vector<int> starts{0};
  do {
    starts.push_back(static_cast<int>(std::min(x.count, starts.back() + kRun)));
  } while (starts.back() < x.count);
  return summarise({kRun, length(starts) - 1, Side::columns, x.x, x.weight, starts.data()}, 0,
                   workers);
}

std::vector<std::vector<bool>> seen_slices(const EntryList& x) {
  std::vector<std::vector<bool>> seen;
  for (Index mode = 0; mode < length(x.sizes); ++mode) {
    std::vector<bool>& slices = seen.emplace_back(x.sizes[mode], false);
    for (Index e = 0; e < x.count; ++e) slices[x.index[mode * x.count + e] - 1] = true;
  }
  return seen;
}

class EntryTensor final : public TensorData {
 public:
  EntryTensor(const EntryList& x, std::shared_ptr<void> storage, const Workers& workers)
      : TensorData(x.sizes, summarise_entries(x, workers), seen_slices(x)),
        storage_(std::move(storage)),
        list_(x),
        entries_(x, summary().scale, summary().weight_scale) {}

  ModeSums mode_sums(Precision precision, const Workers& workers) const override {
    return [this, precision, workers](Index mode, const ModeFactors& factors,
                                      const Visitor<double>& visit) {
      const Request request{Sums::quadratic, {}, false};
      if (precision != Precision::single) {
        return walk<double>(mode, factors, {request, nullptr, workers, visit});
      }
      const Index rank = factors[0].cols();
      const Visitor<float> widen = [&](const BlockSums<float>& sums) {
        SumsSpace<double> space(Sums::quadratic, rank);
        const BlockSums<double> wide = space.cleared(sums.block);
        std::copy_n(sums.first, rank * kLanes, wide.first);
        std::copy_n(sums.second, pair_count(rank) * kLanes, wide.second);
        visit(wide);
      };
      walk<float>(mode, factors, {request, nullptr, workers, widen});
    };
  }

  double squared_error(const ModeFactors& factors, const Workers& workers) const override {
    return total_loss(Factor<double>(factors[0]), workers,
                      [&](const Pass<double>& pass) { walk(0, factors, pass); });
  }

  EntryList entries(OwnedEntries& /*space*/) const override { return list_; }

  double sweep_cost(Index rank) const override {
    constexpr double kEntryWork = 4;  // in dense cells
    return kEntryWork * static_cast<double>(order() * list_.count * (rank + pair_count(rank)));
  }

 private:
  template <class T>
  void walk(Index mode, const ModeFactors& factors, const Pass<T>& pass) const {
    std::vector<Factor<T>> others;
    others.reserve(order());
    std::vector<const Factor<T>*> pointers;
    for (Index other = 0; other < order(); ++other) {
      if (other != mode) pointers.push_back(&others.emplace_back(factors[other]));
    }
    entry_sums(entries_.by(mode), pointers, pass);
  }

  std::shared_ptr<void> storage_;
  EntryList list_;
  Entries entries_;
};

}  // namespace

std::unique_ptr<TensorData> hold_as_entries(const EntryList& x, std::shared_ptr<void> storage,
                                            const Workers& workers) {
  return std::make_unique<EntryTensor>(x, std::move(storage), workers);
}

}  // namespace nonneg::tensor
