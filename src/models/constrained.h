// The least-squares models whose factors have a special form. They take complete data.
#pragma once

#include "models/measure.h"
#include "models/problem.h"

namespace nonneg {

enum class Form { convex, orthogonal, tri, symmetric, binary };

// x = w h, or w core h. As a start, it may lack all but h, and need not have the model's form.
struct Formed {
  Factors factors;
  Matrix core;            // of the tri-factorization
  Factor<double> mixing;  // of the convex form: w = x mixing
  bool converged = false;
};

// Multiplies by x'x, which it holds only if that is smaller than x and repays its making.
class ColumnGram {
 public:
  ColumnGram(const Data& data, Index rank, const Workers& workers);
  Factor<double> times(const Factor<double>& a, const Workers& workers) const;

 private:
  const Data& data_;
  Matrix values_;
  std::unique_ptr<Data> held_;
};

// Each runs the loop from a start, in any thread.

Formed fit_convex(const Problem& problem, const ColumnGram& gram, Formed start, Loop& loop,
                  const Workers& workers);
Formed fit_orthogonal(const Data& data, Factors start, Loop& loop, const Workers& workers);
Formed fit_tri(const Data& data, Factors start, Loop& loop, const Workers& workers);
Formed fit_symmetric(const Data& data, Factor<double> h, Loop& loop, const Workers& workers);
// From the basis of a non-negative fit, to data of 0 and 1. The scores' 1 is the data's scale.
Formed fit_binary(const Problem& problem, const Factor<double>& w, Loop& loop,
                  const Workers& workers);

// The best scores for a basis, as a fit ends with them. The first has columns of length 1 or 0.
Factor<double> orthogonal_scores(const Data& data, const Factor<double>& w, const Workers& workers);
Factor<double> binary_scores(const Data& data, const Factor<double>& w, const Workers& workers);

// Up to rounding. It takes two products, and no copy.
bool is_symmetric(const Data& data, const Workers& workers);

}  // namespace nonneg
