// Batches of small matrices. A block holds several whole products in shared memory, so no tile is mostly empty.
#pragma once

#include <sluice/kernels/block/stash.hpp>
#include <sluice/matmul/kernels/tuning.hpp>
#include <sluice/matmul/output.hpp>

namespace SLUICE_NAMESPACE::detail {

/// One operand's matrices in shared memory, row by row. They are loaded in the order of global memory: by packs where
/// every row allows it, and otherwise by elements.
template <class T> struct small_matrices {
  static constexpr int pack_size = values_in<T>(16);

  operand<T> from;
  bool is_turned; ///< Whether global memory holds their transposes.
  int pitch;      ///< In elements,
  int stride;     ///< as is this, from one matrix to the next.
  int piece;      ///< 1, or `pack_size`.
  small_divider by_pieces_in_row;
  small_divider by_rows;

  small_matrices(const operand<T>& side, bool turned, int row_pitch, bool may_use_packs)
      : from(side), is_turned(turned), pitch(row_pitch),
        stride(static_cast<int>(turned ? side.stored().cols : side.stored().rows) * row_pitch),
        piece(may_use_packs && takes_packs(side, turned) ? pack_size : 1),
        by_pieces_in_row(static_cast<int>(side.stored().cols) / piece), by_rows(static_cast<int>(side.stored().rows)) {}

  static bool takes_packs(const operand<T>& side, bool turned) {
    return !turned && side.is_aligned() && side.stored().cols % pack_size == 0;
  }

  /// Column `col` goes to `place_of(col)`. A thread keeps to one piece of the stored rows.
  template <int Threads, class PlaceOf>
  SLUICE_DEVICE void load(stash<T> to, index_t first, int count, PlaceOf place_of) const {
    const auto [first_row, number] = by_pieces_in_row.split(simt::thread_index());
    const int row_step = by_pieces_in_row.quotient(Threads);
    const auto rows = static_cast<int>(from.stored().rows);
    const int end = first_row < row_step ? count * rows : 0;
    const T* const start = from.address(first, 0, 0) + (number * piece);
    const auto copy_with = [&](auto copy) {
      if (!is_turned && from.matrix_pitch == rows * from.pitch) {
        const T* next = advance_bytes(start, first_row * from.pitch);
        for (int row = first_row, place = (row * pitch) + place_of(number * piece); row < end;
             row += row_step, place += row_step * pitch, next = advance_bytes(next, row_step * from.pitch)) {
          copy(place, next);
        }
        return;
      }
      SLUICE_DO_NOT_UNROLL
      for (int stacked = first_row; stacked < end; stacked += row_step) {
        const auto [matrix, row] = by_rows.split(stacked);
        copy((matrix * stride) +
                 (is_turned ? (number * pitch) + place_of(row) : (row * pitch) + place_of(number * piece)),
             advance_bytes(start, (matrix * from.matrix_pitch) + (row * from.pitch)));
      }
    };
    if (piece > 1) {
      copy_with([&](int place, const T* source) { simt::start_copy_to_shared<16>(to.room_at(place), source); });
    } else if constexpr (sizeof(T) >= 4) {
      copy_with([&](int place, const T* source) { simt::start_copy_to_shared<sizeof(T)>(to.room_at(place), source); });
    } else {
      copy_with([&](int place, const T* source) { to.set(place, *source); });
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// A thread has `Rows` x `Cols` sums. Its rows are spread over the matrix. So are its columns: in runs if those can be
/// stored whole, and otherwise singly, so that neighbours store neighbouring results either way.
template <class T, class Output, int Rows, int Cols> struct small_batch_kernel : small_batch_tuning {
  using Acc = product_t<T, T>;
  static constexpr int resident_blocks =
      blocks_that_fit(16, threads, Cols == 1 ? 0 : (Rows + 4) * (Cols + 2) * sizeof(Acc));
  static constexpr int run = std::min(Cols, values_in<Acc>(16));

  struct alignas(64) shared {};

  small_matrices<T> a;
  small_matrices<T> b;
  Output output;
  index_t batches;
  int together; ///< The products of a block.
  int b_start;
  int down; ///< The threads of one product.
  int across;
  bool in_runs;
  small_divider by_threads{down * across};
  small_divider by_across{across};

  SLUICE_DEVICE void operator()(shared& start) const {
    const index_t first = simt::block_index() * together;
    const int count = share_of(batches - first, together);
    const stash<T> left(&start + 1);
    const stash<T> right(left.room_at(b_start));
    a.template load<threads>(left, first, count, [](int col) { return col; });
    b.template load<threads>(right, first, count, [&](int col) {
      const auto [number, turn] = by_across.split(col);
      return in_runs || Cols == 1 ? col : (((number / run * across) + turn) * run) + (number % run);
    });
    simt::finish_copies_to_shared();
    simt::barrier();

    SLUICE_DO_NOT_UNROLL
    for (int task = simt::thread_index(); task < count * down * across; task += threads) {
      const auto [matrix, own] = by_threads.split(task);
      const auto [row, turn] = by_across.split(own);
      Acc sums[Rows][Cols]{};
      multiply(sums, stash<T>(left.room_at((matrix * a.stride) + (row * a.pitch))),
               stash<T>(right.room_at((matrix * b.stride) + (turn * run))));
      store(sums, first + matrix, row, turn);
    }
  }

private:
  /// Rows and columns past the edge hold whatever was there, and nobody reads their sums.
  SLUICE_DEVICE void multiply(Acc (&sums)[Rows][Cols], stash<T> left, stash<T> right) const {
    int k = 0;
    const auto add_depths = [&]<int Count>(std::integral_constant<int, Count>) {
      for (; k + Count <= static_cast<int>(a.from.depth); k += Count) {
        pack<T, Count> rows[Rows];
        SLUICE_UNROLL
        for (int r = 0; r < Rows; ++r) {
          rows[r] = left.template pack_at<Count>((r * down * a.pitch) + k);
        }
        SLUICE_UNROLL
        for (int i = 0; i < Count * Cols / run; ++i) {
          const int deeper = i / (Cols / run);
          const int col = i % (Cols / run) * run;
          const auto cols = right.template pack_at<run>(((k + deeper) * b.pitch) + (col * across));
          SLUICE_UNROLL
          for (int j = 0; j < Rows * run; ++j) {
            sums[j / run][col + (j % run)] += as_operand(rows[j / run][deeper]) * as_operand(cols[j % run]);
          }
        }
      }
    };
    in_batches<run>(add_depths);
  }

  SLUICE_DEVICE void store(const Acc (&sums)[Rows][Cols], index_t matrix, int row, int turn) const {
    const auto cols = static_cast<int>(b.from.lines);
    const index_t top = matrix * a.from.lines;
    SLUICE_UNROLL
    for (int r = 0; r < Rows; ++r, row += down) {
      if (r > 0 && row >= static_cast<int>(a.from.lines)) {
        return;
      }
      if (Cols > 1 && in_runs) {
        const auto place = [&](int i) { return cell{top + row, ((i * across) + turn) * run}; };
        const auto sums_of = [&](int i) {
          pack<Acc, run> some;
          SLUICE_UNROLL
          for (int k = 0; k < run; ++k) {
            some.set(k, sums[r][(i * run) + k]);
          }
          return some;
        };
        output.template put_runs<Cols / run>(place, sums_of, matrix);
      } else {
        SLUICE_UNROLL
        for (int c = 0; c < Cols; ++c) {
          if (const int col = (c * across) + turn; c == 0 || col < cols) {
            output.put(matrix, cell{top + row, col}, sums[r][c]);
          }
        }
      }
    }
  }
};

template <int Rows, int Cols, class T, class Output>
bool try_small_tiles(const call& running, const product<T>& p, const Output& output) {
  using kernel = small_batch_kernel<T, Output, Rows, Cols>;
  using side = small_matrices<T>;
  const auto down = static_cast<int>(ceil_div(p.a.lines, Rows));
  const auto across = static_cast<int>(ceil_div(p.b.lines, Cols));
  const bool in_runs = Cols == 1 || (p.b.lines % Cols == 0 && output.takes_runs_of(kernel::run));
  const auto in_packs = [](index_t length) {
    return static_cast<int>(Cols == 1 ? length : round_up(length, side::pack_size));
  };
  // An odd number of packs puts the rows that a warp reads in different banks.
  const side a(p.a, !p.a.along_depth(), in_packs(p.depth()) | (Cols == 1 ? 0 : side::pack_size), true);
  const side b(p.b, p.b.along_depth(), in_packs(index_t{across} * Cols), in_runs);

  const index_t each = (a.stride + b.stride) * index_t{sizeof(T)};
  const index_t fit = std::clamp<index_t>(kernel::block_bytes / (Cols == 1 ? 2 : 1) / each, 1,
                                          ceil_div(p.batches, 4 * running.multiprocessors()));
  const index_t turns = fit * down * across / kernel::threads; // The last is not to be nearly idle.
  const auto together =
      static_cast<int>(turns == 0 ? fit : std::max<index_t>(1, turns * kernel::threads / (down * across)));
  const auto b_start = static_cast<int>(round_up((together * a.stride) + ((down * Rows - p.a.lines) * a.pitch), 64));
  const std::size_t bytes = static_cast<std::size_t>(b_start + (together * b.stride)) * sizeof(T);
  if (bytes > std::size_t{47} * 1024 && bytes + sizeof(typename kernel::shared) > simt::shared_memory_limit()) {
    return false;
  }
  trace_choice(running, "the kernel for small matrices", "whole products fit in shared memory");
  launch(running, p.size(), ceil_div(p.batches, together),
         kernel{{}, a, b, output, p.batches, together, b_start, down, across, in_runs}, bytes);
  return true;
}

/// Runs the product and returns true if it is such a batch. Narrow elements soon gain more from the tensor cores.
template <tile_choice Choice, class T, class Output>
bool try_small_batch(const call& running, const product<T>& p, const Output& output) {
  const index_t side = std::max(p.a.lines, p.b.lines);
  if (p.batches == 1 || side > (sizeof(T) >= 4 ? 64 : 32) || p.depth() == 0 || p.depth() > 64) {
    return false;
  }
  if constexpr (Choice == tile_choice::all) {
    if (count_of(p.extent()) <= small_batch_tuning::most_for_single_sums || p.b.lines == 1) {
      return try_small_tiles<1, 1>(running, p, output);
    }
    if constexpr (sizeof(T) >= 4) {
      if (count_of(p.extent()) > small_batch_tuning::most_for_square_sums) {
        return try_small_tiles<8, 4>(running, p, output);
      }
    }
  }
  return try_small_tiles<4, 4>(running, p, output);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
