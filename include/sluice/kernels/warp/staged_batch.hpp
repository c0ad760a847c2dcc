// Adjacent elements that a warp keeps in shared memory, to go through them more than once.
#pragma once

#include <sluice/detail/views/protocol.hpp>
#include <sluice/kernels/warp/rank.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Each lane has `Each` elements, at most 32, in packs that lie side by side with the other lanes'. It touches only its
/// own. A set of them is a word with a bit for each.
template <class In, int Each> class staged_batch {
  using T = typename In::value_type;
  static constexpr int N = std::min(In::traits.pack_size, Each);
  static constexpr int packs = Each / N;
  static constexpr unsigned first_pack = ~0U >> (32 - N);

public:
  static constexpr int size = warp_size * Each;

  struct shared {
    alignas(std::max<std::size_t>(16, alignof(T))) slot<T> elements[size];
  };

  unsigned present = 0; ///< Those that are before the end, and that no filter has dropped.

  template <class At>
  SLUICE_DEVICE staged_batch(shared& memory, const In& in, At at, int count)
      : own_(memory.elements + (lane_index() * N)) {
    const int first = simt::anew(lane_index() * N);
    if (count == size) {
      load(in, at + first, [](int /*offset*/) { return true; });
      return;
    }
    load(in, at + first, [&](int offset) { return first + offset + N <= count; });
    if (const int whole = count / N; count % N != 0 && whole % warp_size == lane_index()) {
      stage(in, in.template fetch<N>(at + (whole * N), count % N), whole / warp_size, count % N);
    }
  }

  /// Where this lane's element e is in the batch.
  SLUICE_DEVICE static unsigned offset_of(unsigned e) { return ((((e / N) * warp_size) + lane_index()) * N) + (e % N); }

  /// Calls `visit(e, element)` for each of a set.
  template <class Visit> SLUICE_DEVICE void for_each(unsigned set, Visit visit) const {
    SLUICE_UNROLL
    for (int p = 0; p < packs; ++p) {
      const slot<T>* from = own_ + (p * warp_size * N);
      pack<T, N> elements;
      if constexpr (is_wide) {
        elements = from_bytes<pack<T, N>>(simt::load_shared<4>(from));
      }
      SLUICE_UNROLL
      for (int k = 0, e = p * N; k < N; ++k, ++e) {
        if ((set >> e & 1U) != 0) {
          visit(e, is_wide ? elements[k] : from[k].value);
        }
      }
    }
  }

  template <class Keep> [[nodiscard]] SLUICE_DEVICE unsigned those(unsigned set, Keep keep) const {
    unsigned kept = 0;
    for_each(set, [&](int e, const T& element) {
      if (keep(element)) {
        kept |= 1U << e;
      }
    });
    return kept;
  }

  // Every lane calls the next two.

  /// Some of the earliest elements of the lanes' sets, no more than `room` in all. The sets are not all empty.
  SLUICE_DEVICE static unsigned earliest(unsigned set, int room) {
    unsigned window = first_pack;
    while (simt::ballot((set & window) != 0) == 0) {
      window <<= N % 32;
    }
    const int count = simt::popcount(set & window);
    return rank_in_warp(count).before + count <= room ? set & window : 0;
  }

  /// How many of the present elements come before an offset, which is the same in all lanes.
  [[nodiscard]] SLUICE_DEVICE int present_before(unsigned offset) const {
    const auto in_own_pack = static_cast<int>(offset % (warp_size * N)) - (lane_index() * N);
    const unsigned earlier = (offset / (warp_size * N) * N) + share_of(in_own_pack, N);
    return simt::warp_sum(simt::popcount(present & static_cast<unsigned>((std::uint64_t{1} << earlier) - 1)));
  }

private:
  static constexpr bool is_wide = sizeof(pack<T, N>) == 16;

  /// What is only sometimes set would keep its register through the caller's whole loop.
  template <class Value> SLUICE_DEVICE static Value blank() { return from_bytes<Value>(words_of<Value>{}); }

  template <class At, class IsWhole> SLUICE_DEVICE void load(const In& in, At at, IsWhole is_whole) {
    slot<fetched_from<In, N>> fetched[packs];
    SLUICE_UNROLL
    for (int p = 0, offset = 0; p < packs; ++p, offset += warp_size * N) {
      fetched[p].set(is_whole(offset) ? in.template fetch<N>(at + offset, N) : blank<fetched_from<In, N>>());
    }
    SLUICE_UNROLL
    for (int p = 0, offset = 0; p < packs; ++p, offset += warp_size * N) {
      if (is_whole(offset)) {
        stage(in, fetched[p].value, p, N);
      }
    }
  }

  template <class Fetched> SLUICE_DEVICE void stage(const In& in, const Fetched& fetched, int p, int count) {
    slot<T>* to = own_ + (p * warp_size * N);
    auto elements = blank<pack<T, N>>();
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      if (k < count) {
        if_kept(in, fetched[k], [&](const T& element) {
          is_wide ? elements.set(k, element) : to[k].set(element);
          present |= 1U << ((p * N) + k);
        });
      }
    }
    if constexpr (is_wide) {
      simt::store_shared<4>(to, to_words(elements));
    }
  }

  slot<T>* own_;
};

} // namespace SLUICE_NAMESPACE::detail
