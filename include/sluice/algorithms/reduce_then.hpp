// Each element with the result of a reduction over all of them, through a function.
#pragma once

#include <sluice/algorithms/per_row.hpp>
#include <sluice/algorithms/per_segment.hpp>
#include <sluice/detail/algorithms/closure_plan.hpp>
#include <sluice/detail/algorithms/segmented.hpp>
#include <sluice/views/broadcast.hpp>
#include <sluice/views/gather.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/reduce_then.hpp>
#include <sluice/kernels/reduce_then_segments.hpp>
#endif

namespace SLUICE_NAMESPACE::detail {

template <class F, class T, class Total> struct result_with_total : std::type_identity<result_t<F, T, Total>> {};
template <class F, template <class...> class Tuple, class... Members, class Total>
  requires is_tuple<Tuple<Members...>> && (!std::invocable<F&, const Tuple<Members...>&, const Total&>)
struct result_with_total<F, Tuple<Members...>, Total> : std::type_identity<result_t<F, Members..., Total>> {};

inline namespace mark_your_function_SLUICE_FN {

/// Calls `f(element, total)`, or if it takes a tuple's members, `f(members..., total)`.
template <class F, class T, class Total> struct with_total {
  using result = typename result_with_total<F, T, Total>::type;
  F f;

  SLUICE_DEVICE result operator()(const T& element, const Total& total) {
    if constexpr (std::invocable<F&, const T&, const Total&>) {
      return f(element, total);
    } else {
      return on_members(element, total, members_of<T>{});
    }
  }

  template <std::size_t... Member>
  SLUICE_DEVICE result on_members(const T& element, const Total& total, std::index_sequence<Member...> /*each*/) {
    return f(cuda::std::get<Member>(element)..., total);
  }
};

} // namespace mark_your_function_SLUICE_FN
} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Destination> inline constexpr bool is_turned_over = false;
template <class Destination> inline constexpr bool is_turned_over<turned_over<Destination>> = true;

/// An element's segment, or the nearest one.
struct nearest_segment {
  using value_type = index_t;
  index_t count;

  SLUICE_DEVICE index_t operator()(const segment_place& place) const {
    return place.segment + (place.segment < 0 ? 1 : 0) - (place.segment == count ? 1 : 0);
  }
};

struct reduce_then_fn {
  static constexpr step_traits traits{.name = "reduce_then", .lifts = lifting::own};
  template <class Step = void, class F = void, class... Surplus>
  static constexpr bool takes = closure<Step> && function_object<F> && sizeof...(Surplus) == 0;
  template <class... Args> static constexpr bool binds = takes<Args...>;

  template <class Call, device_range In, closure Step, function_object F>
  static auto run(const Call& running, In& in, const Step& reduction, const F& f) {
    return as_one_row(running, as_sized_view(in), destination_of(), reduction, f);
  }

  template <class Call, device_range In, device_range Out, closure Step, function_object F>
  static std::size_t run(const Call& running, In& in, Out& out, const Step& reduction, const F& f) {
    return as_one_row(running, as_sized_view(in), destination_of(out), reduction, f);
  }

  template <class Call, class V, class Destination, class Step, class F>
  static auto each(const Call& running, each_row /*groups*/, const V& view, const Destination& to,
                   const Step& reduction, const F& f) {
    using Total = total_of<Call, row_groups, V, Step>;
    const with_total<F, element_t<V>, Total> finish{f};
    return with_output<typename decltype(finish)::result>(running, view, to, view.extent(), [&](const auto& out) {
      write_rows<Total, Destination>(running, as_sized_view(view), out, reduction, finish);
    });
  }

  template <class Call, class V, class Offsets, class Destination, class Step, class F>
  static auto each(const Call& running, const Offsets& offsets, const V& view, const Destination& to,
                   const Step& reduction, const F& f) {
    using Total = total_of<Call, segment_groups<Offsets>, V, Step>;
    const with_total<F, element_t<V>, Total> finish{f};
    return with_output<typename decltype(finish)::result>(
        running, view, within_segments<Offsets, Destination>{offsets, to}, view.extent(), [&](const auto& out) {
          check_last_steps(traits.name, last_steps_of(reduction), offsets.count, out);
          const auto totals = buffer<Total>::scratch(running, offsets.count);
          write_segments(running, offsets, as_sized_view(view), out, reduction, finish, totals.view());
        });
  }

  SLUICE_USAGE("sl::reduce_then(reduction, f), with a closure such as sl::sum, and f(element, result)")

private:
  template <class Call, class Groups, class V, class Step> static auto totals_type() {
    is_liftable<Step>();
    static_assert(is_reduction<last_step_t<Step>>,
                  "sluice: reduce_then's closure must end in a reduction, such as sl::sum");
    return std::type_identity<decltype(run_lifted(std::declval<const Call&>(), std::declval<Groups>(),
                                                  std::declval<V>(), std::declval<Step>(), new_container{}))>{};
  }
  template <class... Arguments> using total_of = element_t<typename decltype(totals_type<Arguments...>())::type>;

