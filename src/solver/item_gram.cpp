// Weighted least squares: coordinate descent, or an exact solve, with each item's own Gram matrix.
#include <numeric>

#include "solver/active_set.h"

namespace nonneg {
namespace {

template <class T>
class ItemGramStep final : public Step<T> {
 public:
  ItemGramStep(const Terms& terms, Effort effort, bool with_value)
      : terms_(terms),
        absolutes_(terms),
        kernel_terms_(terms),
        effort_(effort),
        with_value_(with_value) {
    absolutes_.squares.assign(terms.rank(), 0);
  }

  double improve(const BlockSums<T>& sums, Index lanes, T* h) const override {
    const Index rank = terms_.rank();
    for (Index r = 0; r < rank; ++r) {
      T* const diagonal = sums.second + pair_index(r, r) * kLanes;
      const auto added = static_cast<T>(terms_.squares[r]);
      for (Index lane = 0; lane < kLanes; ++lane) diagonal[lane] += added;
    }
    const std::vector<T> before(h, h + (with_value_ ? rank * kLanes : 0));

    loops_.sweep_each(sums.second, kernel_terms_.limits(), effort_.sweeps, sums.first, h);
    if (effort_.exact) {
      solve_exactly(PackedGrams<T>{sums.second, kLanes, 1}, terms_, sums.first, lanes, h);
    }
    if (!with_value_) return 0;

    // The change covers the terms' squares, but not their absolutes.
    T change[kLanes];
    loops_.change_each(sums.second, rank, sums.first, before.data(), h, change);
    return std::accumulate(sums.loss, sums.loss + lanes, 0.0) + terms_value(terms_, before.data()) +
           std::accumulate(change, change + lanes, 0.0) + terms_value(absolutes_, h) -
           terms_value(absolutes_, before.data());
  }

 private:
  const Kernels<T>& loops_ = kernels<T>();
  Terms terms_;
  Terms absolutes_;
  KernelTerms<T> kernel_terms_;
  Effort effort_;
  bool with_value_;
};

}  // namespace

template <class T>
std::unique_ptr<Step<T>> item_gram_step(const Terms& terms, Effort effort, bool with_value) {
  return std::make_unique<ItemGramStep<T>>(terms, effort, with_value);
}

template std::unique_ptr<Step<float>> item_gram_step(const Terms&, Effort, bool);
template std::unique_ptr<Step<double>> item_gram_step(const Terms&, Effort, bool);

}  // namespace nonneg
