// Work on a fit's factors that R would do with many copies, or with a slow BLAS.
#include "linalg/products.h"
#include "r_bridge.h"

// After Rcpp, whose settings it must see.
#include <R_ext/BLAS.h>

// tcrossprod(a, b), without the BLAS.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_reconstruct(const Rcpp::NumericMatrix& a, const Rcpp::NumericMatrix& b,
                                    int threads) {
  if (a.ncol() != b.ncol()) Rcpp::stop("The fit's factors differ in their number of components.");
  Rcpp::NumericMatrix product = Rcpp::no_init(a.nrow(), b.nrow());
  const nonneg::Runtime runtime(threads);
  nonneg::reconstruct(nonneg::to_factor(a), nonneg::to_factor(b), runtime.workers(),
                      product.begin());
  return product;
}

// crossprod(a, b), without the BLAS.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_inner(const Rcpp::NumericMatrix& a, const Rcpp::NumericMatrix& b,
                              int threads) {
  if (a.nrow() != b.nrow()) Rcpp::stop("The factors differ in their length.");
  const nonneg::Runtime runtime(threads);
  return nonneg::to_r(nonneg::inner(nonneg::to_factor(a), nonneg::to_factor(b), runtime.workers()));
}

// Safe from overflow and underflow.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_column_lengths(const Rcpp::NumericMatrix& x) {
  const int rows = x.nrow();
  const int step = 1;
  std::vector<double> lengths;
  lengths.reserve(x.ncol());
  for (R_xlen_t r = 0; r < x.ncol(); ++r) {
    lengths.push_back(F77_CALL(dnrm2)(&rows, x.begin() + r * rows, &step));
  }
  return lengths;
}

// The columns of x in this order (from 1), each times its scale; as rows if `transposed`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_arrange(const Rcpp::NumericMatrix& x, const std::vector<int>& order,
                                const std::vector<double>& scales, bool transposed) {
  constexpr R_xlen_t kRun = 256;  // of rows, whose transposed cells stay in cache
  const R_xlen_t items = x.nrow();
  const R_xlen_t rank = x.ncol();
  Rcpp::NumericMatrix result =
      transposed ? Rcpp::no_init(x.ncol(), x.nrow()) : Rcpp::no_init(x.nrow(), x.ncol());
  const R_xlen_t step = transposed ? rank : 1;
  for (R_xlen_t first = 0; first < items; first += kRun) {
    for (R_xlen_t r = 0; r < rank; ++r) {
      const double scale = scales.at(order.at(r) - 1);
      const double* const from = x.begin() + (order[r] - 1) * items;
      double* const to = result.begin() + (transposed ? r : r * items);
      for (R_xlen_t i = first; i < std::min(items, first + kRun); ++i)
        to[i * step] = from[i] * scale;
    }
  }
  return result;
}
