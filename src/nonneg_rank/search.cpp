// Multi-start search with the package's own least-squares NMF.

#include "exact/vectors.h"
#include "init/starts.h"
#include "models/fit.h"
#include "nonneg_rank/witness.h"
#include "search/batch.h"

namespace nonneg::exact {
namespace {

constexpr double kFewestIterations = 500;

// A fit further off than this is taken to be a local minimum, and is not refined.
constexpr double kPromising = 1e-3;

// Runs go in rounds, one for each chain, so that the first to succeed is the same on any threads.
constexpr Index kChains = 4;

// The last run that was not much worse than the one before it.
struct Chain {
  Factors factors;
  double error = kInfinity;
};

// Random at first. A local minimum has most components right, so later starts redraw only two.
Factors next_start(const Problem& problem, Index size, const Chain& chain, Random random) {
  Factors start = random_start(problem, size, random.stream(0));
  if (chain.factors.w.empty()) return start;
  const Index first = random.below(size);
  const Index second = random.below(size);
  for (Index k = 0; k < size; ++k) {
    if (k == first || k == second) continue;
    for (Index i = 0; i < start.w.size(); ++i) start.w(i, k) = chain.factors.w(i, k);
    for (Index j = 0; j < start.h.size(); ++j) start.h(j, k) = chain.factors.h(j, k);
  }
  return start;
}

// The products, the sweeps or exact solves of each row and column, and an overhead.
double cost_of_iteration(const Matrix& x, Index size) {
  const auto k = static_cast<double>(size);
  const auto lines = static_cast<double>(x.rows() + x.cols());
  return 2 * k * static_cast<double>(x.size()) + lines * k * k * (4 + k / 3) + 50000;
}

}  // namespace

bool affords_search(const Matrix& x, Index size, double operations) {
  return operations >= kFewestIterations * cost_of_iteration(x, size);
}

std::optional<Factorization> factor_by_search(const Matrix& x, Index size, Index starts,
                                              double operations, const Random& random,
                                              const Workers& workers) {
  const double iteration_cost = cost_of_iteration(x, size);
  const auto wanted = static_cast<double>(1000 + 25 * size * size);
  const double iterations = std::min(wanted, std::floor(operations / iteration_cost));
  const double run_cost = iterations * iteration_cost;
  const auto runs =
      static_cast<Index>(std::min(static_cast<double>(starts), operations / run_cost));

  const auto data =
      make_data(DenseMatrix{x.rows(), x.cols(), x.data(), nullptr}, {Side::columns, 1}, workers);
  Problem problem;
  problem.data = data.get();
  problem.control = {1e-5, static_cast<Index>(iterations)};
  const double promising = kPromising * norm(x.data(), x.size());

  std::vector<Chain> chains(kChains);
  for (Index first = 0; first < runs; first += kChains) {
    std::vector<std::optional<Factorization>> found(std::min(kChains, runs - first));
    run_batch(length(found), iteration_cost, workers, [&](Index run, const Workers& own) {
      Chain& chain = chains[run];
      Factors factors = next_start(problem, size, chain, random.stream(first + run));
      improve(problem, factors, own);
      const Factorization fit{factors.w.to_matrix(), factors.h.to_matrix().transposed()};
      const double error = norm(column_errors(x, fit, own));
      if (error <= promising) found[run] = refine(x, fit, Budget(run_cost, own), own);
      if (error < 1.5 * chain.error) chain = {std::move(factors), error};
    });
    for (std::optional<Factorization>& factors : found) {
      if (factors) return std::move(factors);
    }
  }
  return std::nullopt;
}

}  // namespace nonneg::exact
