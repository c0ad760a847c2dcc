// The ring of buffers in shared memory between the producer and the consumers.
#pragma once

#include <sluice/matmul/kernels/hopper/async_copy.hpp>

namespace SLUICE_NAMESPACE::detail::hopper {

template <class Geometry> inline constexpr int stages_of = std::min(8, 192 * 1024 / Geometry::stage_bytes);

template <class Geometry> struct stage_ring {
  alignas(1024) std::byte data[stages_of<Geometry>][Geometry::stage_bytes];
  barrier filled[stages_of<Geometry>];
  barrier emptied[stages_of<Geometry>];

  SLUICE_DEVICE void set_up() {
    for (int i = 0; i < stages_of<Geometry>; ++i) {
      filled[i].set_up(1);
      emptied[i].set_up(consumer_warps * Geometry::cluster);
    }
    publish_to_copy_engine();
  }
};

template <int Stages> struct ring_position {
  int stage = 0;
  int lap = 0; ///< Modulo 2.

  SLUICE_DEVICE void advance() {
    if (++stage == Stages) {
      stage = 0;
      lap ^= 1;
    }
  }
};

/// A consumer warp's way round the ring. It may hold several stages, and gives them back oldest first.
template <class Geometry> class stage_reader {
public:
  SLUICE_DEVICE explicit stage_reader(stage_ring<Geometry>& ring) : ring_(ring) {}

  SLUICE_DEVICE const std::byte* acquire() {
    ring_.filled[next_.stage].wait(next_.lap);
    const std::byte* data = ring_.data[next_.stage];
    next_.advance();
    return data;
  }

  /// For a stage that this warp has read with its own loads, which the copy engine must not overtake.
  SLUICE_DEVICE void release_after_loads() {
    publish_to_copy_engine();
    release();
  }

  /// For one that only wgmma has read, which is ordered with the copy engine as it is.
  SLUICE_DEVICE void release() {
    simt::warp_barrier();
    if (lane_index() < Geometry::cluster) {
      ring_.emptied[oldest_.stage].arrive_in(lane_index());
    }
    oldest_.advance();
  }

private:
  stage_ring<Geometry>& ring_;
  ring_position<stages_of<Geometry>> next_;
  ring_position<stages_of<Geometry>> oldest_;
};

} // namespace SLUICE_NAMESPACE::detail::hopper
