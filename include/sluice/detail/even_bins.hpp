// A range of numbers cut into equal bins.
#pragma once

#include <sluice/core/error.hpp>
#include <sluice/detail/divider.hpp>
#include <sluice/detail/order.hpp>

#include <cmath>
#include <utility>

namespace SLUICE_NAMESPACE::detail {

/// For integers between integers. It is exact.
class whole_bins {
  __extension__ using wide = __int128;

public:
  using key = index_t;

  whole_bins(std::integral auto low, std::integral auto high, index_t count)
      : low_(low), width_(wide{high} - low), count_(count),
        per_unit_(static_cast<double>(count) / static_cast<double>(width_ > 0 ? width_ : 1)) {}

  [[nodiscard]] bool is_valid() const { return width_ > 0 && count_ > 0; }

  template <class T> [[nodiscard]] SLUICE_DEVICE bool holds(T v) const { return v >= low_ && v - low_ < width_; }

  template <class T> [[nodiscard]] SLUICE_DEVICE index_t bin_or_count(T v) const {
    return holds(v) ? bin_of(v) : count_;
  }

  /// A quotient of doubles is at most one off.
  template <class T> [[nodiscard]] SLUICE_DEVICE index_t bin_of(T v) const {
    const wide offset = v - low_;
    const double roughly = static_cast<double>(static_cast<std::uint64_t>(offset)) + (offset > UINT64_MAX ? 0x1p64 : 0);
    const auto bin = static_cast<index_t>(roughly * per_unit_);
    const wide past_edge = (offset * count_) - (width_ * bin);
    return bin + (past_edge >= width_ ? 1 : 0) - (past_edge < 0 ? 1 : 0);
  }

private:
  wide low_;
  wide width_;
  index_t count_;
  double per_unit_;
};

/// The same in a few instructions, for elements of up to 32 bits between bounds that are near enough.
class narrow_bins {
public:
  using key = int;

  template <class T> static bool suit(std::integral auto low, std::integral auto high, index_t count) {
    constexpr index_t reach = index_t{1} << 30U;
    const auto is_near = [](auto bound) {
      return std::cmp_greater_equal(+bound, -reach) && std::cmp_less(+bound, reach);
    };
    // Far from both ends, an offset that wraps round is still outside.
    return is_near(low) && is_near(high) && count < reach &&
           (std::is_signed_v<T> || sizeof(T) < 4 || std::cmp_greater_equal(+low, 0)) &&
           (static_cast<index_t>(high) - static_cast<index_t>(low)) * count < divider::narrow_limit;
  }

  narrow_bins(index_t low, index_t high, index_t count)
      : low_(static_cast<std::uint32_t>(low)), count_(static_cast<std::uint32_t>(count)), width_(high - low) {}

  template <class T> [[nodiscard]] SLUICE_DEVICE bool holds(T v) const {
    return offset_of(v) < static_cast<std::uint32_t>(width_.divisor());
  }

  template <class T> [[nodiscard]] SLUICE_DEVICE int bin_of(T v) const { return bin_at(offset_of(v)); }

  template <class T> [[nodiscard]] SLUICE_DEVICE int bin_or_count(T v) const {
    return bin_at(holds(v) ? offset_of(v) : static_cast<std::uint32_t>(width_.divisor()));
  }

private:
  [[nodiscard]] SLUICE_DEVICE int bin_at(std::uint32_t offset) const {
    return static_cast<int>(width_.split_narrow(static_cast<std::uint32_t>(offset * count_)).row);
  }

  template <class T> [[nodiscard]] SLUICE_DEVICE std::uint32_t offset_of(T v) const {
    return static_cast<std::uint32_t>(+v) - low_;
  }

  std::uint32_t low_;
  std::uint32_t count_;
  divider width_;
};

/// For any other numbers.
class real_bins {
public:
  using key = index_t;

  real_bins(long double low, long double high, index_t count)
      : low_(split(low)), high_(split(high)), scale_(scale_for(std::max(-low, high))),
        width_(static_cast<double>((high * scale_) - (low * scale_))), per_width_(1 / width_), count_(count) {}

