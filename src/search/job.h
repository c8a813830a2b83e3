// A call of nmf() or snmf(): what was asked, the constants that follow from the data, and its runs.
#pragma once

#include <optional>

#include "init/starts.h"
#include "models/fit.h"
#include "search/swarm.h"

namespace nonneg {

enum class Start { given, random, nndsvd, kmeans, shifted_svd, ica, genetic };

// For the starts that have any.
struct StartSettings {
  KMeans kmeans;
  Genetic genetic{};
};

// The penalties' strengths, which mean the same on any data.
struct Strengths {
  std::optional<double> ridge;  // or the default
  BySide<double> l1 = {0, 0};
  double l2 = 0;
};

// The default ridge for a basis of any sign, from the SVD's relative error.
inline double semi_ridge(double svd_error) { return std::max(0.01 * svd_error, 1e-6); }

// Constants that an earlier fit derived from the data, in scaled units.
struct Derived {
  BySide<double> l1_scale = {0, 0};  // 0 if there is none
  std::optional<double> smoothing;
};

struct Outcome;

struct Order {
  Problem problem;  // all but its penalty, and its loss's smoothing
  Index rank = 0;
  Index runs = 1;
  Start start = Start::nndsvd;
  StartSettings start_settings;
  std::optional<Swarm> swarm;  // whose particles the runs are; otherwise they are independent
  Factors given;               // either may be empty
  Factor<double> known;        // the problem's fixed components, of length 1
  Strengths strengths;
  Derived derived;
  Random random{0};
  std::function<void(Outcome)> save;  // writes a checkpoint, on the main thread; or empty
};

struct Outcome {
  Fit best;
  Vector objectives;  // of each run; NaN if it failed
  double ridge;
  BySide<double> l1_scale;
  std::optional<double> svd_error;
  bool svd_exact;
};

// Prepares each order on this thread, which must be the main one, and then spreads all their runs
// over the workers.
std::vector<Outcome> fit_all(std::vector<Order> orders, const Workers& workers);

}  // namespace nonneg
