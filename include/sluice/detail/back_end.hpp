// The choice between sluice's kernels and Thrust, made at compile time for each step.
#pragma once

#include <sluice/core/call.hpp>
#include <sluice/core/concepts.hpp>
#include <sluice/detail/parts.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Tiles in shared memory are sized for values no larger than this.
inline constexpr std::size_t largest_kernel_value = 64;

/// Whether such values keep a step off the kernels.
template <class... Ts>
inline constexpr bool blocks_kernels = ((!plain_value<Ts> || sizeof(Ts) > largest_kernel_value) || ...);

// Each operation, such as `run_map`, is overloaded on these two: once in kernels/ and once in fallback/.
struct by_kernels {
  const call& running;
};

struct by_thrust {
  const call& running;
  const char* reason;
};

/// In place of `by_thrust` where that was not included. The error has been given, so these need only compile.
struct by_nothing {};
void run_map(by_nothing /*by*/, const auto&... /*args*/) {}
void run_compact(by_nothing /*by*/, const auto&... /*args*/) {}
void run_reduce(by_nothing /*by*/, const auto&... /*args*/) {}
void run_reduce_rows(by_nothing /*by*/, const auto&... /*args*/) {}
void run_reduce_segments(by_nothing /*by*/, const auto&... /*args*/) {}
void run_reduce_by_index(by_nothing /*by*/, const auto&... /*args*/) {}
void run_reduce_runs(by_nothing /*by*/, const auto&... /*args*/) {}
void run_merge_sort(by_nothing /*by*/, const auto&... /*args*/) {}
void run_select_rows(by_nothing /*by*/, const auto&... /*args*/) {}
void run_matmul(by_nothing /*by*/, const auto&... /*args*/) {}
template <auto> void run_scan(by_nothing /*by*/, const auto&... /*args*/) {}
template <auto> void run_scan_runs(by_nothing /*by*/, const auto&... /*args*/) {}
template <auto> void run_scan_rows(by_nothing /*by*/, const auto&... /*args*/) {}
template <class...> index_t segment_tile_size(by_nothing /*by*/) { return 1; }

/// The kernels, unless the policy, the build or one of `Blocked` rules them out.
template <bool... Blocked, class Call> auto back_end(const Call& running) {
  constexpr bool by_choice = Call::uses_fallback;
  if constexpr (SLUICE_HAS_KERNELS && !by_choice && !(Blocked || ...)) {
    return by_kernels{running};
  } else if constexpr (!has_part<part::fallback, Call>) {
    return by_nothing{};
  } else if constexpr (by_choice || !SLUICE_HAS_KERNELS) {
    return by_thrust{running, by_choice ? "asked for by the policy" : "host build"};
  } else {
    return by_thrust{running, "element type is over 64 bytes or not trivially copyable"};
  }
}

} // namespace SLUICE_NAMESPACE::detail
