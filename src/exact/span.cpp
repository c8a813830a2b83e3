// A QR decomposition with column pivoting, in blocks, which stops once only rounding error is left:
// its cost grows with the rank, where an SVD's grows with the shorter side. Singular values are
// computed only if the pivots leave the rank in doubt, and then from a rank-sized core.

#include "exact/span.h"

#include <atomic>
#include <utility>

#include "exact/updated_qr.h"
#include "exact/vectors.h"
#include "linalg/products.h"

namespace nonneg::exact {
namespace {

constexpr Index kBlock = 32;

struct PivotedQr {
  Span span;
  std::vector<Index> pivots;  // these columns of h form an upper triangle
};

// Columns as the kernels' items, from which parts are taken in place.
class Residual {
 public:
  Residual(const Matrix& x, const Workers& workers)
      : columns_(x.cols(), x.rows()), lengths_(x.cols()) {
    for_blocks(workers, columns_.blocks(), static_cast<double>(4 * columns_.block_size()),
               [&](Index begin, Index end) {
                 for (Index b = begin; b < end; ++b) {
                   kernels<double>().transpose(x.column(b * kLanes), x.rows(), columns_.lanes(b),
                                               x.rows(), 1, columns_.block(b), kLanes);
                   measure(b);
                 }
               });
  }

  const Vector& lengths() const { return lengths_; }
  double longest() const { return largest_modulus(lengths_.data(), length(lengths_)); }

  Vector column(Index j) const {
    Vector result(columns_.rank());
    for (Index i = 0; i < length(result); ++i) result[i] = columns_(j, i);
    return result;
  }

  // Takes away the part in the span of the orthonormal `basis`, and returns its coordinates.
  Matrix deflate(const Matrix& basis, const Workers& workers) {
    const Factor<double> coordinates = multiply(columns_, basis, workers);
    Matrix negated = basis.transposed();
    for (double& entry : negated) entry = -entry;
    const Factor<double> mix(negated);
    const auto block_cost = static_cast<double>(basis.size() * kLanes);
    for_blocks(workers, columns_.blocks(), block_cost, [&](Index begin, Index end) {
      for (Index b = begin; b < end; ++b) {
        kernels<double>().contract(coordinates.block(b), basis.cols(), mix.block(0), basis.rows(),
                                   columns_.block(b));
        measure(b);
      }
    });
    return coordinates.to_matrix().transposed();
  }

 private:
  void measure(Index b) {
    double squares[kLanes] = {};
    for (const double* row = columns_.block(b); row != columns_.block(b + 1); row += kLanes) {
      for (Index lane = 0; lane < kLanes; ++lane) squares[lane] += row[lane] * row[lane];
    }
    for (Index lane = 0; lane < columns_.lanes(b); ++lane) {
      lengths_[b * kLanes + lane] = std::sqrt(squares[lane]);
    }
  }

