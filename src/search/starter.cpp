#include "search/starter.h"

#include "init/complete.h"

namespace nonneg {
namespace {

// A sketch knows nothing of fixed components, and an l1 penalty takes its scale from the start.
bool may_sketch(const Order& order) {
  const BySide<double>& l1 = order.strengths.l1;
  return !order.problem.solver.is_published() && order.problem.fixed == 0 &&
         l1.rows + l1.columns == 0;
}

// A semi-NMF under least squares reports the SVD's error, and takes its ridge from it.
Accuracy accuracy_for(const Order& order) {
  const Problem& problem = order.problem;
  if (order.start == Start::shifted_svd) return Accuracy::best;
  if (problem.control.tol >= 5e-3) return Accuracy::hasty;
  return problem.any_sign.rows && problem.loss.is_squares() ? Accuracy::good : Accuracy::rough;
}

}  // namespace

Start kind_for_run(Start asked, Index run) {
  return run == 0 || asked == Start::kmeans || asked == Start::genetic ? asked : Start::random;
}

Factors computed_start(Start kind, const StartSettings& settings, const Problem& problem,
                       const Spectrum& spectrum, Index rank, const Random& random,
                       const Workers& workers) {
  switch (kind) {
    case Start::nndsvd:
      return nndsvd_start(spectrum, rank, workers);
    case Start::shifted_svd:
      return shifted_svd_start(spectrum, rank, workers);
    case Start::ica:
      return ica_start(spectrum, rank, workers);
    case Start::genetic:
      return genetic_start(problem, settings.genetic, rank, random, workers);
    case Start::kmeans: {
      Factors start;
      (settings.kmeans.side == Side::rows ? start.w : start.h) = kmeans_memberships(
          problem.data->summary(), spectrum, settings.kmeans, rank, random, workers);
      if (start.h.empty()) fill_in(problem, start, workers);
      return start;
    }
    default:
      return random_start(problem, rank, random);
  }
}

Starter::Starter(Order& order, const Workers& workers)
    : order_(order), given_(std::move(order.given)) {
  const Problem& problem = order.problem;
  const bool semi = problem.any_sign.rows;
  // Spare vectors sharpen the leading ones, and fill out the kernels' rows for nothing.
  const Index count = row_stride<float>(order.rank + (semi ? 3 * order.rank / 4 : 0) + 4);
  const bool sketches = may_sketch(order) && Sketch::pays(problem, order.rank, count) &&
                        (order.start != Start::given || order.runs > 1);
  const bool computed = order.start != Start::given && order.start != Start::random;
  if (!semi && !computed && !(sketches && order.runs > 1)) return;

  const Accuracy accuracy = accuracy_for(order);
  const bool clusters_rows = order.start_settings.kmeans.side == Side::rows;
  const bool with_rows = !semi || order.start == Start::nndsvd || clusters_rows;
  // Known components may outnumber the samples.
  const Index rank = std::min(order.rank, problem.data->size(Side::columns));
  spectrum_ =
      leading_spectrum(*problem.data, {rank, count, accuracy, sketches, with_rows}, workers);
  // The sketch is about to take the vectors that this start needs.
  if (order.start == Start::nndsvd) given_ = nndsvd_start(spectrum_, order.rank, workers);
  Factor<double> rows = clusters_rows ? spectrum_.vectors.rows.copy() : Factor<double>();
  if (sketches) sketch_.emplace(problem, spectrum_);
  spectrum_.vectors.rows = std::move(rows);
}

Factors Starter::bare(Index run, const Workers& workers) {
  if (kind(run) == Start::given || kind(run) == Start::nndsvd) return std::move(given_);
  return computed_start(kind(run), order_.start_settings, order_.problem, spectrum_, order_.rank,
                        order_.random.stream(run), workers);
}

Factors Starter::make(Index run, double ridge, const Workers& workers) {
  const Problem& problem = order_.problem;
  const Summary& x = problem.data->summary();
  const bool given = kind(run) == Start::given;
  Factors start = bare(run, workers);
  const bool as_given = given && !start.w.empty() && !start.h.empty();

  const bool sketched = sketch_ && !given;
  if (sketched) sketch_->refine(problem, ridge, start, workers);
  if (order_.runs == 1) {
    sketch_.reset();
    spectrum_.vectors = {};
  }

  Problem squares;
  squares.data = problem.data;
  squares.any_sign = problem.any_sign;
  squares.fixed = problem.fixed;
  squares.penalty.squares = ridge * x.observed / x.cells();
  fill_in(squares, start, workers);
  if (problem.fixed > 0 && !given) {
    insert_known(order_.known, start, workers);
    fill_in(squares, start, workers);
  }
  // Reweighting needs residuals that already tell the outliers from the rest.
  if (problem.loss.family == Loss::Family::lp && !given && !sketched) {
    squares.control = {1e-3, 30, problem.control.max_time};
    improve(squares, start, workers);
  }
  if (problem.solver.is_multiplicative(problem.loss) && !as_given)
    lift_zeros(problem, start, workers);
  return start;
}

}  // namespace nonneg
