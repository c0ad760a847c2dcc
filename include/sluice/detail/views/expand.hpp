// Each element made into any number of them. algorithms/expand.hpp makes this view.
#pragma once

#include <sluice/detail/views/segment_places.hpp>
#include <sluice/views/zip.hpp>

namespace SLUICE_NAMESPACE::detail {

struct whole_place {
  using value_type = segment_place;
  SLUICE_DEVICE segment_place operator()(const segment_place& place) const { return place; }
};

/// The results of an element are a segment. Each result looks up its own, so the work is even.
template <class Base, class F> class [[nodiscard]] expand_view : public view_base<expand_view<Base, F>, index_t> {
public:
  using places_type = places_view<segment_offsets<memory_view<span<index_t>>>, whole_place>;
  using value_type = result_t<F, typename Base::value_type, index_t>;
  using reference = value_type;
  static constexpr view_traits traits{.pack_size = 4, .blocked = Base::traits.blocked || blocks_kernels<value_type>};

  expand_view(Base base, F f, places_type places, const shared_owner& offsets, const shared_owner& landmarks)
      : expand_view::view_base(places.extent()), base_(std::move(base)), f_(std::move(f)), places_(places),
        offsets_(offsets), landmarks_(landmarks) {}

  template <class Visit> void touches(Visit&& visit) const { touches_out_of_order(base_, visit); }

  template <int N> [[nodiscard]] SLUICE_DEVICE auto fetch(index_t i, int count) const {
    const pack<segment_place, N> places = places_.template fetch<N>(i, count);
    pack<index_t, N> numbers;
    const auto elements = fetch_each<N>(base_, count, [&](int k) {
      numbers.set(k, places[k].position);
      return places[k].segment;
    });
    return zipped_packs<fetched_from<Base, N>, pack<index_t, N>>{{elements, numbers}};
  }

  template <class Raw> [[nodiscard]] SLUICE_DEVICE value_type evaluate(const Raw& raw) const {
    return f_(base_.evaluate(cuda::std::get<0>(raw)), index_t{cuda::std::get<1>(raw)});
  }

private:
  Base base_;
  mutable F f_;
  places_type places_;
  shared_owner offsets_;
  shared_owner landmarks_;
};

} // namespace SLUICE_NAMESPACE::detail
