// Philox4x32-10, the counter-based generator of Salmon, Moraes, Dror and Shaw.
#pragma once

#include <sluice/detail/pack.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Four random words that depend on `key` and `counter` alone.
SLUICE_DEVICE words<4> philox(std::uint64_t key, std::uint64_t counter) {
  const auto low = [](std::uint64_t v) { return static_cast<std::uint32_t>(v); };
  const auto high = [](std::uint64_t v) { return static_cast<std::uint32_t>(v >> 32U); };
  words<4> x{{low(counter), high(counter), 0, 0}};
  SLUICE_UNROLL
  for (std::uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * x.at[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * x.at[2];
    x = {{high(second) ^ x.at[1] ^ (low(key) + (round * 0x9E3779B9)), low(second),
          high(first) ^ x.at[3] ^ (high(key) + (round * 0xBB67AE85)), low(first)}};
  }
  return x;
}

} // namespace SLUICE_NAMESPACE::detail
