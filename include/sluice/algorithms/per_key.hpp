// A reduction of the elements that share each key, wherever they lie.
#ifndef SLUICE_ALGORITHMS_PER_KEY_HPP
#define SLUICE_ALGORITHMS_PER_KEY_HPP

#include <sluice/detail/algorithms/bin_states.hpp>
#include <sluice/detail/algorithms/group_by_key.hpp>

namespace SLUICE_NAMESPACE::detail {

/// An element's bin is its key's slot.
template <class Key, class BinReducer> struct to_slot_of_key {
  using in_bin = keyed<index_t, typename BinReducer::value>;

  key_table<Key> table;
  BinReducer reducer;

  SLUICE_DEVICE optional<in_bin> operator()(const keyed<Key, typename BinReducer::carried>& element) const {
    const index_t slot = table.insert(element.key);
    return slot < 0 ? nullopt : optional<in_bin>(in_bin{slot, reducer.value_of(element.value)});
  }
};

template <class Key, class Bin, class Finish> struct group_in_slot {
  key_table<Key> table;
  const Bin* bins;
  Finish finish;

  SLUICE_DEVICE cuda::std::tuple<Key, result_t<Finish, Bin>> operator()(index_t slot) const {
    return {table.key_in(slot), finish(bins[slot])};
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class ByThrust, class In, class Key, class Out, class BinReducer>
void fill_by_key(ByThrust by, const In& in, const key_table<Key>& table, const Out& out, const BinReducer& reducer,
                 key_outlook /*outlook*/) {
  if constexpr (!std::same_as<ByThrust, by_nothing>) {
    const present_view in_slots(transform_view(in, to_slot_of_key<Key, BinReducer>{table, reducer}));
    run_reduce_by_index(by, in_slots, out, reducer.op(), fault_reporter{});
  }
}

#if SLUICE_HAS_KERNELS
template <class In, class Key, class Out, class BinReducer>
void fill_by_key(by_kernels by, const In& in, const key_table<Key>& table, const Out& out, const BinReducer& reducer,
                 key_outlook outlook) {
  const auto bins = shared_by_blocks(by.running, out, reducer.op());
  reduce_keyed(by.running, in, hashed_bins{table, bins, reducer}, outlook);
}
#endif

struct per_key_fn {
  static constexpr step_traits traits{.name = "per_key"};
  template <class KeyOf = void, class Step = void, class... Surplus>
  static constexpr bool takes = function_object<KeyOf> && closure<Step> && sizeof...(Surplus) == 0;
  template <class... Args> static constexpr bool binds = takes<Args...>;

  template <class Call, device_range In, function_of<In> KeyOf, closure Step>
  static auto run(const Call& running, In& in, const KeyOf& key_of, const Step& reduction) {
    if constexpr (is_key<typename element_result<KeyOf, element_t<In>>::type>() && is_one_reducer<Step>()) {
      const auto reducer = bin_reducer_of<element_t<In>, void>(reduction);
      auto [keys, results] = groups(running, flat(as_view(in)), key_of, reducer, reducer);
      return std::pair(std::move(keys), through_last_steps(running, std::move(results), last_steps_of(reduction)));
    }
  }

  /// The keys, and `finish(bin)` for each.
  template <class Call, class V, class KeyOf, class Reducer, class Finish>
  static auto groups(const Call& running, const V& view, const KeyOf& key_of, const Reducer& reducer,
                     const Finish& finish) {
    using Bin = typename Reducer::bin;
    const transform_view in(view, with_own_key<element_t<V>, KeyOf, Reducer>{{}, key_of, reducer});
    const auto fill = [&]<class Key>(const key_table<Key>& table, key_outlook outlook, auto& found) {
      const auto bins = filled_bins(running, in, reducer, table.size.slot_count(), [&](auto by, const auto& out) {
        fill_by_key(by, in, table, out, reducer, outlook);
      });
      return found.add(running, table, group_in_slot<Key, Bin, Finish>{table, bins.data(), finish});
    };
    return group_by_key<result_t<Finish, Bin>>(running, transform_view(view, key_of), sizeof(Bin), fill);
  }

  /// They wait until the results are in order, since a `tee` stores each at its key's rank.
  template <class Call, class T, class Steps>
  static auto through_last_steps(const Call& running, device_vector<T> results, const Steps& steps) {
    if constexpr (std::same_as<Steps, no_last_steps>) {
      return results;
    } else {
      const auto in = as_view(results);
      return then_settle(running, [&] {
        return with_output<T>(running, in, finished_by(steps, new_container{}), in.extent(),
                              [&](const auto& out) { write(running, in, out); });
      });
    }
  }

  SLUICE_USAGE("rows | sl::per_key(key, reduction), with a key that takes the elements and a closure such as sl::sum")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `auto [keys, results] = rows | per_key(key, reduction)` gives the different keys, ascending, and for each the
/// reduction of its elements, taken in any order. A key is any number, or a tuple of them. NaNs are one key, which
/// comes last, and so are the two zeros. It hashes, and may call `key` and the steps before it again on an element.
inline constexpr detail::algorithm<detail::per_key_fn> per_key{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/fallback/radix_sort.hpp>
#endif
