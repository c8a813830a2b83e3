#include "data/low_rank.h"

#include "linalg/products.h"

namespace nonneg {
namespace {

class LowRankData final : public DataOfKind<LowRankData> {
 public:
  LowRankData(BySide<Factor<double>> factors, Summary summary)
      : DataOfKind(std::move(summary)), full_(std::move(factors)) {}

  template <class T>
  void walk_in(Side side, const Factor<T>& other, const Pass<T>& pass) const {
    const Factor<T>& own = factor<T>(side);
    const Factor<T> mix(inner(factor<T>(opposite(side)), other, pass.workers));
    const Index rank = other.rank();
    const auto cost = static_cast<double>(kLanes * rank * (own.rank() + 4 * rank));
    for_blocks(pass.workers, own.blocks(), cost, [&](Index begin, Index end) {
      SumsSpace<T> space(Sums::product, rank);
      for (Index b = begin; b < end; ++b) {
        const BlockSums<T> sums = space.cleared(b);
        kernels<T>().contract(own.block(b), own.rank(), mix.block(0), rank, sums.first);
        pass.visit(sums);
      }
    });
  }

 private:
  template <class T>
  const Factor<T>& factor(Side side) const {
    if constexpr (std::is_same_v<T, double>) {
      return full_[side];
    } else {
      return single_[side].get([&] { return full_[side].copy<float>(); });
    }
  }

  BySide<Factor<double>> full_;
  BySide<Lazy<Factor<float>>> single_;
};

}  // namespace

std::unique_ptr<Data> make_low_rank(BySide<Factor<double>> factors, double squares) {
  Summary summary;
  summary.size = {factors.rows.size(), factors.columns.size()};
  summary.observed = summary.weight = summary.cells();
  summary.nonzero =
      static_cast<double>((summary.size.rows + summary.size.columns) * factors.rows.rank()) / 8;
  summary.squares = squares;
  return std::make_unique<LowRankData>(std::move(factors), std::move(summary));
}

}  // namespace nonneg
