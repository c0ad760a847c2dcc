// What spans and pitched views need in order to convert to and from `cuda::std::span` and `mdspan`.
#pragma once

#include <sluice/core/concepts.hpp>
#include <sluice/detail/shape.hpp>

#include <cuda/std/__fwd/array.h>
#include <cuda/std/__fwd/span.h>

#include <algorithm>
#include <utility>

namespace SLUICE_NAMESPACE::detail {

template <class From, class To>
concept adds_const_at_most = std::convertible_to<From (*)[], To (*)[]>; // NOLINT(*-avoid-c-arrays)

template <class M, class T, std::size_t Rank>
concept mdspan_from = strided_mdspan<M> && (M::rank() == Rank) && adds_const_at_most<T, typename M::element_type>;

template <class M, class T, std::size_t Rank>
concept mdspan_to = strided_mdspan<M> && (M::rank() == Rank) && adds_const_at_most<typename M::element_type, T>;

/// The data of an `mdspan`, which is refused if its rows are not adjacent elements.
template <class M> SLUICE_FN auto* adjacent_data(const char* who, const M& from) {
  constexpr std::size_t last = M::rank() - 1;
  if (!from.empty() && from.extent(last) > 1 && from.stride(last) != 1) {
    bad_shape(who, "the elements are ", from.stride(last), " apart, not adjacent; pass the mdspan itself, or a copy");
  }
  return from.data_handle();
}

/// A mapping with any strides. `layout_stride` converts from it, though its own constructor takes only those where each
/// axis lies wholly within a step of the next, and a slice with steps may interleave them.
template <class Extents> struct any_strides {
  using extents_type = Extents;
  using index_type = typename Extents::index_type;
  using size_type = typename Extents::size_type;
  using rank_type = typename Extents::rank_type;
  struct layout_type {
    template <class Other> using mapping = any_strides<Other>;
  };

  Extents lengths;
  cuda::std::array<index_t, Extents::rank()> steps;
  index_t reach;

  [[nodiscard]] constexpr const Extents& extents() const { return lengths; }
  [[nodiscard]] constexpr index_type stride(rank_type axis) const { return static_cast<index_type>(steps[axis]); }
  [[nodiscard]] constexpr index_type required_span_size() const { return static_cast<index_type>(reach); }

  template <class... Indices> constexpr index_type operator()(Indices... indices) const {
    [[maybe_unused]] rank_type axis = 0;
    index_type offset = 0;
    ((offset += static_cast<index_type>(indices) * stride(axis++)), ...);
    return offset;
  }

  static constexpr bool is_always_strided() { return true; }
  static constexpr bool is_always_unique() { return true; }
  static constexpr bool is_always_exhaustive() { return false; }
};

/// The `M` over some memory, with strides in elements. Throws `shape_error` if its extents or layout cannot hold them.
template <class M>
M make_mdspan(const char* who, typename M::data_handle_type data, const cuda::std::array<index_t, M::rank()>& lengths,
              cuda::std::array<index_t, M::rank()> strides) {
  using Index = typename M::index_type;
  using Mapping = typename M::mapping_type;
  index_t reach = 1;
  for (std::size_t axis = 0; axis != M::rank(); ++axis) {
    const std::size_t fixed = M::static_extent(axis);
    if (fixed != cuda::std::dynamic_extent && std::cmp_not_equal(fixed, lengths[axis])) {
      bad_shape(who, "axis ", axis, " has ", lengths[axis], " elements, but the mdspan's type says ", fixed);
    }
    if (lengths[axis] > 1 && strides[axis] < 0) {
      bad_shape(who, "axis ", axis, " has the stride ", strides[axis], ", and an mdspan's cannot be negative");
    }
    strides[axis] = lengths[axis] > 1 || strides[axis] > 0 ? strides[axis] : 1;
    reach = std::max(lengths[axis], reach + ((lengths[axis] - 1) * strides[axis]));
    if (!std::in_range<Index>(reach)) {
      bad_shape(who, "an offset of ", reach, " elements does not fit the mdspan's type of index");
    }
  }
  const typename M::extents_type extents(lengths);
  if constexpr (std::constructible_from<Mapping, decltype(extents), decltype(strides)>) {
    return M(data, Mapping(any_strides<typename M::extents_type>{extents, strides, reach}));
  } else {
    const M dense(data, extents);
    if constexpr (M::rank() > 0) {
      for (std::size_t axis = 0; axis < M::rank() && !dense.empty(); ++axis) {
        if (lengths[axis] > 1 && std::cmp_not_equal(dense.stride(axis), strides[axis])) {
          bad_shape(who, "axis ", axis, " has the stride ", strides[axis], ", not ", dense.stride(axis),
                    "; use an mdspan with layout_stride");
        }
      }
    }
    return dense;
  }
}

/// A distance in bytes as one in elements.
template <class T> index_t stride_in_elements(const char* who, std::size_t bytes) {
  if (bytes % sizeof(T) != 0) {
    bad_shape(who, "a pitch of ", bytes, " bytes is no whole number of elements of ", sizeof(T), " bytes");
  }
  return static_cast<index_t>(bytes / sizeof(T));
}

} // namespace SLUICE_NAMESPACE::detail
