// The elements that lie in some segment. No function is given the others.
#pragma once

#include <sluice/detail/accumulator.hpp>
#include <sluice/detail/views/gaps.hpp>
#include <sluice/detail/views/memory.hpp>
#include <sluice/views/transform.hpp>
#include <sluice/views/zip.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A filter that neither loads nor evaluates what it drops.
template <class Base, class Offsets>
class inside_segments_view : public view_base<inside_segments_view<Base, Offsets>, index_t> {
public:
  using value_type = typename Base::value_type;
  using reference = value_type;
  static constexpr view_traits traits{.pack_size = Base::traits.pack_size,
                                      .bytes = Base::traits.bytes,
                                      .filtered = true,
                                      .blocked = Base::traits.blocked};

  inside_segments_view(Base base, Offsets offsets)
      : inside_segments_view::view_base(base.extent()), base_(std::move(base)), offsets_(std::move(offsets)) {}

  [[nodiscard]] const Base& base() const { return base_; }
  [[nodiscard]] const Offsets& offsets() const { return offsets_; }

  template <class Visit> void touches(Visit&& visit) const {
    base_.touches(visit);
    touches_out_of_order(offsets_.view, visit);
  }

  template <int N> [[nodiscard]] SLUICE_DEVICE auto fetch(index_t i, int count) const {
    const index_t first = offsets_[0];
    const index_t last = offsets_[offsets_.count];
    const bool all_inside = i >= first && i + count <= last;
    fetched_from<Base, N> elements{};
    pack<bool, N> inside;
    if (all_inside) {
      elements = base_.template fetch<N>(i, count);
    }
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      inside.set(k, all_inside || (k < count && i + k >= first && i + k < last));
      if (!all_inside && inside[k]) {
        elements.set(k, base_.template fetch<1>(i + k, 1)[0]);
      }
    }
    return zipped_packs<fetched_from<Base, N>, pack<bool, N>>{{elements, inside}};
  }

  template <class Raw> [[nodiscard]] SLUICE_DEVICE optional<value_type> evaluate(const Raw& raw) const {
    return cuda::std::get<1>(raw) ? optional<value_type>(base_.evaluate(cuda::std::get<0>(raw))) : nullopt;
  }

private:
  Base base_;
  Offsets offsets_;
};

struct or_zero {
  template <class T> SLUICE_DEVICE T operator()(const optional<T>& element) const {
    return element ? *element : zero_value<T>();
  }
};

/// `view`, with something harmless in place of each element that is outside the segments and would take evaluating.
template <class V, class Offsets> auto zero_outside(const V& view, const Offsets& offsets) {
  if constexpr (is_memory_view<V>) {
    return view;
  } else {
    return transform_view(gaps_view(inside_segments_view(view, offsets)), or_zero{});
  }
}

} // namespace SLUICE_NAMESPACE::detail
