// Least squares with one Gram matrix for all the items. Coordinate descent sets, in turn,
//   h[r] = max(0, (b[r] - sum over l != r of G[r, l] h[l]) / G[r, r])
// (Cichocki and Phan, 2009), with several sweeps for each product (Gillis and Glineur, 2012).
#include <limits>
#include <utility>

#include "linalg/inverse.h"
#include "solver/active_set.h"

namespace nonneg {
namespace {

template <class T>
class SharedGramStep final : public Step<T> {
 public:
  SharedGramStep(Matrix gram, const Terms& terms, Effort effort, bool with_value)
      : rank_(terms.rank()),
        terms_(terms),
        kernel_terms_(terms),
        effort_(effort),
        with_value_(with_value),
        inverse_diagonal_(rank_) {
    for (Index r = 0; r < rank_; ++r) gram(r, r) += std::exchange(terms_.squares[r], 0);
    gram_.assign(gram.begin(), gram.end());
    pulls_.resize(gram_.size());
    for (Index r = 0; r < rank_; ++r) {
      const double inverse = gram(r, r) > std::numeric_limits<T>::min() ? 1 / gram(r, r) : 0;
      inverse_diagonal_[r] = static_cast<T>(inverse);
      for (Index l = 0; l < rank_; ++l)
        pulls_[l * rank_ + r] = static_cast<T>(-gram(l, r) * inverse);
    }
    if (effort.exact && terms.any_sign) {
      prepare_newton(gram);
    } else if (effort.exact) {
      for (Index r = 0; r < rank_; ++r) {
        packed_.insert(packed_.end(), gram.column(r), gram.column(r) + r + 1);
      }
    }
  }

  double improve(const BlockSums<T>& sums, Index lanes, T* h) const override {
    loops_.sweep(pulls_.data(), inverse_diagonal_.data(), kernel_terms_.limits(), effort_.sweeps,
                 sums.first, h);
    if (effort_.exact && terms_.any_sign) {
      newton_step(sums.first, h);
    } else if (effort_.exact) {
      solve_exactly(PackedGrams<double>{packed_.data(), 1, 0}, terms_, sums.first, lanes, h);
    }
    if (!with_value_) return 0;
    return loops_.value(gram_.data(), rank_, sums.first, h) + terms_value(terms_, h);
  }

 private:
  // Without bounds, h += G^-1 (b - G h). As a correction it stays a descent however the inverse
  // is damped or rounded.
  void prepare_newton(Matrix& gram) {
    Matrix negative = gram;
    for (double& entry : negative) entry = -entry;
    negative_gram_ = Factor<T>(negative);
    for (Index r = 0; r < rank_; ++r) {
      for (Index l = 0; l < terms_.first_free; ++l) gram(r, l) = gram(l, r) = 0;
    }
    inverse_ = Factor<T>(gram_inverse(gram, 16 * std::numeric_limits<T>::epsilon()));
  }

  void newton_step(const T* b, T* h) const {
    Buffer<T> residual(rank_ * kLanes);
    std::copy_n(b, residual.size(), residual.data());
    loops_.contract(h, rank_, negative_gram_.block(0), rank_, residual.data());
    loops_.contract(residual.data(), rank_, inverse_.block(0), rank_, h);
  }

  const Kernels<T>& loops_ = kernels<T>();
  Index rank_;
  Terms terms_;  // whose squares have moved into the Gram matrix
  KernelTerms<T> kernel_terms_;
  Effort effort_;
  bool with_value_;
  std::vector<T> gram_;
  std::vector<T> pulls_;
  std::vector<T> inverse_diagonal_;
  Vector packed_;
  Factor<T> negative_gram_;
  Factor<T> inverse_;
};

}  // namespace

template <class T>
std::unique_ptr<Step<T>> shared_gram_step(const Matrix& gram, const Terms& terms, Effort effort,
                                          bool with_value) {
  return std::make_unique<SharedGramStep<T>>(gram, terms, effort, with_value);
}

template std::unique_ptr<Step<float>> shared_gram_step(const Matrix&, const Terms&, Effort, bool);
template std::unique_ptr<Step<double>> shared_gram_step(const Matrix&, const Terms&, Effort, bool);

}  // namespace nonneg
