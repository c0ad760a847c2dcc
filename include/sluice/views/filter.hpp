// The elements that satisfy a predicate.
#pragma once

#include <sluice/views/transform.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Base, class Keep>
class [[nodiscard]] filter_view : public view_base<filter_view<Base, Keep>, typename Base::extent_type> {
public:
  using value_type = typename Base::value_type;
  using reference = value_type;
  static constexpr view_traits traits = Base::traits.passed_on()
                                            .with(&view_traits::filtered, true)
                                            .with(&view_traits::writable, false)
                                            .with(&view_traits::evaluates_through, !Base::traits.filtered);

  filter_view(Base base, Keep keep)
      : filter_view::view_base(base.extent()), base_(std::move(base)), keep_(std::move(keep)) {}

  [[nodiscard]] SLUICE_FN const Base& base() const { return base_; }
  [[nodiscard]] const Keep& predicate() const { return keep_; }
  [[nodiscard]] bool rows_adjoin() const { return base_.rows_adjoin(); }
  template <class Visit> void touches(Visit&& visit) const { base_.touches(visit); }

  template <int N, class At> [[nodiscard]] SLUICE_DEVICE auto fetch(At at, int count) const {
    return base_.template fetch<N>(at, count);
  }

  template <class Raw> [[nodiscard]] SLUICE_DEVICE optional<value_type> evaluate(const Raw& raw) const {
    const auto& element = base_.evaluate(raw);
    if constexpr (Base::traits.filtered) {
      return element && call_on(keep_, *element) ? element : nullopt;
    } else {
      return call_on(keep_, element) ? optional<value_type>(element) : nullopt;
    }
  }

  template <class Result, class Raw, class F>
  [[nodiscard]] SLUICE_DEVICE optional<Result> evaluate_through(const Raw& raw, F& f) const {
    const auto& element = base_.evaluate(raw);
    return call_on(keep_, element) ? optional<Result>(call_on(f, element)) : nullopt;
  }

  template <class Raw, class Use> SLUICE_DEVICE void for_survivor(const Raw& raw, Use& use) const {
    if_kept(base_, raw, [&](const value_type& element) {
      if (call_on(keep_, element)) {
        use(element);
      }
    });
  }

private:
  Base base_;
  mutable Keep keep_; // Its call operator need not be const.
};

struct filter_fn {
  static constexpr step_traits traits{.name = "filter", .kind = step_kind::lazy, .lifts = lifting::element_wise};
  template <class... Args> static constexpr bool binds = one_function<Args...>;

  template <device_range R, function_of<R> Keep> static auto view(R&& range, Keep keep) {
    return filter_view(as_view(std::forward<R>(range)), std::move(keep));
  }

  SLUICE_USAGE("x | sl::views::filter(keep), with a keep that takes x's elements")
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `x | filter(keep)` yields the elements for which `keep` is true, in order. It is a `filtered_range`.
inline constexpr detail::algorithm<detail::filter_fn> filter{};

} // namespace SLUICE_NAMESPACE::views
