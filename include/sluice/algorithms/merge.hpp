// Two sorted ranges made into one. Thrust's merges are already at the limit.
#ifndef SLUICE_ALGORITHMS_MERGE_HPP
#define SLUICE_ALGORITHMS_MERGE_HPP

#include <sluice/algorithms/reduce.hpp>
#include <sluice/detail/algorithms/adjacent.hpp>
#include <sluice/detail/functions.hpp>
#include <sluice/detail/merge_path.hpp>
#include <sluice/detail/order.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <merge_kind Kind> struct merge_fn {
  static constexpr std::array names{"merge", "set_union", "set_intersection", "set_difference",
                                    "set_symmetric_difference"};
  static constexpr step_traits traits{.name = names[static_cast<int>(Kind)], .binds_a_range = true};
  template <class... Args> static constexpr bool binds = range_and_function<Args...>;

  template <class Call, device_range X, device_range Y, operator_on<element_t<X>> Less = default_order>
  static auto run(const Call& running, X& x, Y& y, const Less& less = {}) {
    return with_inputs(running, x, y, [&](auto a, auto b) {
      device_vector<element_t<X>> results(running, static_cast<std::size_t>(most(a, b)));
      results.resize(combine(running, a, b, results.data(), less), uninitialized);
      return results;
    });
  }

  template <class Call, device_range X, device_range Y, device_range Out,
            operator_on<element_t<X>> Less = default_order>
  static std::size_t run(const Call& running, X& x, Y& y, Out& destination, const Less& less = {}) {
    using T = element_t<Out>;
    const auto out = as_destination(destination);
    return with_inputs(running, x, y, [&](auto a, auto b) {
      if constexpr (std::same_as<view_t<Out&>, memory_view<span<T>>>) {
        if (out.extent() >= most(a, b) && overlap_of(as_view(a), out) == overlap::none &&
            overlap_of(as_view(b), out) == overlap::none) {
          return combine(running, a, b, out.memory().data(), less);
        }
      }
      const auto between = buffer<T>::scratch(running, most(a, b));
      const auto results = between.view().subspan(0, combine(running, a, b, between.data(), less));
      return store(running, results, out);
    });
  }

  SLUICE_USAGE("sl::merge(x, y, out, less), or a set operation likewise; out and less are optional")

private:
  template <class Call, class X, class Y, class Use> static auto with_inputs(const Call& running, X& x, Y& y, Use use) {
    static_assert(std::same_as<element_t<X>, element_t<Y>>,
                  "sluice: both ranges must have one type of element; transform one of them");
    return with_adjacent_input(
        running, x, [&](auto a) { return with_adjacent_input(running, y, [&](auto b) { return use(a, b); }); });
  }

  /// The most elements that the inputs can give.
  static index_t most(const auto& a, const auto& b) {
    const std::size_t of_b = Kind == merge_kind::difference ? 0 : b.size();
    return static_cast<index_t>(Kind == merge_kind::intersection ? std::min(a.size(), of_b) : a.size() + of_b);
  }

  template <class Call, class T, class V, class Less>
  static std::size_t combine(const Call& running, span<T> a, span<T> b, V* out, const Less& less) {
    if constexpr (has_part<part::merging, Call>) {
      return run_merge<Kind>(running, a, b, out, order_of<std::remove_const_t<T>>(less));
    } else {
      return 0;
    }
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `merge(x, y, out, less)` merges two sorted ranges, with `x`'s elements first among equals, and returns the count.
/// Without `out` it returns a new vector. The order is by default that of `sort`.
inline constexpr detail::algorithm<detail::merge_fn<detail::merge_kind::all>> merge{};

/// The STL's operations on sorted ranges, called as `merge` is. A destination too small for the worst case costs a
/// temporary.
inline constexpr detail::algorithm<detail::merge_fn<detail::merge_kind::set_union>> set_union{};
inline constexpr detail::algorithm<detail::merge_fn<detail::merge_kind::intersection>> set_intersection{};
inline constexpr detail::algorithm<detail::merge_fn<detail::merge_kind::difference>> set_difference{};
inline constexpr detail::algorithm<detail::merge_fn<detail::merge_kind::symmetric_difference>>
    set_symmetric_difference{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/merging.hpp>
#endif
