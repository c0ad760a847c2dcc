// How many elements fall in each bin.
#pragma once

#include <sluice/algorithms/reduce_by_index.hpp>

#include <cmath>

namespace SLUICE_NAMESPACE::detail {

/// No block or task counts to 2^32, so they count in the type that shared memory adds fastest.
struct count_once {
  template <std::integral Key> SLUICE_DEVICE keyed<Key, unsigned> operator()(Key key) const { return {key, 1}; }
};

struct even_bins {
  double low;
  double high;
  index_t count;

  template <class T> [[nodiscard]] SLUICE_DEVICE bool holds(const T& v) const {
    return static_cast<double>(v) >= low && static_cast<double>(v) < high;
  }
  template <class T> [[nodiscard]] SLUICE_DEVICE index_t bin_of(const T& v) const {
    const auto bin = static_cast<index_t>((static_cast<double>(v) - low) * static_cast<double>(count) / (high - low));
    return bin < count ? bin : count - 1;
  }
};

struct within_bins {
  even_bins bins;
  template <class T> SLUICE_DEVICE bool operator()(const T& v) const { return bins.holds(v); }
};

struct to_bin {
  even_bins bins;
  template <class T> SLUICE_DEVICE index_t operator()(const T& v) const { return bins.bin_of(v); }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

struct histogram_fn : definition {
  static constexpr const char* name = "histogram";
  template <class... Args>
  static constexpr bool binds =
      (sizeof...(Args) == 1 || sizeof...(Args) == 3) && (std::is_arithmetic_v<std::remove_cvref_t<Args>> && ...);

  template <class Call, device_range In, class... Bounds>
    requires(sizeof...(Bounds) == 2 || (sizeof...(Bounds) == 0 && index_range<In>))
  static auto run(const Call& running, In& in, std::integral auto bins, const Bounds&... bounds) {
    device_vector<std::size_t> counts(running, static_cast<std::size_t>(checked_length(name, bins)));
    run(running, in, counts, bounds...);
    return counts;
  }

  template <class Call, device_range In, device_range Out, class... Bounds>
    requires(sizeof...(Bounds) == 2 || (sizeof...(Bounds) == 0 && index_range<In>))
  static std::size_t run(const Call& running, In& in, Out& destination, std::integral auto bins,
                         const Bounds&... bounds) {
    const auto out = flat(as_destination(destination));
    check_fits(name, checked_length(name, bins), out.extent());
    const auto counts = slice(out, 0, static_cast<index_t>(bins));
    return run(running, in, counts, bounds...);
  }

  template <class Call, index_range In, device_range Out>
  static std::size_t run(const Call& running, In& in, Out& destination) {
    const transform_view ones(flat(as_view(in)), count_once{});
    const auto out = flat(as_destination(destination));
    refuse_overlap(name, ones, out);
    write_elements(running, everywhere(0, out.extent()), out);
    combine_by_key(running, ones, out, addition{});
    return out.size();
  }

  template <class Call, device_range In, device_range Out>
  static std::size_t run(const Call& running, In& in, Out& out, double low, double high) {
    if (!(low < high && std::isfinite(high - low)) || out.size() == 0) {
      throw shape_error(message(name, "cannot cut the range from ", std::to_string(low), " to ", std::to_string(high),
                                " into ", out.size(), " bins"));
    }
    const even_bins bins{low, high, static_cast<index_t>(out.size())};
    const transform_view keys(filter_view(as_view(in), within_bins{bins}), to_bin{bins});
    return run(running, keys, out);
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>, "sluice: write sl::histogram(keys, bins) for integers, or (x, bins, low, high) for "
                                  "any numbers; bins is a count or a destination");
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `histogram(keys, bins)` counts how often each integer from 0 to `bins - 1` occurs, in one pass and into a new
/// vector. `bins` may instead be a destination, which is overwritten. Any other key throws `shape_error`. `histogram(x,
/// bins, low, high)` cuts [low, high) into equal bins, and passes over the elements outside it.
inline constexpr detail::algorithm<detail::histogram_fn> histogram{};

} // namespace SLUICE_NAMESPACE
