// Half an iteration, as plain data: all that a block of columns must be told to do its part.
#pragma once

#include "data/data.h"
#include "solver/step.h"

namespace nonneg {

struct Solver {
  enum class Kind { cd, mu, em, ogm, pg, anls };
  enum class Rule { armijo, golden, parabola, fixed };

  Kind kind = Kind::cd;
  Index inner_steps = 0;     // of ogm and pg
  Rule rule = Rule::armijo;  // for the length of pg's steps
  double step_size = 1;      // its first or fixed length, times a bound on the curvature

  // The papers' solvers run as published: in double precision, and without extrapolation.
  bool is_published() const { return kind != Kind::cd; }
  // Whether it keeps a zero at zero.
  bool is_multiplicative(const Loss& loss) const {
    return kind == Kind::mu || loss.family == Loss::Family::beta;
  }
};

struct HalfStep {
  Side side;
  Solver solver;
  Request request;  // its `with_loss` is set if the step needs that for its value
  bool with_value;
  bool signed_basis;
  Terms terms;
  Matrix gram;  // of the other factor
  double work;  // of one component in an item's product, in dense cells
  double extrapolation;
};

// The sums that a solver needs.
Request request_for(const Solver& solver, const Loss& loss, bool complete, bool with_value);

// The one place where solvers are wired in. The step may refer to `half`.
template <class T>
std::unique_ptr<Step<T>> make_step(const HalfStep& half);

// What is at hand where the data lies.
template <class T>
struct Access {
  const Data& data;
  const Factor<T>& other;
  const Workers& workers;
};

// Also offers the solvers that read the cells themselves, because no one set of sums serves them.
template <class T>
std::unique_ptr<Step<T>> make_step(const HalfStep& half, const Access<T>& access);

// Goes on from `from` past `to`, for one block, as far as the constraints allow.
template <class T>
void extrapolate(const HalfStep& half, const T* from, const T* to, T* out);

// Each solver's step, from its own file.

template <class T>
std::unique_ptr<Step<T>> ratio_step(const Loss& loss, const Terms& terms, bool with_value);

template <class T>
std::unique_ptr<Step<T>> multiplicative_step(const HalfStep& half);

std::unique_ptr<Step<double>> ogm_step(const HalfStep& half, const Access<double>& access);

}  // namespace nonneg
