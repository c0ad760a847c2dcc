// The product on any GPU from sm_80 on, as choice.hpp needs it. docs/matmul-kernel.md walks through it.
#pragma once

#include <sluice/matmul/kernels/choice.hpp>
#include <sluice/matmul/kernels/portable/copy_ring.hpp>
#include <sluice/matmul/kernels/portable/mma_arithmetic.hpp>

namespace SLUICE_NAMESPACE::detail::portable::inline SLUICE_ARCHS {

/// A block takes one item. Built for an older GPU it is empty, and is not launched.
template <class Arithmetic, class Sink> struct pipeline {
  using sums_type = typename Arithmetic::sums_type;
  using shared = typename copy_ring<Arithmetic>::shared;
  static constexpr int threads = portable::threads;
  static constexpr int resident_blocks = sizeof(sums_type) <= 128 && sizeof(shared) <= 80 * 1024 ? 2 : 1;

  product<typename Arithmetic::element> p;
  Arithmetic arithmetic;
  Sink sink;
  tile_schedule schedule;
  const unsigned* findings;

  SLUICE_DEVICE void operator()([[maybe_unused]] shared& memory) const {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
    if (!is_chosen<Arithmetic>(findings)) {
      return;
    }
    const work_item item = schedule[simt::block_index()];
    const tile_job job =
        job_for<Arithmetic>(item.last_k - item.first_k, p.a.along_depth(), p.b.along_depth(),
                            share_of(p.a.lines - item.row, Arithmetic::rows), Arithmetic::cols, uniform_warp_index());
    copy_ring<Arithmetic> stages(memory, p, item, job);
    const index_t row = item.row + Arithmetic::first_row(job.warp);
    typename Sink::template carry<sums_type> carry;
    for (index_t col = item.first_col; col < item.last_col; col += Arithmetic::cols) {
      const cell first{row, col + Arithmetic::first_col(job.warp) + (sums_type::turn() * sums_type::run)};
      sums_type sums;
      arithmetic.multiply(sums, stages, job);
      if constexpr (splits<Arithmetic>) {
        arithmetic.unscale(sums, item.matrix, first);
      }
      sink.take(carry, sums, item, first);
      if constexpr (Sink::stores) { // Its items are single tiles, which the compiler gains from knowing.
        break;
      }
    }
    sink.end(carry, item, row);
#endif
  }
};

/// A warp that holds whole rows of the tile loads more for each sum, but only then can it reduce them.
template <class Sink> struct kernels {
  template <class T>
  using tensor_tiles = tiles<mma_arithmetic<T, 256, 128, Sink::stores ? 2 : 1>, mma_arithmetic<T, 128, 64>>;
  using tf32_tiles = tensor_tiles<float>;
  using splitting = std::conditional_t<Sink::stores, split_arithmetic<128, 128, 2>, split_arithmetic<256, 64, 1>>;

  static constexpr bool copies_pieces = true;

  template <class Arithmetic> static tiling tiling_of(const call& running) {
    return {Arithmetic::rows, Arithmetic::cols, Arithmetic::depth, running.multiprocessors()};
  }

  template <class Arithmetic, class T>
  static void launch(const call& running, const product<T>& p, const Arithmetic& arithmetic, cuts cut, const Sink& sink,
                     const unsigned* findings) {
    const tile_schedule schedule(p, tiling_of<Arithmetic>(running), cut);
    detail::launch(running, p.size(), schedule.count(),
                   pipeline<Arithmetic, Sink>{p, arithmetic, sink, schedule, findings});
  }

  template <class T> static loaded_code code(const call& running) {
    return code(running, tiles_for<T, tensor_tiles<T>>{});
  }

private:
  template <class First, class... Rest>
  static loaded_code code(const call& running, tiles<First, Rest...> /*choices*/) {
    return code_of(running, reinterpret_cast<const void*>(&simt::run<pipeline<First, Sink>>));
  }
};

} // namespace SLUICE_NAMESPACE::detail::portable::inline SLUICE_ARCHS
