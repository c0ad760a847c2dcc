// Finds the k greatest elements of each row, in the order in which they stand.
#pragma once

#include <sluice/core/indexed.hpp>
#include <sluice/detail/radix.hpp>
#include <sluice/kernels/block/packs.hpp>
#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/rank.hpp>
#include <sluice/kernels/warp/scan.hpp>
#include <sluice/kernels/warp/stream.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// A warp takes a row. It finds the k-th greatest key a byte at a time, by counting the next byte of the keys that
// match so far. Then it keeps the greater keys, and the first of the equal ones.
template <class In, class Tuning> struct select_rows_kernel : Tuning {
  using T = typename In::value_type;
  using Key = radix_key_t<T>;
  static constexpr int pack_size = In::traits.pack_size;
  using stream = warp_stream<pack_size, Tuning::packs>;
  static constexpr int warps = Tuning::threads / warp_size;
  static constexpr int digits = 256;

  struct shared {
    unsigned counts[warps][digits];
  };

  In in;
  int k;
  indexed<T>* out;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const index_t row = (simt::block_index() * warps) + warp_index();
    if (row >= in.extent().rows) {
      return;
    }
    radix_cut<Key> cut{0, k};
    for (int shift = 8 * (sizeof(T) - 1); shift >= 0; shift -= 8) {
      cut = narrow(row, cut, shift, memory.counts[warp_index()]);
    }
    collect(row, cut);
  }

  template <class Use> SLUICE_DEVICE void read_row(index_t row, Use use) const {
    stream::read(in, cell{row, 0}, static_cast<int>(in.extent().cols),
                 [&](int /*p*/, const auto& fetched, int col, int count) {
                   use(evaluate_pack<T, pack_size>(in, fetched, count), col, count);
                 });
  }

  SLUICE_DEVICE radix_cut<Key> narrow(index_t row, radix_cut<Key> cut, int shift, unsigned* counts) const {
    constexpr int per_lane = digits / warp_size;
    const int highest = digits - 1 - (lane_index() * per_lane);
    for (int digit = highest; digit > highest - per_lane; --digit) {
      counts[digit] = 0;
    }
    simt::warp_barrier();
    read_row(row, [&](const pack<T, pack_size>& values, int /*col*/, int count) {
      SLUICE_UNROLL
      for (int i = 0; i < pack_size; ++i) {
        if (const Key digit = i < count ? (radix_key(values[i]) ^ cut.prefix) >> shift : digits; digit < digits) {
          simt::atomic_add(counts + digit, 1);
        }
      }
    });
    simt::warp_barrier();

    partial<index_t> mine;
    for (int digit = highest; digit > highest - per_lane; --digit) {
      mine.append(counts[digit], addition{});
    }
    index_t wanted = cut.wanted - (*warp_scan(mine, addition{}) - *mine);
    slot<radix_cut<Key>> found;
    const bool is_mine = wanted > 0 && wanted <= *mine;
    if (is_mine) {
      int digit = highest;
      for (; counts[digit] < wanted; --digit) {
        wanted -= counts[digit];
      }
      found.set({static_cast<Key>(cut.prefix | (static_cast<Key>(digit) << shift)), wanted});
    }
    return shuffle(found, simt::popcount(simt::ballot(is_mine) - 1)).value;
  }

  /// The greater elements go to the front of the row's results, and the equal ones after them.
  SLUICE_DEVICE void collect(index_t row, radix_cut<Key> cut) const {
    int next[] = {0, k - static_cast<int>(cut.wanted)};
    read_row(row, [&](const pack<T, pack_size>& values, int col, int count) {
      SLUICE_UNROLL
      for (int equal = 0; equal < 2; ++equal) {
        const auto is_taken = [&](int i) {
          return i < count && (equal != 0 ? radix_key(values[i]) == cut.prefix : radix_key(values[i]) > cut.prefix);
        };
        int mine = 0;
        SLUICE_UNROLL
        for (int i = 0; i < pack_size; ++i) {
          mine += is_taken(i) ? 1 : 0;
        }
        const warp_rank rank = rank_in_warp(mine);
        int to = next[equal] + rank.before;
        SLUICE_UNROLL
        for (int i = 0; i < pack_size; ++i) {
          if (is_taken(i) && to < k) {
            out[(row * k) + to++] = {col + i, values[i]};
          }
        }
        next[equal] += rank.total;
      }
    });
  }
};

/// `in` has rows of fewer than 2^31 elements, and of at least `k`. Equal elements keep their order in `out`.
template <class In>
void run_select_rows(by_kernels by, const In& in, index_t k, indexed<typename In::value_type>* out) {
  using kernel = select_rows_kernel<In, top_k_tuning>;
  launch(by.running, count_of(in.extent()), ceil_div(in.extent().rows, kernel::warps),
         kernel{{}, in, static_cast<int>(k), out});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
