// A few bins for each thread, in shared memory. No two threads meet, so values may be of any size.
#pragma once

#include <sluice/kernels/warp/scan.hpp>
#include <sluice/kernels/warp/table.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A table as local_bins.hpp describes. A bin's copies lie side by side, so a warp's accesses spread over the banks.
template <class T, class Op, int Threads> struct private_bins {
  using table = warp_table<T, Op>;
  static constexpr bool holds_all = true;
  static constexpr bool folds_runs = false;

  int count;
  partial<T>* left_over = nullptr; ///< A row of bins for each block.

  [[nodiscard]] static std::size_t bytes_for(index_t bins) {
    return static_cast<std::size_t>(bins) * Threads * table::place_bytes;
  }
  [[nodiscard]] std::size_t bytes() const { return bytes_for(count); }

  SLUICE_DEVICE void clear(void* room, const auto& bins) const {
    for (int bin = 0; bin < count; ++bin) {
      copies(room, bin).clear(simt::thread_index(), bins.op);
    }
  }

  SLUICE_DEVICE void add(void* room, std::uint64_t bin, const T& value, const auto& bins) const {
    if (static_cast<int>(bin) < count) {
      copies(room, static_cast<int>(bin)).append(simt::thread_index(), value, bins);
    }
  }

  SLUICE_DEVICE void flush(void* room, const auto& bins) const {
    for (int bin = warp_index(); bin < count; bin += Threads / warp_size) {
      partial<T> total;
      SLUICE_DO_NOT_UNROLL
      for (int thread = lane_index(); thread < Threads; thread += warp_size) {
        total.append(copies(room, bin)[thread], bins);
      }
      total = warp_merge(total, bins);
      if (lane_index() == 0) {
        left_over[(simt::block_index() * count) + bin] = total;
      }
    }
  }

private:
  SLUICE_DEVICE static table copies(void* room, int bin) {
    return {static_cast<words<4>*>(room) + (bin * Threads * table::pieces), Threads};
  }
};

} // namespace SLUICE_NAMESPACE::detail
