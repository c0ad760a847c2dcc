// The first elements of a range, as many as a count on the device says when they are read.
#pragma once

#include <sluice/views/zip.hpp>

namespace SLUICE_NAMESPACE::detail {

/// `Count` is a view whose first element is the count. Elements past it are neither loaded nor evaluated.
template <class Base, class Count>
class [[nodiscard]] counted_view : public view_base<counted_view<Base, Count>, index_t> {
public:
  using value_type = typename Base::value_type;
  using reference = value_type;
  static constexpr view_traits traits{.pack_size = Base::traits.pack_size,
                                      .bytes = Base::traits.bytes,
                                      .filtered = true,
                                      .blocked = Base::traits.blocked};

  counted_view(Base base, Count count)
      : counted_view::view_base(base.extent()), base_(std::move(base)), count_(std::move(count)) {}

  template <class Visit> void touches(Visit&& visit) const {
    base_.touches(visit);
    touches_out_of_order(count_, visit);
  }

  template <int N> [[nodiscard]] SLUICE_DEVICE auto fetch(index_t i, int count) const {
    const auto limit = read(count_, index_t{0});
    const bool takes_all = limit > 0 && static_cast<std::uint64_t>(limit) >= static_cast<std::uint64_t>(i + count);
    const index_t left =
        takes_all ? count : (limit > 0 ? static_cast<index_t>(limit) : 0) - i; // NOLINT(*-nested-conditional-operator)
    fetched_from<Base, N> elements{};
    pack<bool, N> within;
    if (left > 0) {
      elements = base_.template fetch<N>(i, static_cast<int>(left));
    }
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      within.set(k, k < left);
    }
    return zipped_packs<fetched_from<Base, N>, pack<bool, N>>{{elements, within}};
  }

  template <class Raw> [[nodiscard]] SLUICE_DEVICE optional<value_type> evaluate(const Raw& raw) const {
    return cuda::std::get<1>(raw) ? optional<value_type>(base_.evaluate(cuda::std::get<0>(raw))) : nullopt;
  }

private:
  Base base_;
  Count count_;
};

template <class Base> auto counted_by(Base base, const index_t* count) {
  return counted_view(std::move(base), memory_view(span(count, 1)));
}

} // namespace SLUICE_NAMESPACE::detail
