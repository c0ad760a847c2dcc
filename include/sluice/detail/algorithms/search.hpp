// The first element that is true: what find, all_of, equal and their like share.
#pragma once

#include <sluice/detail/algorithms/reduction.hpp>
#include <sluice/detail/first_true.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/search.hpp>
#endif

namespace SLUICE_NAMESPACE::detail {

/// A search's reducer, whose result is its state.
template <class Reducer> struct searching : unfinished<Reducer> {
  [[nodiscard]] SLUICE_FN static typename Reducer::state empty() { return {}; } // No piece is empty.
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Reduces ever longer pieces until one holds a true element. So it reads at most a few times as far as that.
template <class Call, class View, class Reducer>
typename Reducer::result search_in_pieces(const Call& running, const reduction_plan<View, Reducer>& plan) {
  constexpr index_t first_length = SLUICE_COMPILES_FOR_GPU ? 1 << 22 : 1 << 12; // As long as a launch takes anyway.
  // A launch costs a GPU much, and a core next to nothing.
  const auto grown = [](index_t length) { return SLUICE_HAS_KERNELS ? 8 * length : length + (length / 4); };
  const index_t size = plan.view.extent();
  index_t passed = 0;
  for (index_t first = 0, length = first_length; first < size; first += length, length = grown(length)) {
    const auto piece = slice(plan.view, first, std::min(length, size - first));
    const auto state = reduce_to(running, plan_reduction(piece, searching<Reducer>{}));
    if constexpr (std::same_as<Reducer, first_true_survivor>) {
      if (state.first != nowhere) {
        return passed + state.first;
      }
      passed += state.survivors;
    } else if (state != nowhere) {
      return Reducer::finish(first + state, 0);
    }
  }
  return Reducer::empty();
}

/// The search kernel stops by itself. Any other reduction needs the host to stop it, or else reads everything.
template <class Call, class Plan> auto search(const Call& running, const Plan& plan) {
  if constexpr (Call::is_async || has_products<decltype(plan.view)> ||
                (uses_kernels<Call, Plan::blocked> &&
                 !std::same_as<typename Plan::reducer_type, first_true_survivor>)) {
    return reduce_to(running, plan);
  } else {
    return search_in_pieces(running, plan);
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
