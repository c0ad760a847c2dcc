// out(j, i) = in(i, j), through a tile in shared memory, so that both sides move whole rows.
#pragma once

#include <sluice/kernels/block/stash.hpp>
#include <sluice/kernels/map.hpp>
#include <sluice/kernels/transpose_lines.hpp>
#include <sluice/views/zip.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// For square tiles whose rows move as packs. Small elements cross shared memory as words: a thread loads as many rows
// as fill one.
template <class In, class Out, class Tuning> struct transpose_kernel : Tuning {
  using T = typename Out::value_type;

  /// The side of the largest square tile that fits.
  static constexpr int side =
      1 << ((std::bit_width(std::max(Tuning::tile_bytes / sizeof(T), std::size_t{256})) - 1) / 2);
  static constexpr int load_size = common_pack_size<In, Out>;
  static constexpr int store_size = Out::traits.pack_size;
  static constexpr int stacked = values_in<T>(4);

  struct shared {
    // A row is an odd number of words long, so that a column spreads over the banks.
    alignas(16) slot<pack<T, stacked>> tile[side / stacked][side + 1];
  };

  In in;
  Out out;
  divider tiles_across;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const cell tile = tiles_across.split(simt::block_index());
    const cell corner{tile.row * side, tile.col * side};
    const int rows = share_of(in.extent().rows - corner.row, side);
    const int cols = share_of(in.extent().cols - corner.col, side);
    if (stacked > 1 && rows == side && cols == side) { // Small elements cannot each pay for a test of the bounds.
      move(memory, corner, side, side);
    } else {
      move(memory, corner, rows, cols);
    }
  }

  SLUICE_DEVICE void move(shared& memory, cell corner, int rows, int cols) const {
    fetched_from<In, load_size> fetched[turns<load_size, stacked>][stacked];
    for_each_pack<load_size, stacked>(rows, cols, [&](int p, int row, int col, int count) {
      SLUICE_UNROLL
      for (int r = 0; r < stacked; ++r) {
        if (row + r < rows) {
          fetched[p][r] = in.template fetch<load_size>(cell{corner.row + row + r, corner.col + col}, count);
        }
      }
    });
    for_each_pack<load_size, stacked>(rows, cols, [&](int p, int row, int col, int count) {
      SLUICE_UNROLL
      for (int k = 0; k < load_size; ++k) {
        if (k < count) {
          pack<T, stacked> column;
          SLUICE_UNROLL
          for (int r = 0; r < stacked; ++r) {
            if (row + r < rows) {
              column.set(r, convert<T>(in.evaluate(fetched[p][r][k])));
            }
          }
          stash<T>(&memory.tile[row / stacked][col + k]).set_pack(0, column);
        }
      }
    });
    simt::barrier();

    for_each_pack<store_size, 1>(cols, rows, [&](int /*p*/, int row, int col, int count) {
      pack<T, store_size> values;
      SLUICE_UNROLL
      for (int k = 0; k < store_size; k += stacked) {
        if (k < count) {
          const auto column = stash<T>(&memory.tile[(col + k) / stacked][row]).template pack_at<stacked>(0);
          SLUICE_UNROLL
          for (int r = 0; r < stacked; ++r) {
            values.set(k + r, column[r]);
          }
        }
      }
      out.store(cell{corner.col + row, corner.row + col}, values, count);
    });
  }

  template <int N, int Step> static constexpr int turns = ceil_div(side / Step * (side / N), Tuning::threads);

  /// Visits this thread's packs of `N` in every `Step`th row of a tile that holds `rows` by `cols` elements.
  template <int N, int Step, class Visit> SLUICE_DEVICE static void for_each_pack(int rows, int cols, Visit visit) {
    SLUICE_UNROLL
    for (int p = 0; p < turns<N, Step>; ++p) {
      const auto number = static_cast<unsigned>((p * Tuning::threads) + simt::thread_index());
      const auto row = static_cast<int>(number / (side / N)) * Step;
      const auto col = static_cast<int>(number % (side / N)) * N;
      if (row < rows && col < cols) {
        visit(p, row, col, share_of(cols - col, N));
      }
    }
  }
};

/// Returns false, having done nothing, unless the matrix fills square tiles and the rows of `out` start on sectors.
template <class In, class Out> bool try_transpose_by_packs(const call& running, const In& in, const Out& out) {
  using T = typename Out::value_type;
  if constexpr (rows_of<Out, T> && 16 % sizeof(T) == 0 && In::traits.bytes <= 4 * sizeof(T)) {
    using kernel = transpose_kernel<In, Out, transpose_tuning>;
    const auto [rows, cols] = in.extent();
    if (std::min(rows, cols) >= kernel::side && rows_start_on_sectors(out)) {
      const index_t across = ceil_div(cols, kernel::side);
      launch(running, rows * cols, across * ceil_div(rows, kernel::side), kernel{{}, in, out, divider(across)});
      return true;
    }
  }
  return false;
}

/// A tee whose destination can be read in its place.
template <class V>
concept leaves_a_copy = requires(const V& view) {
  requires only_loads<std::remove_cvref_t<decltype(view.destination())>>;
  requires std::same_as<element_t<decltype(view.destination())>, element_t<V>>;
};

/// `in` is not empty, and `out` has its shape turned over.
template <class In, class Out> void run_transpose(by_kernels by, const In& in, const Out& out) {
  if constexpr (is_zip<In> && is_zip<Out> && !In::traits.column_major) { // Then each gets a tile to suit its size.
    in.with_bases(
        [&](const auto&... from) { out.with_bases([&](const auto&... to) { (run_transpose(by, from, to), ...); }); });
  } else if (!try_transpose_by_packs(by.running, in, out)) {
    if constexpr (leaves_a_copy<In>) { // Square tiles would write parts of sectors on both sides. Two passes are
                                       // quicker.
      if (std::min(in.extent().rows, in.extent().cols) > transpose_lines_tuning::thin) {
        run_map(by, in.base(), in.destination());
        run_transpose(by, in.destination(), out);
        return;
      }
    }
    constexpr int in_word = std::min(In::traits.pack_size, values_in<typename Out::value_type>(4));
    if (in.extent().cols % in_word == 0) {
      transpose_by_lines<in_word>(by.running, in, out);
    } else {
      transpose_by_lines<1>(by.running, in, out);
    }
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
