// The leading singular vectors of the data, which every computed start begins from.
#pragma once

#include "data/data.h"

namespace nonneg {

struct Spectrum {
  BySide<Factor<double>> vectors;  // of length 1, or 0 where the value is
  Vector values;                   // the largest first
  double error = 0;                // of the rank asked for, relative to the data
  bool exact = false;              // otherwise the error is an estimate, a little too high

  Index count() const { return length(values); }
};

enum class Accuracy {
  hasty,  // enough for the start of a fit with a loose tolerance
  rough,  // enough for a start
  good,   // exact if that costs no more than a fit
  best,   // exact if at all affordable
};

struct SpectrumRequest {
  Index rank;
  Index count;  // of triplets, at least `rank`, if the data has so many
  Accuracy accuracy;
  bool with_spares;  // otherwise there may be only `rank` triplets
  bool with_rows;    // otherwise the rows' vectors may be left empty
};

// Data with gaps is first completed by a model of the rank. Main thread only.
Spectrum leading_spectrum(const Data& data, const SpectrumRequest& request, const Workers& workers);

// One side's items by their size: an order that does not depend on how the caller arranged them.
std::vector<Index> canonical_order(const Summary& x, Side side = Side::columns);

}  // namespace nonneg
