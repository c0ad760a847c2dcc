// A transpose for any element, shape and alignment: both sides move words, side by side.
#pragma once

#include <sluice/detail/views/loads.hpp>
#include <sluice/kernels/block/store_lines.hpp>
#include <sluice/kernels/tuning.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// Threads read along the rows of a tile, `N` elements each, and put every column in a line of its own. Those lines are
// then copied out. A tile is about square, or if the matrix is too thin for that, spans it and is as much longer.
//
// Where the rows of `out` do not start on sectors, tiles overlap, so that each can write whole ones. They must
// not if that would call a user's function twice.
template <int N, class In, class Out, class Tuning> struct transpose_lines_kernel : Tuning {
  using T = typename Out::value_type;
  static constexpr int packs = std::clamp(Tuning::thread_bytes / pack_bytes<In, N>, 1, Tuning::most_packs);
  static constexpr int resident_blocks =
      blocks_that_fit(Tuning::resident_blocks, Tuning::threads,
                      (packs * std::max(4, pack_bytes<In, N>)) + sizeof(T) + (is_memory_view<In> ? 0 : 64));

  struct alignas(64) shared {};

  In in;
  Out out;
  divider tiles_across;
  int height;
  int overlap; ///< In rows.
  int width;
  int line_bytes;
  int pack_stride; ///< From a line to the `N`th after it.
  bool lines_adjoin;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const cell tile = tiles_across.split(simt::block_index());
    const cell corner{tile.row * height, tile.col * width};
    const int rows = share_of(in.extent().rows - corner.row, height + overlap);
    const int cols = share_of(in.extent().cols - corner.col, width);
    char* const lines = reinterpret_cast<char*>(&memory + 1);
    load(corner, rows, cols, lines);
    simt::barrier();

    SLUICE_DO_NOT_UNROLL
    for (int k = 0; k < (lines_adjoin ? 1 : N); ++k) {
      const stashed_lines<T> columns{lines + (k * line_bytes), lines_adjoin ? rows * cols : rows,
                                     lines_adjoin ? 1 : cols / N, pack_stride, N};
      const cell to{corner.col + k, corner.row};
      if constexpr (rows_of<Out, T> && only_loads<In>) {
        if (overlap > 0) {
          columns.template store_sectors<Tuning::threads>(&out.element(to), N * out.memory().pitch(),
                                                          height * sizeof(T), tile.row == 0, simt::thread_index());
          continue;
        }
      }
      columns.template store<Tuning::threads>(out, to, simt::thread_index());
    }
  }

  SLUICE_DEVICE void load(cell corner, int rows, int cols, char* lines) const {
    const thread_grid<Tuning::threads> grid(cols / N, simt::thread_index(), rows);
    SLUICE_DO_NOT_UNROLL
    for (int number = grid.x; number < cols / N; number += grid.across) {
      cell at{corner.row + grid.y, corner.col + (number * N)};
      char* to = lines + (number * pack_stride) + (grid.y * sizeof(T));
      int left = rows - grid.y;
      const auto move_batches = [&]<int Count>(std::integral_constant<int, Count>) {
        SLUICE_DO_NOT_UNROLL
        for (; left > (Count - 1) * grid.down; left -= Count * grid.down) {
          move<Count>(at, to, grid.down);
        }
      };
      in_batches<packs>(move_batches);
    }
  }

  /// Moves `Count` packs that are `step` rows apart, and leaves `at` and `to` at the next.
  template <int Count> SLUICE_DEVICE void move(cell& at, char*& to, int step) const {
    fetched_from<In, N> fetched[Count];
    SLUICE_UNROLL
    for (int p = 0; p < Count; ++p, at.row += step) {
      fetched[p] = in.template fetch<N>(at, N);
    }
    SLUICE_UNROLL
    for (int p = 0; p < Count; ++p, to += step * sizeof(T)) {
      SLUICE_UNROLL
      for (int k = 0; k < N; ++k) {
        reinterpret_cast<slot<T>*>(to + (k * line_bytes))->set(convert<T>(in.evaluate(fetched[p][k])));
      }
    }
  }
};

template <class Out> bool rows_start_on_sectors(const Out& out) {
  return (reinterpret_cast<std::uintptr_t>(out.memory().data()) | out.memory().pitch()) % sector_bytes == 0;
}

template <int N, class In, class Out> void transpose_by_lines(const call& running, const In& in, const Out& out) {
  using T = typename Out::value_type;
  constexpr index_t room =
      values_in<T>(std::max(transpose_lines_tuning::tile_bytes * std::size_t{3} / 2, 256 * sizeof(T)));
  constexpr index_t side = index_t{1} << ((std::bit_width(std::size_t{room}) - 1) / 2);
  const auto [rows, cols] = in.extent();
  const index_t height = std::min(rows, room / std::min(cols, side) / side * side);
  const index_t width = std::min(cols, std::max(side, room / height / side * side));

  index_t overlap = 0;
  if constexpr (rows_of<Out, T> && only_loads<In>) {
    if (height < rows && height * sizeof(T) % sector_bytes == 0 && !rows_start_on_sectors(out)) {
      overlap = ceil_div(sector_bytes, sizeof(T));
    }
  }

  // Lanes write to lines that are an odd number of words apart, and so to different banks.
  constexpr index_t word = std::max<index_t>(4, alignof(T));
  const index_t column_bytes = (height + overlap) * static_cast<index_t>(sizeof(T));
  const bool lines_adjoin = height == rows && out.rows_adjoin() && N * column_bytes % (16 * word) != 0;
  const index_t line_bytes = lines_adjoin ? column_bytes : round_up(column_bytes, word);
  const index_t pack_stride = lines_adjoin ? N * line_bytes : (N * line_bytes) | word;

  const index_t across = ceil_div(cols, width);
  launch(running, rows * cols, across * ceil_div(rows, height),
         transpose_lines_kernel<N, In, Out, transpose_lines_tuning>{{},
                                                                    in,
                                                                    out,
                                                                    divider(across),
                                                                    static_cast<int>(height),
                                                                    static_cast<int>(overlap),
                                                                    static_cast<int>(width),
                                                                    static_cast<int>(line_bytes),
                                                                    static_cast<int>(pack_stride),
                                                                    lines_adjoin},
         static_cast<std::size_t>(round_up(width / N * pack_stride, word)));
}

} // namespace SLUICE_LAUNCH_NAMESPACE
