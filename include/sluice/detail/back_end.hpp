// The choice between sluice's kernels and Thrust, made at compile time for each step.
#pragma once

#include <sluice/core/call.hpp>
#include <sluice/core/concepts.hpp>

namespace SLUICE_NAMESPACE::detail {

/// What keeps a step off the kernels.
enum class obstacle : std::uint8_t { none, foreign_iterator, element_type };

/// Tiles in shared memory are sized for values no larger than this.
inline constexpr std::size_t largest_kernel_value = 64;

template <class T>
inline constexpr obstacle obstacle_in =
    plain_value<T> && sizeof(T) <= largest_kernel_value ? obstacle::none : obstacle::element_type;

template <std::same_as<obstacle>... Obstacles> constexpr obstacle first_of(Obstacles... obstacles) {
  obstacle first = obstacle::none;
  ((first = first == obstacle::none ? obstacles : first), ...);
  return first;
}

// Each operation, such as `run_map`, is overloaded on these two: once in kernels/ and once in fallback/.
struct by_kernels {
  const call& running;
};

struct by_thrust {
  const call& running;
  const char* reason;
};

template <obstacle... Obstacles, class Call> auto choose_back_end(const Call& running) {
  constexpr obstacle blocked = first_of(Obstacles...);
  if constexpr (Call::uses_fallback) {
    return by_thrust{running, "asked for by the policy"};
  } else if constexpr (!SLUICE_HAS_KERNELS) {
    return by_thrust{running, "host build"};
  } else if constexpr (blocked == obstacle::foreign_iterator) {
    return by_thrust{running, "foreign iterator"};
  } else if constexpr (blocked == obstacle::element_type) {
    return by_thrust{running, "element type is over 64 bytes or not trivially copyable"};
  } else {
    return by_kernels{running};
  }
}

} // namespace SLUICE_NAMESPACE::detail
