// A user's allocator, behind one type.
#pragma once

#include <sluice/core/config.hpp>

struct CUstream_st; // What cudaStream_t points to. Declared here so that no CUDA header is needed.

namespace SLUICE_NAMESPACE {
namespace detail {

using stream_handle = CUstream_st*;

// CCCL 3.0's names, and those of later releases.
template <class R>
concept allocates_async =
    requires(R& r, std::size_t n, stream_handle s) { r.deallocate_async(r.allocate_async(n, n, s), n, n, s); };
template <class R>
concept allocates_on_stream =
    requires(R& r, std::size_t n, stream_handle s) { r.deallocate(s, r.allocate(s, n, n), n, n); };
template <class R>
concept allocates_at_once = requires(R& r, std::size_t n) { r.deallocate(r.allocate(n, n), n, n); };

} // namespace detail

/// A resource in the manner of `cuda::mr`. It gives device memory, aligned as asked, and throws if it cannot.
template <class R>
concept memory_resource = detail::allocates_async<R> || detail::allocates_on_stream<R> || detail::allocates_at_once<R>;

namespace detail {

/// Refers to a `memory_resource`, or by default to none.
struct resource_ref {
  static constexpr std::size_t alignment = 256;

  void* object = nullptr;
  void* (*allocate)(void* object, std::size_t bytes, stream_handle stream) = nullptr;
  void (*deallocate)(void* object, void* data, std::size_t bytes, stream_handle stream) = nullptr;
  bool stream_ordered = true; ///< Otherwise memory is given back only when the work on it is done.

  template <memory_resource R> static resource_ref to(R& resource) {
    const auto allocate = [](void* object, std::size_t bytes, [[maybe_unused]] stream_handle stream) -> void* {
      R& self = *static_cast<R*>(object);
      if constexpr (allocates_async<R>) {
        return self.allocate_async(bytes, alignment, stream);
      } else if constexpr (allocates_on_stream<R>) {
        return self.allocate(stream, bytes, alignment);
      } else {
        return self.allocate(bytes, alignment);
      }
    };
    const auto deallocate = [](void* object, void* data, std::size_t bytes, [[maybe_unused]] stream_handle stream) {
      R& self = *static_cast<R*>(object);
      if constexpr (allocates_async<R>) {
        self.deallocate_async(data, bytes, alignment, stream);
      } else if constexpr (allocates_on_stream<R>) {
        self.deallocate(stream, data, bytes, alignment);
      } else {
        self.deallocate(data, bytes, alignment);
      }
    };
    return {const_cast<void*>(static_cast<const void*>(&resource)), allocate, deallocate,
            allocates_async<R> || allocates_on_stream<R>};
  }
};

} // namespace detail
} // namespace SLUICE_NAMESPACE
