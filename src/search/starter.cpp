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

}  // namespace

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

  const Accuracy accuracy = order.start == Start::shifted_svd   ? Accuracy::best
                            : semi && problem.loss.is_squares() ? Accuracy::good
                                                                : Accuracy::rough;
  const bool with_rows = !semi || order.start == Start::nndsvd;
  spectrum_ =
      leading_spectrum(*problem.data, {order.rank, count, accuracy, sketches, with_rows}, workers);
  // The sketch is about to take the vectors that this start needs.
  if (order.start == Start::nndsvd) given_ = nndsvd_start(spectrum_, order.rank, workers);
  if (sketches) sketch_.emplace(problem, spectrum_);
  spectrum_.vectors.rows = {};
}

Start Starter::kind(Index run) const {
  return run == 0 || order_.start == Start::kmeans ? order_.start : Start::random;
}

Factors Starter::bare(Index run, const Workers& workers) {
  const Random random = order_.random.stream(run);
  switch (kind(run)) {
    case Start::given:
    case Start::nndsvd:
      return std::move(given_);
    case Start::kmeans:
      return kmeans_start(order_.problem.data->summary(), spectrum_, order_.rank, random, workers);
    case Start::shifted_svd:
      return shifted_svd_start(spectrum_, order_.rank, workers);
    case Start::random:
      break;
  }
  return random_start(order_.problem, order_.rank, random);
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