  template <class Call, class V, class Destination, class Step, class F>
  static auto as_one_row(const Call& running, const V& view, const Destination& to, const Step& reduction, const F& f) {
    const shape extent{1, count_of(view.extent())};
    auto row = reshape(flat(view), extent);
    using Total = total_of<Call, row_groups, decltype(row), Step>;
    const with_total<F, element_t<V>, Total> finish{f};
    return with_output<typename decltype(finish)::result>(running, view, to, view.extent(), [&](const auto& out) {
      write_rows<Total, Destination>(running, row, reshape(flat(out), extent), reduction, finish);
    });
  }

  template <class Call, class V, class Out, class Step> static constexpr bool fuses() {
    if constexpr (sees_elements_singly<Step>() && !V::traits.column_major) {
      using Plan = decltype(plan_steps(given_view<element_t<V>>{}, std::declval<Step>()));
      return uses_kernels<Call, V::traits.blocked, Plan::blocked, Out::traits.blocked>;
    } else {
      return false;
    }
  }

  template <class Call, class Offsets, class V, class Out, class Step, class F, class Total>
  static void write_segments(const Call& running, const Offsets& offsets, const V& view, const Out& out,
                             const Step& reduction, const F& f, span<Total> totals) {
    if constexpr (fuses<Call, V, Out, Step>() && !decltype(offsets.view)::traits.blocked && !blocks_kernels<Total>) {
      const by_kernels by{running};
      const auto reducer = reducer_of(plan_steps(given_view<element_t<V>>{}, reduction));
      const auto last_steps = last_steps_of(reduction);
      using Reducer = std::remove_const_t<decltype(reducer)>;
      check_last_steps(traits.name, last_steps, offsets.count, view, offsets.view);
      const tiled_segments<typename Reducer::state, Offsets> tiled(
          running, offsets, view.extent(),
          reduce_then_tile_size(by, view, reducer, last_steps, f, offsets, out.base()));
      fold_segment_edges(by, view, reducer, tiled.tiles());
      tiled.finish_first_segments(
          by, reducer, through_steps<typename Reducer::result>(last_steps, memory_view(totals), offsets.count));
      run_reduce_then_segments(by, view, reducer, last_steps, f, tiled.tiles(), totals.data(), out.base());
    } else {
      run_lifted(running, segment_groups<Offsets>{{}, offsets}, view, reduction, memory_view(totals));
#if SLUICE_HAS_CPU_LOOPS
      run_with_segment_totals(back_end<>(running), view, offsets, totals.data(), f,
                              taking<typename F::result>(out.base()));
#else
      with_places(running, offsets, view.extent(), nearest_segment{offsets.count}, [&](const auto& segments) {
        const gather_view own_total(memory_view<span<Total>>{totals}, segments);
        write(running, zero_outside(transform_view(zip_views(traits.name, view, own_total), f), offsets), out);
      });
#endif
    }
  }

  /// If the destination is turned over, the rows are the columns of the user's matrix, whose shape a `tee` in the
  /// reduction has.
  template <class Total, class Destination, class Call, class V, class Out, class Step, class F>
  static void write_rows(const Call& running, const V& view, const Out& out, const Step& reduction, const F& f) {
    const auto last_steps = last_steps_of(reduction);
    check_last_steps(traits.name, last_steps, view.extent().rows, view, out);
    if constexpr (fuses<Call, V, Out, Step>()) {
      const auto reducer = reducer_of(plan_steps(given_view<element_t<V>>{}, reduction));
      if (try_reduce_then(by_kernels{running}, view, reducer, last_steps, f, out)) {
        return;
      }
    }

    const auto totals = buffer<Total>::scratch(running, view.extent().rows);
    if constexpr (is_turned_over<Destination>) {
      run_lifted(running, col_groups{}, transposed(view), reduction, memory_view(totals.view()));
    } else {
      run_lifted(running, row_groups{}, view, reduction, memory_view(totals.view()));
    }
    const remap_view own_total(memory_view(totals.view()), same_in_every_col{}, view.extent());
    write(running, transform_view(zip_views(traits.name, view, own_total), f), out);
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `x | reduce_then(reduction, f)` gives `f(element, reduction(x))` for each element, in a new container or a
/// destination, which may be `x`. If the reduction's other steps are transforms and filters, a short segment or a row
/// of up to 3 MiB is read from memory once. Otherwise the input is read twice.
inline constexpr detail::algorithm<detail::reduce_then_fn> reduce_then{};

} // namespace SLUICE_NAMESPACE
