// Every kernel's tile sizes, tuned on an H100. The tests replace this header with small ones.
#pragma once

#include <sluice/core/config.hpp>

namespace SLUICE_NAMESPACE::detail {

struct map_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 1;
  static constexpr int packs = 2;
};

struct transpose_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 1;
  static constexpr int tile_bytes = 16 * 1024;
};

struct reduce_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 4;
  static constexpr int packs = 4;
  static constexpr int most_blocks = 2048;
};

struct look_back_tuning {
  static constexpr int fan_in_bits = 5;
};

struct compact_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 3;
  static constexpr int packs = 5;
  static constexpr int batches = 3;
  static constexpr int read_ahead_bytes = 6 << 20;
};

} // namespace SLUICE_NAMESPACE::detail
