// The reducers of scans, and the types in which they accumulate.
#pragma once

#include <sluice/algorithms/reduce.hpp>
#include <sluice/detail/views/segment_places.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Acc, class Op, class Stored>
concept scan_widens = !std::same_as<wide_enough_t<Acc, Stored>, Acc> &&
                      (widening_operator<Op> || (widens_to<Acc, Stored> && operator_on<Op, Stored>));

/// The accumulator of a scan of `T`s with `Op`, which would be `Acc` but for a destination of `Stored`.
template <class Acc, class Op, class T, class Stored>
consteval auto scan_accumulator(std::type_identity<Stored> /*stored*/) {
  if constexpr (std::is_void_v<Stored>) {
    if constexpr (std::same_as<Op, addition>) {
      return std::type_identity<sum_t<Acc>>{};
    } else {
      return std::type_identity<Acc>{};
    }
  } else if constexpr (scan_widens<Acc, Op, Stored>) {
    return std::type_identity<wide_enough_t<Acc, Stored>>{};
  } else if constexpr (plain_addition<Op, Acc> && whole_number<Acc> && std::integral<T> && whole_number<Stored>) {
    return std::make_unsigned<Stored>{}; // The store keeps only these bits, and no others affect them.
  } else {
    return std::type_identity<Acc>{};
  }
}

template <class Acc, class Op, class T, class Stored>
consteval auto scan_accumulator(std::type_identity<behind_proxy<Stored>> /*stored*/) {
  return std::conditional<scan_widens<Acc, Op, Stored>, wide_enough_t<Acc, Stored>, Acc>{};
}

/// The operator of an accumulator that was narrowed, or else `op`.
template <class Acc, class Wide, class Op> auto scan_operator(const Op& op) {
  if constexpr (plain_addition<Op, Wide> && sizeof(Acc) <= sizeof(Wide)) {
    return addition{};
  } else {
    return op;
  }
}

/// The reducer of a scan of `T`s, with an init or without.
template <class T, class Stored, class Op, class... Init> auto scan_reducer(const Op& op, const Init&... init) {
  using Natural = result_t<Op, std::tuple_element_t<0, std::tuple<Init..., T>>, T>;
  using Acc = typename decltype(scan_accumulator<Natural, Op, T>(std::type_identity<Stored>{}))::type;
  static_assert(operator_on<Op, Acc> && std::is_constructible_v<Acc, const T&>,
                "sluice: a scan's operator must combine two accumulators, and elements must convert to one; "
                "transform them first, as in x | sl::transform(f) | sl::inclusive_scan(op)");
  warn_if_narrowing<Op, Natural>();
  const auto own_op = scan_operator<Acc, Natural>(op);
  using reducer = fold_reducer<Acc, std::remove_const_t<decltype(own_op)>, sizeof...(Init) == 1>;
  if constexpr (sizeof...(Init) == 1) {
    return reducer{static_cast<Acc>(init)..., own_op};
  } else {
    return reducer{zero_value<Acc>(), own_op};
  }
}

/// In a lifted scan a filter keeps the shape: a dropped element repeats the result before it.
template <class View, class Reducer> auto plan_scan(const View& view, const Reducer& reducer) {
  if constexpr (View::traits.filtered) {
    return plan_reduction(gaps_view<View>(view), skipping_gaps<Reducer>{reducer});
  } else {
    return plan_reduction(view, reducer);
  }
}

} // namespace SLUICE_NAMESPACE::detail
