// Division by a number that is fixed for a whole launch.
#pragma once

#include <sluice/detail/shape.hpp>

#include <bit>

namespace SLUICE_NAMESPACE::detail {

SLUICE_FN inline std::uint32_t high_product(std::uint32_t a, std::uint32_t b) {
#ifdef __CUDA_ARCH__
  return __umulhi(a, b);
#else
  return static_cast<std::uint32_t>((std::uint64_t{a} * b) >> 32U);
#endif
}

SLUICE_FN inline std::uint64_t high_product(std::uint64_t a, std::uint64_t b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  __extension__ using wide = unsigned __int128;
  return static_cast<std::uint64_t>((wide{a} * b) >> 64U);
#endif
}

/// Divides with one wide multiplication, where a GPU's 64-bit division takes about a hundred instructions.
/// Exact for every non-negative `index_t`.
class divider {
  __extension__ using wide = unsigned __int128;

public:
  /// A divisor of 0 is allowed, as the extent of a range that has no elements to divide.
  explicit divider(index_t divisor = 1)
      : divisor_(divisor > 0 ? divisor : 1),
        shift_(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(divisor_ - 1)))),
        narrow_reciprocal_(static_cast<std::uint32_t>(power_over_divisor(31 + shift_))),
        reciprocal_(power_over_divisor(63 + shift_)) {}

  static constexpr index_t narrow_limit = index_t{1} << 31U;

  [[nodiscard]] SLUICE_FN index_t divisor() const { return divisor_; }

  /// The quotient as the row and the remainder as the column.
  [[nodiscard]] SLUICE_FN cell split(index_t n) const {
    const std::uint64_t high = high_product(reciprocal_, static_cast<std::uint64_t>(n) * 2);
    const auto quotient = static_cast<index_t>(high >> shift_);
    return {quotient, n - (quotient * divisor_)};
  }

  /// The same in a quarter of the instructions, where `n` and the divisor are under `narrow_limit`.
  [[nodiscard]] SLUICE_FN cell split_narrow(index_t n) const {
    const auto low = static_cast<std::uint32_t>(n);
    const std::uint32_t quotient = high_product(narrow_reciprocal_, 2 * low) >> shift_;
    return {quotient, low - (quotient * static_cast<std::uint32_t>(divisor_))};
  }

private:
  /// A power of two over the divisor, rounded up.
  [[nodiscard]] std::uint64_t power_over_divisor(int exponent) const {
    return static_cast<std::uint64_t>((((wide{1} << exponent) - 1) / static_cast<wide>(divisor_)) + 1);
  }

  index_t divisor_;
  int shift_;
  std::uint32_t narrow_reciprocal_;
  std::uint64_t reciprocal_;
};

/// The same in one instruction, where the product of dividend and divisor is under 2^31.
class small_divider {
public:
  /// A divisor of 0 stands for one that is larger than every dividend.
  SLUICE_FN explicit small_divider(int divisor = 0)
      : divisor_(divisor), reciprocal_(divisor == 0 ? 0 : (INT32_MAX / static_cast<std::uint32_t>(divisor)) + 1) {}

  struct parts {
    int quotient;
    int remainder;
  };

  [[nodiscard]] SLUICE_FN int quotient(int n) const {
    return static_cast<int>(high_product(reciprocal_, static_cast<std::uint32_t>(2 * n)));
  }
  [[nodiscard]] SLUICE_FN parts split(int n) const { return {quotient(n), n - (quotient(n) * divisor_)}; }

private:
  int divisor_ = 0;
  std::uint32_t reciprocal_ = 0;
};

} // namespace SLUICE_NAMESPACE::detail
