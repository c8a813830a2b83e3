// The few vector loops that hold nearly all the arithmetic. Each is written once, in *_loops.h,
// and compiled for each instruction set; kernels<T>() gives the best that this processor runs.
//
// Two layouts recur. A *block* holds kLanes items side by side, as [component][lane], so that the
// same work on each item is pure vector code. *Rows* hold one item after another, as
// [item][component] padded to row_stride(), for sparse data to gather from.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "core/matrix.h"
#include "loss/loss.h"

namespace nonneg {

constexpr Index kLanes = 16;

// A symmetric matrix is packed by rows of its lower triangle.
constexpr Index pair_count(Index rank) { return rank * (rank + 1) / 2; }
constexpr Index pair_index(Index r, Index l) {
  return r >= l ? pair_count(r) + l : pair_count(l) + r;
}

template <class T>
constexpr Index row_stride(Index rank) {
  constexpr Index kWidest = 32 / sizeof(T);
  return ceil_div(rank, kWidest) * kWidest;
}

// Stored entries of one block's items: lane i has entries starts[i], ..., starts[i + 1] - 1, and
// entry e belongs to the row at rows + index[e] * stride.
template <class T>
struct Gather {
  const int* starts;
  const int* index;
  const T* rows;
  Index stride;
};

// Which values a sweep may give the components.
template <class T>
struct Limits {
  Index rank;
  Index first_free;  // the components before it are fixed
  bool any_sign;
  const T* l1;  // the objective has 2 * l1[r] * |h[r]|
};

// Cells go in as x (NaN where missing), weight (or null) and fitted. Each cell's coefficient in
// the two sums, and its loss, come out. Arrays are padded to a multiple of kLanes.
template <class T>
struct Cells {
  Index count;
  const T* x;
  const T* weight;
  const T* fitted;
  T* first;
  T* second;
  T* loss;
};

template <class T>
struct Kernels {
  // out[c][lane] += sum over t < depth of panel[t][lane] * factor(item t, component c).
  void (*contract)(const T* panel, Index depth, const T* factor, Index rank, T* out);
  // out[i][lane] += sum over c < rank of block[c][lane] * factor(item i, component c), for the
  // items of so many of the factor's blocks.
  void (*expand)(const T* block, Index rank, const T* factor, Index blocks, T* out);
  // out(r, l) += sum over items of a(item, r) * b(item, l); at least for r >= l if a is b.
  void (*inner)(const T* a, Index rank_a, const T* b, Index rank_b, Index blocks, double* out);
  // out[pair_index(r, l)][lane] = block[r][lane] * block[l][lane].
  void (*pairs)(const T* block, Index rank, T* out);
  // out = in * scale.
  void (*convert)(const double* in, Index count, double scale, T* out);
  // out[t][lane] = in[t * stride + lane] * scale.
  void (*pack)(const double* in, Index stride, Index lanes, Index count, double scale, T* out);
  // out[c][r] = in[r][c], for `rows` x `cols` values, times a scale.
  void (*transpose)(const double* in, Index in_stride, Index rows, Index cols, double scale, T* out,
                    Index out_stride);
  void (*to_rows)(const T* block, Index rank, T* rows);
  void (*to_block)(const T* rows, Index rank, T* block);

  // out[lane][.] += sum over the lane's entries of value[e] * row[.].
  void (*gather_sum)(const Gather<T>& entries, const T* value, T* out);
  // out[lane][r][l] += sum of value[e] * row[r] * row[l], at least for l <= r; [r] is padded too.
  void (*gather_gram)(const Gather<T>& entries, const T* value, Index rank, T* out);
  // out[e] = row . own[lane][.]; writes up to 3 values past the last entry.
  void (*gather_dot)(const Gather<T>& entries, const T* own, T* out);
  // out[e][.] = a[index_a[e]][.] * b[index_b[e]][.].
  void (*gather_times)(const T* a, const int* index_a, const T* b, const int* index_b, Index count,
                       Index stride, T* out);
  // out[index_out[e]][.] += a[index_a[e]][.] * b[index_b[e]][.].
  void (*scatter_times)(const T* a, const int* index_a, const T* b, const int* index_b, Index count,
                        Index stride, T* out, const int* index_out);

  // Coordinate descent on h'Gh - 2b'h for a block. The shared G comes as the inverses of its
  // diagonal (0 for 0), and as pulls[l * rank + r] = -G(r, l) * inverse[r].
  void (*sweep)(const T* pulls, const T* inverse, const Limits<T>& limits, Index sweeps, const T* b,
                T* h);
  // The same with a packed G for each lane.
  void (*sweep_each)(const T* grams, const Limits<T>& limits, Index sweeps, const T* b, T* h);
  // h'Gh - 2b'h, summed over the lanes.
  double (*value)(const T* gram, Index rank, const T* b, const T* h);
  // How much that value changes from `from` to `to`, with a packed G for each lane.
  void (*change_each)(const T* grams, Index rank, const T* b, const T* from, const T* to, T* out);
  // Overwrites b with the solution of G z = b in the first `lanes` lanes, and G with its factors.
  // An unknown that depends on earlier ones is 0.
  void (*solve_each)(T* grams, Index rank, Index lanes, T* b);
  // Each lane's largest value, and the first component that has it.
  void (*largest)(const T* block, Index rank, T* values, T* positions);
  // out = max(lowest, to + step * (to - from)).
  void (*extrapolate)(const T* from, const T* to, Index count, T step, T lowest, T* out);
  // The same for a block, but a falling value only tends to 0, as multiplicative steps need.
  void (*extrapolate_positive)(const T* from, const T* to, Index rank, T step, T* out);

  // With `kl_linear` false, the y of x log(x / y) - x + y is left to the caller.
  void (*cells)(const Request& request, bool kl_linear, const Cells<T>& cells);
  // h *= (first / second)^power, and stays positive unless that ratio is 0.
  void (*ratio_step)(const T* first, const T* second, Index count, T power, T* h);
  // out[t][lane] = weight * clip((fitted - x) / (lambda * widths[t]), -1, 1), over a panel.
  void (*clipped_slopes)(const T* fitted, const T* x, const T* weight, const T* widths, T lambda,
                         Index depth, T* out);

  // One column of a step of Householder's reduction: a -= v * w[0] + w * v[0], y += a * u[0].
  // Returns a . u.
  T (*reflect)(T* a, Index count, const T* v, const T* w, const T* u, T* y);
};

// Of the observed cells among some values. The sums are weighted.
struct Totals {
  double observed = 0;
  double nonzero = 0;
  double sum = 0;
  double negative_squares = 0;
  double lowest = 0;
  double highest = 0;
  double least_positive = std::numeric_limits<double>::infinity();
  bool fits_single = true;  // no entry has more digits than a float

  void operator+=(const Totals& other);
};

struct InstructionSet {
  std::string name;
  Kernels<float> single;
  Kernels<double> full;
  // Of x * scale; `weights` may be null.
  Totals (*totals)(const double* x, const double* weights, Index count, double scale);
};

// Those that this processor runs, the best first.
const std::vector<InstructionSet>& instruction_sets();

// For tests and benchmarks. Not while anything runs.
void use_instruction_set(Index position);

const InstructionSet& instruction_set();

template <class T>
const Kernels<T>& kernels();

}  // namespace nonneg
