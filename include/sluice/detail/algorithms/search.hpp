// The first element that is true: what find, all_of, equal and their like share.
#pragma once

#include <sluice/detail/algorithms/reduction.hpp>

namespace SLUICE_NAMESPACE::detail {

/// What a search reports.
enum class report : std::uint8_t { index, found, not_found };

inline constexpr index_t nowhere = INT64_MAX;

/// For a filtered view, where an element's index is how many survivors come before it.
struct first_true_survivor {
  struct state {
    index_t survivors;
    index_t first;
  };
  using result = index_t;
  static constexpr bool commutative = false;

  [[nodiscard]] SLUICE_DEVICE static state lift(const optional<bool>& element, index_t /*position*/) {
    return {element ? 1 : 0, element && *element ? 0 : nowhere};
  }
  SLUICE_DEVICE state operator()(const state& a, const state& b) const {
    return {a.survivors + b.survivors, a.first != nowhere || b.first == nowhere ? a.first : a.survivors + b.first};
  }
  [[nodiscard]] SLUICE_FN static result finish(const state& total, index_t /*origin*/) {
    return total.first == nowhere ? -1 : total.first;
  }
  [[nodiscard]] SLUICE_FN static result empty() { return -1; }
};

template <report Report> struct first_true {
  using state = index_t;
  using result = std::conditional_t<Report == report::index, index_t, bool>;
  static constexpr bool commutative = true;

  [[nodiscard]] SLUICE_DEVICE static state lift(bool element, index_t position) { return element ? position : nowhere; }
  [[nodiscard]] SLUICE_DEVICE static state lift(const optional<bool>& element, index_t position) {
    return lift(element && *element, position);
  }
  SLUICE_DEVICE state operator()(state a, state b) const { return a < b ? a : b; }
  [[nodiscard]] SLUICE_DEVICE state merge(state a, state b) const { return (*this)(a, b); }

  [[nodiscard]] SLUICE_FN static result finish(state first, index_t origin) {
    if constexpr (Report == report::index) {
      return first == nowhere ? -1 : first - origin;
    } else {
      return (first != nowhere) == (Report == report::found);
    }
  }
  [[nodiscard]] SLUICE_FN static result empty() { return finish(nowhere, 0); }

  [[nodiscard]] auto over_gaps() const {
    return std::conditional_t<Report == report::index, first_true_survivor, first_true>{};
  }
};

/// A search's reducer, whose result is its state.
template <class Reducer> struct searching : unfinished<Reducer> {
  [[nodiscard]] SLUICE_FN static typename Reducer::state empty() { return {}; } // No piece is empty.
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Reduces ever longer pieces until one holds a true element. So it reads at most a few times as far as that.
template <class Call, class View, class Reducer>
  requires(!Call::is_async)
typename Reducer::result search(const Call& running, const reduction_plan<View, Reducer>& plan) {
  constexpr index_t first_length = SLUICE_COMPILES_FOR_GPU ? 1 << 22 : 1 << 12; // As long as a launch takes anyway.
  constexpr index_t growth = 8;
  const index_t size = plan.view.extent();
  index_t passed = 0;
  for (index_t first = 0, length = first_length; first < size; first += length, length *= growth) {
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

/// Without the host to stop it, a search reads everything.
template <class Call, class Plan>
  requires Call::is_async
auto search(const Call& running, const Plan& plan) {
  return reduce_to(running, plan);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
