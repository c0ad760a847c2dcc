// The product of any types in any algebra, on any GPU. docs/matmul-kernel.md walks through it.
#pragma once

#include <sluice/matmul/kernels/store.hpp>

namespace SLUICE_NAMESPACE::detail {

/// One step's worth of an operand in shared memory, as `[k][line]` whatever its layout in global memory.
template <class Factor, int Lines, int Depth, int Run> struct operand_tile {
  /// The padding spreads a thread's stores down a column over the banks, and keeps rows aligned for wide loads.
  alignas(16) alignas(Factor) slot<Factor> at[Depth][Lines + Run];
};

/// Carries one thread's share of each step from global memory, through registers, to an `operand_tile`.
template <class T, int Lines, int Depth, int Run, int Threads> class tile_loader {
  static constexpr int packs = Lines * Depth / (Run * Threads);
  using wide = wide_access<T, Run>;

public:
  SLUICE_DEVICE tile_loader(const operand<T>& from, const work_item& item, index_t first_line)
      : next_(from.address(item.matrix, first_line, item.first_k)), pitch_(from.pitch),
        lines_(share_of(from.lines - first_line, Lines)), along_depth_(from.along_depth()) {}

  /// Starts to load the next step, which is `depth` deep. Past an edge the last real element is repeated, so that
  /// a semiring sees nothing else.
  SLUICE_DEVICE void fetch(int depth) {
    const int rows = along_depth_ ? lines_ : depth;
    const int cols = along_depth_ ? depth : lines_;
    SLUICE_UNROLL
    for (int p = 0; p < packs; ++p) {
      const auto [row, col] = place(p);
      const T* start = advance_bytes(next_, (row < rows ? row : rows - 1) * pitch_);
      if constexpr (wide::pays) {
        if (col + Run <= cols && wide::is_aligned(start)) {
          fetched_[p] = wide::load(start + col);
          continue;
        }
      }
      pack<T, Run> values;
      SLUICE_UNROLL
      for (int i = 0; i < Run; ++i) {
        values.set(i, start[col + i < cols ? col + i : cols - 1]);
      }
      fetched_[p] = values;
    }
    next_ = advance_bytes(next_, depth * (along_depth_ ? index_t{sizeof(T)} : pitch_));
  }

  template <class Factor> SLUICE_DEVICE void deposit(operand_tile<Factor, Lines, Depth, Run>& tile) const {
    SLUICE_UNROLL
    for (int p = 0; p < packs; ++p) {
      const auto [row, col] = place(p);
      SLUICE_UNROLL
      for (int i = 0; i < Run; ++i) {
        if (along_depth_) {
          tile.at[col + i][row].set(static_cast<Factor>(fetched_[p][i]));
        } else {
          tile.at[row][col + i].set(static_cast<Factor>(fetched_[p][i]));
        }
      }
    }
  }

private:
  struct offset {
    int row;
    int col;
  };

  /// Where the thread's pack `p` lies in the step, as that is stored. Adjacent threads read adjacent memory.
  [[nodiscard]] SLUICE_DEVICE offset place(int p) const {
    const auto first = static_cast<unsigned>(((p * Threads) + simt::thread_index()) * Run);
    return along_depth_ ? offset{static_cast<int>(first / Depth), static_cast<int>(first % Depth)}
                        : offset{static_cast<int>(first / Lines), static_cast<int>(first % Lines)};
  }

  const T* next_;
  index_t pitch_;
  int lines_;
  bool along_depth_;
  pack<T, Run> fetched_[packs];
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class A, class B, class Algebra, class Sink>
struct tiled_kernel : tiled_tuning<std::max({sizeof(A), sizeof(B), sizeof(typename Algebra::value_type)})> {
  using FactorA = typename Algebra::template factor<A>;
  using FactorB = typename Algebra::template factor<B>;
  static constexpr int own = tiled_kernel::thread_side;
  static constexpr int run = std::min(own, 4);
  static constexpr int side = 16 * own;
  static constexpr int step = tiled_kernel::depth;

  /// Pairs of lanes share their columns, because shared memory serves such a pair in one access.
  using sums_type = fragment<typename Algebra::value_type, fragment_shape{own, 1, own, run, 16, 2}>;

  struct shared {
    operand_tile<FactorA, side, step, run> a;
    operand_tile<FactorB, side, step, run> b;
  };

  product<A, B> p;
  Algebra algebra;
  Sink sink;
  tile_schedule schedule;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const work_item item = schedule[simt::block_index()];
    typename Sink::template carry<sums_type> carry;
    for (index_t col = item.first_col; col < item.last_col; col += side) {
      sink.take(carry, multiply(memory, item, col), item, {item.row + my_row(), col + my_col()});
    }
    sink.end(carry, item, item.row + my_row());
  }

  SLUICE_DEVICE static int my_row() { return ((2 * warp_index()) + sums_type::group()) * own; }
  SLUICE_DEVICE static int my_col() { return sums_type::turn() * run; }

  /// While one step is multiplied from shared memory, the next is on its way to registers.
  SLUICE_DEVICE sums_type multiply(shared& memory, const work_item& item, index_t col) const {
    tile_loader<A, side, step, run, tiled_kernel::threads> a(p.a, item, item.row);
    tile_loader<B, side, step, run, tiled_kernel::threads> b(p.b, item, col);
    sums_type sums(algebra.zero());
    int ready = 0;
    for (index_t left = item.last_k - item.first_k; left > 0 || ready > 0; left -= step) {
      const int coming = share_of(left, step);
      if (coming > 0) {
        a.fetch(coming);
        b.fetch(coming);
      }
      for (int k = 0; k < ready; ++k) {
        add_outer_product(sums, memory, k);
      }
      if (coming > 0) {
        simt::barrier();
        a.deposit(memory.a);
        b.deposit(memory.b);
        simt::barrier();
      }
      ready = coming;
    }
    return sums;
  }

  SLUICE_DEVICE void add_outer_product(sums_type& sums, const shared& memory, int k) const {
    slot<FactorA> left[own];
    slot<FactorB> right[own];
    SLUICE_UNROLL
    for (int i = 0; i < own; ++i) {
      left[i] = memory.a.at[k][my_row() + i];
      right[i] = memory.b.at[k][my_col() + sums_type::col_offset(i)];
    }
    SLUICE_UNROLL
    for (int r = 0; r < own; ++r) {
      SLUICE_UNROLL
      for (int c = 0; c < own; ++c) {
        replace(sums(r, c), algebra.add_product(sums(r, c), left[r].value, right[c].value));
      }
    }
  }
};

template <class A, class B, class Algebra, class Consumer>
void run_tiled(const call& running, const product<A, B>& p, const Algebra& algebra, const Consumer& consumer) {
  using kernel = tiled_kernel<A, B, Algebra, typename Consumer::sink>;
  const tiling tile{kernel::side, kernel::side, kernel::step, running.multiprocessors() * kernel::resident_blocks};
  const cuts cut = Consumer::plan(p, {tile, tile.rows * tile.cols * tile.depth / 32}).cut;
  const tile_schedule schedule(p, tile, cut);
  consumer.run(running, p, cut, [&](const auto& sink) {
    launch(running, p.size(), schedule.count(), kernel{{}, p, algebra, sink, schedule});
  });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
