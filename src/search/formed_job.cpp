#include "search/formed_job.h"

#include "init/complete.h"
#include "search/batch.h"
#include "search/starter.h"

namespace nonneg {
namespace {

class FormedJob {
 public:
  FormedJob(FormedOrder& order, const Workers& workers)
      : form_(order.form),
        order_(order.order),
        problem_(order_.problem),
        ranks_{order.row_rank, order_.rank},
        given_{std::move(order_.given), {}, std::move(order.mixing)} {
    const Data& data = *problem_.data;
    const Index rank = std::max(ranks_.rows, ranks_.columns);
    // An exact spectrum takes a square matrix, which only the models of hard clusters need.
    const bool hard = form_ == Form::orthogonal || form_ == Form::tri;
    const Accuracy accuracy = hard ? Accuracy::good : Accuracy::rough;
    spectrum_ =
        leading_spectrum(data, {rank, row_stride<float>(rank + 8), accuracy, false, true}, workers);
    problem_.control.extrapolate = !hard;
    if (form_ != Form::convex) return;
    gram_.emplace(data, rank, workers);
    // Components can cancel, and so grow without bound, only if the data has both signs.
    const bool cancels = data.summary().lowest < 0 && data.summary().highest > 0;
    problem_.penalty.squares =
        order_.strengths.ridge.value_or(cancels ? semi_ridge(spectrum_.error) : 0);
  }

  FormedFit run(Index index, const Workers& workers) {
    Loop loop(problem_.control, problem_.zero_fit(), 2, workers);
    Formed formed = solve(start(index, workers), loop, workers);
    const Factors& factors = formed.factors;
    const Factor<double> basis =
        form_ == Form::tri ? multiply(factors.w, formed.core, workers) : factors.w.copy();
    double loss = exact_loss(*problem_.data, {}, basis, factors.h, workers);
    const double unit = std::pow(problem_.data->summary().scale, 2);
    if (form_ == Form::binary) loss = unit * std::round(loss / unit);
    const Penalty& penalty = problem_.penalty;
    const double objective =
        loss + penalty.value(penalty.moments(basis, workers), penalty.moments(factors.h, workers));
    return {std::move(formed), objective, loss, loop.finish(objective)};
  }

 private:
  Formed start(Index index, const Workers& workers) {
    const Start kind = kind_for_run(order_.start, index);
    const Random random = order_.random.stream(index);
    StartSettings settings = order_.start_settings;
    if (index > 0) settings.kmeans.tries = 1;  // the best of many would be the first run's again

    Formed start = kind == Start::given ? std::move(given_) : Formed();
    Factors& factors = start.factors;
    if (form_ == Form::tri) {
      for (const Side side : {Side::rows, Side::columns}) {
        Factor<double>& own = side == Side::rows ? factors.w : factors.h;
        const Random stream = random.stream(static_cast<Index>(side));
        if (own.empty()) own = tri_side(kind, settings, side, stream, workers);
      }
    } else if (kind != Start::given) {
      factors = computed_start(kind, settings, problem_, spectrum_, order_.rank, random, workers);
    } else if (form_ == Form::symmetric && factors.h.empty()) {
      factors.h = std::move(factors.w);
    }
    if (factors.h.empty() || form_ == Form::binary) fill_in(problem_, factors, workers);
    if (form_ == Form::binary && kind != Start::given) {
      Problem relaxed = problem_;
      relaxed.control = {1e-4, 200, problem_.control.max_time};
      improve(relaxed, factors, workers);
    }
    return start;
  }

  // Each side starts on its own. One that a given start lacks comes from k-means.
  Factor<double> tri_side(Start kind, StartSettings settings, Side side, const Random& random,
                          const Workers& workers) const {
    if (kind == Start::kmeans || kind == Start::given) {
      settings.kmeans.side = side;
      settings.kmeans.by_direction |= kind == Start::given;
      settings.kmeans.dimensions = std::min(ranks_.rows, ranks_.columns);  // the core's rank
      return kmeans_memberships(problem_.data->summary(), spectrum_, settings.kmeans, ranks_[side],
                                random, workers);
    }
    Factors both =
        computed_start(kind, settings, problem_, spectrum_, ranks_[side], random, workers);
    if (side == Side::rows) fill_in(problem_, both, workers);
    return std::move(side == Side::rows ? both.w : both.h);
  }

  Formed solve(Formed start, Loop& loop, const Workers& workers) const {
    const Data& data = *problem_.data;
    if (gram_) return fit_convex(problem_, *gram_, std::move(start), loop, workers);
    Factors& factors = start.factors;
    if (form_ == Form::orthogonal) return fit_orthogonal(data, std::move(factors), loop, workers);
    if (form_ == Form::tri) return fit_tri(data, std::move(factors), loop, workers);
    if (form_ == Form::symmetric) return fit_symmetric(data, std::move(factors.h), loop, workers);
    return fit_binary(problem_, factors.w, loop, workers);
  }

  Form form_;
  Order& order_;
  Problem& problem_;
  BySide<Index> ranks_;
  Formed given_;
  Spectrum spectrum_;
  std::optional<ColumnGram> gram_;  // of the convex form
};

}  // namespace

FormedOutcome fit_formed(FormedOrder order, const Workers& workers) {
  FormedJob job(order, workers);
  const Order& common = order.order;
  const double cost = common.problem.data->summary().work() * static_cast<double>(common.rank);
  BestRun<FormedFit> best(common.runs);
  run_batch(common.runs, cost, workers, [&](Index index, const Workers& own) {
    best.attempt(index, [&] { return job.run(index, own); });
  });
  return {best.take(), best.objectives(), common.problem.penalty.squares};
}

}  // namespace nonneg
