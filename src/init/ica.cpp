// The positive parts of the independent components of the columns, by FastICA (Hyvarinen, 1999) on
// the leading singular vectors. With z those vectors, centred and whitened, each direction becomes
//   mean(z tanh(u'z)) - mean(1 - tanh(u'z)^2) u,
// and is made orthogonal to the earlier ones. They begin as the axes, so no randomness is needed.
#include "init/starts.h"
#include "linalg/elementwise.h"
#include "linalg/inverse.h"

namespace nonneg {
namespace {

// Makes the components orthonormal, in their order.
Factor<double> orthonormal(const Factor<double>& a, const Workers& workers) {
  return multiply(a, whitening(inner(a, a, workers), 1e-14), workers);
}

Matrix independent_directions(const Factor<double>& z, const Workers& workers) {
  constexpr int kMostTurns = 100;
  const Index rank = z.rank();
  const auto count = static_cast<double>(z.size());
  Matrix directions(rank, rank);
  for (Index r = 0; r < rank; ++r) directions(r, r) = 1;
  for (int turn = 0; turn < kMostTurns; ++turn) {
    Factor<double> g = multiply(z, directions, workers);
    for_blocks(workers, g.blocks(), 100 * static_cast<double>(g.block_size()),
               [&](Index begin, Index end) {
                 std::transform(g.block(begin), g.block(end), g.block(begin),
                                [](double value) { return std::tanh(value); });
               });
    const Matrix squares = inner(g, g, workers);
    Factor<double> next(inner(z, g, workers));
    for (Index r = 0; r < rank; ++r) {
      for (Index l = 0; l < rank; ++l) next(l, r) -= (count - squares(r, r)) * directions(l, r);
    }
    next = orthonormal(next, workers);
    const Matrix cosines = inner(next, Factor<double>(directions), workers);
    directions = next.to_matrix();
    bool still = true;
    for (Index r = 0; r < rank; ++r)
      still &= cosines(r, r) == 0 || std::abs(cosines(r, r)) > 0.9999;
    if (still) break;
  }
  return directions;
}

}  // namespace

Factors ica_start(const Spectrum& spectrum, Index rank, const Workers& workers) {
  const Factor<double> vectors = spectrum.vectors.columns.leading(rank);
  const auto count = static_cast<double>(vectors.size());
  Vector means(rank);
  Factor<double> z = vectors.copy();
  z.transform([&](double value, Index r) {
    means[r] += value / count;
    return value;
  });
  z.transform([&](double value, Index r) { return value - means[r]; });
  // Centring may all but remove a vector, whose rounding errors must not pass for a source.
  Matrix gram = inner(z, z, workers);
  for (Index r = 0; r < rank; ++r) gram(r, r) += 1e-10;
  for (double& entry : gram) entry /= count;
  const Matrix white = whitening(gram, 0);
  const Matrix directions = independent_directions(multiply(z, white, workers), workers);

  // The sources keep their means, and each turns its larger part up.
  Factor<double> h = multiply(multiply(vectors, white, workers), directions, workers);
  make_unit(h);
  Vector balance(rank);
  h.transform([&](double value, Index r) {
    balance[r] += value * std::abs(value);
    return value;
  });
  h.transform(
      [&](double value, Index r) { return std::max(balance[r] < 0 ? -value : value, 0.0); });
  return {{}, std::move(h)};
}

}  // namespace nonneg
