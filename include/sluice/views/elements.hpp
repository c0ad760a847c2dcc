// One member of each tuple.
#pragma once

#include <sluice/views/transform.hpp>
#include <sluice/views/zip.hpp>

namespace SLUICE_NAMESPACE::detail {

template <std::size_t Member> struct get_member : whole_element {
  template <class Tuple> SLUICE_DEVICE cuda::std::tuple_element_t<Member, Tuple> operator()(const Tuple& tuple) const {
    return cuda::std::get<Member>(tuple);
  }
};

/// One member of stored tuples, as memory of its own, so that it can be written.
template <std::size_t Member, class Base>
class [[nodiscard]] member_view : public view_base<member_view<Member, Base>, typename Base::extent_type> {
public:
  using value_type = cuda::std::tuple_element_t<Member, typename Base::value_type>;
  using reference = decltype(cuda::std::get<Member>(std::declval<typename Base::reference>()));
  static constexpr view_traits traits = Base::traits.passed_on();

  explicit member_view(Base base) : member_view::view_base(base.extent()), base_(std::move(base)) {}

  [[nodiscard]] bool rows_adjoin() const { return base_.rows_adjoin(); }
  template <class Visit> void touches(Visit&& visit) const { base_.touches(visit); }

  template <int N, class At> [[nodiscard]] SLUICE_DEVICE auto fetch(At at, int count) const {
    return base_.template fetch<N>(at, count);
  }
  template <class Raw> [[nodiscard]] SLUICE_DEVICE value_type evaluate(const Raw& raw) const {
    return cuda::std::get<Member>(base_.evaluate(raw));
  }
  template <class At> [[nodiscard]] SLUICE_DEVICE reference element(At at) const {
    return cuda::std::get<Member>(base_.element(at));
  }
  template <int N, class At> SLUICE_DEVICE void store(At at, const pack<value_type, N>& values, int count) const {
    store_each(*this, values, count, [&](int k) { return at + k; });
  }

private:
  Base base_;
};

template <std::size_t Member> struct elements_fn {
  static constexpr step_traits traits{
      .name = "elements", .kind = step_kind::lazy, .lifts = lifting::element_wise, .follows_reduction = true};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 0;

  template <device_range R>
    requires is_tuple<element_t<R>> && (Member < cuda::std::tuple_size_v<element_t<R>>)
  static auto view(R&& range) {
    auto tuples = as_view(std::forward<R>(range));
    using V = decltype(tuples);
    if constexpr (is_zip<V>) { // The other parts need not be read at all.
      return tuples.with_bases([](const auto&... bases) { return std::get<Member>(std::tie(bases...)); });
    } else if constexpr (V::traits.writable) {
      return member_view<Member, V>(std::move(tuples));
    } else {
      return transform_view(std::move(tuples), get_member<Member>{});
    }
  }

  template <class Earlier> static last_transform<Earlier, get_member<Member>> last_step(const Earlier& earlier) {
    return {earlier, {}};
  }

  SLUICE_USAGE("tuples | sl::views::elements<I>, with an I that the tuples have")
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `tuples | elements<I>` yields member I of each tuple or pair.
template <std::size_t Member> inline constexpr detail::algorithm<detail::elements_fn<Member>> elements{};

} // namespace SLUICE_NAMESPACE::views
