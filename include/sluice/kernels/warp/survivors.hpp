// A warp packs the survivors of a filter into shared memory, ranking them by ballots, and later writes them out.
#pragma once

#include <sluice/kernels/block/store_lines.hpp>
#include <sluice/kernels/warp/rank.hpp>
#include <sluice/kernels/warp/stream.hpp>

namespace SLUICE_NAMESPACE::detail {

/// The survivors of `In` are kept as `T`s.
template <class In, class T, class Tuning> struct warp_sieve {
  static constexpr int pack_size = std::min(In::traits.pack_size, values_in<T>(sizeof(T) <= 8 ? 16 : 64));
  /// Larger packs are fewer, so that the tile takes the same room.
  static constexpr int fitting =
      std::max(1, Tuning::packs* Tuning::batches * 16 / std::max<int>(16, pack_size * sizeof(T)));
  static constexpr int bytes = pack_bytes<In, pack_size>;
  static constexpr int batches = ceil_div(fitting, std::clamp(Tuning::packs * 32 / bytes, 1, Tuning::packs));
  static constexpr int packs = fitting / batches;
  /// A tee holds a pack until it is stored, and for one of several stores, each element's address too.
  static constexpr int teed_bytes =
      In::traits.tees ? pack_size * (sizeof(T) + (pack_size * sizeof(T) > 16 ? 16 : 0)) : 0;
  static constexpr int resident_blocks =
      blocks_that_fit(Tuning::resident_blocks, Tuning::threads, (packs * bytes) + (pack_size * sizeof(T)) + teed_bytes);
  using stream = warp_stream<pack_size, packs>;
  static constexpr int most = stream::batch * batches;

  /// How many elements each warp takes. A small input is spread over as many tiles as one look-back can see.
  static int share_of_warp(index_t size, index_t window) {
    constexpr index_t block_batch = stream::batch * (Tuning::threads / warp_size);
    return static_cast<int>(stream::batch * std::min<index_t>(ceil_div(size, block_batch * window), batches));
  }

  /// Puts `make(element)` for each survivor among `length` from `first` on side by side at `to`, and returns their
  /// number.
  template <class Make> SLUICE_DEVICE static int sift(const In& in, index_t first, int length, Make make, slot<T>* to) {
    int kept = 0;
    stream::read(in, first, length, [&](int /*p*/, const auto& fetched, int /*offset*/, int count) {
      partial<T> values[pack_size];
      SLUICE_UNROLL
      for (int k = 0; k < pack_size; ++k) {
        if (k < count) {
          if (const auto element = in.evaluate(fetched[k])) {
            values[k].held.set(make(*element));
            values[k].any = true;
          }
        }
      }
      const warp_rank rank = rank_in_warp<pack_size>([&](int k) { return values[k].any; });
      slot<T>* next = to + kept + rank.before;
      SLUICE_UNROLL
      for (int k = 0; k < pack_size; ++k) {
        if (values[k].any) {
          *next++ = values[k].held;
        }
      }
      kept += rank.total;
    });
    return kept;
  }
};

/// Writes `count` survivors from `out[first]` on, and drops those that `out` has no room for.
/// A lane writes at least a word, and the warp starts on a 128-byte line of an aligned destination.
template <class T, class Out>
SLUICE_DEVICE void write_survivors(const slot<T>* survivors, int count, const Out& out, index_t first) {
  using U = typename Out::value_type;
  constexpr int unit = std::min(Out::traits.pack_size, values_in<U>(4));
  const int room = share_of(out.extent() - first, count);
  if constexpr (rows_of<Out, T> && (sizeof(T) < 4 || sizeof(T) > widest_access(sizeof(T)))) {
    if (room > 0) {
      stashed_lines<T>{survivors, room}.template store<warp_size>(out, first, lane_index());
    }
  } else {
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
        pack<U, unit> values;
        SLUICE_UNROLL
        for (int k = 0; k < unit; ++k) {
          values.set(k, convert<U>(survivors[start + k].value));
        }
        out.store(first + start, values, unit);
      } else if constexpr (unit > 1) {
        for (int i = start < 0 ? 0 : start; i < start + unit && i < room; ++i) {
          assign(out.element(first + i), convert<U>(survivors[i].value));
        }
      }
    }
  }
}

} // namespace SLUICE_NAMESPACE::detail
