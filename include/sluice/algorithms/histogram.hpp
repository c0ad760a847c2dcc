// How many elements fall in each bin.
#pragma once

#include <sluice/algorithms/reduce_by_index.hpp>
#include <sluice/detail/even_bins.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// No block or task counts to 2^32, so they count in the type that shared memory adds fastest.
struct count_once {
  template <std::integral Key> SLUICE_DEVICE keyed<Key, unsigned> operator()(Key key) const { return {key, 1}; }
};

template <class Bins> struct count_in_bin {
  Bins bins;
  template <class T> SLUICE_DEVICE keyed<checked_key, unsigned> operator()(const T& v) const {
    return {checked_key{bins.bin_or_count(v)}, 1};
  }
};

/// A bound as a number, in its own type if it has one.
template <class Bound> auto as_bound(const Bound& bound) {
  if constexpr (number<decltype(plain(bound))>) {
    return plain(bound);
  } else {
    return static_cast<double>(bound);
  }
}

struct histogram_fn {
  static constexpr step_traits traits{.name = "histogram"};
  template <class... Args>
  static constexpr bool binds =
      (sizeof...(Args) == 1 || sizeof...(Args) == 3) && (std::is_arithmetic_v<std::remove_cvref_t<Args>> && ...);

  template <class Call, device_range In, class... Bounds>
    requires(sizeof...(Bounds) == 2 || (sizeof...(Bounds) == 0 && index_range<In>))
  static auto run(const Call& running, In& in, std::integral auto bins, const Bounds&... bounds) {
    device_vector<std::size_t> counts(running, static_cast<std::size_t>(checked_length(traits.name, bins)));
    run(running, in, counts, bounds...);
    return counts;
  }

  template <class Call, device_range In, device_range Out, class... Bounds>
    requires(sizeof...(Bounds) == 2 || (sizeof...(Bounds) == 0 && index_range<In>))
  static std::size_t run(const Call& running, In& in, Out& destination, std::integral auto bins,
                         const Bounds&... bounds) {
    const auto out = flat(as_destination(destination));
    check_fits(traits.name, checked_length(traits.name, bins), out.extent());
    const auto counts = slice(out, 0, static_cast<index_t>(bins));
    return run(running, in, counts, bounds...);
  }

  template <class Call, index_range In, device_range Out>
  static std::size_t run(const Call& running, In& in, Out& destination) {
    return count_keys(running, transform_view(flat(as_view(in)), count_once{}), flat(as_destination(destination)));
  }

  template <class Call, device_range In, device_range Out, std::convertible_to<double> Low,
            std::convertible_to<double> High>
  static std::size_t run(const Call& running, In& in, Out& out, const Low& low, const High& high) {
    using T = element_t<In>;
    const auto count = [&]<class Bins>(const Bins& bins) {
      if constexpr (uses_kernels<Call, view_t<In&>::traits.blocked, view_t<Out&>::traits.blocked>) {
        return count_keys(running, transform_view(flat(as_view(in)), count_in_bin<Bins>{bins}),
                          flat(as_destination(out)));
      } else {
        const transform_view keys(filter_view(as_view(in), within_bins<Bins>{bins}), to_bin<Bins>{bins});
        return run(running, keys, out);
      }
    };
    const auto size = static_cast<index_t>(out.size());
    const auto bins = even_bins<T>(traits.name, as_bound(low), as_bound(high), size);
    if constexpr (std::same_as<decltype(bins), const whole_bins> && sizeof(T) <= 4) {
      if (narrow_bins::suit<T>(as_bound(low), as_bound(high), size)) {
        return count(narrow_bins(static_cast<index_t>(as_bound(low)), static_cast<index_t>(as_bound(high)), size));
      }
    }
    return count(bins);
  }

  SLUICE_USAGE("sl::histogram(keys, bins) for integers, or (x, bins, low, high) for any numbers; bins is a count or a "
               "destination")

private:
  template <class Call, class Ones, class Out>
  static std::size_t count_keys(const Call& running, const Ones& ones, const Out& out) {
    refuse_overlap(traits.name, ones, out);
    write(running, everywhere(0, out.extent()), out);
    combine_by_key(running, ones, out, addition{});
    return out.size();
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `histogram(keys, bins)` counts how often each integer from 0 to `bins - 1` occurs, in one pass and into a new
/// vector. `bins` may instead be a destination, which is overwritten. Any other key throws `shape_error`. `histogram(x,
/// bins, low, high)` cuts [low, high) into equal bins, and passes over the elements outside it.
/// For integers between integers the edges are exact.
inline constexpr detail::algorithm<detail::histogram_fn> histogram{};

} // namespace SLUICE_NAMESPACE
