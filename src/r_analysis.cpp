// What choosing a rank and comparing methods need, beyond fits.
#include "data/held_out.h"
#include "init/baselines.h"
#include "r_data.h"

// As cpp_open_data(), for a matrix without the cells of R's draw_holdout().
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_open_held_out(SEXP x, const Rcpp::List& holdout, bool samples_in_columns,
                             int threads) {
  using nonneg::Side;
  const nonneg::Reading reading = {samples_in_columns ? Side::columns : Side::rows, 0};
  nonneg::Holdout held = {
      Rf_nrows(holdout["pairs"]), Rcpp::as<std::vector<int>>(holdout["pairs"]), {}};
  const Rcpp::List groups = holdout["groups"];
  for (const Side side : {Side::rows, Side::columns}) {
    held.groups[side] = Rcpp::as<std::vector<int>>(groups[side == reading.stored ? 1 : 0]);
    for (int& group : held.groups[side]) --group;
  }
  const nonneg::Runtime runtime(threads);
  const auto open = [&](const auto& matrix) {
    return nonneg::opened(make_held_out(matrix, reading, held, runtime.workers()), R_NilValue);
  };
  return Rf_isS4(x) ? open(nonneg::to_sparse(x))
                    : open(nonneg::DenseMatrix{Rf_nrows(x), Rf_ncols(x), REAL(x), nullptr});
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_baselines(SEXP handle, int rank, double seed, int threads) {
  using Rcpp::Named;
  const nonneg::Data& data = nonneg::to_data(handle);
  const nonneg::Runtime runtime(threads);
  nonneg::Baselines found =
      nonneg::fit_baselines(data, rank, nonneg::to_random(seed), runtime.workers());
  const auto unscaled = [&](double value, nonneg::Index) { return value / data.summary().scale; };
  found.svd.h.transform(unscaled);
  found.kmeans.w.transform(unscaled);
  const auto to_list = [](const nonneg::Factors& factors) {
    return Rcpp::List::create(Named("basis") = nonneg::to_r(factors.w),
                              Named("scores") = nonneg::to_r(factors.h));
  };
  return Rcpp::List::create(Named("svd") = to_list(found.svd),
                            Named("kmeans") = to_list(found.kmeans));
}
