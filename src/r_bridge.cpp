#include "r_bridge.h"

#include <algorithm>

namespace nonneg {
namespace {

// R's long jump becomes a C++ exception, and goes on once the core has freed what it holds.
Watch::Hook hook_for(SEXP progress) {
  return [progress](double fraction_done) {
    Rcpp::unwindProtect([] {
      R_CheckUserInterrupt();
      return R_NilValue;
    });
    if (!Rf_isNull(progress)) Rcpp::Function{progress}(fraction_done);
  };
}

}  // namespace

Matrix to_matrix(SEXP x) {
  if (Rf_isNull(x)) return {};
  const Rcpp::NumericMatrix values(x);
  Matrix result(values.nrow(), values.ncol());
  std::copy(values.begin(), values.end(), result.begin());
  return result;
}

Rcpp::NumericMatrix to_r(const Matrix& x) {
  return {static_cast<int>(x.rows()), static_cast<int>(x.cols()), x.begin()};
}

Random to_random(double seed) { return Random(static_cast<std::uint64_t>(seed)); }

Runtime::Runtime(int threads, SEXP progress)
    : watch_(hook_for(progress)), workers_(threads, watch_) {}

}  // namespace nonneg

// [[Rcpp::export(rng = false)]]
int cpp_default_threads() { return nonneg::Workers::default_threads(); }
