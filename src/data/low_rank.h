#pragma once

#include "data/data.h"

namespace nonneg {

// The product of two factors, as complete data that offers only product sums. Its sum of squares
// is given, so that it can stand in for a matrix which it approximates.
std::unique_ptr<Data> make_low_rank(BySide<Factor<double>> factors, double squares);

}  // namespace nonneg
