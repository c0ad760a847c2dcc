// The element-wise steps of a view, apart from where its elements come from.
#pragma once

#include <sluice/detail/reducer.hpp>
#include <sluice/detail/views/gaps.hpp>
#include <sluice/views/filter.hpp>
#include <sluice/views/transform.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A view whose raw data are its elements. Element-wise views over it make a function of one element.
template <class T> struct given_view : view_base<given_view<T>, index_t> {
  using value_type = T;
  using reference = T;
  static constexpr view_traits traits{.blocked = blocks_kernels<T>};

  given_view() : given_view::view_base(0) {}

  template <class Visit> void touches(Visit&& /*visit*/) const {}
  [[nodiscard]] SLUICE_DEVICE T evaluate(const T& element) const { return element; }
};

/// A reducer that puts each element through such a view first.
template <class Steps, class Reducer> struct after_steps : Reducer {
  Steps steps;

  [[nodiscard]] SLUICE_DEVICE const Reducer& without_steps() const { return *this; }
  template <class T>
  [[nodiscard]] SLUICE_DEVICE typename Reducer::state lift(const T& element, index_t position) const {
    return Reducer::lift(steps.evaluate(element), position);
  }
};

template <class Steps, class Reducer> auto for_groups_of(group_size size, const after_steps<Steps, Reducer>& reducer) {
  const auto fitted = for_groups_of(size, static_cast<const Reducer&>(reducer));
  return after_steps<Steps, std::remove_const_t<decltype(fitted)>>{fitted, reducer.steps};
}

template <class Steps, class Reducer> struct nearby<after_steps<Steps, Reducer>> : nearby<Reducer> {
  const Steps& steps;

  SLUICE_DEVICE nearby(const after_steps<Steps, Reducer>& whole, index_t from)
      : nearby<Reducer>(whole, from), steps(whole.steps) {}

  template <class T> [[nodiscard]] SLUICE_DEVICE auto lift(const T& element, int k) const {
    return nearby<Reducer>::lift(steps.evaluate(element), k);
  }
};

/// `source(view)` is what lies under a view's transforms and filters, and `steps(view)` is those over a `given_view`.
template <class V> struct split_view {
  static const V& source(const V& view) { return view; } // NOLINT(*-return-const-ref-*)
  static given_view<typename V::value_type> steps(const V& /*view*/) { return {}; }
};

template <class Base> struct split_over {
  static auto source(const auto& view) { return split_view<Base>::source(view.base()); }
  static auto earlier(const auto& view) { return split_view<Base>::steps(view.base()); }
};

template <class Base, class F>
  requires(!transform_view<Base, F>::loads_itself)
struct split_view<transform_view<Base, F>> : split_over<Base> {
  static auto steps(const auto& view) { return transform_view(split_over<Base>::earlier(view), view.function()); }
};

template <class Base, class Keep> struct split_view<filter_view<Base, Keep>> : split_over<Base> {
  static auto steps(const auto& view) { return filter_view(split_over<Base>::earlier(view), view.predicate()); }
};

template <class Base> struct split_view<gaps_view<Base>> : split_over<Base> {
  static auto steps(const auto& view) { return gaps_view(split_over<Base>::earlier(view)); }
};

/// Returns `use(view, reducer)`, with the steps moved into the reducer if they make the elements larger. That is for
/// kernels that keep elements in shared memory, and lift each once.
template <class V, class Reducer, class Use> auto with_small_elements(const V& view, const Reducer& reducer, Use use) {
  using split = split_view<V>;
  using Source = std::remove_cvref_t<decltype(split::source(view))>;
  if constexpr (sizeof(element_t<Source>) < sizeof(element_t<V>) && !Source::traits.filtered) {
    return use(split::source(view), after_steps<decltype(split::steps(view)), Reducer>{reducer, split::steps(view)});
  } else {
    return use(view, reducer);
  }
}

} // namespace SLUICE_NAMESPACE::detail
