// Ragged segments, and how their work is shared out evenly.
#pragma once

#include <sluice/detail/reducer.hpp>
#include <sluice/detail/shape.hpp>

#include <cuda/std/optional>

namespace SLUICE_NAMESPACE::detail {

/// The least index from `first` to `last` for which `is_past` holds, or `last`. It must hold for all after that.
template <class Index = index_t, class IsPast>
SLUICE_DEVICE Index first_where(std::type_identity_t<Index> first, std::type_identity_t<Index> last, IsPast is_past) {
  while (first < last) {
    const Index middle = first + ((last - first) >> 1); // NOLINT(*-signed-bitwise): halving a signed number costs more
    if (is_past(middle)) {
      last = middle;
    } else {
      first = middle + 1;
    }
  }
  return first;
}

/// Think of the elements in a line, with a mark after each segment's last. A point on that line is the
/// number of marks before it, and the next element.
struct merge_point {
  index_t segment;
  index_t element;
};

/// Where tile `number` of that line starts. `Offsets` has `count`, the number of segments, and `[]`.
template <class Offsets> struct tile_start {
  using value_type = merge_point;
  Offsets offsets;
  index_t tile_size;

  SLUICE_DEVICE merge_point operator()(index_t number) const {
    const index_t end = offsets[offsets.count] + offsets.count;
    const index_t wanted = offsets[0] + (number * tile_size);
    const index_t along = wanted < end ? wanted : end;
    const index_t marks = first_where(0, offsets.count, [&](index_t s) { return offsets[s + 1] + s >= along; });
    return {marks, along - marks};
  }
};

struct segment_tile {
  index_t number;
  merge_point from;
  merge_point to;
};

/// The line cut into tiles of equal length. A tile finishes the segments that lie wholly within it. What it
/// holds of its first and last segments is recorded, to be joined with its neighbours' afterwards.
template <class State, class Offsets> struct segment_tiles {
  using part = cuda::std::optional<State>;

  Offsets offsets;
  index_t count;
  const merge_point* starts; ///< One more than there are tiles.
  part* first_parts;
  since_restart<part>* last_parts; ///< It restarts if any segment ends in the tile.

  SLUICE_DEVICE segment_tile operator[](index_t number) const { return {number, starts[number], starts[number + 1]}; }

  /// Takes the fold of what a tile holds of a segment. If that is all of it, it calls `write(result)`.
  template <class Reducer, class Write>
  SLUICE_DEVICE void record(const segment_tile& tile, index_t segment, const part& total, const Reducer& reducer,
                            Write write) const {
    const bool is_first = segment == tile.from.segment;
    if (segment == tile.to.segment) {
      ::new (static_cast<void*>(last_parts + tile.number)) since_restart<part>{total, !is_first};
    } else if (is_first) {
      ::new (static_cast<void*>(first_parts + tile.number)) part(total);
    } else {
      write(total ? reducer.finish(*total, offsets[segment]) : reducer.empty());
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail
