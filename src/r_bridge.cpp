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

// If R is out of memory, its long jump must not skip our destructors.
Rcpp::NumericMatrix new_matrix(Index rows, Index columns) {
  return Rcpp::unwindProtect(
      [&] { return Rf_allocMatrix(REALSXP, static_cast<int>(rows), static_cast<int>(columns)); });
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
  Rcpp::NumericMatrix values = new_matrix(x.rows(), x.cols());
  std::copy(x.begin(), x.end(), values.begin());
  return values;
}

Factor<double> to_factor(SEXP items) {
  if (Rf_isNull(items)) return {};
  const Rcpp::NumericMatrix values(items);
  return {values.begin(), values.nrow(), values.ncol()};
}

Rcpp::NumericMatrix to_r(const Factor<double>& factor) {
  Rcpp::NumericMatrix items = new_matrix(factor.size(), factor.rank());
  factor.write_to(items.begin());
  return items;
}

Control to_control(const Rcpp::List& control) {
  return {control["tol"], Rcpp::as<int>(control["max_iter"]), control["max_time"]};
}

Random to_random(double seed) { return Random(static_cast<std::uint64_t>(seed)); }

Runtime::Runtime(int threads, SEXP progress)
    : watch_(hook_for(progress)), workers_(threads, watch_) {}

}  // namespace nonneg

// [[Rcpp::export(rng = false)]]
int cpp_default_threads() { return nonneg::Workers::default_threads(); }

// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_instruction_sets() {
  std::vector<std::string> names;
  for (const nonneg::InstructionSet& set : nonneg::instruction_sets()) names.push_back(set.name);
  return names;
}

// [[Rcpp::export(rng = false)]]
void cpp_use_instruction_set(const std::string& name) {
  const std::vector<std::string> names = cpp_instruction_sets();
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) Rcpp::stop("This processor has no such kernels.");
  nonneg::use_instruction_set(found - names.begin());
}
