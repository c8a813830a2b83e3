#pragma once

#include "init/spectrum.h"
#include "models/problem.h"

namespace nonneg {

// The leading singular triplets, standing in for the data. Iterations on them are far cheaper, and
// take a start most of the way.
class Sketch {
 public:
  // Takes the spectrum's vectors for the rows. A basis of any sign needs none: it can turn with
  // them.
  Sketch(const Problem& problem, Spectrum& spectrum);

  static bool pays(const Problem& problem, Index rank, Index count);

  // Under least squares with this ridge. A basis of any sign is left to be filled in.
  void refine(const Problem& problem, double ridge, Factors& start, const Workers& workers) const;

 private:
  std::unique_ptr<Data> data_;
};

}  // namespace nonneg
