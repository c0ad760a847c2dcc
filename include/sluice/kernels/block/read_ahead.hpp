// Keeps memory busy while a block computes or waits, by pulling later tiles into the L2 cache.
#pragma once

#include <sluice/kernels/simt.hpp>
#include <sluice/views/protocol.hpp>

namespace SLUICE_NAMESPACE::detail {

class read_ahead {
  static constexpr int most_streams = 4;

public:
  /// Follows the arrays that `view` reads from end to end, `distance_bytes` ahead of the block that asks.
  template <class View> read_ahead(const View& view, index_t distance_bytes) : length_(count_of(view.extent())) {
    index_t element_bytes = 0;
    view.touches([&](const region& touched) {
      if (touched.is_linear() && stream_count_ < most_streams && distance_bytes > 0) {
        streams_[stream_count_++] = {touched.start, touched.element_bytes};
        element_bytes += touched.element_bytes;
      }
    });
    distance_ = distance_bytes / std::max(element_bytes, index_t{1});
  }

  /// Each block calls it with the elements that it would read if blocks ran in order. It is only a hint.
  SLUICE_DEVICE void request(index_t first, index_t count) const {
    first += distance_;
    const index_t last = first + count < length_ ? first + count : length_;
    SLUICE_UNROLL
    for (int s = 0; s < most_streams; ++s) {
      if (simt::thread_index() == 0 && s < stream_count_ && first < last) {
        const char* from = streams_[s].start + (first * streams_[s].element_bytes);
        const auto skip = static_cast<index_t>(-reinterpret_cast<std::uintptr_t>(from) % 16);
        const index_t bytes = (((last - first) * streams_[s].element_bytes) - skip) & -16;
        if (bytes > 0) {
          simt::prefetch(from + skip, static_cast<unsigned>(bytes));
        }
      }
    }
  }

private:
  struct stream {
    const char* start;
    index_t element_bytes;
  };

  stream streams_[most_streams]{};
  int stream_count_ = 0;
  index_t length_;
  index_t distance_ = 0;
};

} // namespace SLUICE_NAMESPACE::detail
