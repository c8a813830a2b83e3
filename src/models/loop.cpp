#include "models/loop.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"

namespace nonneg {
namespace {

// The fall is averaged over so many iterations, since extrapolation moves in bursts.
constexpr Index kWindow = 10;

// Extrapolation with restarts (Ang and Gillis, 2019). The step grows while it succeeds, under a
// ceiling that falls to the last good step at each failure, and creeps back.
class Momentum {
 public:
  explicit Momentum(bool in_use) : step_(in_use ? 0.5 : 0) {}

  // The first step, and the one after two failures, is plain.
  double step() const { return failures_ >= 2 ? 0 : step_; }

  void succeed() {
    failures_ = 0;
    last_good_ = step_;
    step_ = std::min(ceiling_, 1.05 * step_);
    ceiling_ = std::min(1.0, 1.01 * ceiling_);
  }

  void fail() {
    if (++failures_ > 1) return;
    ceiling_ = last_good_;
    step_ /= 1.5;
  }

 private:
  double step_;
  double last_good_ = 0.5;
  double ceiling_ = 1;
  int failures_ = 2;
};

}  // namespace

Loop::Loop(const Control& control, double zero_fit, double degree, const Workers& workers)
    : control_(control),
      exact_fit_(zero_fit * std::pow(std::clamp(control.tol, 1e-14, 1e-5), degree)),
      workers_(workers) {}

Stop Loop::run(Model& model, bool refinable) {
  Momentum momentum(control_.extrapolate);
  first_ = iterations();
  double kept = 0;
  while (!out_of_budget()) {
    workers_.watch().poll();
    const double extrapolation = momentum.step();
    const double trial = model.step(extrapolation);
    if (extrapolation == 0 && !std::isfinite(trial)) throw Error("The objective is not finite.");
    if (extrapolation == 0 || trial <= kept) {  // a plain step rises only by rounding
      model.accept();
      momentum.succeed();
      kept = std::max(trial, 0.0);
    } else {
      model.reject();
      momentum.fail();
    }
    if (const auto stop = record(kept, model.resolution(kept), refinable)) return *stop;
    model.rest(trace_);
  }
  return Stop::limit;
}

std::optional<Stop> Loop::record(double kept, double resolution, bool refinable) {
  trace_.objective.push_back(kept);
  trace_.seconds.push_back(workers_.watch().seconds());
  if (refinable) estimated_ = iterations();

  if (refinable && kept <= 10 * resolution) return Stop::resolution;
  if (control_.tol > 0 && kept <= std::max(exact_fit_, resolution)) return Stop::converged;
  if (iterations() - first_ <= kWindow) return std::nullopt;

  const double fall = std::abs(trace_.objective[iterations() - 1 - kWindow] - kept);
  const double tolerated = tolerated_fall(kept);
  if (refinable && std::max(fall, tolerated) < resolution) return Stop::resolution;
  if (control_.tol > 0 && fall <= std::max(tolerated, resolution)) return Stop::converged;
  report(fall / (kWindow * kept));
  return std::nullopt;
}

double Loop::tolerated_fall(double objective) const {
  return control_.tol * kWindow * std::max(objective, control_.negligible);
}

// The final solve for the scores may itself be worth many iterations.
bool Loop::confirms(double exact_objective) const {
  const double estimate = trace_.objective.back();
  return exact_objective <= exact_fit_ ||
         std::abs(estimate - exact_objective) <= 10 * tolerated_fall(estimate);
}

Trace Loop::finish(double exact_objective) {
  workers_.advance(1 - reported_);
  Vector& objective = trace_.objective;
  if (objective.empty()) return trace_;
  objective.back() = exact_objective;
  trace_.seconds.back() = workers_.watch().seconds();
  // An estimate below a later value is off by at least that much.
  for (Index row = std::min(estimated_, iterations() - 1) - 1; row >= 0; --row) {
    objective[row] = std::max(objective[row], objective[row + 1]);
  }
  return std::move(trace_);
}

// Every run gets one iteration, so that it has something to return.
bool Loop::out_of_budget() const {
  return iterations() >= control_.max_iter ||
         (iterations() > 0 && workers_.watch().seconds() >= control_.max_time);
}

// The iterations needed tend to grow as 1 / sqrt(tol).
void Loop::report(double relative_fall) {
  const double done =
      std::max({static_cast<double>(iterations()) / static_cast<double>(control_.max_iter),
                control_.tol > 0 ? std::sqrt(control_.tol / relative_fall) : 0});
  if (done <= reported_) return;
  workers_.advance(done - reported_);
  reported_ = done;
}

}  // namespace nonneg
