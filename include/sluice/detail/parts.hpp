// The parts of sluice that a file may have left out. A header that has one declares `provided` for it, and a call that
// needs one asks `require`. So a missing part is an error that names its header, and never another way of working.
#pragma once

#include <sluice/core/config.hpp>

#include <concepts>
#include <type_traits>

namespace SLUICE_NAMESPACE::detail {

enum class part : std::uint8_t { storing, fallback, radix_sort, merging, shuffling, iterator_system, iterator_forms };

template <part> struct part_tag {};

template <part Part>
concept is_included = requires { provided(part_tag<Part>{}); };

/// Whether it is there, as a type. However many calls miss a part, there is one error.
template <part Part> constexpr auto require() {
  constexpr bool found = is_included<Part>;
  static_assert(found || Part != part::storing,
                "sluice: this call has to run a kernel, so #include <sluice/pipeline.hpp>");
  static_assert(found || Part != part::fallback,
                "sluice: sl::fallback, and elements that are over 64 bytes or not trivially copyable, run on Thrust, "
                "so #include <sluice/fallback.hpp>, or all of <sluice/sluice.hpp>");
  static_assert(found || Part != part::radix_sort,
                "sluice: under sl::fallback, numbers go to CUB's radix sort, so #include "
                "<sluice/algorithms/sort.hpp>, or all of <sluice/sluice.hpp>");
  static_assert(found || Part != part::merging, "sluice: merges and set operations run on Thrust, so #include "
                                                "<sluice/algorithms/merge.hpp>, or all of <sluice/sluice.hpp>");
  static_assert(found || Part != part::shuffling, "sluice: shuffle runs on Thrust, so #include "
                                                  "<sluice/algorithms/shuffle.hpp>, or all of <sluice/sluice.hpp>");
  static_assert(found || Part != part::iterator_system,
                "sluice: Thrust has to be told that sluice's iterators are on the device, so #include "
                "<sluice/memory.hpp>, or all of <sluice/sluice.hpp>");
  static_assert(found || Part != part::iterator_forms, "sluice: for Thrust's policies, #include <sluice/sluice.hpp>");
  return std::bool_constant<found>{};
}

/// `Caller` is any type of the caller's template, which puts the question off until that is used.
template <part Part, class Caller>
inline constexpr bool has_part = std::same_as<decltype(require<Part>()), std::true_type>; // NOLINT(*-c-style-cast)

/// What a call gives after such an error, so that no second one follows.
struct refused {
  template <class T> operator T() const;
};

} // namespace SLUICE_NAMESPACE::detail
