// A function called on each element for its effect.
#ifndef SLUICE_ALGORITHMS_FOR_EACH_HPP
#define SLUICE_ALGORITHMS_FOR_EACH_HPP

#include <sluice/algorithms/into.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct nothing {};

/// A map's destination when only the effects of evaluating count.
template <class Extent> struct nowhere_view : view_base<nowhere_view<Extent>, Extent> {
  using value_type = nothing;
  using reference = nothing;
  static constexpr view_traits traits{.writable = true};

  using nowhere_view::view_base::view_base;
  [[nodiscard]] bool rows_adjoin() const { return true; }
  template <class Visit> void touches(Visit&& /*visit*/) const {}
  template <class At> [[nodiscard]] SLUICE_DEVICE nothing element(At /*at*/) const { return {}; }
  template <int N, class At>
  SLUICE_DEVICE void store(At /*at*/, const pack<nothing, N>& /*values*/, int /*count*/) const {}
};

/// Calls `f` when an element is evaluated. Stored elements are passed as real references, not as copies.
template <class Base, class F> struct effect_view : view_base<effect_view<Base, F>, typename Base::extent_type> {
  static constexpr bool by_reference = gives_references<Base>;

  using value_type = nothing;
  using reference = nothing;

  // Where `f` does the loading, neighbouring lanes must have neighbouring elements.
  static constexpr view_traits traits{.pack_size = by_reference || Base::traits.generated ? 1 : Base::traits.pack_size,
                                      .bytes = Base::traits.bytes,
                                      .hides_loads = by_reference && Base::traits.bytes <= 4,
                                      .loads_late = by_reference,
                                      .blocked = Base::traits.blocked};

  Base base;
  mutable F f;

  effect_view(Base view, F function)
      : effect_view::view_base(view.extent()), base(std::move(view)), f(std::move(function)) {}

  [[nodiscard]] bool rows_adjoin() const { return base.rows_adjoin(); }
  template <class Visit> void touches(Visit&& visit) const { base.touches(visit); }

  template <int N, class At> [[nodiscard]] SLUICE_DEVICE auto fetch(At at, int count) const {
    if constexpr (by_reference) {
      return positions_from<N>(at);
    } else {
      return base.template fetch<N>(at, count);
    }
  }

  template <class Raw> SLUICE_DEVICE nothing evaluate(const Raw& raw) const {
    if constexpr (by_reference) {
      call_on(f, base.element(raw));
    } else if constexpr (Base::traits.filtered) {
      if (const auto& element = base.evaluate(raw)) {
        call_on(f, *element);
      }
    } else {
      const auto& element = base.evaluate(raw);
      call_on(f, element);
    }
    return {};
  }
};

template <class Keep, class F> struct only_if : whole_element {
  Keep keep;
  F f;

  template <class T> SLUICE_DEVICE void operator()(T&& element) {
    if (call_on(keep, element)) {
      call_on(f, static_cast<T&&>(element));
    }
  }
};

struct for_each_fn {
  static constexpr step_traits traits{.name = "for_each", .reads_once = true};
  template <class... Args> static constexpr bool binds = one_function<Args...>;

  template <class Call, device_range R, function_object F> static void run(const Call& running, R& range, const F& f) {
    visit(running, as_view(range), f);
  }

  SLUICE_USAGE("sl::for_each(x, f) or x | sl::for_each(f), with a function object")

private:
  template <class Call, class V, class F> static void visit(const Call& running, const V& view, const F& f) {
    write(running, effect_view<V, F>(view, f), nowhere_view<typename V::extent_type>(view.extent()));
  }

  /// A filter moves into the function, so that the elements that pass it can still be written.
  template <class Call, class Base, class Keep, class F>
  static void visit(const Call& running, const filter_view<Base, Keep>& view, const F& f) {
    visit(running, view.base(), only_if<Keep, F>{{}, view.predicate(), f});
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `for_each(x, f)` calls `f` once on each element, in no particular order. Where the elements are stored
/// and not const, `f` may take a reference and change them.
inline constexpr detail::algorithm<detail::for_each_fn> for_each{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/storing.hpp>
#endif
