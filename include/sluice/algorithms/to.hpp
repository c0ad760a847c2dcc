// Stores a view in a new container.
#pragma once

#include <sluice/algorithms/into.hpp>
#include <sluice/memory.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// How much room is set aside at a time for a filtered view, whose size is not known beforehand.
inline constexpr index_t survivor_room_bytes = index_t{1} << 31U;

template <class T, class Call, class In> device_vector<T> collect_survivors(const Call& running, const In& in) {
  must_wait<Call>();
  const index_t step = survivor_room_bytes / static_cast<index_t>(sizeof(T));
  device_vector<T> room(running, static_cast<std::size_t>(std::min(step, in.extent())));
  std::vector<device_vector<T>> parts;
  std::size_t total = 0;
  for (index_t first = 0; first < in.extent(); first += step) {
    const auto part = slice(in, first, std::min(step, in.extent() - first));
    const std::size_t count = store_view(running, part, room);
    if (in.extent() <= step && count >= room.size() / 2) { // Full enough to keep.
      room.resize(count, uninitialized);
      return room;
    }
    running.copy(parts.emplace_back(running, count).data(), room.data(), count * sizeof(T));
    total += count;
  }
  running.wait();
  if (parts.size() == 1) {
    return std::move(parts.front());
  }
  room = {};
  device_vector<T> all(running, total);
  T* next = all.data();
  for (const device_vector<T>& part : parts) {
    running.copy(std::exchange(next, next + part.size()), part.data(), part.size() * sizeof(T));
  }
  running.wait();
  return all;
}

template <class T, class Call, class From> device_vector<T> make_vector(const Call& running, From& from) {
  if constexpr (filtered_range<From>) {
    return collect_survivors<T>(running, flat(from));
  } else {
    device_vector<T> result(running, from.size());
    store_view(running, from, result);
    return result;
  }
}

template <class Call, class From> auto evaluate_to_vector(const Call& running, From& from) {
  return make_vector<element_t<From>>(running, from);
}

/// The container to make from elements of type `T`.
template <class Container> struct exactly {
  template <class T> using of = Container;
};
template <template <class...> class Container> struct deduced {
  template <class T> using of = Container<T>;
};

template <class Wanted> struct to_fn : definition {
  static constexpr const char* name = "to";
  static constexpr bool reads_once = true;
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 0;

  template <class Call, device_range From> static auto run(const Call& running, From& from) {
    using Container = typename Wanted::template of<element_t<From>>;
    using T = typename Container::value_type;
    if constexpr (std::same_as<Container, device_vector<T>>) {
      return make_vector<T>(running, from);
    } else if constexpr (std::same_as<Container, device_matrix<T>>) {
      const auto cells = as_grid_view(as_sized_view(from));
      Container result(running, cells.rows(), cells.cols());
      store_view(running, cells, result);
      return result;
    } else if constexpr (std::same_as<Container, bit_mask> && filtered_range<From>) {
      const auto flags = make_vector<bool>(running, from);
      return then_settle(running, [&] { return run(running, flags); });
    } else if constexpr (std::same_as<Container, bit_mask>) {
      bit_mask result(running, from.size());
      store_view(running, from, result);
      return result;
    } else if constexpr (std::same_as<Container, std::vector<element_t<From>>>) {
      return to_host_fn::run(running, from);
    } else {
      const auto elements = to_host_fn::run(running, from);
      return Container(elements.begin(), elements.end());
    }
  }

  template <class Call, class It> static auto iterate(const Call& running, It first, It last) {
    auto from = range_from(first, last - first);
    return run(running, from);
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>, "sluice: write view | sl::to<sl::device_vector>()");
  }
};

/// `to` takes a type or a template, so it is a function, not an object. This parameter lets `|` know it
/// when it is written without parentheses.
struct no_arguments {};

template <any_range Input, class Step> auto operator|(Input&& input, Step (*make_step)(no_arguments)) {
  return std::forward<Input>(input) | make_step({});
}

template <closure First, class Step> auto operator|(First first, Step (*make_step)(no_arguments)) {
  return std::move(first) | make_step({});
}

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

using detail::operator|;

/// `view | to<Container>()` stores a view in a new `device_vector`, `device_matrix`, `bit_mask` or `std::vector`.
/// Name the element type too, as in `to<device_vector<double>>()`, to convert.
template <template <class...> class Container>
[[nodiscard]] detail::algorithm<detail::to_fn<detail::deduced<Container>>> to(detail::no_arguments /*none*/ = {}) {
  return {};
}

template <class Container>
[[nodiscard]] detail::algorithm<detail::to_fn<detail::exactly<Container>>> to(detail::no_arguments /*none*/ = {}) {
  return {};
}

template <template <class...> class Container, class First, class... Rest>
[[nodiscard]] auto to(First&& first, Rest&&... rest) {
  return to<Container>()(std::forward<First>(first), std::forward<Rest>(rest)...);
}

template <class Container, class First, class... Rest> [[nodiscard]] auto to(First&& first, Rest&&... rest) {
  return to<Container>()(std::forward<First>(first), std::forward<Rest>(rest)...);
}

} // namespace SLUICE_NAMESPACE
