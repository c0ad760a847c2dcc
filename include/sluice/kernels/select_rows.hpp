// Finds the first k elements of each row, for a large k, in the order in which they stand.
#pragma once

#include <sluice/detail/selection.hpp>
#include <sluice/kernels/block/packs.hpp>
#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/rank.hpp>
#include <sluice/kernels/warp/scan.hpp>
#include <sluice/kernels/warp/stream.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// A warp takes a row. It finds the k-th code a byte at a time, by counting the next byte of the codes that
// match so far. Then it keeps the lesser codes, and the first of the equal ones.
template <class In, class Order, class Tuning> struct select_rows_kernel : Tuning {
  using T = typename In::value_type;
  using Code = code_for<T, Order>;
  static constexpr int pack_size = In::traits.pack_size;
  using stream = warp_stream<pack_size, Tuning::packs>;
  static constexpr int warps = Tuning::threads / warp_size;
  static constexpr int digits = 256;

  struct shared {
    unsigned counts[warps][digits];
  };

  In in;
  Order order;
  int k;
  indexed<T>* out;

  SLUICE_DEVICE void operator()(shared& memory) const {
    const index_t row = (simt::block_index() * warps) + warp_index();
    if (row >= in.extent().rows) {
      return;
    }
    radix_cut<Code> cut{0, k - 1};
    for (int shift = code_bits<T, Order> - 8; shift >= 0; shift -= 8) {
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

  SLUICE_DEVICE radix_cut<Code> narrow(index_t row, radix_cut<Code> cut, int shift, unsigned* counts) const {
    constexpr int per_lane = digits / warp_size;
    const int lowest = lane_index() * per_lane;
    for (int digit = lowest; digit < lowest + per_lane; ++digit) {
      counts[digit] = 0;
    }
    simt::warp_barrier();
    read_row(row, [&](const pack<T, pack_size>& values, int /*col*/, int count) {
      SLUICE_UNROLL
      for (int i = 0; i < pack_size; ++i) {
        if (const Code digit = i < count ? (code_of(order, values[i]) ^ cut.prefix) >> shift : digits; digit < digits) {
          simt::atomic_add(counts + digit, 1);
        }
      }
    });
    simt::warp_barrier();

    partial<index_t> mine;
    for (int digit = lowest; digit < lowest + per_lane; ++digit) {
      mine.append(counts[digit], addition{});
    }
    index_t rank = cut.rank - (*warp_scan(mine, addition{}) - *mine);
    slot<radix_cut<Code>> found;
    const bool is_mine = rank >= 0 && rank < *mine;
    if (is_mine) {
      int digit = lowest;
      for (; counts[digit] <= rank; ++digit) {
        rank -= counts[digit];
      }
      found.set({static_cast<Code>(cut.prefix | (static_cast<Code>(digit) << shift)), rank});
    }
    return shuffle(found, simt::popcount(simt::ballot(is_mine) - 1)).value;
  }

  /// The lesser elements go to the front of the row's results, and the equal ones after them.
  SLUICE_DEVICE void collect(index_t row, radix_cut<Code> cut) const {
    int next[] = {0, k - 1 - static_cast<int>(cut.rank)};
    read_row(row, [&](const pack<T, pack_size>& values, int col, int count) {
      SLUICE_UNROLL
      for (int equal = 0; equal < 2; ++equal) {
        const auto is_taken = [&](int i) {
          return i < count &&
                 (equal != 0 ? code_of(order, values[i]) == cut.prefix : code_of(order, values[i]) < cut.prefix);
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
template <class In, class Order>
void run_select_rows(by_kernels by, const In& in, const Order& order, index_t k,
                     indexed<typename In::value_type>* out) {
  using kernel = select_rows_kernel<In, Order, select_rows_tuning>;
  launch(by.running, count_of(in.extent()), ceil_div(in.extent().rows, kernel::warps),
         kernel{{}, in, order, static_cast<int>(k), out});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
