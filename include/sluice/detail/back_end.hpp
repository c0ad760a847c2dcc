// The choice between sluice's kernels and Thrust, made at compile time for each step.
#pragma once

#include <sluice/core/call.hpp>
#include <sluice/core/concepts.hpp>
#include <sluice/core/indexed.hpp>
#include <sluice/detail/parts.hpp>

#include <cuda/std/optional>
#include <cuda/std/tuple>

#include <algorithm>

namespace SLUICE_NAMESPACE::detail {

/// Tiles in shared memory are sized for columns no larger than the first, and rows no larger than the second.
inline constexpr std::size_t largest_kernel_value = 64;
inline constexpr std::size_t largest_kernel_row = 192;

/// The size of a value, or of the largest of the values that it only holds side by side.
template <class T> inline constexpr std::size_t widest_column = sizeof(T);
template <class... Ts>
inline constexpr std::size_t widest_column<cuda::std::tuple<Ts...>> = std::max({std::size_t{1}, widest_column<Ts>...});
template <class A, class B>
inline constexpr std::size_t widest_column<cuda::std::pair<A, B>> = widest_column<cuda::std::tuple<A, B>>;
template <class T> inline constexpr std::size_t widest_column<cuda::std::optional<T>> = widest_column<T>;
template <class T> inline constexpr std::size_t widest_column<indexed<T>> = widest_column<T>;

/// Whether such a row of values, or a reduction's state, keeps a step off the kernels.
template <class T> inline constexpr bool row_blocks_kernels = !plain_value<T> || sizeof(T) > largest_kernel_row;

/// Whether such values do.
template <class... Ts>
inline constexpr bool blocks_kernels = ((row_blocks_kernels<Ts> || widest_column<Ts> > largest_kernel_value) || ...);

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
void run_with_segment_totals(by_nothing /*by*/, const auto&... /*args*/) {}
void run_reduce_by_index(by_nothing /*by*/, const auto&... /*args*/) {}
void run_reduce_runs(by_nothing /*by*/, const auto&... /*args*/) {}
void run_merge_sort(by_nothing /*by*/, const auto&... /*args*/) {}
void run_select(by_nothing /*by*/, const auto&... /*args*/) {}
void run_merge_lists(by_nothing /*by*/, const auto&... /*args*/) {}
int lists_at_once(by_nothing /*by*/, const auto& /*lists*/) { return 2; }
void run_select_rows(by_nothing /*by*/, const auto&... /*args*/) {}
void run_tasks(by_nothing /*by*/, const auto&... /*args*/) {}
void run_matmul(by_nothing /*by*/, const auto&... /*args*/) {}
template <auto> void run_scan(by_nothing /*by*/, const auto&... /*args*/) {}
template <auto> void run_scan_runs(by_nothing /*by*/, const auto&... /*args*/) {}
template <auto> void run_scan_rows(by_nothing /*by*/, const auto&... /*args*/) {}
template <auto> void run_scan_segments(by_nothing /*by*/, const auto&... /*args*/) {}
template <class...> index_t segment_tile_size(by_nothing /*by*/) { return 1; }

template <class Call, bool... Blocked>
inline constexpr bool uses_kernels = SLUICE_HAS_KERNELS && !Call::uses_fallback && !(Blocked || ...);

/// The kernels, unless the policy, the build or one of `Blocked` rules them out.
template <bool... Blocked, class Call> auto back_end(const Call& running) {
  constexpr bool by_choice = Call::uses_fallback;
  if constexpr (uses_kernels<Call, Blocked...>) {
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
