// A matrix times a vector, where each result is the inner product of two lines that run along the depth. Memory limits
// it, so it needs no tiles, and no second launch to add up pieces.
#pragma once

#include <sluice/kernels/warp/scan.hpp>
#include <sluice/matmul/kernels/repack.hpp>
#include <sluice/matmul/kernels/store.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class T, class Output> struct times_vector_kernel : times_vector_tuning {
  using Acc = product_t<T, T>;
  static constexpr int pack_size = 16 / sizeof(T);
  static constexpr int warps = threads / warp_size;
  using wide = wide_access<T, pack_size>;

  struct shared {
    Acc of_warp[warps];
  };

  operand<T> matrix;
  operand<T> vector;
  Output output;
  bool gives_column;
  int line_warps; ///< That share a line. A power of two.

  SLUICE_DEVICE void operator()(shared& memory) const {
    const index_t line = (simt::block_index() * (warps / line_warps)) + (warp_index() / line_warps);
    const int rank = simt::thread_index() % (line_warps * warp_size);
    partial<Acc> own;
    own.append(line < matrix.lines ? own_sum(matrix.address(0, line, 0), rank) : 0, addition{});
    own = warp_merge(own, addition{});
    if (lane_index() == 0) {
      memory.of_warp[warp_index()] = *own;
    }
    simt::barrier();
    if (rank == 0 && line < matrix.lines) {
      Acc total = 0;
      for (int w = 0; w < line_warps; ++w) {
        total += memory.of_warp[warp_index() + w];
      }
      output.put(0, gives_column ? cell{line, 0} : cell{0, line}, total);
    }
  }

  [[nodiscard]] SLUICE_DEVICE Acc own_sum(const T* line, int rank) const {
    const int step = line_warps * warp_size * pack_size;
    Acc total = 0;
    index_t k = rank * pack_size;
    const auto add_batches = [&]<int Count>(std::integral_constant<int, Count>) {
      SLUICE_DO_NOT_UNROLL
      for (; k + ((Count - 1) * step) + pack_size <= matrix.depth; k += Count * step) {
        pack<T, pack_size> left[Count];
        pack<T, pack_size> right[Count];
        SLUICE_UNROLL
        for (int p = 0; p < Count; ++p) {
          left[p] = wide::load(line + k + (p * step));
          right[p] = wide::load(vector.data + k + (p * step));
        }
        Acc part = 0;
        SLUICE_UNROLL
        for (int i = 0; i < Count * pack_size; ++i) {
          part += as_operand(left[i / pack_size][i % pack_size]) * as_operand(right[i / pack_size][i % pack_size]);
        }
        total += part;
      }
    };
    in_batches<packs>(add_batches);
    for (; k < matrix.depth; ++k) { // One thread has a last pack that is cut short.
      total += as_operand(line[k]) * as_operand(vector.data[k]);
    }
    return total;
  }
};

/// Runs the product and returns true if it is of that kind, with lines enough to occupy the GPU.
template <class T, class Output> bool try_times_vector(const call& running, const product<T>& p, const Output& output) {
  if constexpr (byte_integer<T>) { // Only the tensor cores keep up with them.
    return false;
  } else {
    using kernel = times_vector_kernel<T, Output>;
    const bool gives_column = p.b.lines == 1;
    const operand<T>& matrix = gives_column ? p.a : p.b;
    const index_t packs = p.depth() / kernel::pack_size;
    const index_t wanted_warps = index_t{kernel::warps_to_fill} * running.multiprocessors();
    if (p.batches != 1 || std::min(p.a.lines, p.b.lines) != 1 || !matrix.along_depth() ||
        packs < warp_size * kernel::packs ||
        (matrix.lines < running.multiprocessors() && packs > kernel::threads * kernel::packs * 4)) {
      return false;
    }
    int line_warps = 1;
    while (line_warps < kernel::warps && matrix.lines * line_warps < wanted_warps &&
           packs >= 2 * line_warps * warp_size * kernel::packs) {
      line_warps *= 2;
    }
    trace_choice(running, "the kernel for a vector", "one side has a single line");
    const auto lines = repacked(running, matrix, 1, {layout::along_depth});
    const auto vector = repacked(running, gives_column ? p.b : p.a, 1, {layout::along_depth});
    launch(running, p.size(), ceil_div(matrix.lines, kernel::warps / line_warps),
           kernel{{}, lines, vector, output, gives_column, line_warps});
    return true;
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
