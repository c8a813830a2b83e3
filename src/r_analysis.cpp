// What choosing a rank and comparing methods need, beyond fits.
#include "data/held_out.h"
#include "init/baselines.h"
#include "r_data.h"

// Makes the handle's data lack the cells whose feature and sample share a group, counted from 0.
// Returns how many cells are left.
// [[Rcpp::export(rng = false)]]
double cpp_hold_out(SEXP handle, int count, const std::vector<int>& features,
                    const std::vector<int>& samples) {
  std::unique_ptr<nonneg::Data> zeroed(Rcpp::XPtr<nonneg::Data>(handle).checked_get());
  R_ClearExternalPtr(handle);
  R_SetExternalPtrAddr(
      handle, nonneg::make_held_out(std::move(zeroed), {count, {features, samples}}).release());
  return nonneg::to_data(handle).summary().observed;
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
