// Combines the rows of bins that blocks have left into the destination. Each bin has one warp, so none has to wait.
#pragma once

#include <sluice/kernels/block/combine.hpp>
#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/scan.hpp>
#include <sluice/memory/buffer.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class T, class Bins, class Tuning> struct merge_bins_kernel : Tuning {
  static constexpr int warps = Tuning::threads / warp_size;
  static constexpr int each = std::clamp<int>(320 / sizeof(partial<T>), 1, 5); // Rows that a lane loads at once.

  struct shared {};

  const partial<T>* left_over;
  index_t rows;
  Bins bins;

  SLUICE_DEVICE void operator()(shared& /*memory*/) const {
    const index_t bin = (simt::block_index() * warps) + warp_index();
    if (bin >= bins.out.extent()) {
      return;
    }
    partial<T> total;
    for (index_t first = lane_index(); first < rows; first += each * warp_size) {
      partial<T> loaded[each];
      SLUICE_UNROLL
      for (int k = 0; k < each; ++k) {
        if (const index_t row = first + (k * warp_size); row < rows) {
          loaded[k] = left_over[(row * bins.out.extent()) + bin];
        }
      }
      SLUICE_UNROLL
      for (const partial<T>& more : loaded) {
        total.append(more, bins);
      }
    }
    total = warp_merge(total, bins);
    if (lane_index() == 0 && total.any) {
      assign(bins.out.element(bin), bins.op(read(bins.out, bin), convert<typename Bins::T>(*total)));
    }
  }
};

/// Calls `fill(rows)`, which is to leave `count` rows of bins there, and then merges those.
template <class T, class Bins, class Fill>
void through_rows(const call& running, index_t count, const Bins& bins, Fill fill) {
  using kernel = merge_bins_kernel<T, Bins, map_tuning>;
  const auto rows = buffer<partial<T>>::scratch(running, count * bins.out.extent());
  fill(rows.data());
  launch(running, count * bins.out.extent(), ceil_div(bins.out.extent(), kernel::warps),
         kernel{{}, rows.data(), count, bins});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
