// A range of numbers cut into equal bins.
#pragma once

#include <sluice/core/error.hpp>
#include <sluice/detail/order.hpp>

#include <cmath>

namespace SLUICE_NAMESPACE::detail {

/// For integers between integers. It is exact.
class whole_bins {
  __extension__ using wide = __int128;

public:
  whole_bins(std::integral auto low, std::integral auto high, index_t count)
      : low_(low), width_(wide{high} - low), count_(count),
        per_unit_(static_cast<double>(count) / static_cast<double>(width_ > 0 ? width_ : 1)) {}

  [[nodiscard]] bool is_valid() const { return width_ > 0 && count_ > 0; }

  template <class T> [[nodiscard]] SLUICE_DEVICE bool holds(T v) const { return v >= low_ && v - low_ < width_; }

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

/// For any other numbers.
class real_bins {
public:
  real_bins(long double low, long double high, index_t count)
      : low_(split(low)), high_(split(high)), shrink_(std::max(-low, high) > 0x1p900 ? 0x1p-128 : 1),
        width_(static_cast<double>((high * shrink_) - (low * shrink_))), count_(count) {}

  [[nodiscard]] bool is_valid() const { return !is_nan{}(width_) && width_ > 0 && width_ < 0x1p1000 && count_ > 0; }

  template <class T> [[nodiscard]] SLUICE_DEVICE bool holds(const T& v) const {
    return !is_nan{}(v) && beyond(v, low_, 1) >= 0 && beyond(v, high_, 1) < 0;
  }

  template <class T> [[nodiscard]] SLUICE_DEVICE index_t bin_of(const T& v) const {
    const auto bin = static_cast<index_t>(beyond(v, low_, shrink_) * static_cast<double>(count_) / width_);
    return bin < count_ ? bin : count_ - 1;
  }

private:
  /// A double, and what it lacks of a 64-bit integer.
  struct bound {
    double most;
    double rest;
  };

  static bound split(long double number) {
    return {static_cast<double>(number), static_cast<double>(number - static_cast<double>(number))};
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
  double shrink_; ///< A power of two that keeps the width, times the count, finite.
  double width_;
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
  template <class T> SLUICE_DEVICE index_t operator()(const T& v) const { return bins.bin_of(v); }
};

} // namespace SLUICE_NAMESPACE::detail
