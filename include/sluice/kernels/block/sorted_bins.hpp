// A block's own bins in shared memory, for values too large for atomics. Each has one owner, so there are no locks.
#pragma once

#include <sluice/kernels/block/local_bins.hpp>
#include <sluice/kernels/block/scan.hpp>

#include <cuda/std/utility>

namespace SLUICE_NAMESPACE::detail {

/// `T`s in shared memory with their first words side by side, then their second. Lanes that take any of them then meet
/// in a bank no more often than for single words.
template <class T> struct striped {
  static constexpr int words = sizeof(words_of<T>) / 4;

  std::uint32_t* first;
  int count;

  SLUICE_DEVICE T operator[](int i) const {
    words_of<T> bits;
    SLUICE_UNROLL
    for (int w = 0; w < words; ++w) {
      bits.at[w] = first[(w * count) + i];
    }
    return from_bytes<T>(bits);
  }

  SLUICE_DEVICE void set(int i, const T& value) const {
    const auto bits = from_bytes<words_of<T>>(value);
    SLUICE_UNROLL
    for (int w = 0; w < words; ++w) {
      first[(w * count) + i] = bits.at[w];
    }
  }
};

// The block stashes a tile of values, and sorts their numbers by *place* with a counting sort. A place is a copy of a
// bin, and its owner folds its values into it. Where those are many, the owner's warp does.
template <class T, int Threads> class sorted_bins {
  static constexpr int most_alone = 48;
  static constexpr unsigned half = 16; // A place's start is in the upper half of its word, and its count in the lower.

public:
  using scan_room = typename block_scan<unsigned, Threads>::shared;
  static constexpr std::size_t value_bytes = sizeof(words_of<T>) + sizeof(std::uint16_t);
  static constexpr std::size_t place_bytes = sizeof(words_of<T>) + sizeof(unsigned) + sizeof(claim) + sizeof(bool);

  /// Where a stashed value belongs.
  struct ticket {
    int place = -1;
    unsigned rank = 0;
  };

  claim* const claims;

  /// `tile` is even.
  SLUICE_DEVICE sorted_bins(void* room, int tile, int places)
      : claims(static_cast<claim*>(room)), ranges_(&claims[0].owner + places), totals_{ranges_ + places, places},
        values_{totals_.first + (totals_.words * places), tile},
        order_(reinterpret_cast<std::uint16_t*>(values_.first + (values_.words * tile))),
        filled_(reinterpret_cast<bool*>(order_ + tile)) {
    for_each_own([&](int place) {
      claims[place].owner = claim::free;
      ranges_[place] = 0;
      filled_[place] = false;
    });
    simt::barrier();
  }

  template <class Visit> SLUICE_DEVICE void for_each_own(Visit visit) const {
    for (int place = simt::thread_index(); place < totals_.count; place += Threads) {
      visit(place);
    }
  }

  [[nodiscard]] SLUICE_DEVICE partial<T> total(int place) const {
    return {from_bytes<slot<T>>(totals_[place]), filled_[place]};
  }

  SLUICE_DEVICE void stash(int number, const T& value) const { values_.set(number, value); }

  /// Every lane calls it, with -1 if it has no value. Those that agree with the first count together.
  [[nodiscard]] SLUICE_DEVICE ticket enter(int place) const {
    const unsigned alike = simt::ballot(place == static_cast<int>(simt::shuffle_word(static_cast<unsigned>(place), 0)));
    const bool follows = lane_index() > 0 && (alike >> lane_index() & 1U) != 0;
    const unsigned rank =
        place < 0 || follows ? 0 : simt::atomic_add(ranges_ + place, lane_index() == 0 ? simt::popcount(alike) : 1);
    const unsigned of_first = simt::shuffle_word(rank, 0);
    return {place, follows ? of_first + simt::popcount(alike << (warp_size - lane_index())) : rank};
  }

  /// Folds the tile into the places. Thread t has the `tickets` of the values t, t + `stride` and so on. Every thread
  /// calls it.
  template <int Count, class Op>
  SLUICE_DEVICE void fold(const ticket (&tickets)[Count], int stride, scan_room& scan, const Op& op) const {
    simt::barrier();
    find_starts(scan);
    simt::barrier();
    SLUICE_UNROLL
    for (int k = 0; k < Count; ++k) {
      if (tickets[k].place >= 0) {
        order_[(ranges_[tickets[k].place] >> half) + tickets[k].rank] =
            static_cast<std::uint16_t>((k * stride) + simt::thread_index());
      }
    }
    simt::barrier();
    for (int place = simt::thread_index(); place - lane_index() < totals_.count; place += Threads) {
      fold_place(place, place < totals_.count ? cuda::std::exchange(ranges_[place], 0U) : 0, op);
    }
    simt::barrier();
  }

private:
  SLUICE_DEVICE void find_starts(scan_room& scan) const {
    unsigned mine = 0;
    for_each_own([&](int place) { mine += ranges_[place]; });
    const block_scan<unsigned, Threads> scanned(scan, {from_bytes<slot<unsigned>>(mine), true},
                                                [](unsigned a, unsigned b) { return a + b; });
    unsigned start = scanned.before.any ? *scanned.before : 0;
    for_each_own([&](int place) { start += cuda::std::exchange(ranges_[place], ranges_[place] | (start << half)); });
  }

  /// Every lane calls it.
  template <class Op> SLUICE_DEVICE void fold_place(int place, unsigned range, const Op& op) const {
    const auto fold_some = [&](unsigned of, unsigned first, unsigned step, partial<T> so_far) {
      for (unsigned k = first; k < of % (1U << half); k += step) {
        so_far.append(values_[order_[(of >> half) + k]], op);
      }
      return so_far;
    };
    const unsigned count = range % (1U << half);
    const auto put = [&](const partial<T>& all) {
      totals_.set(place, *all);
      filled_[place] = true;
    };
    if (count > 0 && count <= most_alone) {
      put(fold_some(range, 0, 1, total(place)));
    }
    for (unsigned owners = simt::ballot(count > most_alone); owners != 0; owners &= owners - 1) {
      const int owner = cuda::std::countr_zero(owners);
      partial<T> start;
      if (lane_index() == owner) {
        start = total(place);
      }
      const partial<T> all =
          warp_merge(fold_some(simt::shuffle_word(range, owner), lane_index(), warp_size, start), op);
      if (const slot<T> result = shuffle(all.held, 0); lane_index() == owner) {
        put({result, true});
      }
    }
  }

  unsigned* ranges_;
  striped<T> totals_;
  striped<T> values_;
  std::uint16_t* order_;
  bool* filled_;
};

} // namespace SLUICE_NAMESPACE::detail
