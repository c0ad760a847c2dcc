// Host memory that the GPU can copy while the host goes on.
#pragma once

#include <sluice/core/call.hpp>

#include <vector>

namespace SLUICE_NAMESPACE {
namespace detail {

void* allocate_pinned(std::size_t bytes);

/// Waits for the copies that may be using it.
void free_pinned(void* data) noexcept;

template <class T> struct pinned_allocator {
  using value_type = T;

  pinned_allocator() = default;
  template <class U> pinned_allocator(pinned_allocator<U> /*other*/) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(allocate_pinned(byte_count("pinned_vector", count, sizeof(T))));
  }
  void deallocate(T* data, std::size_t /*count*/) noexcept { free_pinned(data); }
  friend bool operator==(pinned_allocator /*a*/, pinned_allocator /*b*/) { return true; }
};

} // namespace detail

/// A `std::vector` in page-locked memory. It is a host range, and slow to allocate, so keep it for many copies.
template <class T> using pinned_vector = std::vector<T, detail::pinned_allocator<T>>;

} // namespace SLUICE_NAMESPACE
