// Beta-divergences: h *= (negative part of the gradient / positive part)^power, with the power
// for which the step minimises a majorizer (Fevotte and Idier, 2011; with a quadratic penalty, Tan
// and Fevotte, 2013). Under KL this is Lee and Seung's rule, and the EM of PLSI.
#include <numeric>

#include "solver/half_step.h"

namespace nonneg {
namespace {

double safe_power(double beta, const Terms& terms) {
  if (beta > 2) return 1 / (beta - 1);
  const bool quadratic = std::any_of(terms.squares.begin(), terms.squares.end(),
                                     [](double weight) { return weight > 0; });
  return quadratic ? 1 / (3 - beta) : beta < 1 ? 1 / (2 - beta) : 1;
}

template <class T>
class RatioStep final : public Step<T> {
 public:
  RatioStep(const Loss& loss, const Terms& terms, bool with_value)
      : terms_(terms),
        power_(static_cast<T>(safe_power(loss.power, terms))),
        with_value_(with_value) {}

  // The value is the one before the step: the one after would take another pass.
  double improve(const BlockSums<T>& sums, Index lanes, T* h) const override {
    const double value =
        with_value_ ? std::accumulate(sums.loss, sums.loss + lanes, terms_value(terms_, h)) : 0;
    for (Index r = 0; r < terms_.rank(); ++r) {
      const auto slope = static_cast<T>(2 * terms_.squares[r]);
      const auto offset = static_cast<T>(2 * terms_.absolutes[r]);
      for (Index at = r * kLanes; slope + offset > 0 && at < (r + 1) * kLanes; ++at) {
        sums.second[at] += slope * h[at] + offset;
      }
    }
    const Index first = terms_.first_free * kLanes;
    kernels<T>().ratio_step(sums.first + first, sums.second + first, terms_.rank() * kLanes - first,
                            power_, h + first);
    return value;
  }

 private:
  Terms terms_;
  T power_;
  bool with_value_;
};

}  // namespace

template <class T>
std::unique_ptr<Step<T>> ratio_step(const Loss& loss, const Terms& terms, bool with_value) {
  return std::make_unique<RatioStep<T>>(loss, terms, with_value);
}

template std::unique_ptr<Step<float>> ratio_step(const Loss&, const Terms&, bool);
template std::unique_ptr<Step<double>> ratio_step(const Loss&, const Terms&, bool);

}  // namespace nonneg
