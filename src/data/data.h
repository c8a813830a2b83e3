// The one interface through which solvers and starts see a matrix.
#pragma once

#include <memory>

#include "data/entries.h"
#include "data/panels.h"
#include "data/summary.h"
#include "data/sums.h"

namespace nonneg {

// A matrix, scaled as its summary says. Any number of threads may use it at once.
class Data {
 public:
  explicit Data(Summary summary) : summary_(std::move(summary)) {}
  virtual ~Data() = default;

  const Summary& summary() const { return summary_; }
  Index size(Side side) const { return summary_.size[side]; }

  // Visits the sums of each block of one side's items, given the other side's factor.
  template <class T>
  void sums(Side side, const Factor<T>& other, const Pass<T>& pass) const;

  // x' other for the columns, or x other for the rows, with x times its weights and 0 if missing.
  template <class T>
  Factor<T> product(Side side, const Factor<T>& other, const Workers& workers) const;

  // The cells of one side's items, or null if this kind of data is never made dense.
  virtual std::unique_ptr<Panels<double>> panels(Side side, const Workers& workers) const;

  // The part of sums() that reads the cells. Only data that wraps other data calls it.
  virtual void walk(Side side, const Factor<float>& other, const Pass<float>& pass) const = 0;
  virtual void walk(Side side, const Factor<double>& other, const Pass<double>& pass) const = 0;

 private:
  Summary summary_;
};

// Lets a kind of data write `walk_in` once, for both precisions.
template <class Kind>
class DataOfKind : public Data {
 public:
  using Data::Data;

  void walk(Side side, const Factor<float>& other, const Pass<float>& pass) const final {
    static_cast<const Kind&>(*this).walk_in(side, other, pass);
  }
  void walk(Side side, const Factor<double>& other, const Pass<double>& pass) const final {
    static_cast<const Kind&>(*this).walk_in(side, other, pass);
  }
};

// How to read a caller's arrays, which must outlive the data.
struct Reading {
  Side stored;   // the engine's side that the stored columns are
  double scale;  // 0 to choose one
};

// By columns. NaN is missing; `weights` may be null.
struct DenseMatrix {
  Index rows;
  Index columns;
  const double* x;
  const double* weights;
};

// Compressed columns with sorted rows. An absent cell is 0, and a stored NaN is missing.
struct SparseMatrix {
  Index rows;
  Index columns;
  const int* starts;
  const int* index;
  const double* x;
};

std::unique_ptr<Data> make_data(const DenseMatrix& x, Reading reading, const Workers& workers);
std::unique_ptr<Data> make_data(const SparseMatrix& x, Reading reading, const Workers& workers);
std::unique_ptr<Data> make_data(const EntryList& x, Reading reading, const Workers& workers);

}  // namespace nonneg
