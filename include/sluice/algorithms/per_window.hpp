// A reduction of every run of so many adjacent elements.
#pragma once

#include <sluice/algorithms/into.hpp>
#include <sluice/detail/algorithms/closure_plan.hpp>
#include <sluice/detail/algorithms/roll.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct per_window_fn {
  static constexpr step_traits traits{.name = "per_window", .lifts = lifting::own};
  template <class Width = void, class Step = void, class... Surplus>
  static constexpr bool takes = counts<Width> && closure<Step> && sizeof...(Surplus) == 0;
  template <class... Args> static constexpr bool binds = takes<Args...>;

  template <class Call, device_range In, closure Step>
  static auto run(const Call& running, In& in, std::integral auto width, const Step& reduction) {
    return of_all(running, flat(as_view(in)), destination_of(), checked_width(width), reduction);
  }

  template <class Call, device_range In, device_range Out, closure Step>
  static auto run(const Call& running, In& in, Out& out, std::integral auto width, const Step& reduction) {
    return of_all(running, flat(as_view(in)), destination_of(out), checked_width(width), reduction);
  }

  template <class Call, class Groups, class V, class Destination, class Step>
  static auto each(const Call& running, const Groups& /*groups*/, const V& view, const Destination& to,
                   std::integral auto width, const Step& reduction) {
    static_assert(std::same_as<Groups, each_row>, "sluice: per_window can be lifted by per_row and per_col alone");
    static_assert(!V::traits.filtered, "sluice: a filter would leave each row another number of windows; put it "
                                       "within, as in sl::per_window(w, sl::compact(keep) | sl::sum)");
    return slide_over(running, view, to, checked_width(width), reduction);
  }

  SLUICE_USAGE("x | sl::per_window(width, reduction), with a closure such as sl::sum")

private:
  static index_t checked_width(std::integral auto width) {
    if (width == 0) {
      bad_shape(traits.name, "a window must be at least 1 wide");
    }
    return at_most(traits.name, width, INT64_MAX);
  }

  static index_t windows_of(index_t length, index_t width) { return std::max<index_t>(length - width + 1, 0); }
  static shape windows_of(shape extent, index_t width) { return {extent.rows, windows_of(extent.cols, width)}; }

  template <class Call, class V, class Destination, class Step>
  static auto of_all(const Call& running, const V& view, const Destination& to, index_t width, const Step& reduction) {
    if constexpr (V::traits.filtered) {
      const auto survivors = collect_survivors<element_t<V>>(running, view);
      return then_settle(running, [&] { return slide_over(running, as_view(survivors), to, width, reduction); });
    } else {
      return slide_over(running, view, to, width, reduction);
    }
  }

  template <class Call, class V, class Destination, class Step>
  static auto slide_over(const Call& running, const V& view, const Destination& to, index_t width,
                         const Step& reduction) {
    if constexpr (is_one_reducer<Step>()) {
      const auto last = last_steps_of(reduction);
      using Last = std::remove_const_t<decltype(last)>;
      constexpr bool ends_there = std::same_as<Last, no_last_steps>;
      using Stored = std::conditional_t<ends_there, typename stored_in<Destination>::type, void>;

      const auto given = plan_steps(view, reduction);
      const auto plan = plan_reduction(
          given.view, for_groups_of(group_size{width}, widened_for(std::type_identity<Stored>{}, given.reducer)));
      using T = typename decltype(plan)::result;
      const auto extent = windows_of(view.extent(), width);
      const auto fill = [&]<class Out>(const Out& out) {
        roll(back_end<decltype(plan)::blocked, Out::traits.blocked>(running), running, plan.view, plan.reducer, width,
             out);
      };
      return with_output<typename Last::template result<T>>(
          running, never_in_place(plan.view), to, extent, [&](const auto& out) {
            if constexpr (ends_there) {
              fill(out);
            } else {
              check_last_steps(traits.name, last, count_of(extent), plan.view, out);
              fill(addressed_like(through_steps<T>(last, flat(out), count_of(extent)), extent));
            }
          });
    }
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `x | per_window(width, reduction)` reduces elements 0 to `width - 1`, elements 1 to `width`, and so on, into a new
/// vector or a destination. There are `n - width + 1` results, or none. The cost does not grow with the width, and
/// nothing is subtracted. Indices count from a window's start. Throws `shape_error` for a width of 0.
inline constexpr detail::algorithm<detail::per_window_fn> per_window{};

} // namespace SLUICE_NAMESPACE
