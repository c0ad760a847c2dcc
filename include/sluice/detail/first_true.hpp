// The reducers that find the first true element.
#pragma once

#include <sluice/detail/reducer.hpp>

#include <cuda/std/optional>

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
  static constexpr bool yields_index = true;

  [[nodiscard]] SLUICE_DEVICE static state lift(const cuda::std::optional<bool>& element, index_t /*position*/) {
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

inline constexpr int nowhere_nearby = INT32_MAX;

template <> struct nearby<first_true_survivor> {
  struct state {
    int survivors;
    int first;
  };
  static constexpr bool commutative = false;

  SLUICE_DEVICE nearby(const first_true_survivor& /*whole*/, index_t /*from*/) {}

  [[nodiscard]] SLUICE_DEVICE static state lift(const cuda::std::optional<bool>& element, int /*k*/) {
    return {element ? 1 : 0, element && *element ? 0 : nowhere_nearby};
  }
  SLUICE_DEVICE state operator()(const state& a, const state& b) const {
    const bool later = a.first == nowhere_nearby && b.first != nowhere_nearby;
    return {a.survivors + b.survivors, later ? a.survivors + b.first : a.first};
  }
  [[nodiscard]] SLUICE_DEVICE static first_true_survivor::state placed(const state& part) {
    return {part.survivors, part.first == nowhere_nearby ? nowhere : part.first};
  }
};

template <report Report> struct first_true {
  using state = index_t;
  using result = std::conditional_t<Report == report::index, index_t, bool>;
  static constexpr bool commutative = true;
  static constexpr bool yields_index = Report == report::index;

  [[nodiscard]] SLUICE_FN static state identity() { return nowhere; }
  [[nodiscard]] SLUICE_DEVICE static state lift(bool element, index_t position) { return element ? position : nowhere; }
  [[nodiscard]] SLUICE_DEVICE static state lift(const cuda::std::optional<bool>& element, index_t position) {
    return lift(element && *element, position);
  }
  SLUICE_DEVICE state operator()(state a, state b) const { return a < b ? a : b; }
  [[nodiscard]] SLUICE_DEVICE state merge(state a, state b) const { return (*this)(a, b); }
  [[nodiscard]] static bool has_found(state first) { return first != nowhere; }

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

template <report Report> struct nearby<first_true<Report>> {
  using state = int;
  static constexpr bool commutative = true;

  index_t first;

  SLUICE_DEVICE nearby(const first_true<Report>& /*whole*/, index_t from) : first(from) {}

  [[nodiscard]] SLUICE_DEVICE static int lift(bool element, int k) { return element ? k : nowhere_nearby; }
  [[nodiscard]] SLUICE_DEVICE static int lift(const cuda::std::optional<bool>& element, int k) {
    return lift(element && *element, k);
  }
  SLUICE_DEVICE int operator()(int a, int b) const { return a < b ? a : b; }
  [[nodiscard]] SLUICE_DEVICE int merge(int a, int b) const { return (*this)(a, b); }
  [[nodiscard]] SLUICE_DEVICE index_t placed(int part) const { return part == nowhere_nearby ? nowhere : first + part; }
};

} // namespace SLUICE_NAMESPACE::detail
