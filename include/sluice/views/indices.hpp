// Every index of a box of any rank.
#pragma once

#include <sluice/detail/dispatch.hpp>
#include <sluice/detail/divider.hpp>
#include <sluice/detail/views/generate.hpp>

namespace SLUICE_NAMESPACE::detail {

template <std::size_t> struct one_index {
  using type = index_t;
};

template <class Axes> struct box_indices;

template <std::size_t... Axis> struct box_indices<std::index_sequence<Axis...>> {
  static constexpr int rank = sizeof...(Axis);
  using value_type = cuda::std::tuple<typename one_index<Axis>::type...>;

  divider lengths[rank];
  bool narrow;

  SLUICE_DEVICE value_type operator()(index_t i) const { return narrow ? split<true>(i) : split<false>(i); }

  template <bool Narrow> [[nodiscard]] SLUICE_DEVICE value_type split(index_t i) const {
    index_t at[rank];
    SLUICE_UNROLL
    for (int axis = rank - 1; axis > 0; --axis) {
      const cell parts = Narrow ? lengths[axis].split_narrow(i) : lengths[axis].split(i);
      at[axis] = parts.col;
      i = parts.row;
    }
    at[0] = i;
    return value_type(at[Axis]...);
  }
};

struct cell_indices {
  using value_type = cuda::std::tuple<index_t, index_t>;
  SLUICE_DEVICE value_type operator()(cell at) const { return {at.row, at.col}; }
};

struct indices_fn {
  template <std::integral... Lengths>
    requires(sizeof...(Lengths) > 0)
  [[nodiscard]] auto operator()(Lengths... lengths) const {
    if constexpr (sizeof...(Lengths) == 2) {
      return generate_view(cell_indices{}, checked_shape("indices", lengths...));
    } else {
      index_t count = 1;
      ((count = count_of(checked_shape("indices", count, lengths))), ...);
      using box = box_indices<std::index_sequence_for<Lengths...>>;
      return generate_view(box{{divider(static_cast<index_t>(lengths))...}, count < divider::narrow_limit}, count);
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `indices(n0, n1, ...)` yields every tuple of `index_t`s below those lengths, the last running fastest.
/// With two lengths it is also a matrix. It multiplies where a loop would divide.
inline constexpr detail::indices_fn indices{};

} // namespace SLUICE_NAMESPACE::views
