// Where and by what means a call runs.
#pragma once

#include <sluice/core/config.hpp>

#include <concepts>
#include <type_traits>

struct CUstream_st; // What cudaStream_t points to. Declared here so that no CUDA header is needed.

namespace SLUICE_NAMESPACE {
namespace detail {

using stream_handle = CUstream_st*;

/// The back end is part of the type, so that a call compiles only the one that it uses.
template <bool Fallback> struct policy {
  static constexpr bool wants_fallback = Fallback;

  stream_handle stream = nullptr;

  /// The same policy, carried out by Thrust.
  [[nodiscard]] constexpr policy<true> fallback() const { return {stream}; }
};

/// Stands for a policy that was left out: the default stream, and kernels where they apply.
struct no_policy : policy<false> {};

template <class P>
concept given_policy = !std::same_as<P, no_policy>;

} // namespace detail

template <class P>
concept execution_policy = requires { std::remove_cvref_t<P>::wants_fallback; };

/// Runs a call on `stream`, and on that stream's device. The call returns when its work is done.
[[nodiscard]] constexpr detail::policy<false> on(detail::stream_handle stream) { return {stream}; }

/// The same for a `cuda::stream_ref`, or anything else whose `get()` gives a `cudaStream_t`.
template <class Stream>
  requires requires(const Stream& stream) { detail::stream_handle{stream.get()}; }
[[nodiscard]] detail::policy<false> on(const Stream& stream) {
  return {stream.get()};
}

/// Runs a call through Thrust, never through one of sluice's kernels.
inline constexpr detail::policy<true> fallback{};

} // namespace SLUICE_NAMESPACE
