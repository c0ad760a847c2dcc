// Stores the survivors of a filtered view, in order and in one pass.
#pragma once

#include <sluice/kernels/block/look_back.hpp>
#include <sluice/kernels/block/packs.hpp>
#include <sluice/kernels/warp/rank.hpp>
#include <sluice/kernels/warp/stream.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// Each warp packs the survivors of its part of a tile into shared memory, ranking them by ballots. The block
// then learns how many survived before its tile, and each warp writes its survivors out side by side.
template <class In, class Out, class Tuning> struct compact_kernel : Tuning {
  using T = typename Out::value_type;
  using chain_type = look_back<index_t>;
  static constexpr int warps = Tuning::threads / warp_size;
  static constexpr int pack_size = std::min(In::traits.pack_size, values_in<T>(16));

  /// Values over 16 bytes get fewer packs, so that the tile takes the same room.
  static constexpr int packs = std::max(1, Tuning::packs * 16 / std::max(16, static_cast<int>(sizeof(T))));
  using stream = warp_stream<pack_size, packs>;

  struct shared {
    slot<T> survivors[warps][stream::batch * Tuning::batches];
    int counts[warps];
    typename chain_type::shared chain;
  };

  In in;
  Out out;
  chain_type chain;
  int warp_share;
  bool in_place; ///< Then a tile may write only after the tiles before it have read.
  index_t* total_count;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const index_t tile = chain.take_ticket(memory.chain);
    const index_t first = ((tile * warps) + warp_index()) * warp_share;
    slot<T>* survivors = memory.survivors[warp_index()];

    int kept = 0;
    stream::read(in, first, share_of(in.extent() - first, warp_share),
                 [&](int /*p*/, const auto& fetched, int /*offset*/, int count) {
                   kept += sift(fetched, count, survivors + kept);
                 });
    if (lane_index() == 0) {
      memory.counts[warp_index()] = kept;
    }
    simt::barrier();

    int before_warp = 0;
    int in_tile = 0;
    SLUICE_UNROLL
    for (int w = 0; w < warps; ++w) {
      before_warp += w < warp_index() ? memory.counts[w] : 0;
      in_tile += memory.counts[w];
    }
    const partial<index_t> earlier = chain.fold_before(
        memory.chain, 0, static_cast<int>(tile), in_tile, [](index_t a, index_t b) { return a + b; }, in_place);
    const index_t before_tile = earlier.any ? *earlier : 0;

    write(survivors, kept, before_tile + before_warp);
    if (tile + 1 == simt::block_count() && simt::thread_index() == 0) {
      *total_count = before_tile + in_tile;
    }
  }

  /// Puts the survivors of every lane's pack side by side at `to`, and returns their number.
  template <class Fetched> SLUICE_DEVICE int sift(const Fetched& fetched, int count, slot<T>* to) const {
    partial<T> values[pack_size];
    int mine = 0;
    SLUICE_UNROLL
    for (int k = 0; k < pack_size; ++k) {
      if (k < count) {
        if (const auto element = in.evaluate(fetched[k])) {
          values[k].held.set(convert<T>(*element));
          values[k].any = true;
          ++mine;
        }
      }
    }
    const warp_rank rank = rank_in_warp<pack_size>(mine);
    to += rank.before;
    SLUICE_UNROLL
    for (int k = 0; k < pack_size; ++k) {
      if (values[k].any) {
        *to++ = values[k].held;
      }
    }
    return rank.total;
  }

  /// Writes `count` survivors from `out[first]` on, and drops those that `out` has no room for.
  /// A lane writes at least a word, and the warp starts on a 128-byte line of an aligned destination.
  SLUICE_DEVICE void write(const slot<T>* survivors, int count, index_t first) const {
    constexpr int unit = std::min(Out::traits.pack_size, sizeof(T) <= 2 ? static_cast<int>(4 / sizeof(T)) : 1);
    const int room = share_of(out.extent() - first, count);
    const int lead = static_cast<int>(first & ((warp_size * unit) - 1));
    int start = (lane_index() * unit) - lead;
    if constexpr (Out::traits.hides_loads && std::same_as<typename Out::reference, T&> && !std::is_empty_v<T> &&
                  unit == 1) {
      constexpr int together = 4; // Finding a place may take a load, which would wait for the store before it.
      for (start += start < 0 ? warp_size : 0; start + ((together - 1) * warp_size) < room;
           start += together * warp_size) {
        T* places[together];
        SLUICE_UNROLL
        for (int k = 0; k < together; ++k) {
          places[k] = &out.element(first + start + (k * warp_size));
        }
        SLUICE_UNROLL
        for (int k = 0; k < together; ++k) {
          *places[k] = survivors[start + (k * warp_size)].value;
        }
      }
    }
    for (; start < room; start += warp_size * unit) {
      if (start >= 0 && start + unit <= room) {
        pack<T, unit> values;
        SLUICE_UNROLL
        for (int k = 0; k < unit; ++k) {
          values.set(k, survivors[start + k].value);
        }
        out.store(first + start, values, unit);
      } else if constexpr (unit > 1) {
        for (int i = start < 0 ? 0 : start; i < start + unit && i < room; ++i) {
          assign(out.element(first + i), survivors[i].value);
        }
      }
    }
  }
};

/// Writes to `*count` how many elements of a view that is not empty survive, even if `out` holds fewer.
template <class Tuning = single_pass_tuning, class In, class Out>
void run_compact(by_kernels by, const In& in, const Out& out, bool in_place, index_t* count) {
  using kernel = compact_kernel<In, Out, Tuning>;
  // A small input is spread over as many tiles as one look-back can see.
  constexpr index_t batch = kernel::stream::batch;
  const index_t batches = ceil_div(in.extent(), batch * kernel::warps * look_back_tuning::window);
  const auto warp_share = static_cast<int>(batch * std::min<index_t>(batches, Tuning::batches));
  const index_t tiles = ceil_div(in.extent(), warp_share * kernel::warps);
  buffer<std::uint64_t> chain_storage;
  const typename kernel::chain_type chain(by.running, chain_storage, 1, tiles);
  launch(by.running, in.extent(), tiles, kernel{{}, in, out, chain, warp_share, in_place, count});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
