// Where and by what means a call runs.
#pragma once

#include <sluice/core/concepts.hpp>
#include <sluice/core/error.hpp>
#include <sluice/core/memory_resource.hpp>

#include <memory>

namespace SLUICE_NAMESPACE {
namespace detail {

/// The point in a stream at which an asynchronous call ends. The runtime defines it.
class marker;

/// The half of a policy that is known only at run time.
struct call_options {
  stream_handle stream = nullptr;
  bool async = false;
  resource_ref resource;
  const void* persisted = nullptr;
  std::size_t persisted_bytes = 0;
  int device = -1; ///< Whose default stream it is, unless the current one's.
};

/// Where `async(stream, result)` puts a value.
template <class T> struct result_place {
  T* value;
  std::shared_ptr<marker>* written; ///< A `device_value`'s, or null.
};

template <> struct result_place<void> {};

/// What decides a call's code or its type of result is part of the type, so that it compiles only what it uses.
template <bool Fallback, bool Async = false, class Result = void> struct policy : call_options {
  static constexpr bool wants_fallback = Fallback;
  static constexpr bool is_async = Async;
  using result_type = Result;

  result_place<Result> result{};

  /// The same policy, carried out by Thrust.
  [[nodiscard]] constexpr policy<true, Async, Result> fallback() const { return {*this, result}; }

  /// The same, with scratch and new containers from `resource`, which must outlive them.
  template <memory_resource R> [[nodiscard]] policy memory(R& from) const {
    static_assert(!Async || allocates_async<R> || allocates_on_stream<R>,
                  "sluice: under async a memory resource needs allocate_async and deallocate_async");
    policy refined = *this;
    refined.resource = resource_ref::to(from);
    return refined;
  }

  /// The same, asking that a stored range stay in the L2 cache during the call's kernels.
  template <device_range R>
    requires requires(const R& table) { std::to_address(table.data()); }
  [[nodiscard]] policy persist(const R& table) const {
    policy refined = *this;
    refined.persisted = std::to_address(table.data());
    refined.persisted_bytes = table.size() * sizeof(element_t<R>);
    if constexpr (matrix_range<R>) {
      refined.persisted_bytes =
          table.empty() ? 0 : ((table.rows() - 1) * table.pitch()) + (table.cols() * sizeof(element_t<R>));
    } else if constexpr (bit_range<R>) {
      refined.persisted_bytes = table.words().size() * sizeof(std::uint32_t);
    }
    return refined;
  }
};

/// Stands for a policy that was left out: the default stream, and kernels where they apply.
struct no_policy : policy<false> {};

template <class P>
concept given_policy = !std::same_as<P, no_policy>;

/// A `cudaStream_t`, or anything whose `get()` gives one.
struct any_stream {
  stream_handle handle;

  constexpr any_stream(stream_handle stream) : handle(stream) {}
  template <class Stream>
    requires requires(const Stream& stream) { stream_handle{stream.get()}; }
  any_stream(const Stream& stream) : handle(stream.get()) {}
};

} // namespace detail

template <class P>
concept execution_policy = requires { std::remove_cvref_t<P>::wants_fallback; };

/// Runs a call on a stream, and on that stream's device. The call returns when its work is done.
/// A stream is an `sl::stream`, a `cudaStream_t` or a `cuda::stream_ref`.
[[nodiscard]] constexpr detail::policy<false> on(detail::stream_handle stream) { return {{stream, false, {}}}; }
[[nodiscard]] inline detail::policy<false> on(detail::any_stream stream) { return on(stream.handle); }

/// Queues a call on a stream and returns at once. A value that the device computes comes back as a `device_value`.
/// Memory that the call borrows must outlive its work.
[[nodiscard]] constexpr detail::policy<false, true> async(detail::stream_handle stream) { return {{stream, true, {}}}; }
[[nodiscard]] inline detail::policy<false, true> async(detail::any_stream stream) { return async(stream.handle); }

/// Runs a call through Thrust, never through one of sluice's kernels.
inline constexpr detail::policy<true> fallback{};

} // namespace SLUICE_NAMESPACE
