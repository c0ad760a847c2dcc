// An algorithm on each of many runs of elements, of any lengths.
#pragma once

#include <sluice/detail/algorithms/lift.hpp>
#include <sluice/detail/algorithms/reduce_segments.hpp>
#include <sluice/detail/algorithms/segmented.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Offsets> struct segment_groups : groups_in_place<segment_groups<Offsets>> {
  Offsets offsets;

  template <class A, class V, class... Args> [[nodiscard]] auto view_each(const V& view, const Args&... args) const {
    static_assert(ignores_groups<A>,
                  "sluice: within per_segment, only transform, filter, elements and tee can be lifted; "
                  "apply other views before it");
    auto made = A::view(view, args...);
    regions::of(made, offsets.view).refuse_clashes_with_tee("per_segment", false);
    return made;
  }

  template <class Call, class V, class Destination>
  auto store(const Call& running, const V& view, const Destination& to) const {
    return with_output<element_t<V>>(
        running, view, within_segments<Offsets, Destination>{offsets, to}, view.extent(),
        [&](const auto& out) { write(running, zero_outside(segment_groups::with_shape(view), offsets), out); });
  }

  template <class A, class Call, class V, class Destination, class... Args>
  auto run_each(const Call& running, const V& view, const Destination& to, const Args&... args) const {
    if constexpr (is_reduction<A>) {
      const auto plan = plan_for<A, typename stored_in<Destination>::type>(view, args...);
      return with_output<typename decltype(plan)::result>(
          running, never_in_place(view, offsets.view), to, offsets.count,
          [&](const auto& out) { reduce_segments(running, plan, offsets, out); });
    } else {
      return run_own_each<A>(running, offsets, view, to, args...);
    }
  }
};

struct per_segment_fn {
  static constexpr step_traits traits{.name = "per_segment", .binds_a_range = true};

  template <class Offsets = void, class Step = void, class... Surplus>
  static constexpr bool takes = index_range<Offsets> && closure<Step> && sizeof...(Surplus) == 0;
  template <class... Args> static constexpr bool binds = takes<Args...>;

  template <class Call, device_range In, index_range Offsets, closure Step>
  static auto run(const Call& running, In& in, Offsets& offsets, const Step& step) {
    return lift(running, in, offsets, step, destination_of());
  }

  template <class Call, device_range In, device_range Out, index_range Offsets, closure Step>
  static auto run(const Call& running, In& in, Offsets& offsets, Out& out, const Step& step) {
    return lift(running, in, offsets, step, destination_of(out));
  }

  SLUICE_USAGE(
      "values | sl::per_segment(offsets, closure), with a device range of integers and a closure such as sl::sum")

private:
  template <class Call, class In, class Offsets, class Step, class Destination>
  static auto lift(const Call& running, In& in, Offsets& offsets, const Step& step, const Destination& to) {
    const auto values = as_flat_view(in);
    return with_checked_offsets(running, as_flat_view(offsets), values.extent(),
                                [&]<class Checked>(const Checked& checked) {
                                  return run_lifted(running, segment_groups<Checked>{{}, checked}, values, step, to);
                                });
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `values | per_segment(offsets, closure)` is `per_row` for rows of any lengths: segment s is the elements from
/// `offsets[s]` up to `offsets[s + 1]`. A reduction takes the same time however the lengths are spread.
/// Throws `shape_error` if the offsets decrease or run past the end. Where results keep the input's shape,
/// those outside every segment are not written, and are zero in a new vector.
inline constexpr detail::algorithm<detail::per_segment_fn> per_segment{};

} // namespace SLUICE_NAMESPACE
