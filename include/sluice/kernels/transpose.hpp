// out(j, i) = in(i, j), through a tile in shared memory, so that both sides move whole rows.
#pragma once

#include <sluice/kernels/block/packs.hpp>
#include <sluice/kernels/tuning.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class In, class Out, class Tuning> struct transpose_kernel : Tuning {
  using T = typename Out::value_type;

  /// The side of the largest square tile that fits.
  static constexpr int side =
      1 << ((std::bit_width(std::max(Tuning::tile_bytes / sizeof(T), std::size_t{256})) - 1) / 2);
  static constexpr int pack_size = common_pack_size<In, Out>;
  static constexpr int packs_per_row = side / pack_size;
  static constexpr int packs = (side * packs_per_row + Tuning::threads - 1) / Tuning::threads;

  struct shared {
    // A row is an odd number of words long, so that a column spreads over the banks.
    slot<T> tile[side][side + (sizeof(T) < 4 ? 4 / sizeof(T) : 1)];
  };

  In in;
  Out out;
  divider tiles_across;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const cell tile = tiles_across.split(simt::block_index());
    const cell corner{tile.row * side, tile.col * side};
    const int rows = share_of(in.extent().rows - corner.row, side);
    const int cols = share_of(in.extent().cols - corner.col, side);

    decltype(in.template fetch<pack_size>(corner, 1)) fetched[packs];
    for_each_pack(rows, cols, [&](int p, int row, int col, int count) {
      fetched[p] = in.template fetch<pack_size>(cell{corner.row + row, corner.col + col}, count);
    });
    for_each_pack(rows, cols, [&](int p, int row, int col, int count) {
      SLUICE_UNROLL
      for (int k = 0; k < pack_size; ++k) {
        if (k < count) {
          memory.tile[row][col + k].set(convert<T>(in.evaluate(fetched[p][k])));
        }
      }
    });
    simt::barrier();

    for_each_pack(cols, rows, [&](int /*p*/, int row, int col, int count) {
      pack<T, pack_size> values;
      SLUICE_UNROLL
      for (int k = 0; k < pack_size; ++k) {
        if (k < count) {
          values.set(k, memory.tile[col + k][row].value);
        }
      }
      out.store(cell{corner.col + row, corner.row + col}, values, count);
    });
  }

  /// Visits this thread's packs of a tile that holds `rows` by `cols` elements.
  template <class Visit> SLUICE_DEVICE static void for_each_pack(int rows, int cols, Visit visit) {
    SLUICE_UNROLL
    for (int p = 0; p < packs; ++p) {
      const auto number = static_cast<unsigned>((p * Tuning::threads) + simt::thread_index());
      const auto row = static_cast<int>(number / packs_per_row);
      const auto col = static_cast<int>(number % packs_per_row) * pack_size;
      if (row < rows && col < cols) {
        visit(p, row, col, share_of(cols - col, pack_size));
      }
    }
  }
};

/// `in` is not empty, and `out` has its shape turned over.
template <class Tuning = transpose_tuning, class In, class Out>
void run_transpose(by_kernels by, const In& in, const Out& out) {
  using kernel = transpose_kernel<In, Out, Tuning>;
  const index_t across = ceil_div(in.extent().cols, kernel::side);
  const index_t blocks = across * ceil_div(in.extent().rows, kernel::side);
  launch(by.running, count_of(in.extent()), blocks, kernel{{}, in, out, divider(across)});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
