// Small tiles, so that the paths for many tiles run on inputs that the simulation can afford.
#pragma once

#include <sluice/core/config.hpp>

namespace SLUICE_NAMESPACE::detail {

struct two_warps {
  static constexpr int threads = 64;
  static constexpr int packs = 2;
  static constexpr int read_ahead_bytes = 1000;
};

struct map_tuning : two_warps {};

struct transpose_tuning : two_warps {
  static constexpr int tile_bytes = 1024;
};

struct reduce_tuning : two_warps {
  static constexpr int most_blocks = 128;
};

struct look_back_tuning {
  static constexpr int fan_in_bits = 2;
};

struct compact_tuning : two_warps {
  static constexpr int packs = 1;
  static constexpr int batches = 2;
};

} // namespace SLUICE_NAMESPACE::detail
