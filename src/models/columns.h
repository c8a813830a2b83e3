// The unit of work: a pass over columns that own their h. They are told w, the half step, and
// whether to accept it; they answer with sums the size of w. Nothing else travels in an iteration,
// so the columns may lie anywhere.
#pragma once

#include "models/problem.h"

namespace nonneg {

struct PassResult {
  Moments moments;   // of the trial h
  double votes = 0;  // the total of the columns' loss slots; see Request::split

  static PassResult zero(Index rank) { return {{Matrix(rank, rank), Vector(rank)}}; }
  void operator+=(const PassResult& other) {
    moments += other.moments;
    votes += other.votes;
  }
};

template <class T>
class Columns {
 public:
  virtual ~Columns() = default;

  // Improves and extrapolates h, as a trial. `next` is what row_sums() will be asked for.
  virtual PassResult pass(const Factor<T>& w, const HalfStep& half, const Request& next) = 0;
  // The step for the rows of that w given the trial h, and its sums.
  virtual std::unique_ptr<Step<T>> row_step(const HalfStep& half) = 0;
  virtual void row_sums(const Factor<T>& w, const Request& request, const Visitor<T>& visit) = 0;
  // From each residual, at the trial h.
  virtual double loss(const Factor<T>& w, const Loss& loss) = 0;

  virtual void accept() = 0;
  virtual void reject() = 0;

  // A copy of the kept h; or that h itself, as the last call.
  virtual Factor<T> kept() = 0;
  virtual Factor<T> release() = 0;
};

template <class T>
std::unique_ptr<Columns<T>> make_columns(const Problem& problem, Factor<T> h,
                                         const Workers& workers);

}  // namespace nonneg
