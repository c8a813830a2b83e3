// Multiplicative updates for least squares, with G and b split into positive and negative parts.
//   Both factors non-negative (Lee and Seung, 2001):  h *= b+ / (G h + b-)
//   A basis of any sign (Ding, Li and Jordan, 2010):   h *= sqrt((b+ + G- h) / (b- + G+ h)),
// and the basis itself is then the exact least-squares solution.
#include <numeric>

#include "solver/half_step.h"

namespace nonneg {
namespace {

template <class T>
class MultiplicativeStep final : public Step<T> {
 public:
  explicit MultiplicativeStep(const HalfStep& half)
      : half_(half),
        rank_(half.terms.rank()),
        shared_(half.request.sums == Sums::product),
        gram_(half.gram.begin(), half.gram.end()),
        positive_(half.gram),
        negative_(half.gram) {
    positive_.transform([](T entry, Index) { return std::max<T>(entry, 0); });
    negative_.transform([](T entry, Index) { return std::max<T>(-entry, 0); });
  }

  double improve(const BlockSums<T>& sums, Index lanes, T* h) const override {
    const Terms& terms = half_.terms;
    const std::vector<T> before(h, h + rank_ * kLanes);
    std::vector<T> up(before.size());
    std::vector<T> down(before.size());
    if (shared_) {
      loops_.contract(h, rank_, positive_.block(0), rank_, down.data());
      if (half_.signed_basis) loops_.contract(h, rank_, negative_.block(0), rank_, up.data());
    } else {
      add_item_products(sums.second, h, up.data(), down.data());
    }
    for (Index r = 0; r < rank_; ++r) {
      const auto slope = static_cast<T>(terms.squares[r]);
      const auto offset = static_cast<T>(terms.absolutes[r]);
      for (Index at = r * kLanes; at < (r + 1) * kLanes; ++at) {
        up[at] += std::max<T>(sums.first[at], 0);
        down[at] += std::max<T>(-sums.first[at], 0) + slope * h[at] + offset;
      }
    }
    const Index first = terms.first_free * kLanes;
    loops_.ratio_step(up.data() + first, down.data() + first, rank_ * kLanes - first,
                      half_.signed_basis ? 0.5 : 1, h + first);
    return half_.with_value ? loss(sums, lanes, before.data(), h) + terms_value(terms, h) : 0;
  }

 private:
  void add_item_products(const T* grams, const T* h, T* up, T* down) const {
    for (Index r = 0; r < rank_; ++r) {
      for (Index l = 0; l < rank_; ++l) {
        const T* const gram = grams + pair_index(r, l) * kLanes;
        for (Index lane = 0; lane < kLanes; ++lane) {
          down[r * kLanes + lane] += std::max<T>(gram[lane], 0) * h[l * kLanes + lane];
          up[r * kLanes + lane] += std::max<T>(-gram[lane], 0) * h[l * kLanes + lane];
        }
      }
    }
  }

  double loss(const BlockSums<T>& sums, Index lanes, const T* before, const T* h) const {
    if (shared_) return loops_.value(gram_.data(), rank_, sums.first, h);
    T change[kLanes];
    loops_.change_each(sums.second, rank_, sums.first, before, h, change);
    return std::accumulate(sums.loss, sums.loss + lanes,
                           std::accumulate(change, change + lanes, 0.0));
  }

  const Kernels<T>& loops_ = kernels<T>();
  const HalfStep& half_;
  Index rank_;
  bool shared_;
  std::vector<T> gram_;
  Factor<T> positive_;
  Factor<T> negative_;
};

}  // namespace

template <class T>
std::unique_ptr<Step<T>> multiplicative_step(const HalfStep& half) {
  return std::make_unique<MultiplicativeStep<T>>(half);
}

template std::unique_ptr<Step<float>> multiplicative_step(const HalfStep&);
template std::unique_ptr<Step<double>> multiplicative_step(const HalfStep&);

}  // namespace nonneg
