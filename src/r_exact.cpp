#include <array>

#include "exact/semi_rank.h"
#include "exact/wedderburn.h"
#include "nonneg_rank/nonneg_rank.h"
#include "r_bridge.h"

namespace {

using namespace nonneg;
using namespace nonneg::exact;
using Rcpp::_;

Rcpp::List factors_to_r(const Factorization& factors) {
  return Rcpp::List::create(_["w"] = to_r(factors.w), _["h"] = to_r(factors.h));
}

Rcpp::IntegerVector positions_to_r(const std::vector<Index>& positions) {
  Rcpp::IntegerVector result(positions.begin(), positions.end());
  for (int& position : result) ++position;
  return result;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_semi_rank(SEXP x, double tol, double zero_tol, bool eliminate, int threads) {
  const Runtime runtime(threads);
  const SemiRank result =
      find_semi_rank(to_matrix(x), {tol, zero_tol, eliminate}, runtime.workers());
  return Rcpp::List::create(
      _["rank"] = static_cast<int>(result.rank), _["factors"] = factors_to_r(result.factors),
      _["stable"] = factors_to_r(result.stable), _["residual"] = result.residual,
      _["margin"] = result.margin, _["resolution"] = result.resolution,
      _["fragile"] = result.fragile, _["alpha"] = result.alpha, _["weights"] = result.weights,
      _["columns"] = positions_to_r(result.columns), _["plane"] = to_r(result.plane),
      _["faint_rows"] = positions_to_r(result.faint_rows));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_wedderburn(SEXP x, double tol, int threads) {
  const Runtime runtime(threads);
  const Index most = std::min(Rf_nrows(x), Rf_ncols(x));
  return factors_to_r(reduce_rank(to_matrix(x), tol, most, runtime.workers()).factors);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_nonneg_rank(SEXP x, int starts, double seed, int threads) {
  constexpr std::array kWitnesses{"identity", "separable", "reduction", "search"};
  const Runtime runtime(threads);
  const NonnegRank result =
      bound_nonneg_rank(to_matrix(x), starts, to_random(seed), runtime.workers());
  return Rcpp::List::create(_["rank"] = static_cast<int>(result.rank),
                            _["lower"] = static_cast<int>(result.lower),
                            _["factors"] = factors_to_r(result.factors),
                            _["witness"] = kWitnesses.at(static_cast<int>(result.witness)));
}
