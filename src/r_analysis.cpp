// What choosing a rank and comparing methods need, beyond fits.
#include "data/held_out.h"
#include "init/baselines.h"
#include "r_data.h"

namespace {

// From R's draw_holdout(), with the groups of the first mode as the rows.
nonneg::Holdout to_holdout(const Rcpp::List& holdout) {
  const Rcpp::List groups = holdout["groups"];
  const auto from_zero = [](SEXP numbers) {
    auto result = Rcpp::as<std::vector<int>>(numbers);
    for (int& number : result) --number;
    return result;
  };
  return {Rf_nrows(holdout["pairs"]),
          Rcpp::as<std::vector<int>>(holdout["pairs"]),
          {from_zero(groups[0]), from_zero(groups[1])}};
}

}  // namespace

// The slots `p`, `i` and `x` of a dgCMatrix without the cells held out.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_drop_held(const Rcpp::S4& x, const Rcpp::List& holdout) {
  const nonneg::Holdout held = to_holdout(holdout);
  const int* const rows = INTEGER(x.slot("i"));
  const double* const values = REAL(x.slot("x"));
  auto starts = Rcpp::as<std::vector<int>>(x.slot("p"));
  std::vector<int> kept_rows(starts.back());
  std::vector<double> kept_values(starts.back());
  int kept = 0;
  for (nonneg::Index j = 0, e = 0; j < nonneg::length(held.groups.columns); ++j) {
    const int* const lost = held.pairs_of(held.groups.columns[j]);
    for (; e < starts[j + 1]; ++e) {
      kept_rows[kept] = rows[e];
      kept_values[kept] = values[e];
      kept += 1 - lost[held.groups.rows[rows[e]]];
    }
    starts[j + 1] = kept;
  }
  kept_rows.resize(kept);
  kept_values.resize(kept);
  return Rcpp::List::create(starts, kept_rows, kept_values);
}

// Makes the handle's data lack the cells held out, at which it is 0. Returns how many are left.
// [[Rcpp::export(rng = false)]]
double cpp_hold_out(SEXP handle, const Rcpp::List& holdout, bool samples_in_columns) {
  nonneg::Holdout held = to_holdout(holdout);
  if (!samples_in_columns) std::swap(held.groups.rows, held.groups.columns);
  std::unique_ptr<nonneg::Data> zeroed(Rcpp::XPtr<nonneg::Data>(handle).checked_get());
  R_ClearExternalPtr(handle);
  R_SetExternalPtrAddr(handle, nonneg::make_held_out(std::move(zeroed), std::move(held)).release());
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