  [[nodiscard]] bool is_valid() const { return !is_nan{}(width_) && width_ > 0 && width_ < 0x1p1000 && count_ > 0; }

  template <class T> [[nodiscard]] SLUICE_DEVICE bool holds(const T& v) const {
    if constexpr (std::integral<T> && sizeof(T) == 8) {
      return beyond(v, low_, 1) >= 0 && beyond(v, high_, 1) < 0;
    } else {
      const auto number = static_cast<double>(as_operand(v));
      return !is_nan{}(v) && number >= low_.rounded_up && number < high_.rounded_up;
    }
  }

  template <class T> [[nodiscard]] SLUICE_DEVICE index_t bin_of(const T& v) const {
    const auto bin = static_cast<index_t>(in_bins(v));
    return bin < count_ ? bin : count_ - 1;
  }

  /// With no branch.
  template <class T> [[nodiscard]] SLUICE_DEVICE index_t bin_or_count(const T& v) const {
    const bool is_inside = holds(v);
    const double place = in_bins(v);
    const auto count = static_cast<double>(count_);
    const auto bin = static_cast<index_t>(is_inside && place < count ? place : count - 1);
    return is_inside ? bin : count_;
  }

private:
  /// A double, and what it lacks of a 64-bit integer.
  struct bound {
    double most;
    double rest;
    double rounded_up; ///< The least double that is not below their sum.
  };

  template <class T> [[nodiscard]] SLUICE_DEVICE double in_bins(const T& v) const {
    return over_width(beyond(v, low_, scale_) * static_cast<double>(count_));
  }

  static double scale_for(long double reach) {
    return reach > 0x1p900 ? 0x1p-128 : (reach < 0x1p-800 ? 0x1p256 : 1); // NOLINT(*-nested-*)
  }

  /// On a GPU a division is a long routine. One step of Newton's from the reciprocal rounds the same way.
  [[nodiscard]] SLUICE_DEVICE double over_width(double number) const {
#ifdef __CUDA_ARCH__
    const double roughly = number * per_width_;
    return std::fma(std::fma(-roughly, width_, number), per_width_, roughly);
#else
    return number / width_;
#endif
  }

  static bound split(long double number) {
    const auto most = static_cast<double>(number);
    return {most, static_cast<double>(number - most), number > most ? std::nextafter(most, HUGE_VAL) : most};
  }

  /// `(v - from) * scale`. The large parts cancel before the small ones are added.
  template <class T> SLUICE_DEVICE static double beyond(const T& v, bound from, double scale) {
    if constexpr (std::integral<T> && sizeof(T) == 8) {
      const T rest = v % 4096;
      return ((static_cast<double>(v - rest) - from.most) + (static_cast<double>(rest) - from.rest)) * scale;
    } else {
      return ((static_cast<double>(as_operand(v)) * scale) - (from.most * scale)) - (from.rest * scale);
    }
  }

  bound low_;
  bound high_;
  double scale_; ///< A power of two that keeps the width times the count finite, and its reciprocal too.
  double width_;
  double per_width_;
  index_t count_;
};

/// The `count` bins from `low` up to `high` for elements of type `T`. Throws `shape_error` if there are none.
template <class T, number Low, number High> auto even_bins(const char* who, Low low, High high, index_t count) {
  constexpr bool whole = std::integral<T> && std::integral<Low> && std::integral<High>;
  const std::conditional_t<whole, whole_bins, real_bins> bins(as_operand(low), as_operand(high), count);
  if (!bins.is_valid()) {
    throw shape_error(message(who, "cannot cut the range from ", std::to_string(+as_operand(low)), " to ",
                              std::to_string(+as_operand(high)), " into ", count, " bins"));
  }
  return bins;
}

template <class Bins> struct within_bins {
  Bins bins;
  template <class T> SLUICE_DEVICE bool operator()(const T& v) const { return bins.holds(v); }
};

template <class Bins> struct to_bin {
  Bins bins;
  template <class T> SLUICE_DEVICE typename Bins::key operator()(const T& v) const { return bins.bin_of(v); }
};

} // namespace SLUICE_NAMESPACE::detail
