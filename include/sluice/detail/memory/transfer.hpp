// Moves stored elements between host and device memory, with no kernel.
#pragma once

#include <sluice/detail/region.hpp>
#include <sluice/memory/buffer.hpp>
#include <sluice/memory/pitched_view.hpp>

#include <vector>

namespace SLUICE_NAMESPACE::detail {

/// A device range that is plain memory: not a lazy view, and not bits.
template <class R>
concept stored_range = device_range<R> && !bit_range<R> && requires(R& range) { range.data(); };

template <class R, class T>
concept contiguous_host_range_of = host_range<R> && std::ranges::contiguous_range<R> && std::ranges::sized_range<R> &&
                                   std::same_as<std::ranges::range_value_t<R>, T>;

/// A stored range as its `span`, `strided_span` or `pitched_view`.
template <stored_range R> auto borrow(R& range) {
  if constexpr (thrust_container<R>) {
    return span(range.data().get(), range.size());
  } else {
    return range.view();
  }
}

template <class T> pitched_view<T> as_rows(span<T> memory) { return {memory.data(), 1, memory.size()}; }
template <class T> pitched_view<T> as_rows(pitched_view<T> memory) { return memory; }
template <class T> pitched_view<T> as_rows(strided_span<T> memory) {
  return {memory.data(), memory.size(), 1, pitch{memory.stride()}};
}

/// The length of a flat range, or the shape of a two-dimensional one.
template <class R> auto extent_of(const R& range) {
  if constexpr (matrix_range<R>) {
    return shape{static_cast<index_t>(range.rows()), static_cast<index_t>(range.cols())};
  } else {
    return static_cast<index_t>(range.size());
  }
}

template <class T> bool is_dense(pitched_view<T> memory) {
  return memory.rows() <= 1 || memory.pitch() == memory.cols() * sizeof(T);
}

/// Copies all of `from` to the start of `to`, row by row. `to` holds at least as many elements.
template <class T> void copy_rows(const call& running, pitched_view<const T> from, pitched_view<T> to) {
  if (from.empty()) {
    return;
  }
  const auto direct = [&](pitched_view<const T> source, pitched_view<T> target) {
    if (is_dense(target)) {
      target = {target.data(), source.rows(), source.cols()};
    } else if (is_dense(source)) {
      source = {source.data(), source.size() / target.cols(), target.cols()};
    }
    running.copy({target.data(), target.pitch()}, {source.data(), source.pitch()}, source.cols() * sizeof(T),
                 source.rows());
  };
  const bool rows_match = is_dense(from) || is_dense(to) || from.cols() == to.cols();
  if (rows_match && !may_overlap(region(from), region(to))) {
    direct(from, to);
  } else {
    const auto between = buffer<T>::scratch(running, static_cast<index_t>(from.size()));
    direct(from, as_rows(between.view()));
    direct(as_rows(between.view()), to);
  }
}

/// Adjacent `T`s on the host. `std::vector<bool>` is not that, and `T` may have no default constructor.
template <class T> class host_array {
public:
  explicit host_array(std::size_t size) : slots_(size) {}

  template <host_range R> static host_array collect(R& range) {
    host_array all(0);
    for (auto&& element : range) {
      ::new (static_cast<void*>(&all.slots_.emplace_back())) T(static_cast<T>(element));
    }
    return all;
  }

  [[nodiscard]] T* data() { return reinterpret_cast<T*>(slots_.data()); }
  [[nodiscard]] std::size_t size() const { return slots_.size(); }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] T* end() { return data() + size(); }

private:
  struct alignas(T) slot {
    std::array<std::byte, sizeof(T)> bytes;
  };
  std::vector<slot> slots_;
};

/// What becomes of a host range that needs no conversion, when the call does not wait for its copy.
enum class host_source : std::uint8_t {
  temporary, ///< A copy of it is kept.
  named,     ///< It must outlive the work. A graph keeps a copy.
  borrowed   ///< The same, but a graph reads it anew at each launch.
};

/// For a range that a constructor takes as `R&&`.
template <class R>
inline constexpr host_source source_of = std::is_lvalue_reference_v<R> ? host_source::named : host_source::temporary;

/// Calls `use(span)` with the elements of a host range as adjacent `T`s, and settles what it queues.
template <class T, host_range R, class Use>
void with_adjacent(const call& running, R& range, host_source source, Use use) {
  if constexpr (contiguous_host_range_of<R, T>) {
    if (running.waits() || source == host_source::borrowed ||
        (source == host_source::named && !running.is_captured())) {
      use(span<const T>(std::ranges::data(range), static_cast<std::size_t>(std::ranges::size(range))));
      running.settle();
      return;
    }
  }
  const auto collected = std::make_shared<host_array<T>>(host_array<T>::collect(range));
  running.keep(collected);
  use(span<const T>(collected->data(), collected->size()));
  running.settle();
}

/// The elements of device memory, row by row.
template <class T> std::vector<T> download_all(const call& running, pitched_view<const T> from) {
  constexpr bool in_place = std::default_initializable<T> && !std::same_as<T, bool>;
  std::conditional_t<in_place, std::vector<T>, host_array<T>> elements(from.size());
  copy_rows<T>(running, from, {elements.data(), 1, elements.size()});
  running.wait();
  if constexpr (in_place) {
    return elements;
  } else {
    return std::vector<T>(elements.begin(), elements.end());
  }
}

template <class T> bool same_elements(pitched_view<const T> a, pitched_view<const T> b) {
  const call running("operator==", nullptr);
  return download_all(running, a) == download_all(running, b);
}

} // namespace SLUICE_NAMESPACE::detail
