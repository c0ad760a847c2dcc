// Describes the matrices to the copy engine, and launches the pipeline.
#pragma once

#include <sluice/matmul/kernels/hopper/pipeline.hpp>

namespace SLUICE_NAMESPACE::detail::hopper::inline SLUICE_ARCHS {

template <class Arithmetic, class Sink> const void* entry_of() {
  return reinterpret_cast<const void*>(&run_pipeline<pipeline<Arithmetic, Sink>>);
}

struct launcher {
  static constexpr bool copies_pieces = false;

  template <class Arithmetic> static tiling tiling_of(const call& running) {
    return {Arithmetic::rows * Arithmetic::cluster, Arithmetic::cols, Arithmetic::depth,
            running.multiprocessors() / Arithmetic::cluster};
  }

  /// The operands are aligned, and in layouts that the arithmetic reads.
  template <class Arithmetic, class T, class Sink>
  static void launch(const call& running, const product<T>& p, const Arithmetic& arithmetic, cuts cut, const Sink& sink,
                     const unsigned* findings) {
    using kernel_type = pipeline<Arithmetic, Sink>;
    const auto load_of = [](const operand<T>& from, index_t most) {
      const index_t box_lines = from.along_depth() ? std::min(round_up(from.lines, 8), most) : Arithmetic::depth;
      return operand_load{from.along_depth(), from.is_shared(), static_cast<int>(box_lines)};
    };
    const auto map_operand = [&](const operand<T>& from, operand_load how) {
      const stacked_matrices planes{from.data,
                                    from.pitch,
                                    from.matrix_pitch,
                                    from.stored(),
                                    from.matrices(p.batches) * Arithmetic::planes,
                                    row_bytes / Arithmetic::depth,
                                    Arithmetic::rounds_to_tf32};
      return map_of(running, planes, how.box_lines);
    };
    const tiling tile = tiling_of<Arithmetic>(running);
    const operand_load a = load_of(p.a, Arithmetic::rows);
    const operand_load b = load_of(p.b, std::min<index_t>(Arithmetic::cols, plan_tuning::width_unit));
    kernel_type kernel{arithmetic, sink, {p, tile, cut}, a, b, false, findings};
    tensor_maps maps{map_operand(p.a, a), map_operand(p.b, b), {}};
    if constexpr (kernel_type::stages_output && Sink::into_memory) {
      const auto c = sink.output.c;
      kernel.c_is_mapped =
          fills_boxes<typename Sink::C, typename Arithmetic::sums_type> && sink.output.rows_aligned_to(16);
      if (kernel.c_is_mapped) {
        const auto pitch = static_cast<index_t>(c.pitch());
        maps.c = map_of(running,
                        {c.data(), pitch, (p.extent().rows * pitch) + sink.output.matrix_gap, p.extent(), p.batches,
                         sizeof(*c.data())},
                        staged_rows);
      }
    }
    trace(running, p.size());
    void* arguments[] = {&maps, &kernel};
    launch_clusters(running,
                    {entry_of<Arithmetic, Sink>(), std::min(kernel.schedule.count(), tile.workers), Arithmetic::cluster,
                     kernel_type::threads, sizeof(typename kernel_type::shared)},
                    arguments);
  }
};

} // namespace SLUICE_NAMESPACE::detail::hopper::inline SLUICE_ARCHS
