// R's matrices as the engine's data. R holds each by a handle, for the length of one call.
#include "r_data.h"

namespace nonneg {
namespace {

std::unique_ptr<Data> read(SEXP x, SEXP weights, Reading reading, const Workers& workers) {
  const double* const weight = Rf_isNull(weights) ? nullptr : REAL(weights);
  if (Rf_isMatrix(x)) {
    return make_data(DenseMatrix{Rf_nrows(x), Rf_ncols(x), REAL(x), weight}, reading, workers);
  }
  if (Rf_isS4(x)) return make_data(to_sparse(x), reading, workers);
  const Rcpp::List entries(x);
  const int* const size = INTEGER(entries["dim"]);
  return make_data(EntryList{{size[0], size[1]},
                             Rf_xlength(entries["value"]),
                             INTEGER(entries["index"]),
                             REAL(entries["value"]),
                             weight},
                   reading, workers);
}

// From 1, the items whose margin lacks this sum.
std::vector<int> lacking(const std::vector<Margin>& margins, double Margin::*sum) {
  std::vector<int> items;
  for (Index i = 0; i < length(margins); ++i) {
    if (margins[i].*sum == 0) items.push_back(static_cast<int>(i + 1));
  }
  return items;
}

}  // namespace

SparseMatrix to_sparse(const Rcpp::S4& x) {
  const int* const size = INTEGER(x.slot("Dim"));
  return {size[0], size[1], INTEGER(x.slot("p")), INTEGER(x.slot("i")), REAL(x.slot("x"))};
}

const Data& to_data(SEXP handle) { return *Rcpp::XPtr<Data>(handle).checked_get(); }

Rcpp::List opened(std::unique_ptr<Data> data, const Rcpp::RObject& arrays) {
  using Rcpp::Named;
  const Rcpp::XPtr<Data> handle(data.release(), true, R_NilValue, arrays);
  const Summary& found = handle->summary();
  return Rcpp::List::create(
      Named("handle") = handle, Named("scale") = found.scale,
      Named("weight_scale") = found.weight_scale, Named("complete") = found.complete,
      Named("observed") = found.observed, Named("nonzero") = found.nonzero,
      Named("range") = Vector{found.lowest / found.scale, found.highest / found.scale},
      Named("least_positive") = found.least_positive / found.scale,
      Named("rms") = found.root_mean_square() / found.scale,
      Named("negative_share") = found.squares > 0 ? found.negative_squares / found.squares : 0,
      Named("unobserved_features") = lacking(found.margins.rows, &Margin::weight),
      Named("unobserved_samples") = lacking(found.margins.columns, &Margin::weight),
      Named("zero_features") = lacking(found.margins.rows, &Margin::squares));
}

}  // namespace nonneg

// `x` is a double matrix, a valid dgCMatrix or an entry list; `weights` is NULL or like its values.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_open_data(SEXP x, SEXP weights, bool samples_in_columns, double scale, int threads) {
  const nonneg::Runtime runtime(threads);
  const nonneg::Side stored = samples_in_columns ? nonneg::Side::columns : nonneg::Side::rows;
  return nonneg::opened(nonneg::read(x, weights, {stored, scale}, runtime.workers()),
                        Rcpp::List::create(x, weights));
}

// [[Rcpp::export(rng = false)]]
void cpp_close_data(SEXP handle) { Rcpp::XPtr<nonneg::Data>(handle).release(); }
