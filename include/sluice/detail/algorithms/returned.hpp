// Hands over a value that the device computes, as the policy asks.
#pragma once

#include <sluice/detail/algorithms/write.hpp>
#include <sluice/memory/device_value.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Calls `write(place)`, which queues the writing of a `T`. Returns that, or under `async` a `device_value`, or
/// under `async(stream, result)` nothing.
template <class T, class Call, class Write> auto produce(const Call& running, Write write) {
  using Result = typename Call::result_type;
  if constexpr (!std::is_void_v<Result>) {
    if constexpr (std::same_as<Result, T>) {
      write(running.result.value);
    } else {
      const auto unconverted = buffer<T>::scratch(running, 1);
      write(unconverted.data());
      write_elements(running, memory_view(unconverted.view()), memory_view(span(running.result.value, 1)));
    }
    if (running.result.written != nullptr) {
      *running.result.written = running.end(*running.result.written);
    } else {
      note_writes(running, {{region(running.result.value, 1, 1, 0)}});
    }
  } else if constexpr (Call::is_async) {
    device_value<T> value(running);
    write(const_cast<T*>(std::as_const(value).data())); // Nothing need watch for this write.
    return value;
  } else if constexpr (sizeof(T) <= workspace::result_bytes) {
    void* on_host = running.borrow_workspace().result;
    write(static_cast<T*>(on_host));
    running.wait();
    return load_bytes<T>(on_host);
  } else {
    const auto on_device = buffer<T>::scratch(running, 1);
    write(on_device.data());
    return download(running, on_device.data());
  }
}

/// The same for the count of what was written to a destination with `room` elements. Unless the call is
/// asynchronous, a greater count throws `shape_error`.
template <class Call, class Write> auto produce_count(const Call& running, index_t room, Write write) {
  const auto write_index = [&](std::size_t* count) { write(reinterpret_cast<index_t*>(count)); };
  if constexpr (Call::is_async) {
    return produce<std::size_t>(running, write_index);
  } else {
    const std::size_t count = produce<std::size_t>(running, write_index);
    check_fits(running.name(), static_cast<index_t>(count), room);
    return count;
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
