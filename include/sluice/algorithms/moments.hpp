// The count, the mean and the variance, in one pass.
#pragma once

#include <sluice/detail/algorithms/statistic.hpp>

namespace sluice {

/// What `moments` gives. What too few elements leave undefined is NaN.
template <std::floating_point Real> struct moments_of {
  std::size_t count;
  Real mean;
  Real mean_square_deviation;

  /// Of a whole population: over `count`.
  [[nodiscard]] SLUICE_FN Real variance() const { return mean_square_deviation; }

  /// Over `count - 1`.
  [[nodiscard]] SLUICE_FN Real sample_variance() const {
    return count < 2 ? cuda::std::numeric_limits<Real>::quiet_NaN()
                     : mean_square_deviation * (static_cast<Real>(count) / static_cast<Real>(count - 1));
  }
};

} // namespace sluice

namespace SLUICE_NAMESPACE::detail {

/// Sums of the elements' distances from a pivot that lies among them, so that a large mean cancels nothing. Unlike
/// Welford's form, it takes an element without a division.
struct pivoted_sums {
  double count;
  double pivot;
  double distances;
  double squares;

  /// The same elements, seen from a pivot that is `lower` by so much.
  [[nodiscard]] SLUICE_DEVICE pivoted_sums from_below(double lower) const {
    const double moved = distances + (count * lower);
    return {count, pivot - lower, moved, squares + (lower * (distances + moved))};
  }

  /// Both are seen from `common`.
  [[nodiscard]] SLUICE_DEVICE pivoted_sums with(const pivoted_sums& other, double common) const {
    return {count + other.count, common, distances + other.distances, squares + other.squares};
  }
};

/// A pivot need only be near the mean, and a GPU takes dozens of instructions to divide doubles.
SLUICE_DEVICE double rough_reciprocal(double count) {
#ifdef __CUDA_ARCH__
  return __fdividef(1, static_cast<float>(count));
#else
  return 1 / count;
#endif
}

template <class T> struct moments_reducer : statistic_reducer<moments_reducer<T>> {
  using state = pivoted_sums;
  using result = moments_of<real_t<T>>;

  /// Joining a run this long pays for a division, which moves the pivot to the mean. So a pivot that was an outlier
  /// spoils no more than one thread's run.
  static constexpr double long_run = 64;

  [[nodiscard]] SLUICE_FN static state identity() { return {}; }

  /// The compiler leaves out the addition of a negative zero.
  [[nodiscard]] SLUICE_DEVICE static state lift(const T& element, index_t /*position*/) {
    const auto value = static_cast<double>(as_operand(element));
    if constexpr (has_nan<T>) {
      const bool is_pivot = cuda::std::isfinite(as_operand(element));
      return {1, is_pivot ? value : 0, is_pivot ? 0 : value, -0.0};
    } else if constexpr (sizeof(T) == 8) { // What a double cannot hold of it is a distance.
      const T low = element % 2048;
      const double lost = static_cast<double>(low) - (value - static_cast<double>(element - low));
      return {1, value, lost, lost * lost};
    } else {
      return {1, value, -0.0, -0.0};
    }
  }

  SLUICE_DEVICE state operator()(const state& a, const state& b) const {
    const double pivot = a.count == 0 ? b.pivot : a.pivot;
    const state both = a.with(b.from_below(b.pivot - pivot), pivot);
    if (b.count < long_run || !cuda::std::isfinite(both.distances)) {
      return both;
    }
    const double mean = pivot + (both.distances * rough_reciprocal(both.count));
    return a.from_below(a.pivot - mean).with(b.from_below(b.pivot - mean), mean);
  }

  [[nodiscard]] SLUICE_DEVICE static result finish(const state& total, index_t /*origin*/) {
    using Real = real_t<T>;
    if (total.count == 0) {
      return empty();
    }
    const double offset = total.distances / total.count;
    const double variance = (total.squares / total.count) - (offset * offset);
    const auto clamped = static_cast<Real>(variance < 0 ? 0 : variance);
    return {static_cast<std::size_t>(total.count), static_cast<Real>(total.pivot + offset),
            cuda::std::isfinite(offset) ? clamped : not_a_number<Real>()};
  }
  [[nodiscard]] SLUICE_FN static result empty() { return {0, not_a_number<real_t<T>>(), not_a_number<real_t<T>>()}; }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

struct moments_fn : statistic<moments_fn, moments_reducer> {
  static constexpr step_traits traits = reducing("moments");
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `moments(x)` gives a `moments_of<float>` for float, half and bfloat16, and otherwise a `moments_of<double>`.
/// It makes one pass, computes in doubles, and stays accurate when the mean dwarfs the spread.
inline constexpr detail::algorithm<detail::moments_fn> moments{};

} // namespace SLUICE_NAMESPACE
