// The different values of a range.
#ifndef SLUICE_ALGORITHMS_DISTINCT_HPP
#define SLUICE_ALGORITHMS_DISTINCT_HPP

#include <sluice/detail/algorithms/group_by_key.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Key> struct insert_key {
  key_table<Key> table;

  template <class Element> SLUICE_DEVICE void operator()(index_t /*position*/, const Element& element) const {
    if_present(element, [&](const Key& key) { [[maybe_unused]] const index_t slot = table.insert(key); });
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

struct distinct_fn {
  static constexpr step_traits traits{.name = "distinct"};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 0;

  template <class Call, device_range In> static auto run(const Call& running, In& in) {
    using Key = element_t<In>;
    if constexpr (is_key<Key>()) {
      const auto keys = flat(as_view(in));
      const auto fill = [&](const key_table<Key>& table, key_outlook /*outlook*/, found_groups<Key>& found) {
        const auto elements = with_gaps(keys);
        write(running, elements, sink_view<element_t<decltype(elements)>, insert_key<Key>, 4>({table}, keys.extent()));
        return found.add(running, table, key_in_slot<Key>{table});
      };
      return std::get<0>(group_by_key(running, keys, 0, fill));
    }
  }

  template <class Call, device_range In, device_range Out>
  static std::size_t run(const Call& running, In& in, Out& out) {
    const auto keys = run(running, in);
    return then_settle(running, [&] { return store(running, keys, flat(as_destination(out))); });
  }

  SLUICE_USAGE("sl::distinct(x) or sl::distinct(x, out)")

private:
  template <class V> static auto with_gaps(const V& view) {
    if constexpr (V::traits.filtered) {
      return gaps_view<V>(view);
    } else {
      return view;
    }
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `distinct(x)` gives the different values in a new vector, ascending. They are keys as `per_key` has them, and need
/// not be adjacent. `distinct(x, out)` returns their count, or throws `shape_error` if they do not fit.
inline constexpr detail::algorithm<detail::distinct_fn> distinct{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/fallback/radix_sort.hpp>
#endif
