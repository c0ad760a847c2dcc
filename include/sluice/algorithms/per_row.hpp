// An algorithm on each row, or each column, of a matrix.
#pragma once

#include <sluice/detail/algorithms/lift.hpp>
#include <sluice/detail/algorithms/reduce_rows.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class A, class V, class... Args>
concept has_view_rows =
    A::traits.lifts == lifting::own && requires(const V& view, const Args&... args) { A::view_rows(view, args...); };

template <class Groups> struct line_groups : groups_in_place<Groups> {
  template <class Call, class V, class Destination>
  static auto store(const Call& running, const V& view, const Destination& to) {
    return with_output<element_t<V>>(running, view, to, view.extent(),
                                     [&](const auto& out) { write(running, line_groups::with_shape(view), out); });
  }
};

struct row_groups : line_groups<row_groups> {
  static constexpr const char* name = "per_row";

  template <class A, class V, class... Args> static auto view_each(const V& view, const Args&... args) {
    if constexpr (ignores_groups<A>) {
      return A::view(view, args...);
    } else if constexpr (has_view_rows<A, V, Args...>) {
      return A::view_rows(view, args...);
    } else {
      static_assert(never<A>, "sluice: this view cannot be lifted; apply it before per_row or per_col");
    }
  }

  template <class A, class Call, class V, class Destination, class... Args>
  static auto run_each(const Call& running, const V& view, const Destination& to, const Args&... args) {
    if constexpr (is_reduction<A>) {
      const auto plan = plan_for<A, typename stored_in<Destination>::type>(view, args...);
      return with_output<typename decltype(plan)::result>(running, never_in_place(view), to, view.extent().rows,
                                                          [&](const auto& out) { reduce_rows(running, plan, out); });
    } else {
      return run_own_each<A>(running, each_row{}, view, to, args...);
    }
  }
};

struct col_groups : line_groups<col_groups> {
  static constexpr const char* name = "per_col";

  template <class A, class V, class... Args> static auto view_each(const V& view, const Args&... args) {
    if constexpr (ignores_groups<A>) {
      return A::view(view, args...);
    } else {
      return transposed(row_groups::view_each<A>(transposed(view), args...));
    }
  }

  template <class A, class Call, class V, class Destination, class... Args>
  static auto run_each(const Call& running, const V& view, const Destination& to, const Args&... args) {
    return row_groups::run_each<A>(running, transposed(view), turned_over<Destination>{to}, args...);
  }
};

template <class Groups> struct per_line_fn {
  static constexpr step_traits traits{.name = Groups::name, .minds_products = true};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && (closure<Args> && ...);

  template <class Call, device_range In, closure Step> static auto run(const Call& running, In& in, const Step& step) {
    return run_lifted(running, Groups{}, as_grid_view(in), step, destination_of());
  }

  template <class Call, device_range In, device_range Out, closure Step>
  static auto run(const Call& running, In& in, Out& out, const Step& step) {
    return run_lifted(running, Groups{}, as_grid_view(in), step, destination_of(out));
  }

  SLUICE_USAGE("m | sl::per_row(closure) or sl::per_col(closure), such as sl::sum")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `m | per_row(closure)` runs a closure on each row, all at once: a reduction, a scan, `reduce_then`, `sort`,
/// or a pipeline of those. A reduction gives a vector with an element for each row, and the others
/// keep the shape. Indices count from the start of the row. `per_row(closure)(m, out)` writes to `out`.
inline constexpr detail::algorithm<detail::per_line_fn<detail::row_groups>> per_row{};

/// The same for each column.
inline constexpr detail::algorithm<detail::per_line_fn<detail::col_groups>> per_col{};

} // namespace SLUICE_NAMESPACE
