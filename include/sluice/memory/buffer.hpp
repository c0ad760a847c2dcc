// Owned device memory, under the containers and as the algorithms' scratch.
#pragma once

#include <sluice/core/call.hpp>
#include <sluice/memory/span.hpp>

#include <algorithm>
#include <utility>

namespace SLUICE_NAMESPACE {

/// Asks a container's constructor to leave the elements unset.
inline constexpr struct uninitialized_t {
} uninitialized{};

namespace detail {

template <class T> class buffer {
public:
  buffer() = default;
  buffer(buffer&& other) noexcept : memory_(std::exchange(other.memory_, {})), size_(std::exchange(other.size_, 0)) {}
  buffer& operator=(buffer&& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~buffer() { release(memory_); }

  /// Memory for the length of a call. It may be dropped while queued work still uses it.
  static buffer scratch(const call& running, index_t size) {
    const auto count = static_cast<std::size_t>(size);
    return {running, running.allocate(byte_count(running.name(), count, sizeof(T))), count};
  }

  /// Memory for a container.
  static buffer lasting(const call& running, std::size_t size) {
    return {running, running.allocate_lasting(byte_count(running.name(), size, sizeof(T))), size};
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.data); }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// Becomes the new memory of the container that had `old`, and so answers to the stream that made that. No work of
  /// the call that made this may be left.
  void succeed(const buffer& old) {
    if (old.device() >= 0) {
      memory_.home = old.memory_.home;
    }
  }

  /// -1 if it was never made.
  [[nodiscard]] int device() const { return memory_.device; }

  [[nodiscard]] span<T> view() const { return {data(), size_}; }

private:
  buffer(const call& running, allocation memory, std::size_t size) : buffer() {
    memory_ = std::move(memory);
    size_ = size;
    if (std::is_class_v<T> && !std::has_unique_object_representations_v<T> && zeroes_padding()) {
      running.set_bytes(data(), 0, size * sizeof(T));
    }
  }

  allocation memory_;
  std::size_t size_ = 0;
};

/// Fills memory without a kernel, so that containers work from a plain .cpp file.
template <class T> void fill_by_copying(const call& running, span<T> to, const T& value) {
  if (to.empty()) {
    return;
  }
  const auto* bytes = reinterpret_cast<const unsigned char*>(&value);
  if (std::all_of(bytes, bytes + sizeof(T), [&](unsigned char byte) { return byte == bytes[0]; })) {
    running.set_bytes(to.data(), bytes[0], to.size() * sizeof(T));
    return;
  }
  upload(running, to.data(), value);
  for (std::size_t done = 1; done < to.size(); done *= 2) {
    running.copy(to.data() + done, to.data(), std::min(done, to.size() - done) * sizeof(T));
  }
}

} // namespace detail
} // namespace SLUICE_NAMESPACE
