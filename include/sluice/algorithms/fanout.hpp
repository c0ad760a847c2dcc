// Several reductions of the same elements, in one pass.
#pragma once

#include <sluice/detail/algorithms/closure_plan.hpp>
#include <sluice/detail/side_by_side.hpp>
#include <sluice/detail/views/present.hpp>

namespace SLUICE_NAMESPACE::detail {

/// What member `Number` of a result is stored as.
template <std::size_t Number, class Stored>
struct stored_member : std::conditional<std::same_as<Stored, long_sums>, long_sums, void> {};
template <std::size_t Number, class... Members>
  requires(Number < sizeof...(Members))
struct stored_member<Number, cuda::std::tuple<Members...>> : std::tuple_element<Number, std::tuple<Members...>> {};

template <class Stored, std::size_t... Each, class... Reducers>
auto widened_for(std::type_identity<Stored> /*stored*/,
                 const side_by_side<std::index_sequence<Each...>, Reducers...>& reducer) {
  return all_at_once(
      widened_for(std::type_identity<typename stored_member<Each, Stored>::type>{}, nth<Each>(reducer.parts))...);
}

/// The last steps of each branch, as detail/last_steps.hpp describes.
template <class Each, class... Steps> struct last_of_branches;

template <std::size_t... Each, class... Steps> struct last_of_branches<std::index_sequence<Each...>, Steps...> {
  template <class T>
  using result = cuda::std::tuple<typename Steps::template result<cuda::std::tuple_element_t<Each, T>>...>;

  bundle<std::index_sequence<Each...>, Steps...> parts;

  template <class T> SLUICE_DEVICE result<T> operator()(index_t group, const T& value, bool own) const {
    return result<T>(nth<Each>(parts)(group, cuda::std::get<Each>(value), own)...);
  }
  template <class Visit> void touches(Visit&& visit) const { (nth<Each>(parts).touches(visit), ...); }
  [[nodiscard]] index_t room() const { return std::min({nth<Each>(parts).room()...}); }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

struct fanout_fn : reduction<fanout_fn> {
  static constexpr step_traits traits = reducing("fanout");
  template <class... Args> static constexpr bool binds = sizeof...(Args) > 0 && (closure<Args> && ...);

  /// Branches that have no identity share one flag for a filter's gaps. Otherwise each deals with those in its own way,
  /// since an index has to count the survivors.
  template <class V, closure... Branches>
    requires(sizeof...(Branches) > 0)
  static auto plan(V view, const Branches&... branches) {
    const auto over = [&](const auto& given) { return all_at_once(reducer_of(plan_steps(given, branches))...); };
    static_assert((is_one_reducer<Branches>() && ...));
    using Plain = decltype(over(given_view<element_t<V>>{}));
    if constexpr (V::traits.filtered && (has_identity<Plain> || yields_index<Plain>)) {
      return plan_reduction(gaps_view<V>(std::move(view)), over(present_view(given_view<optional<element_t<V>>>{})));
    } else if constexpr (V::traits.filtered) {
      return plan_reduction(gaps_view<V>(std::move(view)), skipping_gaps<Plain>{over(given_view<element_t<V>>{})});
    } else {
      return plan_reduction(std::move(view), over(given_view<element_t<V>>{}));
    }
  }

  template <class... Branches> static auto last_steps(const Branches&... branches) {
    static_assert((is_one_reducer<Branches>() && ...));
    if constexpr ((std::same_as<decltype(last_steps_of(branches)), no_last_steps> && ...)) {
      return no_last_steps{};
    } else {
      return last_of_branches<std::index_sequence_for<Branches...>, decltype(last_steps_of(branches))...>{
          {{last_steps_of(branches)}...}};
    }
  }

  SLUICE_USAGE("x | sl::fanout(reductions...), such as sl::fanout(sl::count, sl::compact(keep) | sl::sum)")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `x | fanout(a, b, ...)` gives a tuple of `x | a`, `x | b` and so on, in one pass. Each is a reduction, perhaps with
/// transforms and filters before it and steps on its result. It is a reduction itself, so it lifts and nests.
inline constexpr detail::algorithm<detail::fanout_fn> fanout{};

} // namespace SLUICE_NAMESPACE
