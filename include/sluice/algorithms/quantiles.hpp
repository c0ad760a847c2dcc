// The values below which given shares of the elements lie.
#ifndef SLUICE_ALGORITHMS_QUANTILES_HPP
#define SLUICE_ALGORITHMS_QUANTILES_HPP

#include <sluice/detail/algorithms/find_ranked.hpp>
#include <sluice/detail/algorithms/sort_adjacent.hpp>

#include <cuda/std/limits>

namespace SLUICE_NAMESPACE::detail {

/// The shares, as a braced list or any range on the host.
struct quantile_levels {
  std::vector<double> all;

  quantile_levels() = default; // Without it, nvcc takes empty braces for one zero.
  quantile_levels(std::initializer_list<double> given) : quantile_levels(std::span(given.begin(), given.size())) {}

  template <host_range R>
    requires std::convertible_to<std::ranges::range_value_t<R>, double>
  quantile_levels(R&& given) { // NOLINT(*-forward*, *-explicit-*)
    for (const double level : given) {
      if (is_nan{}(level) || level < 0 || level > 1) {
        bad_shape("quantiles", "the level ", std::to_string(level).c_str(), " is not from 0 to 1");
      }
      all.push_back(level);
    }
  }
};

/// As many levels as one selection takes. Each lies between two ranks. The last rank of all tells if there is a NaN.
struct level_batch {
  static constexpr int most = radix_step<unsigned>::most_cuts / 2;

  double levels[most];
  int count;

  SLUICE_DEVICE index_t operator()(int cut, index_t total) const {
    const index_t rank = cut == 2 * count ? total : static_cast<index_t>(position(cut / 2, total)) + (cut % 2);
    return rank < total ? rank : total - 1;
  }

  [[nodiscard]] SLUICE_DEVICE double position(int level, index_t total) const {
    return levels[level] * static_cast<double>(total - 1);
  }
};

/// `Ranked` gives the `total()` of elements, and as `(cut, rank)` one of them.
template <class Ranked> struct interpolated {
  using value_type = double;
  level_batch batch;
  Ranked ranked;

  SLUICE_DEVICE double operator()(index_t i) const {
    const auto level = static_cast<int>(i);
    const index_t total = ranked.total();
    const auto at = [&](int cut) { return static_cast<double>(as_operand(ranked(cut, batch(cut, total)))); };
    if (total == 0 || (has_nan<decltype(ranked(0, 0))> && is_nan{}(at(2 * batch.count)))) {
      return cuda::std::numeric_limits<double>::quiet_NaN();
    }
    const double share = batch.position(level, total) - static_cast<double>(batch(2 * level, total));
    const double low = at(2 * level);
    const double high = at((2 * level) + 1);
    if (share == 0 || low == high) {
      return low;
    }
    if (const double gap = high - low; gap <= cuda::std::numeric_limits<double>::max()) {
      return share < 0.5 ? low + (gap * share) : high - (gap * (1 - share));
    }
    return (low * (1 - share)) + (high * share);
  }
};

template <class T> struct ranked_by_cuts {
  const radix_cut<radix_key_t<T>>* cuts;
  const index_t* count;

  [[nodiscard]] SLUICE_DEVICE index_t total() const { return *count; }
  SLUICE_DEVICE T operator()(int cut, index_t /*rank*/) const { return from_radix_key<T>(cuts[cut].prefix); }
};

template <class T> struct ranked_by_sort {
  const T* sorted;
  index_t count;

  [[nodiscard]] SLUICE_DEVICE index_t total() const { return count; }
  SLUICE_DEVICE T operator()(int /*cut*/, index_t rank) const { return sorted[rank]; }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

struct quantiles_fn {
  static constexpr step_traits traits{.name = "quantiles"};
  template <class... Args>
  static constexpr bool binds =
      sizeof...(Args) == 1 && (std::same_as<std::remove_cvref_t<Args>, quantile_levels> && ...);

  template <class Call, device_range In>
    requires has_radix_key<element_t<In>>
  static auto run(const Call& running, In& in, const quantile_levels& levels) {
    return of_all(running, flat(as_view(in)), destination_of(), levels.all);
  }

  template <class Call, device_range In, device_range Out>
    requires has_radix_key<element_t<In>>
  static std::size_t run(const Call& running, In& in, Out& out, const quantile_levels& levels) {
    return of_all(running, flat(as_view(in)), destination_of(out), levels.all);
  }

  SLUICE_USAGE("sl::quantiles(x, {0.5, 0.99}), with elements that are numbers")

private:
  static constexpr index_t most_selections = 3; ///< More take longer than a sort.

  template <class Call, class V, class Destination>
  static auto of_all(const Call& running, const V& view, const Destination& to, const std::vector<double>& levels) {
    using T = element_t<V>;
    const index_t count = extent_of(levels);
    return with_output<double>(running, never_in_place(view), to, count, [&](const auto& out) {
      const auto for_each_batch = [&](auto rank) {
        for (index_t first = 0; first < count; first += level_batch::most) {
          level_batch batch{{}, static_cast<int>(std::min<index_t>(level_batch::most, count - first))};
          std::copy_n(levels.begin() + first, batch.count, batch.levels);
          rank(batch, [&]<class Ranked>(const Ranked& ranked) {
            write(running, search_each(interpolated<Ranked>{batch, ranked}, batch.count),
                  slice(out, first, batch.count));
          });
        }
      };
      if constexpr (!V::traits.filtered) {
        if (count > most_selections * level_batch::most) {
          const auto sorted = buffer<T>::scratch(running, view.extent());
          write(running, view, memory_view(sorted.view()));
          sort_groups(running, sorted.view(), default_order{}, one_group{});
          for_each_batch(
              [&](const level_batch& /*batch*/, auto use) { use(ranked_by_sort<T>{sorted.data(), view.extent()}); });
          return;
        }
      }
      for_each_batch([&](const level_batch& batch, auto use) {
        const auto ranked =
            find_ranked(running, view, default_order{}, (2 * batch.count) + (has_nan<T> ? 1 : 0), batch);
        use(ranked_by_cuts<T>{ranked.cuts, ranked.total});
      });
    });
  }
};

/// A braced list has no type to deduce, so each number of arguments before it has an overload.
struct quantiles_object {
  static constexpr algorithm<quantiles_fn> call{};

  auto operator()(const quantile_levels& levels) const { return call(levels); }
  auto operator()(auto&& first, const quantile_levels& levels) const { return call(decltype(first)(first), levels); }
  auto operator()(auto&& first, auto&& second, const quantile_levels& levels) const {
    return call(decltype(first)(first), decltype(second)(second), levels);
  }
  auto operator()(auto&& first, auto&& second, auto&& third, const quantile_levels& levels) const {
    return call(decltype(first)(first), decltype(second)(second), decltype(third)(third), levels);
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `quantiles(x, {0.5, 0.99})` gives a vector of double, with a value for each level from 0 to 1. Like NumPy's default
/// it interpolates between the two nearest elements. All are NaN if an element is, or if there are none.
/// It leaves `x` as it is, and reads it as often as `nth_smallest` does for each 7 levels. For over 21 it sorts a copy.
inline constexpr detail::quantiles_object quantiles{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/fallback.hpp>
#endif
