// Every n-th element.
#pragma once

#include <sluice/detail/dispatch.hpp>

namespace SLUICE_NAMESPACE::detail {

struct stride_map : position_map {
  index_t step;

  SLUICE_DEVICE index_t operator()(index_t i) const { return i * step; }
  SLUICE_DEVICE cell operator()(cell at) const { return {at.row, at.col * step}; }
};

struct stride_fn {
  static constexpr step_traits traits{.name = "stride", .kind = step_kind::lazy, .lifts = lifting::own};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && counts<Args...>;

  template <device_range R> static auto view(R&& range, std::integral auto step) {
    auto elements = as_flat_view(std::forward<R>(range));
    const index_t count = kept(elements.extent(), step);
    return remap_view(std::move(elements), stride_map{{}, static_cast<index_t>(step)}, count);
  }

  template <grid_view V> static auto view_rows(V rows, std::integral auto step) {
    const shape extent{rows.extent().rows, kept(rows.extent().cols, step)};
    return remap_view(as_sized_view(std::move(rows)), stride_map{{}, static_cast<index_t>(step)}, extent);
  }

  SLUICE_USAGE("x | sl::views::stride(step)")

private:
  static index_t kept(index_t length, std::integral auto step) {
    if (checked_length(traits.name, step) == 0) {
      bad_shape(traits.name, "the step is 0, but must be at least 1");
    }
    return length == 0 ? 0 : ((length - 1) / static_cast<index_t>(step)) + 1;
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `x | stride(step)` yields elements 0, step, 2 step and so on.
inline constexpr detail::algorithm<detail::stride_fn> stride{};

} // namespace SLUICE_NAMESPACE::views
