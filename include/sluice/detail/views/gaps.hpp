// A filtered view with its gaps left in, as empty optionals.
#pragma once

#include <sluice/detail/views/protocol.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Base> class gaps_view : public view_base<gaps_view<Base>, typename Base::extent_type> {
public:
  using value_type = optional<typename Base::value_type>;
  using reference = value_type;
  static constexpr view_traits traits = Base::traits.passed_on().with(&view_traits::filtered, false);

  explicit gaps_view(Base base) : gaps_view::view_base(base.extent()), base_(std::move(base)) {}

  [[nodiscard]] SLUICE_FN const Base& base() const { return base_; }
  [[nodiscard]] bool rows_adjoin() const { return base_.rows_adjoin(); }
  template <class Visit> void touches(Visit&& visit) const { base_.touches(visit); }

  template <int N, class At> [[nodiscard]] SLUICE_DEVICE auto fetch(At at, int count) const {
    return base_.template fetch<N>(at, count);
  }
  template <class Raw> [[nodiscard]] SLUICE_DEVICE value_type evaluate(const Raw& raw) const {
    return base_.evaluate(raw);
  }

private:
  Base base_;
};

} // namespace SLUICE_NAMESPACE::detail
