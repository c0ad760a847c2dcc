// Hopper's matmul kernel, for every type. docs/matmul-kernel.md walks through it.
#pragma once

#include <sluice/matmul/kernels/hopper/handover.hpp>
#include <sluice/matmul/kernels/hopper/staged_store.hpp>
#include <sluice/matmul/kernels/hopper/stages.hpp>
#include <sluice/matmul/kernels/split.hpp>

namespace SLUICE_NAMESPACE::detail::hopper::inline SLUICE_ARCHS {

/// Registers are dealt out to groups of four warps, so the one producer thread comes with a whole group.
inline constexpr int producer_warps = 4;
inline constexpr int pipeline_threads = (producer_warps + consumer_warps) * warp_size;

struct tensor_maps {
  tensor_map a;
  tensor_map b;
  tensor_map c;
};

/// How the copy engine cuts an operand. Only boxes with a real line are loaded: the rest of a stage feeds sums that
/// nobody reads.
struct operand_load {
  bool along_depth;
  bool is_shared; ///< Whether one matrix serves the whole batch.
  int box_lines;

  [[nodiscard]] SLUICE_DEVICE int bytes_for(int lines) const {
    return (lines + box_lines - 1) / box_lines * box_lines * row_bytes;
  }
};

struct line_range {
  int first;
  int last;
};

/// One block stays on each multiprocessor and takes tile after tile. Its producer runs ahead, across the ends of
/// tiles too, so that the next tile's operands arrive while this one's sums are stored.
template <class Arithmetic, class Sink> struct pipeline {
  using sums_type = typename Arithmetic::sums_type;
  static constexpr int cluster = Arithmetic::cluster;
  static constexpr bool hands_over = Arithmetic::hands_over;
  static constexpr bool stages_output = can_stage<Sink, sums_type> && !hands_over;
  static constexpr int threads = pipeline_threads + (hands_over ? finisher_warps * warp_size : 0);

  struct shared {
    std::conditional_t<hands_over, tray_rack<typename sums_type::value_type>, staging_boxes[consumer_warps]> staging;
    stage_ring<Arithmetic> ring;
  };

  Arithmetic arithmetic;
  Sink sink;
  tile_schedule schedule;
  operand_load a;
  operand_load b;
  bool c_is_mapped;
  const unsigned* findings;

  SLUICE_DEVICE void operator()(shared& memory, const tensor_maps& maps) const {
    if (!is_chosen<Arithmetic>(findings)) {
      return;
    }
    if (simt::thread_index() == 0) {
      prefetch(maps.a);
      prefetch(maps.b);
      if constexpr (hands_over) {
        memory.staging.set_up();
      }
      memory.ring.set_up();
    }
    cluster == 1 ? simt::barrier() : await_cluster_set_up();

    // Through a shuffle, the compiler knows that it is the same in every lane.
    const auto warp = static_cast<int>(simt::shuffle_word(warp_index(), 0));
    if (warp < producer_warps) {
      keep_only_registers<40>();
      if (simt::thread_index() == 0) {
        produce(memory.ring, maps);
      }
    } else if constexpr (!hands_over) {
      take_registers<232>();
      consume(memory, maps, warp - producer_warps);
    } else if (warp < producer_warps + consumer_warps) {
      take_registers<136>();
      consume_and_give(memory, warp - producer_warps);
    } else {
      take_registers<200>();
      finish(memory, warp - producer_warps - consumer_warps);
    }
  }

private:
  SLUICE_DEVICE static int rank() { return static_cast<int>(blockIdx.x % cluster); }

  template <class Visit> SLUICE_DEVICE void for_each_item(Visit visit) const {
    for (unsigned number = blockIdx.x / cluster; number < schedule.count(); number += gridDim.x / cluster) {
      work_item item = schedule[number];
      item.row += rank() * Arithmetic::rows;
      visit(item);
    }
  }

  [[nodiscard]] SLUICE_DEVICE int real_rows(const work_item& item) const {
    return share_of(sink.extent.rows - item.row, Arithmetic::rows);
  }
  SLUICE_DEVICE static int real_cols(const work_item& item, index_t col) {
    return share_of(item.last_col - col, Arithmetic::cols);
  }

  SLUICE_DEVICE void produce(stage_ring<Arithmetic>& ring, const tensor_maps& maps) const {
    ring_position<stages_of<Arithmetic>> at;
    for_each_item([&](const work_item& item) {
      const int rows = real_rows(item);
      for (index_t col = item.first_col; col < item.last_col; col += Arithmetic::cols) {
        const int cols = real_cols(item, col);
        const int bytes = Arithmetic::planes * (a.bytes_for(rows) + b.bytes_for(cols));
        for (auto k = static_cast<int>(item.first_k); k < static_cast<int>(item.last_k);
             k += Arithmetic::depth, at.advance()) {
          ring.emptied[at.stage].wait(at.lap ^ 1);
          barrier& filled = ring.filled[at.stage];
          filled.arrive_expecting(bytes);
          const int turn = (rank() + at.stage) % cluster; // It changes, so that an odd box falls to each block alike.
          SLUICE_UNROLL
          for (int plane = 0; plane < Arithmetic::planes; ++plane) {
            std::byte* to = ring.data[at.stage] + (plane * Arithmetic::plane_bytes);
            const int matrix = (static_cast<int>(item.matrix) * Arithmetic::planes) + plane;
            load_lines<1>(to, maps.a, a, {k, static_cast<int>(item.row), matrix}, {0, rows}, filled);
            load_lines<cluster>(to + Arithmetic::b_offset, maps.b, b, {k, static_cast<int>(col), matrix},
                                {turn * b.box_lines, cols}, filled);
          }
        }
      }
    });
    // The other block's consumers signal this block's barriers, so it must outlive their last step.
    for (int i = 0; cluster > 1 && i < stages_of<Arithmetic>; ++i, at.advance()) {
      ring.emptied[at.stage].wait(at.lap ^ 1);
    }
  }

  /// `Blocks` take turns to load a box for all of them. `first` is given as if the operand ran along the depth.
  template <int Blocks>
  SLUICE_DEVICE static void load_lines(std::byte* to, const tensor_map& map, operand_load how, box_corner first,
                                       line_range lines, barrier& filled) {
    SLUICE_DO_NOT_UNROLL
    for (int done = lines.first; done < lines.last; done += Blocks * how.box_lines) {
      const int line = first.row + done;
      const box_corner from{how.along_depth ? first.col : line, how.along_depth ? line : first.col,
                            how.is_shared ? 0 : first.matrix};
      load_box<Blocks>(to + (done * row_bytes), map, from, filled);
    }
  }

  [[nodiscard]] SLUICE_DEVICE tile_job job_at(const work_item& item, index_t col, int warp) const {
    return job_for<Arithmetic>(item.last_k - item.first_k, a.along_depth, b.along_depth, real_rows(item),
                               real_cols(item, col), warp);
  }

  SLUICE_DEVICE void consume(shared& memory, const tensor_maps& maps, int warp) const {
    stage_reader<Arithmetic> stages(memory.ring);
    for_each_item([&](const work_item& item) {
      const index_t row = item.row + Arithmetic::first_row(warp);
      typename Sink::template carry<sums_type> carry;
      for (index_t col = item.first_col; col < item.last_col; col += Arithmetic::cols) {
        const cell first{row, col + (sums_type::turn() * sums_type::run)};
        sums_type sums;
        arithmetic.multiply(sums, stages, job_at(item, col, warp));
        if constexpr (splits<Arithmetic>) {
          arithmetic.unscale(sums, item.matrix, first);
        }
        if constexpr (stages_output) {
          staged_store<Sink, sums_type>{sink, sums, memory.staging[warp]}.run(c_is_mapped ? &maps.c : nullptr, item,
                                                                              {item.row + (warp * staged_rows), col});
        } else {
          sink.take(carry, sums, item, first);
        }
        if constexpr (Sink::stores) { // Its items are single tiles, which the compiler gains from knowing.
          break;
        }
      }
      sink.end(carry, item, row);
    });
    await_store_groups<0>();
  }

  SLUICE_DEVICE void consume_and_give(shared& memory, int warp) const {
    stage_reader<Arithmetic> stages(memory.ring);
    handover to_finisher(memory.staging, warp);
    for_each_item([&](const work_item& item) {
      const tile_job job = job_at(item, item.first_col, warp);
      sums_type sums;
      arithmetic.multiply(sums, stages, job);
      to_finisher.give(sums, job.cols);
    });
  }

  SLUICE_DEVICE void finish(shared& memory, int warp) const {
    handover from_consumers(memory.staging, warp);
    for_each_item([&](const work_item& item) {
      from_consumers.finish(sink.output, item.matrix, {(item.matrix * sink.extent.rows) + item.row, item.first_col},
                            room({sink.extent.rows, item.last_col}, {item.row, item.first_col}));
    });
  }
};

/// Built for anything but sm_90a this is an empty kernel for one warp, which is how the host tells the two apart.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
template <class Pipeline>
__global__ void __launch_bounds__(Pipeline::threads, 1)
    run_pipeline(const __grid_constant__ tensor_maps maps, Pipeline kernel) {
  extern __shared__ __align__(1024) unsigned char pipeline_bytes[];
  kernel(*reinterpret_cast<typename Pipeline::shared*>(pipeline_bytes), maps);
}
#else
template <class Pipeline>
__global__ void __launch_bounds__(warp_size, 1)
    // NOLINTNEXTLINE(performance-unnecessary-value-param): a kernel's arguments are copied
    run_pipeline([[maybe_unused]] const __grid_constant__ tensor_maps maps, [[maybe_unused]] Pipeline kernel) {}
#endif

} // namespace SLUICE_NAMESPACE::detail::hopper::inline SLUICE_ARCHS
