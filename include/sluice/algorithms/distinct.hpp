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

struct with_no_value : whole_element {
  template <class Key> SLUICE_DEVICE keyed<Key, bool> operator()(const Key& key) const { return {key, true}; }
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
      const auto fill = [&](const key_table<Key>& table, key_outlook outlook, found_groups<Key>& found) {
        if (keys.extent() > 0) {
          insert(back_end<decltype(keys)::traits.blocked>(running), running, keys, table, outlook);
        }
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
  template <class By, class Call, class V, class Key>
  static void insert(By /*by*/, const Call& running, const V& keys, const key_table<Key>& table,
                     key_outlook /*outlook*/) {
    const auto sink = [&]<class In>(const In& in) {
      write(running, in, sink_view<element_t<In>, insert_key<Key>, 4>({table}, keys.extent()));
    };
    if constexpr (V::traits.filtered) {
      sink(gaps_view<V>(keys));
    } else {
      sink(keys);
    }
  }

#if SLUICE_HAS_KERNELS
  template <class Call, class V, class Key>
  static void insert(by_kernels /*by*/, const Call& running, const V& keys, const key_table<Key>& table,
                     key_outlook outlook) {
    reduce_keyed(running, transform_view(keys, with_no_value{}), hashed_bins{table, no_values{}, no_values{}}, outlook);
  }
#endif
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
