#pragma once

#include "core/matrix.h"

namespace nonneg::exact {

// Q R of a set of independent columns that come and go one at a time. Active-set methods that keep
// this, and never the columns' Gram matrix, resolve distances down to eps and not just its root.
class UpdatedQr {
 public:
  // A vector, as Q along + rest.
  struct Split {
    Vector along;
    Vector rest;
    double distance = 0;  // the length of `rest`
  };

  explicit UpdatedQr(Index rows) : rows_(rows) {}

  Index size() const { return length(q_); }
  const std::vector<Vector>& q() const { return q_; }

  Split split(const double* column) const;

  // The column must lie at a positive distance from those already in.
  void append(Split column);
  void remove(Index position);

  // The coefficients of the columns whose combination is Q along.
  Vector coefficients(Vector along) const;

  // The shortest vector whose product with every column is 1.
  Vector equiangular() const;

 private:
  Index rows_;
  std::vector<Vector> q_;
  std::vector<Vector> r_;  // by column, down to the diagonal
};

}  // namespace nonneg::exact
