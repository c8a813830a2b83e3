#include "r_lbfgsb.h"

#include <Rcpp/Lightest>
#include <algorithm>
#include <climits>

// After Rcpp, which sets how R's headers are read.
#include <R_ext/Applic.h>

namespace nonneg::tensor {
namespace {

// No exception may cross R's optimiser. To end it, it is told that it has found a flat spot.
class LbfgsbCall {
 public:
  explicit LbfgsbCall(const Objective& objective, Index size)
      : objective_(objective), gradient_(size) {}

  static double value(int /*size*/, double* x, void* self) {
    auto& call = *static_cast<LbfgsbCall*>(self);
    try {
      const auto found = call.failure_ ? std::nullopt : call.objective_(x, call.gradient_.data());
      if (found && std::isfinite(*found)) return *found;
    } catch (...) {
      call.failure_ = std::current_exception();
    }
    std::fill(call.gradient_.begin(), call.gradient_.end(), 0.0);
    return 0;
  }

  // The optimiser asks for it right after the value.
  static void gradient(int size, double* /*x*/, double* out, void* self) {
    std::copy_n(static_cast<LbfgsbCall*>(self)->gradient_.begin(), size, out);
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  const Objective& objective_;
  Vector gradient_;
  std::exception_ptr failure_;
};

}  // namespace

void minimise_by_lbfgsb(Vector start, Vector lower, Vector upper, const Objective& objective) {
  constexpr int kMemory = 5;
  std::vector<int> bounds(start.size());  // 1 for a lower bound, 2 for both
  std::transform(upper.begin(), upper.end(), bounds.begin(),
                 [](double bound) { return std::isinf(bound) ? 1 : 2; });
  LbfgsbCall call(objective, length(start));
  double lowest = 0;
  int status = 0;
  int values = 0;
  int gradients = 0;
  char message[100];
  const void* const workspace = vmaxget();
  Rcpp::unwindProtect([&] {
    lbfgsb(static_cast<int>(start.size()), kMemory, start.data(), lower.data(), upper.data(),
           bounds.data(), &lowest, LbfgsbCall::value, LbfgsbCall::gradient, &status, &call, 0, 0,
           &values, &gradients, INT_MAX - 1, message, 0, 1);
    return R_NilValue;
  });
  vmaxset(workspace);
  call.rethrow();
}

}  // namespace nonneg::tensor
