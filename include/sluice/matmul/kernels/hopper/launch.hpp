// Describes the matrices to the copy engine, and launches the pipeline.
#pragma once

#include <sluice/matmul/kernels/hopper/pipeline.hpp>

namespace SLUICE_NAMESPACE::detail::hopper::inline SLUICE_ARCHS {

template <class Arithmetic> tiling tiling_of(const call& running) {
  return {Arithmetic::rows * Arithmetic::cluster, Arithmetic::cols, Arithmetic::depth,
          running.multiprocessors() / Arithmetic::cluster};
}

template <class Arithmetic, class Sink> const void* entry_of() {
  return reinterpret_cast<const void*>(&run_pipeline<pipeline<Arithmetic, Sink>>);
}

/// The operands are aligned, and in layouts that the arithmetic reads.
template <class Arithmetic, class T, class Sink>
void launch_pipeline(const call& running, const product<T>& p, const Arithmetic& arithmetic, cuts cut, const Sink& sink,
                     const unsigned* findings = nullptr) {
  using kernel_type = pipeline<Arithmetic, Sink>;
  const auto load_of = [](const operand<T>& from, index_t most) {
    const index_t box_lines = from.along_depth() ? std::min(round_up(from.lines, 8), most) : Arithmetic::depth;
    return operand_load{from.along_depth(), static_cast<int>(box_lines)};
  };
  const auto map_operand = [&](const operand<T>& from, operand_load how) {
    const stacked_matrices planes{from.data,
                                  from.pitch,
                                  from.stored(),
                                  p.batches * Arithmetic::planes,
                                  row_bytes / Arithmetic::depth,
                                  Arithmetic::rounds_to_tf32};
    return map_of(running, planes, how.box_lines);
  };
  const tiling tile = tiling_of<Arithmetic>(running);
  const operand_load a = load_of(p.a, Arithmetic::rows);
  const operand_load b = load_of(p.b, std::min<index_t>(Arithmetic::cols, plan_tuning::width_unit));
  kernel_type kernel{arithmetic, sink, {p, tile, cut}, a, b, false, findings};
  tensor_maps maps{map_operand(p.a, a), map_operand(p.b, b), {}};
  if constexpr (kernel_type::stages_output) {
    const auto c = sink.output.c;
    kernel.c_is_mapped = fills_boxes<typename Sink::C> && sink.rows_aligned_to(16);
    if (kernel.c_is_mapped) {
      maps.c = map_of(running, {c.data(), static_cast<index_t>(c.pitch()), p.extent(), p.batches, sizeof(*c.data())},
                      staged_rows);
    }
  }
  trace(running, p.size());
  void* arguments[] = {&maps, &kernel};
  launch_clusters(running,
                  {entry_of<Arithmetic, Sink>(), std::min(kernel.schedule.count(), tile.workers), Arithmetic::cluster,
                   pipeline_threads, sizeof(typename kernel_type::shared)},
                  arguments);
}

} // namespace SLUICE_NAMESPACE::detail::hopper::inline SLUICE_ARCHS
