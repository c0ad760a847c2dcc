// Two sorted ranges made into one. Thrust's merges are already at the limit.
#pragma once

#include <sluice/detail/algorithms/adjacent.hpp>
#include <sluice/algorithms/reduce.hpp>
#include <sluice/compat/forms.hpp>
#include <sluice/detail/order.hpp>
#include <sluice/fallback/stand_in.hpp>

#include <thrust/merge.h>
#include <thrust/set_operations.h>

namespace SLUICE_LAUNCH_NAMESPACE {

/// `A::most(a, b)` is the most elements that inputs of those lengths can give.
template <class A> struct merging_definition : thrust_forms<A, two_input_definition> {
  static constexpr bool keeps_all = false;
  template <class... Args> static constexpr bool binds = range_and_function<Args...>;

  template <class Call, device_range X, device_range Y, operator_on<element_t<X>> Less = default_order>
  static auto run(const Call& running, X& x, Y& y, const Less& less = {}) {
    return with_inputs(running, x, y, [&](auto a, auto b) {
      device_vector<element_t<X>> results(running, static_cast<std::size_t>(most(a, b)));
      results.resize(write(running, a, b, results.data(), less), uninitialized);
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
          return write(running, a, b, out.memory().data(), less);
        }
      }
      const auto between = buffer<T>::scratch(running, most(a, b));
      const auto results = between.view().subspan(0, write(running, a, b, between.data(), less));
      return store_view(running, results, out);
    });
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>,
                  "sluice: write sl::merge(x, y, out, less), or a set operation likewise; out and less are optional");
  }

private:
  template <class Call, class X, class Y, class Use> static auto with_inputs(const Call& running, X& x, Y& y, Use use) {
    static_assert(std::same_as<element_t<X>, element_t<Y>>,
                  "sluice: both ranges must have one type of element; transform one of them");
    return with_adjacent_input(
        running, x, [&](auto a) { return with_adjacent_input(running, y, [&](auto b) { return use(a, b); }); });
  }

  static index_t most(const auto& a, const auto& b) { return A::most(extent_of(a), extent_of(b)); }

  template <class Call, class T, class U, class V, class Less>
  static std::size_t write(const Call& running, span<T> a, span<U> b, V* out, const Less& less) {
    const auto combine = [=](const auto& policy) {
      auto* a_first = for_cub(a.data());
      auto* a_last = a_first + a.size();
      auto* b_first = for_cub(b.data());
      auto* b_last = b_first + b.size();
      auto* to = for_cub(out);
      const auto order = order_for_cub<T>(order_of<std::remove_const_t<T>>(less));
      return static_cast<std::size_t>(A::twin(policy, a_first, a_last, b_first, b_last, to, order) - to);
    };
    trace(running, extent_of(a) + extent_of(b), "Thrust's own is as fast");
    if constexpr (A::keeps_all) {
      queue_through_thrust(running, combine);
      return a.size() + b.size();
    } else {
      must_wait<Call>();
      return through_thrust(running, combine);
    }
  }
};

struct merge_fn : merging_definition<merge_fn> {
  SLUICE_THRUST_TWIN(merge)
  static constexpr bool keeps_all = true;
  static index_t most(index_t a, index_t b) { return a + b; }
};
struct set_union_fn : merging_definition<set_union_fn> {
  SLUICE_THRUST_TWIN(set_union)
  static index_t most(index_t a, index_t b) { return a + b; }
};
struct set_intersection_fn : merging_definition<set_intersection_fn> {
  SLUICE_THRUST_TWIN(set_intersection)
  static index_t most(index_t a, index_t b) { return std::min(a, b); }
};
struct set_difference_fn : merging_definition<set_difference_fn> {
  SLUICE_THRUST_TWIN(set_difference)
  static index_t most(index_t a, index_t /*b*/) { return a; }
};
struct set_symmetric_difference_fn : merging_definition<set_symmetric_difference_fn> {
  SLUICE_THRUST_TWIN(set_symmetric_difference)
  static index_t most(index_t a, index_t b) { return a + b; }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `merge(x, y, out, less)` merges two sorted ranges, with `x`'s elements first among equals, and returns the count.
/// Without `out` it returns a new vector. The order is by default that of `sort`.
inline constexpr detail::algorithm<detail::merge_fn> merge{};

/// The STL's operations on sorted ranges, called as `merge` is. A destination too small for the worst case costs a
/// temporary.
inline constexpr detail::algorithm<detail::set_union_fn> set_union{};
inline constexpr detail::algorithm<detail::set_intersection_fn> set_intersection{};
inline constexpr detail::algorithm<detail::set_difference_fn> set_difference{};
inline constexpr detail::algorithm<detail::set_symmetric_difference_fn> set_symmetric_difference{};

} // namespace SLUICE_NAMESPACE
