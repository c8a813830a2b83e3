#pragma once

namespace nonneg {

// The distance d(x, y) between an entry x and its fitted value y.
struct Loss {
  enum class Family {
    squares,  // (x - y)^2
    beta,     // the beta-divergence, with beta = power
    lp,       // ((x - y)^2 + smoothing^2)^(power / 2)
  };

  Family family = Family::squares;
  double power = 2;  // also the degree: d(c x, c y) = c^power d(x, y)
  double smoothing = 0;

  bool is_squares() const { return family == Family::squares; }
  bool is_kl() const { return family == Family::beta && power == 1; }
};

// What a step needs from the data for each item, where z is a row of the other factor and the
// sums run over the item's cells.
enum class Sums {
  product,    // first = sum of weight x z
  quadratic,  // first = b, second = G, where h'Gh - 2b'h models the loss around the current h
  ratio,      // first, second = the negative and positive parts of a beta-divergence's gradient
  none,
};

struct Request {
  Sums sums = Sums::product;
  Loss loss;
  bool with_loss = false;  // also each item's loss at its current values
  // Under Lp, if above 0: in place of its loss, by how much the weight of an item's residuals that
  // are smaller than this exceeds that of the others. That locates their median.
  double split = 0;
  // For the EM of PLSI, which updates both factors from the same fitted values.
  bool simultaneous = false;

  bool needs_fitted() const { return with_loss || !loss.is_squares(); }
};

}  // namespace nonneg
