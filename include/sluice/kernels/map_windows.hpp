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
      SLUICE_DO_NOT_UNROLL
      for (int plane = 0; plane < own.counts[0]; ++plane) {
        store({tiles.results_in_row(memory, plane, 0), own.counts[2], own.counts[1], tiles.result_pitch()},
              tiles.spot_of(own, {plane, 0, 0}).template in<Out>());
      }
    }
  }

  template <class At> SLUICE_DEVICE void store(const stashed_lines<U>& results, At corner) const {
    if constexpr (is_mask) {
      store_bits(results, corner);
    } else if constexpr (grid_view<Out>) {
      results.template store<Tuning::threads>(out, corner, simt::thread_index());
    } else {
      results.template store_at<Tuning::threads>(&out.element(corner), tiles.cols() * sizeof(U), simt::thread_index());
    }
  }

  /// A thread takes the part of a line that lies in one word of the mask.
  SLUICE_DEVICE void store_bits(const stashed_lines<bool>& results, index_t corner) const {
    const int words_in_line = (results.length / word_bits) + 2;
    for (int i = simt::thread_index(); i < results.count * words_in_line; i += Tuning::threads) {
      const int line = i / words_in_line;
      const index_t start = corner + (line * tiles.cols());
      const auto [first, count] =
          cut_pack<word_bits>(i - (line * words_in_line), -(start % word_bits), 0, results.length);
      if (count > 0) {
        const bool* const from = static_cast<const bool*>(results.first) + (line * results.stride) + first;
        std::uint32_t bits = 0;
        for (int k = 0; k < count; ++k) {
          bits |= static_cast<std::uint32_t>(from[k]) << k;
        }
        out.write(start + first, bits, count);
      }
    }
  }
};

/// Whether that kernel can take such views.
template <class In, class Out>
concept maps_by_tiles = windows_in<In>.count > 0 && !windows_in<In>.blocked && !Out::traits.blocked && !Out::traits.takes_any &&
                        map_windows_kernel<In, Out, windows_tuning>::tiles_type::may_fit &&
                        (!warp_destination<Out> || map_windows_kernel<In, Out, windows_tuning>::is_mask);

/// `in` is not empty, and its tiles `fit`.
template <class Tuning = windows_tuning, class In, class Out>
void run_map_windows(by_kernels by, const In& in, const Out& out) {
  using kernel = map_windows_kernel<In, Out, Tuning>;
  const typename kernel::tiles_type tiles(in);
  launch(by.running, count_of(in.extent()), tiles.tiles(), kernel{{}, in, out, tiles}, tiles.shared_bytes());
}

} // namespace SLUICE_LAUNCH_NAMESPACE
