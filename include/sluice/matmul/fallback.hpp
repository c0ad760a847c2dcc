// The matrix product through Thrust: on the GPU a task for each element, on the CPU one for each run of tiles.
#pragma once

#include <sluice/detail/pack.hpp>
#include <sluice/fallback/parallel_for.hpp>
#include <sluice/matmul/product.hpp>
#include <sluice/matmul/schedule.hpp>

#if !SLUICE_COMPILES_FOR_GPU
#include <sluice/matmul/cpu_tile.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

#if SLUICE_COMPILES_FOR_GPU

template <class A, class B, class Algebra>
SLUICE_DEVICE auto sum_at(const product<A, B>& p, const Algebra& algebra, index_t matrix, cell at) {
  return inner_product(
      algebra, p.depth(), [&](index_t k) { return *p.a.address(matrix, at.row, k); },
      [&](index_t k) { return *p.b.address(matrix, at.col, k); });
}

template <class A, class B, class Algebra, class Output> struct product_task {
  product<A, B> p;
  Algebra algebra;
  Output output;
  divider cols;
  divider rows;

  SLUICE_DEVICE void operator()(index_t task) const {
    const cell at = cols.split(task);
    const cell stacked = rows.split(at.row);
    output.put(stacked.row, at, sum_at(p, algebra, stacked.row, {stacked.col, at.col}));
  }
};

template <class A, class B, class Algebra, class Fold> struct product_fold_task {
  product<A, B> p;
  Algebra algebra;
  Fold fold;
  divider rows;
  even_parts runs;
  typename Fold::state* states;

  SLUICE_DEVICE void operator()(index_t task) const {
    const cell run_and_row = rows.split(task);
    cell at{run_and_row.col, runs.start(run_and_row.row)};
    auto total = fold.lift(at, sum_at(p, algebra, 0, at));
    SLUICE_DO_NOT_UNROLL
    while (++at.col < runs.start(run_and_row.row + 1)) {
      replace(total, fold.reducer(total, fold.lift(at, sum_at(p, algebra, 0, at))));
    }
    replace(states[task], total);
  }
};

template <class A, class B, class Algebra, class Output>
void run_matmul(by_thrust by, const product<A, B>& p, const Algebra& algebra, const Output& output) {
  trace(by.running, p.size(), by.reason);
  parallel_for(
      by, p.size(),
      product_task<A, B, Algebra, Output>{p, algebra, output, divider(p.extent().cols), divider(p.extent().rows)});
}

template <class A, class B, class Algebra, class Fold>
auto run_matmul_fold(by_thrust by, const product<A, B>& p, const Algebra& algebra, const Fold& fold) {
  using state = typename Fold::state;
  const auto [rows, cols] = p.extent();
  const index_t runs = ceil_div(cols, task_length::fold);
  auto states = buffer<state>::scratch(by.running, runs * rows);
  trace(by.running, p.size(), by.reason);
  parallel_for(by, runs * rows,
               product_fold_task<A, B, Algebra, Fold>{p, algebra, fold, divider(rows), even_parts(cols, 1, runs),
                                                      states.data()});
  return folded_runs<state>{std::move(states), runs};
}

#else

inline tiling cpu_tiling(const call& running) { return {cpu_tile.rows, cpu_tile.cols, 1, running.multiprocessors()}; }

/// Calls `take(item, at, sums, count)` for each row of each tile. Within a run, the tiles come from left to right.
template <class A, class B, class Algebra, class Take>
void for_each_tile_row(by_thrust by, const product<A, B>& p, const Algebra& algebra, cuts cut, const Take& take) {
  trace(by.running, p.size(), by.reason);
  const tile_schedule schedule(p, cpu_tiling(by.running), cut);
  parallel_for(by, schedule.count(), [=](index_t number) {
    const work_item item = schedule[number];
    const index_t rows = std::min(cpu_tile.rows, p.extent().rows - item.row);
    const index_t stride = std::min(cpu_tile.cols, round_up(p.extent().cols, 16));
    host_array<typename Algebra::value_type> sums(static_cast<std::size_t>(round_up(rows, 12) * stride));
    for (index_t col = item.first_col; col < item.last_col; col += cpu_tile.cols) {
      const index_t cols = std::min(cpu_tile.cols, item.last_col - col);
      std::uninitialized_fill(sums.begin(), sums.end(), algebra.zero());
      sum_tile(p, algebra, {item.matrix, {item.row, col}, {rows, cols}, sums.data(), stride});
      for (index_t row = 0; row < rows; ++row) {
        take(item, cell{item.row + row, col}, sums.data() + (row * stride), cols);
      }
    }
  });
}

template <class A, class B, class Algebra, class Output>
void run_matmul(by_thrust by, const product<A, B>& p, const Algebra& algebra, const Output& output) {
  const index_t rows = p.extent().rows;
  for_each_tile_row(by, p, algebra, {},
                    [output, rows](const work_item& item, cell at, const auto* sums, index_t count) {
                      at.row += item.matrix * rows;
                      for (index_t j = 0; j < count; ++j) {
                        output.put(item.matrix, at + j, sums[j]);
                      }
                    });
}

template <class A, class B, class Algebra, class Fold>
auto run_matmul_fold(by_thrust by, const product<A, B>& p, const Algebra& algebra, const Fold& fold) {
  using state = typename Fold::state;
  const index_t rows = p.extent().rows;
  const index_t runs = runs_for(p.extent(), cpu_tiling(by.running));
  auto states = buffer<state>::scratch(by.running, runs * rows);
  const auto take = [fold, rows, all = states.data()](const work_item& item, cell at, const auto* sums, index_t count) {
    const auto lifted = [&](index_t j) { return fold.lift(at + j, sums[j]); };
    state part = lifted(0);
    for (index_t j = 1; j < count; ++j) {
      replace(part, fold.reducer(part, lifted(j)));
    }
    state* total = all + (item.run * rows) + at.row;
    std::construct_at(total, at.col == item.first_col ? part : fold.reducer(*total, part));
  };
  for_each_tile_row(by, p, algebra, {.head = {.runs = runs}}, take);
  return folded_runs<state>{std::move(states), runs};
}

#endif

} // namespace SLUICE_LAUNCH_NAMESPACE
