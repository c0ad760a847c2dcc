// Philox4x32-10, the counter-based generator of Salmon, Moraes, Dror and Shaw.
#pragma once

#include <sluice/detail/divider.hpp>
#include <sluice/detail/pack.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Four random words that depend on `key` and `counter` alone.
SLUICE_FN inline words<4> philox(std::uint64_t key, std::uint64_t counter) {
  const auto low = [](std::uint64_t v) { return static_cast<std::uint32_t>(v); };
  const auto high = [](std::uint64_t v) { return static_cast<std::uint32_t>(v >> 32U); };
  words<4> x{{low(counter), high(counter), 0, 0}};
#ifdef __CUDA_ARCH__
  SLUICE_UNROLL
#endif
  for (std::uint32_t round = 0; round < 10; ++round) {
    constexpr std::uint32_t first = 0xD2511F53;
    constexpr std::uint32_t second = 0xCD9E8D57;
    x = {{high_product(second, x.at[2]) ^ x.at[1] ^ (low(key) + (round * 0x9E3779B9)), second * x.at[2],
          high_product(first, x.at[0]) ^ x.at[3] ^ (high(key) + (round * 0xBB67AE85)), first * x.at[0]}};
  }
  return x;
}

} // namespace SLUICE_NAMESPACE::detail
