// Included once for each instruction set, inside its namespace and after its kVectorBytes.
#pragma once

#include "kernels/cell_loops.h"
#include "kernels/dense_loops.h"
#include "kernels/gather_loops.h"
#include "kernels/layout_loops.h"
#include "kernels/scan_loops.h"
#include "kernels/solve_loops.h"

template <class T>
void set_block_loops(Kernels<T>& loops) {
  loops.contract = contract<T>;
  loops.expand = expand<T>;
  loops.inner = inner<T>;
  loops.pairs = pairs<T>;
  loops.convert = convert<T>;
  loops.pack = pack<T>;
  loops.transpose = transpose<double, T>;
  loops.sweep = sweep<T>;
  loops.sweep_each = sweep_each<T>;
  loops.value = value<T>;
  loops.change_each = change_each<T>;
  loops.solve_each = solve_each<T>;
  loops.largest = largest<T>;
  loops.extrapolate = extrapolate<T>;
  loops.extrapolate_positive = extrapolate_positive<T>;
  loops.cells = cells<T>;
  loops.ratio_step = ratio_step<T>;
  loops.clipped_slopes = clipped_slopes<T>;
  loops.reflect = reflect<T>;
}

template <class T>
Kernels<T> table() {
  Kernels<T> loops;
  set_block_loops(loops);
  loops.to_rows = to_rows<T>;
  loops.to_block = to_block<T>;
  loops.gather_sum = gather_sum<T>;
  loops.gather_gram = gather_gram<T>;
  loops.gather_dot = gather_dot<T>;
  loops.gather_times = gather_times<T>;
  loops.scatter_times = scatter_times<T>;
  return loops;
}
