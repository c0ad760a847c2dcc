// The result of a reduction for each ragged segment.
#pragma once

#include <sluice/detail/algorithms/offsets.hpp>
#include <sluice/detail/views/sink.hpp>
#include <sluice/detail/views/steps.hpp>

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

/// The tiles of some segments, with room for what each records.
template <class State, class Offsets> class tiled_segments {
  using tiles_type = segment_tiles<State, Offsets>;
  using part = typename tiles_type::part;

public:
  template <class Call>
  tiled_segments(const Call& running, const Offsets& offsets, index_t elements, index_t tile_size)
      : count_(ceil_div(elements + offsets.count, tile_size)),
        starts_(buffer<merge_point>::scratch(running, count_ + 1)),
        first_parts_(buffer<part>::scratch(running, count_)),
        last_parts_(buffer<since_restart<part>>::scratch(running, count_)),
        tiles_{offsets, count_, starts_.data(), first_parts_.data(), last_parts_.data()} {
    write(running, search_each(tile_start<Offsets>{offsets, tile_size}, count_ + 1), memory_view(starts_.view()));
  }

  [[nodiscard]] const tiles_type& tiles() const { return tiles_; }

  /// From the records, writes the result of each tile's first segment to `out`, if it ends in that tile.
  template <class BackEnd, class Reducer, class Out>
  void finish_first_segments(BackEnd by, const Reducer& reducer, const Out& out) const {
    const sink_view<part, finish_first_segment<Reducer, tiles_type, Out>> sink({{reducer}, tiles_, out}, count_);
    run_scan<scan_kind::exclusive>(by, reshape(memory_view(last_parts_.view()), {1, count_}),
                                   carry_reducer<Reducer>{{reducer}}, reshape(sink, {1, count_}));
  }

private:
  index_t count_;
  buffer<merge_point> starts_;
  buffer<part> first_parts_;
  buffer<since_restart<part>> last_parts_;
  tiles_type tiles_;
};

/// Writes the result of segment s to `out[s]`. There is at least one, and `out` shares no memory with the inputs.
template <class Call, class Plan, class Offsets, class Out>
void reduce_segments(const Call& running, const Plan& plan, const Offsets& offsets, const Out& out) {
  const auto by = back_end<Plan::blocked, decltype(offsets.view)::traits.blocked, Out::traits.blocked>(running);
  with_small_elements(plan.view, plan.reducer,
                      [&]<class View, class Reducer>(const View& view, const Reducer& reducer) {
                        const tiled_segments<typename Reducer::state, Offsets> tiled(
                            running, offsets, view.extent(), segment_tile_size<View, Reducer, Offsets, Out>(by));
                        run_reduce_segments(by, view, reducer, tiled.tiles(), out);
                        tiled.finish_first_segments(by, plan.reducer, out);
                      });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