  Factor<double> columns_;
  Vector lengths_;
};

// Orthonormal vectors for up to `wanted` of the longest columns: those that, once the others are
// taken out, are nearly as good pivots as the first. Their positions are added to `pivots`.
Matrix next_block(const Residual& residual, Index wanted, const std::vector<Matrix>& earlier,
                  std::vector<Index>& pivots, const Workers& workers) {
  const std::vector<Index> candidates = positions_of_largest(residual.lengths(), wanted);
  std::vector<Vector> columns(wanted);
  for (Index k = 0; k < wanted; ++k) columns[k] = residual.column(candidates[k]);
  const Index rows = length(columns.front());
  // A short residual is no longer orthogonal, for its length, to what was taken from it.
  Residual cleaned(bind_columns(columns, rows), workers);
  for (const Matrix& block : earlier) cleaned.deflate(block, workers);

  const double shortest = 0.1 * residual.longest();
  UpdatedQr qr(rows);
  for (Index k = 0; k < wanted; ++k) {
    workers.watch().poll();
    UpdatedQr::Split split = qr.split(cleaned.column(k).data());
    if (split.distance <= shortest) continue;
    qr.append(std::move(split));
    pivots.push_back(candidates[k]);
  }
  return bind_columns(qr.q(), rows);
}

// Stops when what is left is well under `rounding` times the largest singular value.
PivotedQr pivoted_qr(const Matrix& x, double rounding, const Workers& workers) {
  const Index most = std::min(x.rows(), x.cols());
  Residual residual(x, workers);
  std::vector<Index> pivots;
  std::vector<Matrix> blocks;
  std::vector<Matrix> coordinates;
  double largest = 0;  // a lower bound on the largest singular value
  while (length(pivots) < most && norm(residual.lengths()) > 0.25 * rounding * largest) {
    Matrix block =
        next_block(residual, std::min(kBlock, most - length(pivots)), blocks, pivots, workers);
    if (block.empty()) break;  // even the longest residual is rounding error within the span
    const Matrix& part = coordinates.emplace_back(residual.deflate(block, workers));
    largest = std::max(largest, norm(part.data(), part.size()) / std::sqrt(part.rows()));
    blocks.push_back(std::move(block));
  }

  Factorization factors{Matrix(x.rows(), length(pivots)), Matrix(length(pivots), x.cols())};
  for (Index b = 0, first = 0; b < length(blocks); first += blocks[b++].cols()) {
    std::copy(blocks[b].begin(), blocks[b].end(), factors.w.column(first));
    for (Index j = 0; j < x.cols(); ++j) {
      std::copy_n(coordinates[b].column(j), blocks[b].cols(), factors.h.column(j) + first);
    }
  }
  return {{std::move(factors), residual.longest()}, std::move(pivots)};
}

// A lower bound on the least singular value of h: 1 / |T^-1|, for the triangle T of its pivots.
double least_singular_bound(const PivotedQr& qr, const Workers& workers) {
  const Matrix& h = qr.span.factors.h;
  Vector lengths(h.rows());
  workers.for_work(std::pow(h.rows(), 3) / 3).for_each(h.rows(), [&](Index j) {
    Vector column(j + 1);
    column[j] = 1;
    for (Index k = j; k >= 0; --k) {
      column[k] /= h(k, qr.pivots[k]);
      add_multiple(column.data(), -column[k], h.column(qr.pivots[k]), k);
    }
    lengths[j] = norm(column);
  });
  return 1 / norm(lengths);
}

// Rotates a and b until they are orthogonal. False if they were.
bool make_orthogonal(double* a, double* b, double& a_square, double& b_square, Index count) {
  const double inner = dot(a, b, count);
  const double tolerance = kEpsilon * std::sqrt(static_cast<double>(count)) * 2;
  if (std::fabs(inner) <= tolerance * std::sqrt(a_square * b_square)) return false;
  const double cotangent = (a_square - b_square) / (2 * inner);
  const double tangent =
      std::copysign(1, cotangent) / (std::fabs(cotangent) + std::hypot(1, cotangent));
  const double cosine = 1 / std::hypot(1, tangent);
  rotate(a, b, cosine, cosine * tangent, count);
  a_square = std::max(0.0, a_square + tangent * inner);
  b_square = std::max(0.0, b_square - tangent * inner);
  return true;
}

// One-sided Jacobi: the columns become the left singular vectors times their values. Unlike
// LAPACK's routines it can be interrupted, and after two QR decompositions it needs few sweeps.
void rotate_to_singular_vectors(Matrix& x, const Workers& workers) {
  constexpr int kMostSweeps = 60;
  const Index groups = ceil_div(x.cols(), kBlock);
  const Workers team = workers.for_work(static_cast<double>(x.size() * kBlock));
  std::atomic<bool> rotated{true};
  for (int sweep = 0; sweep < kMostSweeps && rotated.exchange(false); ++sweep) {
    Vector squares = column_lengths(x);
    for (double& square : squares) square *= square;
    // Pairs of groups with the same sum share no column.
    for (Index sum = 0; sum <= 2 * (groups - 1); ++sum) {
      team.for_each(sum / 2 + 1, [&](Index group) {
        const Index end = std::min(x.cols(), (sum - group + 1) * kBlock);
        for (Index a = group * kBlock; a < (group + 1) * kBlock; ++a) {
          for (Index b = std::max(a + 1, (sum - group) * kBlock); b < end; ++b) {
            if (make_orthogonal(x.column(a), x.column(b), squares[a], squares[b], x.rows())) {
              rotated = true;
            }
          }
        }
      });
    }
  }
}

// Drops the directions whose singular values are at most `tol` times the largest.
void truncate(Span& span, double tol, double rounding, const Workers& workers) {
  Factorization& factors = span.factors;
  Matrix core = pivoted_qr(factors.h.transposed(), rounding, workers).span.factors.h.transposed();
  rotate_to_singular_vectors(core, workers);
  const Vector values = column_lengths(core);
  std::vector<Index> kept = positions_of_largest(values, length(values));
  while (kept.size() > 1 && values[kept.back()] <= tol * values[kept.front()]) kept.pop_back();
  if (length(kept) == span.rank()) return;

  Matrix directions = select_columns(core, kept);
  for (Index k = 0; k < directions.cols(); ++k) normalise(directions.column(k), directions.rows());
  Residual lost(factors.h, workers);
  factors.h = lost.deflate(directions, workers);
  factors.w = multiply(Factor<double>(factors.w), directions, workers).to_matrix();
  span.discarded += lost.longest();
}

}  // namespace

double rounding_level(const Matrix& x) {
  // The usual max(n, p) eps is too tight for a small matrix that was itself computed.
  return kEpsilon * static_cast<double>(std::max<Index>({x.rows(), x.cols(), 64}));
}

Span find_span(const Matrix& x, double tol, const Workers& workers) {
  const double rounding = rounding_level(x);
  tol = std::max(tol, rounding);
  PivotedQr qr = pivoted_qr(x, rounding, workers);
  const bool certain = least_singular_bound(qr, workers) > tol * norm(x.data(), x.size());
  if (!certain) truncate(qr.span, tol, rounding, workers);
  return std::move(qr.span);
}

}  // namespace nonneg::exact
