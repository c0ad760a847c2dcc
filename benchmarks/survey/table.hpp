// Elements on the device, and on the host for the plain loop. Tuples are stored as columns.
#pragma once

#include "elements.hpp"

#include <vector>

namespace survey {

/// Where the elements lie in their allocation.
struct layout {
  std::size_t rows = 1;
  std::size_t cols = 0;
  std::size_t stride = cols;
  std::size_t skipped = 0;

  [[nodiscard]] std::size_t size() const { return rows * cols; }
};

template <class T> class table {
public:
  static constexpr std::size_t element_bytes = sizeof(T);

  table(layout where, bool on_host_too)
      : where_(where), device_(where.skipped + (where.rows * where.stride), sl::uninitialized),
        host_(on_host_too ? where.size() : 0) {}

  [[nodiscard]] auto flat() { return sl::span<T>(device_.data() + where_.skipped, where_.size()); }
  [[nodiscard]] auto matrix() {
    return sl::pitched_view<T>(device_.data() + where_.skipped, where_.rows, where_.cols,
                               sl::pitch{where_.stride * sizeof(T)});
  }

  [[nodiscard]] T get(std::size_t i) const { return host_[i]; }
  void set(std::size_t i, const T& value) { host_[i] = value; }

  /// Whether the first `count` elements are the same on both sides.
  [[nodiscard]] bool agrees(std::size_t count) const {
    const std::vector<T> found = sl::to_host(device_);
    for (std::size_t i = 0; i < count; ++i) {
      if (!same(found[where_.skipped + (i / where_.cols * where_.stride) + (i % where_.cols)], host_[i])) {
        return false;
      }
    }
    return true;
  }

private:
  template <class U> static bool same(const U& a, const U& b) { return a == b; }
  template <class U> static bool same(const sl::indexed<U>& a, const sl::indexed<U>& b) {
    return a.index == b.index && (a.index < 0 || a.value == b.value);
  }

  layout where_;
  sl::device_vector<T> device_;
  std::vector<T> host_;
};

template <class... Ts> class table<tuple<Ts...>> {
public:
  static constexpr std::size_t element_bytes = (sizeof(Ts) + ...);

  table(layout where, bool on_host_too) : columns_(table<Ts>(where, on_host_too)...) {}

  [[nodiscard]] auto flat() {
    return std::apply([](auto&... each) { return sl::views::zip(each.flat()...); }, columns_);
  }
  [[nodiscard]] auto matrix() {
    return std::apply([](auto&... each) { return sl::views::zip(each.matrix()...); }, columns_);
  }

  [[nodiscard]] tuple<Ts...> get(std::size_t i) const {
    return std::apply([&](const auto&... each) { return tuple<Ts...>(each.get(i)...); }, columns_);
  }
  void set(std::size_t i, const tuple<Ts...>& value) { set(i, value, std::index_sequence_for<Ts...>{}); }

  [[nodiscard]] bool agrees(std::size_t count) const {
    return std::apply([&](const auto&... each) { return (each.agrees(count) && ...); }, columns_);
  }

private:
  template <std::size_t... M> void set(std::size_t i, const tuple<Ts...>& value, std::index_sequence<M...> /*each*/) {
    (std::get<M>(columns_).set(i, member<M>(value)), ...);
  }

  std::tuple<table<Ts>...> columns_;
};

} // namespace survey
