// The computed starts. One that leaves a factor empty has it solved for by least squares.
#pragma once

#include "core/random.h"
#include "init/spectrum.h"
#include "models/problem.h"

namespace nonneg {

Factors random_start(const Problem& problem, Index rank, Random random);

Factors nndsvd_start(const Spectrum& spectrum, Index rank, const Workers& workers);

Factors kmeans_start(const Summary& x, const Spectrum& spectrum, Index rank, Random random,
                     const Workers& workers);

// For a basis of any sign.
Factors shifted_svd_start(const Spectrum& spectrum, Index rank, const Workers& workers);

}  // namespace nonneg
