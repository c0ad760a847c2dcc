// The result of a reduction for each ragged segment.
#pragma once

#include <sluice/detail/algorithms/offsets.hpp>
#include <sluice/detail/views/sink.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/reduce_segments.hpp>
#include <sluice/kernels/scan.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

/// An exclusive scan with this gives each tile the fold of what its first segment holds in earlier tiles.
template <class Reducer> struct carry_reducer {
  using result = optional<typename Reducer::state>;
  using state = since_restart<result>;

  skipping_gaps<Reducer> parts;

  [[nodiscard]] SLUICE_DEVICE state lift(const state& last_part, index_t /*position*/) const { return last_part; }
  SLUICE_DEVICE state operator()(const state& a, const state& b) const {
    return restarting<skipping_gaps<Reducer>>{parts}(a, b);
  }
  [[nodiscard]] SLUICE_DEVICE result finish(const state& total, index_t /*origin*/) const { return total.value; }
  [[nodiscard]] SLUICE_FN result empty() const { return nullopt; }
};

template <class Reducer, class Tiles, class Out> struct finish_first_segment {
  skipping_gaps<Reducer> parts;
  Tiles tiles;
  Out out;

  SLUICE_DEVICE void operator()(index_t tile, const typename Tiles::part& carried) const {
    const index_t segment = tiles.starts[tile].segment;
    if (segment != tiles.starts[tile + 1].segment) {
      assign(out.element(segment), parts.finish(parts(carried, tiles.first_parts[tile]), tiles.offsets[segment]));
    }
  }
};

/// Writes the result of segment s to `out[s]`. There is at least one, and `out` shares no memory with the inputs.
template <class Call, class View, class Reducer, class Offsets, class Out>
void reduce_segments(const Call& running, const reduction_plan<View, Reducer>& plan, const Offsets& offsets,
                     const Out& out) {
  using tiles_type = segment_tiles<typename Reducer::state, Offsets>;
  using part = typename tiles_type::part;
  const auto by =
      back_end<reduction_plan<View, Reducer>::blocked, decltype(offsets.view)::traits.blocked, Out::traits.blocked>(
          running);
  const index_t tile_size = segment_tile_size<View, Reducer, Offsets, Out>(by);
  const index_t count = ceil_div(plan.view.extent() + offsets.count, tile_size);
  const auto starts = buffer<merge_point>::scratch(running, count + 1);
  const auto first_parts = buffer<part>::scratch(running, count);
  const auto last_parts = buffer<since_restart<part>>::scratch(running, count);
  const tiles_type tiles{offsets, count, starts.data(), first_parts.data(), last_parts.data()};

  write(running, search_each(tile_start<Offsets>{offsets, tile_size}, count + 1), memory_view(starts.view()));
  run_reduce_segments(by, plan.view, plan.reducer, tiles, out);

  using finish = finish_first_segment<Reducer, tiles_type, Out>;
  run_scan<scan_kind::exclusive>(by, reshape(memory_view(last_parts.view()), {1, count}),
                                 carry_reducer<Reducer>{{plan.reducer}},
                                 reshape(sink_view<part, finish>({{plan.reducer}, tiles, out}, count), {1, count}));
}

} // namespace SLUICE_LAUNCH_NAMESPACE
