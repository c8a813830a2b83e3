// Lp with p <= 1 by majorization-minimization and Nesterov's optimal gradient method (Huang, Tang,
// Zhang and Dai; at p = 1, the Manhattan NMF of Guan et al., 2012).
//
// At the residuals r0, the loss lies under the weighted l1 loss sum e |r|, with e = p |r0|^(p - 1).
// That is smoothed: with d the length of a cell's row z of the other factor,
//   gradient = sum e clip(r / (lambda d), -1, 1) z,   Lipschitz constant L = sum e d / lambda.
// Three things differ from the paper, whose forms diverge: the exponents in e, the constant L
// (there 1 / lambda), and the centre of the accumulated step (there 0, here the starting point).
// Residuals are softened by the loss's smoothing, and lambda is that smoothing over the mean d.
#include <numeric>

#include "core/error.h"
#include "solver/half_step.h"

namespace nonneg {
namespace {

class OgmStep final : public Step<double> {
 public:
  OgmStep(const HalfStep& half, const Data& data, const Factor<double>& other,
          const Workers& workers)
      : half_(half),
        other_(other),
        panels_(data.panels(half.side, workers)),
        watch_(workers.watch()),
        widths_(other.size()) {
    if (!panels_) throw Error("`solver = \"ogm\"` needs a dense or sparse matrix.");
    for (Index t = 0; t < other.size(); ++t) {
      for (Index r = 0; r < other.rank(); ++r) widths_[t] += other(t, r) * other(t, r);
      widths_[t] = std::sqrt(widths_[t]);
    }
    const double mean =
        std::reduce(widths_.begin(), widths_.end()) / static_cast<double>(other.size());
    lambda_ = mean > 0 ? half.request.loss.smoothing / mean : 1;
  }

  double improve(const BlockSums<double>& sums, Index lanes, double* h) const override {
    Block block(*this, sums.block);
    const Vector start(h, h + other_.block_size());
    const Vector before = block.objectives(h);
    block.majorize();
    descend(block, start, h);
    // The smoothed majorizer is not quite tight, so an item may end higher. It then stays put.
    const Vector after = block.objectives(h);
    double value = 0;
    for (Index lane = 0; lane < kLanes; ++lane) {
      const bool moves = lane < lanes && after[lane] <= before[lane];
      for (Index at = lane; !moves && at < length(start); at += kLanes) h[at] = start[at];
      if (lane < lanes) value += moves ? after[lane] : before[lane];
    }
    return value;
  }

 private:
  // All the cells of one block.
  class Block {
   public:
    Block(const OgmStep& step, Index block)
        : step_(step), depth_(step.other_.size()), cells_(step.other_.blocks() * kLanes * kLanes) {
      x_ = step.panels_->values(block, 0, depth_, cells_.x());
      weight_ = step.panels_->weights(block, 0, depth_, cells_.weight());
    }

    // Of each lane. Leaves the fitted values, and the slopes of the loss in r^2.
    Vector objectives(const double* h) {
      fit(h);
      kernels<double>().cells({Sums::quadratic, step_.half_.request.loss, true}, true,
                              {depth_ * kLanes, x_, weight_, cells_.fitted(), cells_.first(),
                               cells_.second(), cells_.loss()});
      Vector values(kLanes);
      for (Index at = 0; at < depth_ * kLanes; ++at) values[at % kLanes] += cells_.loss()[at];
      for (Index lane = 0; lane < kLanes; ++lane) {
        values[lane] += terms_value(step_.half_.terms, h + lane, 1);
      }
      return values;
    }

    // Turns those slopes into the weights e.
    void majorize() {
      const Terms& terms = step_.half_.terms;
      lipschitz.assign(kLanes, 2 * *std::max_element(terms.squares.begin(), terms.squares.end()));
      double* const e = cells_.second();
      const double smoothing = step_.half_.request.loss.smoothing;
      for (Index at = 0; at < depth_ * kLanes; ++at) {
        const double r = cells_.fitted()[at] - x_[at];
        if (e[at] > 0) e[at] *= 2 * std::sqrt(r * r + smoothing * smoothing);
        lipschitz[at % kLanes] += e[at] * step_.widths_[at / kLanes] / step_.lambda_;
      }
    }

    void gradient(const double* h, Vector& out) {
      fit(h);
      kernels<double>().clipped_slopes(cells_.fitted(), x_, cells_.second(), step_.widths_.data(),
                                       step_.lambda_, depth_, cells_.first());
      std::fill(out.begin(), out.end(), 0);
      kernels<double>().contract(cells_.first(), depth_, step_.other_.block(0), step_.other_.rank(),
                                 out.data());
    }

    Vector lipschitz;

   private:
    void fit(const double* h) {
      const Factor<double>& other = step_.other_;
      std::fill_n(cells_.fitted(), other.blocks() * kLanes * kLanes, 0);
      kernels<double>().expand(h, other.rank(), other.block(0), other.blocks(), cells_.fitted());
    }

    const OgmStep& step_;
    Index depth_;
    CellSpace<double> cells_;
    const double* x_;
    const double* weight_;
  };

  // Leaves the last gradient step in h.
  void descend(Block& block, const Vector& start, double* h) const {
    const Terms& terms = half_.terms;
    Vector point = start;
    Vector gradient(start.size());
    Vector history(start.size());
    for (Index k = 0; k < half_.solver.inner_steps; ++k) {
      watch_.poll();
      block.gradient(point.data(), gradient);
      const auto turn = static_cast<double>(k);
      for (Index at = terms.first_free * kLanes; at < length(start); ++at) {
        const double lipschitz = block.lipschitz[at % kLanes];
        if (lipschitz <= 0) continue;
        const Index r = at / kLanes;
        const double move =
            (gradient[at] + 2 * (terms.squares[r] * point[at] + terms.absolutes[r])) / lipschitz;
        history[at] += (turn + 1) / 2 * move;
        h[at] = std::max(0.0, point[at] - move);
        const double accumulated = std::max(0.0, start[at] - history[at]);
        point[at] = (2 * accumulated + (turn + 1) * h[at]) / (turn + 3);
      }
    }
  }

  const HalfStep& half_;
  const Factor<double>& other_;
  std::unique_ptr<Panels<double>> panels_;
  Watch& watch_;
  Vector widths_;
  double lambda_;
};

}  // namespace

std::unique_ptr<Step<double>> ogm_step(const HalfStep& half, const Access<double>& access) {
  return std::make_unique<OgmStep>(half, access.data, access.other, access.workers);
}

}  // namespace nonneg
