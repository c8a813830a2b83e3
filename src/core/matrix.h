#pragma once

#include <cstddef>
#include <vector>

namespace nonneg {

using Index = std::ptrdiff_t;
using Vector = std::vector<double>;

// A plain column-major matrix: what crosses between modules, and what threads may use freely.
class Matrix {
 public:
  Matrix() = default;
  Matrix(Index rows, Index cols, double fill = 0)
      : rows_(rows), cols_(cols), values_(rows * cols, fill) {}

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Index size() const { return rows_ * cols_; }
  bool empty() const { return values_.empty(); }

  double& operator()(Index i, Index j) { return values_[j * rows_ + i]; }
  double operator()(Index i, Index j) const { return values_[j * rows_ + i]; }
  double* column(Index j) { return data() + j * rows_; }
  const double* column(Index j) const { return data() + j * rows_; }
  double* data() { return values_.data(); }
  const double* data() const { return values_.data(); }
  double* begin() { return data(); }
  double* end() { return data() + size(); }
  const double* begin() const { return data(); }
  const double* end() const { return data() + size(); }

  Matrix& operator+=(const Matrix& other) {
    for (Index i = 0; i < size(); ++i) values_[i] += other.values_[i];
    return *this;
  }

  Matrix transposed() const {
    Matrix result(cols_, rows_);
    for (Index j = 0; j < cols_; ++j) {
      for (Index i = 0; i < rows_; ++i) result(j, i) = (*this)(i, j);
    }
    return result;
  }

 private:
  Index rows_ = 0;
  Index cols_ = 0;
  Vector values_;
};

template <class Container>
Index length(const Container& values) {
  return static_cast<Index>(values.size());
}

constexpr Index ceil_div(Index count, Index size) { return (count + size - 1) / size; }

}  // namespace nonneg
