// The computed starts. One that leaves a factor empty has it solved for by least squares.
#pragma once

#include "core/random.h"
#include "init/spectrum.h"
#include "models/problem.h"

namespace nonneg {

struct KMeans {
  Side side = Side::columns;
  bool by_direction = false;  // or else by distance
  Index tries = 10;
  double offset = 0.2;
  Index dimensions = 0;  // the singular vectors to cluster on, if not one for each cluster
};

struct Genetic {
  Index population;
  Index generations;
  double lowest;  // gene
  double highest;
  bool by_rank;  // or else selection is by roulette
  double pressure;
  Index points;  // of a crossover; 0 for a uniform one
  double crossover_rate;
  double mutation_rate;
};

Factors random_start(const Problem& problem, Index rank, Random random);

Factors nndsvd_start(const Spectrum& spectrum, Index rank, const Workers& workers);

// The factor of the side that is clustered.
Factor<double> kmeans_memberships(const Summary& x, const Spectrum& spectrum,
                                  const KMeans& settings, Index rank, Random random,
                                  const Workers& workers);

Factors ica_start(const Spectrum& spectrum, Index rank, const Workers& workers);

Factors genetic_start(const Problem& problem, const Genetic& settings, Index rank, Random random,
                      const Workers& workers);

// For a basis of any sign.
Factors shifted_svd_start(const Spectrum& spectrum, Index rank, const Workers& workers);

}  // namespace nonneg
