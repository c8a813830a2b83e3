#pragma once

#include "core/matrix.h"

namespace nonneg {

// For each row, a column of its own, such that the sum of the finite `gain` is greatest.
// Needs at least as many columns as rows.
std::vector<Index> best_assignment(const Matrix& gain);

}  // namespace nonneg
