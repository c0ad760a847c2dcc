// Random numbers that depend on a seed and their position alone.
#pragma once

#include <sluice/detail/accumulator.hpp>
#include <sluice/detail/dispatch.hpp>
#include <sluice/detail/philox.hpp>

#include <cmath>
#include <limits>
#include <numbers>

namespace SLUICE_NAMESPACE::detail {

/// The top bits of a word as a fraction, as many as `T` holds exactly, so that it never rounds up to 1. It is made from
/// the float's bits, because a build may have switched off the conversions.
template <short_float T> SLUICE_DEVICE T short_fraction(std::uint32_t word) {
  constexpr bool is_half = std::same_as<T, __half>;
  constexpr unsigned digits = is_half ? 11 : 8;
  constexpr std::uint32_t exponent_gap = is_half ? (127U - 15U) << 10U : 0;
  const auto bits = from_bytes<std::uint32_t>(static_cast<float>(word >> (32 - digits)) / (1U << digits));
  return from_bytes<T>(static_cast<std::uint16_t>(bits == 0 ? 0 : (bits >> (24 - digits)) - exponent_gap));
}

/// A distribution makes `count` values from one block of four words.
template <class T> struct uniform {
  using bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  static constexpr int count = 16 / sizeof(bits);

  SLUICE_DEVICE static pack<T, count> draw(const words<4>& block) {
    const auto each = from_bytes<pack<bits, count>>(block);
    pack<T, count> values;
    SLUICE_UNROLL
    for (int k = 0; k < count; ++k) {
      if constexpr (short_float<T>) {
        values.set(k, short_fraction<T>(each[k]));
      } else if constexpr (std::floating_point<T>) {
        constexpr int digits = std::numeric_limits<T>::digits;
        values.set(k, static_cast<T>(each[k] >> ((8 * sizeof(bits)) - digits)) / static_cast<T>(bits{1} << digits));
      } else {
        values.set(k, static_cast<T>(std::same_as<T, bool> ? each[k] & 1U : each[k]));
      }
    }
    return values;
  }
};

/// Box and Muller's transform of each two uniform values.
template <class T> struct normal {
  static constexpr int count = uniform<T>::count;

  SLUICE_DEVICE static pack<T, count> draw(const words<4>& block) {
    const pack<T, count> u = uniform<T>::draw(block);
    pack<T, count> values;
    SLUICE_UNROLL
    for (int k = 0; k < count; k += 2) {
      const T radius = std::sqrt(-2 * std::log(1 - u[k]));
      const T angle = 2 * std::numbers::pi_v<T> * u[k + 1];
      values.set(k, radius * std::cos(angle));
      values.set(k + 1, radius * std::sin(angle));
    }
    return values;
  }
};

template <class T, class Distribution>
class [[nodiscard]] random_view : public view_base<random_view<T, Distribution>, index_t> {
  static constexpr int per_block = Distribution::count;

public:
  using value_type = T;
  using reference = T;
  static constexpr view_traits traits{.pack_size = 4};

  random_view(std::uint64_t seed, index_t size) : random_view::view_base(size), seed_(seed) {}

  template <class Visit> void touches(Visit&& /*visit*/) const {}

  template <int N> [[nodiscard]] SLUICE_DEVICE pack<T, N> fetch(index_t i, int /*count*/) const {
    pack<T, N> values;
    const auto first = static_cast<std::uint64_t>(i);
    if constexpr (N % per_block == 0) {
      if (first % per_block == 0) {
        SLUICE_UNROLL
        for (int k = 0; k < N; k += per_block) {
          const pack<T, per_block> block = Distribution::draw(philox(seed_, (first + k) / per_block));
          SLUICE_UNROLL
          for (int j = 0; j < per_block; ++j) {
            values.set(k + j, block[j]);
          }
        }
        return values;
      }
    }
    pack<T, per_block> block = Distribution::draw(philox(seed_, first / per_block));
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      const std::uint64_t position = first + k;
      if (k > 0 && position % per_block == 0) {
        block = Distribution::draw(philox(seed_, position / per_block));
      }
      T chosen = block[0];
      SLUICE_UNROLL
      for (unsigned j = 1; j < per_block; ++j) { // An index that is not a constant would put the block in memory.
        chosen = position % per_block == j ? T(block[static_cast<int>(j)]) : chosen;
      }
      values.set(k, chosen);
    }
    return values;
  }
  [[nodiscard]] SLUICE_DEVICE T evaluate(T value) const { return value; }

private:
  std::uint64_t seed_;
};

template <class T, class Distribution> struct random_fn {
  template <std::integral Count> [[nodiscard]] auto operator()(std::uint64_t seed, Count n) const {
    return random_view<T, Distribution>(seed, checked_length("random", n));
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `random<T>(seed, n)` yields n uniform values from Philox4x32-10: floats, half and bfloat16 in [0, 1), and integers
/// over their whole range. Element i depends on the seed and i alone, and is the same on the GPU and the CPU.
template <class T>
  requires detail::number<T> && (sizeof(T) <= 8)
inline constexpr detail::random_fn<T, detail::uniform<T>> random{};

/// The same for the standard normal distribution. The GPU and the CPU may round its values differently.
template <std::floating_point T>
  requires(sizeof(T) <= 8)
inline constexpr detail::random_fn<T, detail::normal<T>> random_normal{};

} // namespace SLUICE_NAMESPACE::views
