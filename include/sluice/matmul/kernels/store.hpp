// The consumer that stores a product.
//
// A consumer has a host half, which cuts the work and launches what must follow it, and a `sink` for the kernel:
//
//   stores                             Whether it takes each element by itself, and so needs no whole rows.
//   carry<Fragment>                    What a thread keeps from one tile of a run to the next.
//   take(carry, sums, item, first)     Takes a tile. `first` is the thread's first cell. Every lane calls it.
//   end(carry, item, row)              Ends a run.
#pragma once

#include <sluice/kernels/wide_access.hpp>
#include <sluice/matmul/kernels/plan.hpp>
#include <sluice/matmul/kernels/split_depth.hpp>
#include <sluice/matmul/output.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Acc, class Output> struct store_sink {
  using C = typename Output::value_type;
  static constexpr bool stores = true;
  static constexpr bool into_memory = Output::into_memory;
  template <class Fragment> struct carry {};

  Output output;
  split_sums<Acc> parts;
  shape extent;

  template <class Fragment>
  SLUICE_DEVICE void take(carry<Fragment>& /*none*/, const Fragment& sums, const work_item& item, cell first) const {
    const room left(extent, first);
    first.row += item.matrix * extent.rows;
    if (item.split >= 0) {
      parts.store(sums, item.split, first, left);
    } else if (is_whole<Fragment>(left) && output.takes_runs_of(stored_run<Fragment>)) {
      store_all(sums, item.matrix, first);
    } else {
      store_edge(sums, item.matrix, first, left);
    }
  }

  template <class Fragment>
  SLUICE_DEVICE void end(const carry<Fragment>& /*none*/, const work_item& /*item*/, index_t /*row*/) const {}

private:
  /// The tensor cores leave a row's 8 columns with four lanes. Of narrow elements those are half a sector, or less.
  template <class Fragment>
  static constexpr bool trades = Fragment::run == 2 && Fragment::lanes == 4 && Fragment::lane_step == 1 &&
                                 Fragment::cols % 4 == 0 && sizeof(C) < 4;
  template <class Fragment> static constexpr int stored_run = trades<Fragment> ? 4 : Fragment::run;

  template <class Fragment> SLUICE_DEVICE static bool is_whole(room left) {
    if constexpr (trades<Fragment>) {
      return simt::ballot(!Fragment::all_real(left)) == 0;
    } else {
      return Fragment::all_real(left);
    }
  }

  /// The thread's sums in row `r`, from its column `c` on. Where two lanes trade, the even one gets both of their first
  /// runs, and the odd one both of their second.
  template <class Fragment> SLUICE_DEVICE static auto run_at(const Fragment& sums, int r, int c) {
    pack<Acc, stored_run<Fragment>> run;
    SLUICE_UNROLL
    for (int k = 0; k < Fragment::run; ++k) {
      if constexpr (trades<Fragment>) {
        const bool odd = Fragment::turn() % 2 == 1;
        const Acc first = sums(r, c + k);
        const Acc second = sums(r, c + 2 + k);
        const Acc traded = from_lane(Acc{odd ? first : second}, lane_index() ^ 1);
        run.set(k, Acc{odd ? traded : first});
        run.set(2 + k, Acc{odd ? second : traded});
      } else {
        run.set(k, sums(r, c + k));
      }
    }
    return run;
  }

  template <class Fragment> SLUICE_DEVICE void store_all(const Fragment& sums, index_t matrix, cell first) const {
    constexpr int run = stored_run<Fragment>;
    if constexpr (trades<Fragment>) {
      first.col += Fragment::turn() % 2 * (Fragment::col_offset(2) - 2);
    }
    SLUICE_UNROLL
    for (int r = 0; r < Fragment::rows; ++r) {
      pack<Acc, run> runs[Fragment::cols / run];
      SLUICE_UNROLL
      for (int c = 0; c < Fragment::cols; c += run) {
        runs[c / run] = run_at(sums, r, c);
      }
      output.template put_runs<Fragment::cols / run>([&](int i) { return Fragment::cell_of(first, r, i * run); },
                                                     [&](int i) { return runs[i]; }, matrix);
    }
  }

  template <class Fragment>
  SLUICE_DEVICE void store_edge(const Fragment& sums, index_t matrix, cell first, room left) const {
    sums.visit_edge(left.cols, [&](int r, int c, const slot<Acc>* run) {
      SLUICE_UNROLL
      for (int k = 0; k < Fragment::run; ++k) {
        if (Fragment::is_real(left, r, c + k)) {
          output.put(matrix, Fragment::cell_of(first, r, c) + k, run[k].value);
        }
      }
    });
  }
};

template <class Sink> inline constexpr bool has_epilogue = false;
template <class Acc, class Output> inline constexpr bool has_epilogue<store_sink<Acc, Output>> = Output::has_epilogue;

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Algebra, class Output> struct storing {
  using Acc = typename Algebra::value_type;
  using sink = store_sink<Acc, Output>;

  Algebra algebra;
  Output output;

  template <class Product> static product_plan plan(const Product& p, kernel_costs kernel) {
    if constexpr (Output::has_epilogue) {
      kernel.col_clocks = plan_tuning::clocks_per_epilogue_col;
    }
    return planner(p, sizeof(Acc), kernel).best();
  }

  /// `launch_tiles(sink)` launches the kernel.
  template <class Product, class Launch>
  void run(const call& running, const Product& p, cuts cut, Launch launch_tiles) const {
    const shape split{p.batches * p.extent().rows, cut.tail.splits > 1 ? p.extent().cols - cut.tail_col : 0};
    const index_t stride = round_up(split.cols, 4);
    const auto storage = buffer<Acc>::scratch(running, cut.tail.splits * split.rows * stride);
    const split_sums<Acc> parts{storage.data(), cut.tail.splits, split.rows, cut.tail_col, stride};
    launch_tiles(sink{output, parts, p.extent()});
    if (split.cols > 0) {
      using kernel = add_splits_kernel<Algebra, Output>;
      launch(running, count_of(split), ceil_div(count_of(split), kernel::threads),
             kernel{{}, algebra, output, parts, divider(split.cols), divider(p.extent().rows)});
    }
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
