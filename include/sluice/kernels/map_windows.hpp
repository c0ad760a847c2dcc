// out[i] = in[i], for a view that is made of windows.
#pragma once

#include <sluice/kernels/block/window_tiles.hpp>
#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/regroup.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class In, class Out, class Tuning> struct map_windows_kernel : Tuning {
  using U = typename Out::value_type;
  static constexpr bool is_mask = std::same_as<Out, bits_view<std::uint32_t>>;
  static constexpr int pack_size = window_tiles<In, 0, Tuning>::pack_size;

  /// Results go through shared memory unless each is one whole store.
  static constexpr bool staged =
      is_mask || (rows_of<Out, U> && (pack_size > 1 || sizeof(U) < 4 || needs_regrouping<Out, 1>));
  using tiles_type = window_tiles<In, staged ? sizeof(U) : 0, Tuning>;
  using tile = typename tiles_type::tile;
  static constexpr int resident_blocks = tiles_type::resident_blocks;

  struct alignas(64) shared {};

  In in;
  Out out;
  tiles_type tiles;

  SLUICE_DEVICE void operator()(shared& start) const {
    char* const memory = reinterpret_cast<char*>(&start + 1);
    const tile own = tiles.load(in, simt::block_index(), memory);
    tiles.for_each_pack(in, own, memory, [&](auto size, const auto& fetched, const triple<int>& at) {
      const auto results = evaluate_pack<U, size()>(in, fetched, size());
      if constexpr (staged) {
        stash<U>(tiles.results_in_row(memory, at[0], at[1])).set_pack(at[2], results);
      } else {
        out.store(tiles.spot_of(own, at).template in<Out>(), results, size());
      }
    });
    if constexpr (staged) {
      simt::barrier();
      store(own, memory);
    }
  }

private:
  SLUICE_DEVICE void store(const tile& own, char* memory) const {
    if constexpr (is_mask) {
      store_bits(own, memory);
    } else {
      const index_t pitch = pitch_of_out();
      char* const corner = reinterpret_cast<char*>(&out.element(tiles.spot_of(own, {}).template in<Out>()));
      const int bytes = own.counts[2] * static_cast<int>(sizeof(U));
      if ((reinterpret_cast<std::uintptr_t>(corner) | pitch | bytes) % 16 == 0) {
        tiles.for_each_16_bytes(own, [&](int offset, index_t row, int in_row) {
          simt::store<4>(corner + (row * pitch) + in_row, simt::load_shared<4>(memory + offset));
        });
        return;
      }
      SLUICE_DO_NOT_UNROLL
      for (int plane = 0; plane < own.counts[0]; ++plane) {
        const stashed_lines<U> lines{tiles.results_in_row(memory, plane, 0), own.counts[2], own.counts[1],
                                     tiles.result_pitch()};
        lines.template store_at<Tuning::threads>(reinterpret_cast<U*>(corner + (tiles.rows_to(plane, 0) * pitch)),
                                                 pitch, simt::thread_index());
      }
    }
  }

  [[nodiscard]] SLUICE_DEVICE index_t pitch_of_out() const {
    if constexpr (grid_view<Out>) {
      return static_cast<index_t>(out.memory().pitch());
    } else {
      return tiles.cols() * static_cast<index_t>(sizeof(U));
    }
  }

  /// A thread takes the part of a row that lies in one word of the mask.
  SLUICE_DEVICE void store_bits(const tile& own, char* memory) const {
    const int words_in_row = (own.counts[2] / word_bits) + 2;
    for (int i = simt::thread_index(); i < own.counts[0] * own.counts[1] * words_in_row; i += Tuning::threads) {
      const int line = i / words_in_row;
      const triple<int> row{line / own.counts[1], line % own.counts[1], 0};
      const index_t start = tiles.spot_of(own, row).in_sequence;
      const auto [first, count] = cut_pack<word_bits>(i % words_in_row, -(start % word_bits), 0, own.counts[2]);
      if (count > 0) {
        const char* const from = tiles.results_in_row(memory, row[0], row[1]) + (first & -4);
        std::uint64_t bits = 0;
        SLUICE_UNROLL
        for (int k = 0; k <= word_bits; k += 4) { // The product gathers a bit of each byte at the top.
          bits |= std::uint64_t{((simt::load_shared<1>(from + k).at[0] & 0x01010101U) * 0x10204080U) >> 28U} << k;
        }
        out.write(start + first, static_cast<std::uint32_t>(bits >> (first & 3)) & low_bits(count), count);
      }
    }
  }
};

/// Whether that kernel can take such views.
template <class In, class Out>
concept maps_by_tiles = windows_in<In>.count > 0 && !windows_in<In>.blocked && !Out::traits.blocked &&
                        !Out::traits.takes_any && map_windows_kernel<In, Out, windows_tuning>::tiles_type::may_fit &&
                        (!warp_destination<Out> || map_windows_kernel<In, Out, windows_tuning>::is_mask);

/// `in` is not empty, and its tiles `fit`.
template <class Tuning = windows_tuning, class In, class Out>
void run_map_windows(by_kernels by, const In& in, const Out& out) {
  using kernel = map_windows_kernel<In, Out, Tuning>;
  const typename kernel::tiles_type tiles(in);
  launch(by.running, count_of(in.extent()), tiles.tiles(), kernel{{}, in, out, tiles}, tiles.shared_bytes());
}

} // namespace SLUICE_LAUNCH_NAMESPACE
