// Stores a view in a new container.
#ifndef SLUICE_ALGORITHMS_TO_HPP
#define SLUICE_ALGORITHMS_TO_HPP

#include <sluice/algorithms/into.hpp>
#include <sluice/memory.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// The container to make from elements of type `T`.
template <class Container> struct exactly {
  template <class T> using of = Container;
};
template <template <class...> class Container> struct deduced {
  template <class T> using of = Container<T>;
};

template <class Wanted> struct to_fn {
  static constexpr step_traits traits{.name = "to", .reads_once = true, .minds_products = true};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 0;

  template <class Call, device_range From> static auto run(const Call& running, From& from) {
    using Container = typename Wanted::template of<element_t<From>>;
    using T = typename Container::value_type;
    if constexpr (std::same_as<Container, device_vector<T>>) {
      return make_vector<T>(running, from);
    } else if constexpr (std::same_as<Container, device_matrix<T>>) {
      const auto cells = as_grid_view(as_sized_view(from));
      Container result(running, cells.rows(), cells.cols());
      store(running, cells, result);
      return result;
    } else if constexpr (std::same_as<Container, bit_mask> && filtered_range<From>) {
      const auto flags = make_vector<bool>(running, from);
      return then_settle(running, [&] { return run(running, flags); });
    } else if constexpr (std::same_as<Container, bit_mask>) {
      bit_mask result(running, from.size());
      store(running, from, result);
      return result;
    } else if constexpr (std::same_as<Container, std::vector<element_t<From>>>) {
      return to_host_fn::run(running, from);
    } else {
      const auto elements = to_host_fn::run(running, from);
      return Container(elements.begin(), elements.end());
    }
  }

  SLUICE_USAGE("view | sl::to<sl::device_vector>()")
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

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/storing.hpp>
#endif
