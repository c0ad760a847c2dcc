// Asks the L2 cache for what a kernel will read soon, so that memory stays busy while its threads compute.
#pragma once

#include <sluice/detail/region.hpp>
#include <sluice/detail/shape.hpp>
#include <sluice/kernels/simt.hpp>
#include <sluice/kernels/tuning.hpp>

#include <cstdlib>

namespace SLUICE_NAMESPACE::detail {

/// Blocks take a view's tiles in order, so each stream, a piece of memory that the view reads from end to end, is cut
/// into as many parts. That needs no knowledge of how the view finds its elements.
///
/// It slows a kernel that keeps memory busy by itself, by up to a fifth.
class read_ahead {
  static constexpr int most_streams = 6;
  static constexpr int fraction_bits = 16;

  struct stream {
    const char* start;
    index_t bytes;
    index_t part; ///< In bytes, with `fraction_bits`.
  };

public:
  /// Each block asks for the part that is `distance` bytes after its own.
  template <class View> read_ahead(const View& view, index_t blocks, index_t distance = read_ahead_tuning::distance) {
    view.touches([&](const region& touched) { add(touched, count_of(view.extent())); });
    index_t block_bytes = 1;
    for (int s = 0; s < count_; ++s) {
      streams_[s].part = (streams_[s].bytes << fraction_bits) / blocks;
      block_bytes += streams_[s].bytes / blocks;
    }
    lead_ = ceil_div(distance, block_bytes);
  }

  /// Every thread calls it as its block starts.
  SLUICE_DEVICE void operator()() const {
    if (simt::thread_index() != 0) {
      return;
    }
    const index_t part = simt::block_index() + lead_;
    SLUICE_UNROLL
    for (int s = 0; s < most_streams; ++s) {
      if (s >= count_) {
        return;
      }
      const stream& each = streams_[s];
      const index_t from = (part * each.part >> fraction_bits) & -16;
      if (const index_t to = ((part + 1) * each.part >> fraction_bits) & -16; from < to && to <= each.bytes) {
        simt::fetch_to_cache(each.start + from, static_cast<unsigned>(to - from));
      }
    }
  }

private:
  /// Of several that lie mostly on one another, as the blocks of a stencil do, the last is enough.
  void add(const region& touched, index_t elements) {
    const auto skipped = static_cast<index_t>(-reinterpret_cast<std::uintptr_t>(touched.start) % 16);
    const index_t bytes = ((touched.rows - 1) * touched.pitch) + touched.row_bytes - skipped;
    const bool is_mostly_read = bytes - (bytes / 8) <= elements * touched.element_bytes;
    if (!(touched.in_order || touched.keeps_pace) || touched.teed || touched.is_guessed || bytes <= 0 ||
        !is_mostly_read) {
      return;
    }
    const stream added{touched.start + skipped, bytes, 0};
    for (int s = 0; s < count_; ++s) {
      if (std::abs(added.start - streams_[s].start) < bytes / 8) {
        streams_[s] = added.start > streams_[s].start ? added : streams_[s];
        return;
      }
    }
    if (count_ < most_streams) {
      streams_[count_++] = added;
    }
  }

  stream streams_[most_streams]{};
  int count_ = 0;
  index_t lead_ = 0;
};

/// For a kernel that has no use for it.
struct no_read_ahead {
  no_read_ahead(const auto& /*view*/, index_t /*blocks*/, index_t /*distance*/ = 0) {}
  SLUICE_DEVICE void operator()() const {}
};

} // namespace SLUICE_NAMESPACE::detail
