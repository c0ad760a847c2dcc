// Each element through a function.
#pragma once

#include <sluice/detail/dispatch.hpp>
#include <sluice/detail/views/generate.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Base, class F>
class [[nodiscard]] transform_view : public view_base<transform_view<Base, F>, typename Base::extent_type> {
public:
  using value_type = typename element_result<F, typename Base::value_type>::type;
  using reference = value_type;
  static_assert(!std::is_void_v<value_type>, "sluice: a transform's function must return a value; use sl::for_each");

  // What a function loads for itself lies near what the next lane's does only if packs are short.
  static constexpr bool loads_itself = Base::traits.generated || Base::traits.peeks;
  static constexpr view_traits traits{
      .pack_size = std::min(Base::traits.pack_size, loads_itself ? std::min(4, values_in<value_type>(64)) : 16),
      .bytes = loads_itself ? static_cast<int>(sizeof(value_type)) : Base::traits.bytes,
      .filtered = Base::traits.filtered,
      .column_major = Base::traits.column_major,
      .generated = loads_itself,
      .hides_loads = loads_itself,
      .loads_plainly = Base::traits.loads_plainly,
      .tees = Base::traits.tees,
      .blocked = (Base::traits.blocked && !Base::traits.peeks) || blocks_kernels<value_type>};

  transform_view(Base base, F f) : transform_view::view_base(base.extent()), base_(std::move(base)), f_(std::move(f)) {}

  [[nodiscard]] SLUICE_FN const Base& base() const { return base_; }
  [[nodiscard]] const F& function() const { return f_; }
  [[nodiscard]] bool rows_adjoin() const { return base_.rows_adjoin(); }
  template <class Visit> void touches(Visit&& visit) const { base_.touches(visit); }

  template <int N, class At> [[nodiscard]] SLUICE_DEVICE auto fetch(At at, [[maybe_unused]] int count) const {
    if constexpr (Base::traits.peeks) {
      return positions_from<N>(at);
    } else {
      return base_.template fetch<N>(at, count);
    }
  }

  template <class Raw> [[nodiscard]] SLUICE_DEVICE auto evaluate(const Raw& raw) const {
    if constexpr (Base::traits.peeks) {
      return value_type(call_at(f_, base_, raw));
    } else if constexpr (Base::traits.evaluates_through) {
      return base_.template evaluate_through<value_type>(raw, f_);
    } else if constexpr (traits.filtered) {
      const auto& element = base_.evaluate(raw);
      return element ? optional<value_type>(call_on(f_, *element)) : nullopt;
    } else {
      const auto& element = base_.evaluate(raw);
      return value_type(call_on(f_, element));
    }
  }

  template <class Raw, class Use> SLUICE_DEVICE void for_survivor(const Raw& raw, Use& use) const {
    if_kept(base_, raw, [&](const typename Base::value_type& element) { use(value_type(call_on(f_, element))); });
  }

private:
  Base base_;
  mutable F f_; // Its call operator need not be const.
};

/// A transform after a reduction, as detail/last_steps.hpp describes.
template <class Earlier, class F> struct last_transform {
  template <class T> using result = typename element_result<F, typename Earlier::template result<T>>::type;

  Earlier earlier;
  mutable F f;

  template <class T> SLUICE_DEVICE result<T> operator()(index_t group, const T& value, bool own) const {
    const auto so_far = earlier(group, value, own);
    return call_on(f, so_far);
  }

  template <class Visit> void touches(Visit&& visit) const { earlier.touches(visit); }
  [[nodiscard]] index_t room() const { return earlier.room(); }
};

template <class F, class R>
concept function_of = function_object<F> && takes_element<F, const element_t<R>&>;

struct transform_view_fn {
  static constexpr step_traits traits{
      .name = "transform", .kind = step_kind::lazy, .lifts = lifting::element_wise, .follows_reduction = true};
  template <class... Args> static constexpr bool binds = one_function<Args...>;

  template <device_range R, function_of<R> F> static auto view(R&& range, F f) {
    return transform_view(as_view(std::forward<R>(range)), std::move(f));
  }

  template <class Earlier, class F> static last_transform<Earlier, F> last_step(const Earlier& earlier, const F& f) {
    return {earlier, f};
  }

  SLUICE_USAGE("x | sl::views::transform(f), with an f that takes x's elements")
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `x | transform(f)` yields `f(element)` for each element, and keeps a matrix's shape.
inline constexpr detail::algorithm<detail::transform_view_fn> transform{};

} // namespace SLUICE_NAMESPACE::views
