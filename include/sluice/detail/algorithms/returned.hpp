// One value that the device computes, handed over as the policy asks.
#pragma once

#include <sluice/detail/algorithms/write.hpp>
#include <sluice/memory/device_value.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Queue the writing of `place()`, and then `get()` the `T`. Under `async` that gives a `device_value`, and under
/// `async(stream, result)` nothing.
template <class T, class Call> class returned {
  using Result = typename Call::result_type;

  static auto make_room(const Call& running) {
    if constexpr (std::same_as<Result, T>) {
      return span(running.result.value, 1);
    } else if constexpr (std::is_void_v<Result> && Call::is_async) {
      return device_value<T>(running);
    } else if constexpr (std::is_void_v<Result> && sizeof(T) <= workspace::result_bytes) {
      return span(static_cast<T*>(running.borrow_workspace().result), 1);
    } else {
      return buffer<T>::scratch(running, 1);
    }
  }

public:
  explicit returned(const Call& running) : running_(running), room_(make_room(running)) {}

  [[nodiscard]] T* place() const { return const_cast<T*>(room_.data()); } // Nothing need watch for this write.
  [[nodiscard]] auto view() const { return memory_view(span(place(), 1)); }

  auto get() {
    if constexpr (!std::is_void_v<Result>) {
      const auto [value, written] = running_.result;
      if constexpr (!std::same_as<Result, T>) {
        write(running_, view(), memory_view(span(value, 1)));
      }
      if (written != nullptr) {
        *written = running_.end(*written);
      } else {
        note_writes(running_, {{region(value, 1, 1, 0)}});
      }
    } else if constexpr (Call::is_async) {
      return std::move(room_);
    } else if constexpr (sizeof(T) <= workspace::result_bytes) {
      running_.wait();
      return load_bytes<T>(place());
    } else {
      return download(running_, place());
    }
  }

private:
  const Call& running_;
  decltype(make_room(std::declval<const Call&>())) room_;
};

/// How many elements were written to a destination.
template <class Call> struct returned_count : returned<std::size_t, Call> {
  explicit returned_count(const Call& running) : returned<std::size_t, Call>(running), name(running.name()) {}

  [[nodiscard]] index_t* place() const { return reinterpret_cast<index_t*>(returned<std::size_t, Call>::place()); }

  /// Unless the call is asynchronous, more than the destination has `room` for throws `shape_error`.
  auto get([[maybe_unused]] index_t room) {
    if constexpr (Call::is_async) {
      return returned<std::size_t, Call>::get();
    } else {
      const std::size_t count = returned<std::size_t, Call>::get();
      check_fits(name, static_cast<index_t>(count), room);
      return count;
    }
  }

  const char* name;
};

/// Puts a count that the host knows where `async(stream, result)` asks.
template <class Call> void return_count(const Call& running, std::size_t count) {
  returned<typename Call::result_type, Call> result(running);
  write(running, everywhere(count, index_t{1}), result.view());
  result.get();
}

} // namespace SLUICE_LAUNCH_NAMESPACE
