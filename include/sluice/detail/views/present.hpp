// Optional elements as a filtered view: the reverse of gaps.hpp.
#pragma once

#include <sluice/detail/views/protocol.hpp>

namespace SLUICE_NAMESPACE::detail {

/// For a step that learns in one go whether it keeps an element, and what it makes of it.
template <class Base>
class [[nodiscard]] present_view : public view_base<present_view<Base>, typename Base::extent_type> {
public:
  using value_type = typename Base::value_type::value_type;
  using reference = value_type;
  static constexpr view_traits traits =
      Base::traits.passed_on().with(&view_traits::filtered, true).with(&view_traits::writable, false);

  explicit present_view(Base base) : present_view::view_base(base.extent()), base_(std::move(base)) {}

  [[nodiscard]] const Base& base() const { return base_; }
  [[nodiscard]] bool rows_adjoin() const { return base_.rows_adjoin(); }
  template <class Visit> void touches(Visit&& visit) const { base_.touches(visit); }

  template <int N, class At> [[nodiscard]] SLUICE_DEVICE auto fetch(At at, int count) const {
    return base_.template fetch<N>(at, count);
  }
  template <class Raw> [[nodiscard]] SLUICE_DEVICE optional<value_type> evaluate(const Raw& raw) const {
    if constexpr (Base::traits.filtered) {
      const auto& survivor = base_.evaluate(raw);
      return survivor ? optional<value_type>(*survivor) : nullopt;
    } else {
      return base_.evaluate(raw);
    }
  }
  template <class Raw, class Use> SLUICE_DEVICE void for_survivor(const Raw& raw, Use& use) const {
    if_kept(base_, raw, [&](const typename Base::value_type& element) {
      if (element) {
        use(*element);
      }
    });
  }

private:
  Base base_;
};

} // namespace SLUICE_NAMESPACE::detail
