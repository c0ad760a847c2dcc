// One value in device memory.
#pragma once

#include <sluice/memory/buffer.hpp>

namespace SLUICE_NAMESPACE {

template <device_element T> class device_value;

/// `async(stream)`, with the call's value converted and put in `result`. Then nothing is allocated for it.
template <class T>
[[nodiscard]] detail::policy<false, true, T> async(detail::any_stream stream, device_value<T>& result);

/// What an asynchronous call gives in place of a value. Each constructor also takes a policy first.
template <device_element T> class device_value {
  static constexpr const char* name = "device_value";

public:
  using value_type = T;

  device_value() : device_value(T{}) {}
  explicit device_value(const T& value) : device_value(detail::no_policy{}, value) {}

  template <execution_policy P> explicit device_value(P policy, const T& value = T{}) {
    const detail::call running(name, policy);
    *this = device_value(running);
    detail::fill_by_copying(running, storage_.view(), value);
    running.settle();
  }

  /// For algorithms, which make their results within a call that is already running.
  explicit device_value(const detail::call& running)
      : storage_(detail::buffer<T>::lasting(running, 1)), written_(running.end()) {}

  device_value(const device_value& other) : device_value(other.get()) {}
  device_value(device_value&&) noexcept = default;

  /// Waits for all asynchronous work, and then writes in place, so that views stay valid. Moving does neither.
  device_value& operator=(const device_value& other) { // NOLINT(*-self-assignment)
    const T value = other.get();
    if (storage_.data() == nullptr) {
      return *this = device_value(value);
    }
    const detail::call running(name, detail::on_default_stream_of{storage_.device()});
    detail::wait_for_async_work(name);
    detail::upload(running, storage_.data(), value);
    return *this;
  }
  device_value& operator=(device_value&&) noexcept = default;
  ~device_value() { detail::forget_value(storage_.data()); }

  /// Waits for the call that last wrote this value, and copies it to the host. That is the call that gave it, or was
  /// given it as its result, or had its `view()` as an argument. What writes it within a lambda is not waited for.
  [[nodiscard]] T get() const {
    require_storage();
    detail::wait_for_writer(written_.get());
    detail::wait_for_writer(detail::last_writer_of(data()).get());
    std::array<std::byte, sizeof(T)> bytes{};
    detail::read_now(bytes.data(), data(), sizeof(T), storage_.device());
    return detail::load_bytes<T>(bytes.data());
  }

  [[nodiscard]] T* data() {
    detail::watch_value(storage_.data());
    return storage_.data();
  }
  [[nodiscard]] const T* data() const { return storage_.data(); }

  /// A span of one element, for a later call or lambda on the same stream.
  [[nodiscard]] span<T> view() { return {data(), storage_.size()}; }
  [[nodiscard]] span<const T> view() const { return storage_.view(); }

private:
  template <class U> friend detail::policy<false, true, U> async(detail::any_stream stream, device_value<U>& result);

  void require_storage() const {
    if (storage_.data() == nullptr) {
      throw error(detail::message(name, "it was moved from"));
    }
  }

  detail::buffer<T> storage_;
  std::shared_ptr<detail::marker> written_;
};

template <class T> detail::policy<false, true, T> async(detail::any_stream stream, device_value<T>& result) {
  result.require_storage();
  return {async(stream), {result.storage_.data(), &result.written_}};
}

/// `async(stream, result)` for the first element of a span.
template <class T>
  requires(!std::is_const_v<T>)
[[nodiscard]] detail::policy<false, true, T> async(detail::any_stream stream, span<T> result) {
  detail::check_fits("async", index_t{1}, static_cast<index_t>(result.size()));
  return {async(stream), {result.data(), nullptr}};
}

} // namespace SLUICE_NAMESPACE
