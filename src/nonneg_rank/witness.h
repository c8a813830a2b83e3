// Ways to find an exact factorization with w, h >= 0. Each takes a non-negative x whose rows and
// columns all have 1 as their largest entry. That one finds nothing proves nothing.
#pragma once

#include <optional>

#include "core/random.h"
#include "exact/span.h"
#include "nonneg_rank/budget.h"

namespace nonneg::exact {

// A factorization counts as exact if no column is further off than this.
constexpr double kExact = 1e-11;

// w is the extreme columns of x, if there are under `limit`. At rank 2 or less there are as many as
// the rank, and so there are in a separable matrix.
std::optional<Factorization> factor_by_extreme_columns(const Matrix& x, const Span& span,
                                                       Index limit, Budget budget,
                                                       const Workers& workers);

// Of the size of the rank, by rank reduction steps that keep the residual non-negative.
std::optional<Factorization> factor_by_rank_reduction(const Matrix& x, Index rank, Budget budget);

// Whether so many operations pay for one useful run of the search.
bool affords_search(const Matrix& x, Index size, double operations);

// Of an affordable size, by up to `starts` least-squares fits from random starts.
std::optional<Factorization> factor_by_search(const Matrix& x, Index size, Index starts,
                                              double operations, const Random& random,
                                              const Workers& workers);

// Takes factors that are nearly exact the rest of the way, if a solution lies near with the same
// zeros or more.
std::optional<Factorization> refine(const Matrix& x, const Factorization& start, Budget budget,
                                    const Workers& workers);

}  // namespace nonneg::exact
