// A reduction of the elements in each of some numbered bins.
#pragma once

#include <sluice/detail/algorithms/bin_states.hpp>
#include <sluice/detail/algorithms/reduce_keyed.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class T, class KeyOf, class BinReducer> struct to_own_bin : whole_element {
  using key_type = typename element_result<KeyOf, T>::type;
  static_assert(std::integral<key_type>,
                "sluice: per_bin's key must give an integer below the number of bins; for other keys, use sl::per_key");

  mutable KeyOf key_of;
  BinReducer reducer;

  SLUICE_DEVICE keyed<key_type, typename BinReducer::value> operator()(const T& element) const {
    return {call_on(key_of, element), reducer.lift(element)};
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

struct per_bin_fn {
  static constexpr step_traits traits{.name = "per_bin", .reads_once = true};
  template <class Count = void, class KeyOf = void, class Step = void, class... Surplus>
  static constexpr bool takes = counts<Count> && function_object<KeyOf> && closure<Step> && sizeof...(Surplus) == 0;
  template <class... Args> static constexpr bool binds = takes<Args...>;

  template <class Call, device_range In, function_of<In> KeyOf, closure Step>
  static auto run(const Call& running, In& in, std::integral auto bins, const KeyOf& key_of, const Step& reduction) {
    return run_to(running, flat(as_view(in)), destination_of(), bins, key_of, reduction, alone{});
  }

  template <class Call, device_range In, device_range Out, function_of<In> KeyOf, closure Step>
  static auto run(const Call& running, In& in, Out& out, std::integral auto bins, const KeyOf& key_of,
                  const Step& reduction) {
    return run_to(running, flat(as_view(in)), destination_of(out), bins, key_of, reduction, alone{});
  }

  /// `with_others(reducer, bins)` gives the bins once those of any other inputs have been merged in.
  template <class Call, class V, class Destination, class KeyOf, class Step, class WithOthers>
  static auto run_to(const Call& running, const V& view, const Destination& destination, std::integral auto bins,
                     const KeyOf& key_of, const Step& reduction, WithOthers with_others) {
    if constexpr (is_one_reducer<Step>()) {
      using T = element_t<V>;
      const index_t count = checked_length(traits.name, bins);
      auto to = finished_by(last_steps_of(reduction), destination);
      auto reducer = bin_reducer_of<T, typename stored_in<decltype(to)>::type>(reduction);
      using Reducer = decltype(reducer);

      const transform_view in(view, to_own_bin<T, KeyOf, Reducer>{{}, key_of, reducer});
      auto own = filled_bins(running, in, reducer, count, [&](auto by, const auto& out) {
        if (!try_by_hash(by, running, view, key_of, reducer, out)) {
          run_reduce_by_index(by, in, out, reducer.op(), stray_keys(running, count));
        }
      });
      if constexpr (!std::same_as<decltype(to), new_container>) {
        running.settle(); // A stray key throws here, before anything is overwritten.
      }
      const auto totals = with_others(reducer, std::move(own));
      const transform_view results(memory_view(totals.view()), result_of_bin<Reducer>{{}, reducer});
      return with_output<typename Reducer::result>(running, results, to, count,
                                                   [&](const auto& out) { write(running, results, out); });
    }
  }

  SLUICE_USAGE("rows | sl::per_bin(bins, key, reduction), with a key that takes the elements and a closure such as "
               "sl::sum")

private:
  static bool try_by_hash(const auto&... /*args*/) { return false; }

#if SLUICE_HAS_KERNELS
  /// Where each element would otherwise take a lock in global memory. It may evaluate an element more than once.
  template <class Call, class V, class KeyOf, class Reducer, class Out>
    requires(sizeof(typename Reducer::value) > 8 && !V::traits.tees &&
             global_bins<Out, decltype(std::declval<Reducer>().op())>::takes_locks &&
             hashable<typename element_result<KeyOf, element_t<V>>::type>)
  static bool try_by_hash(const by_kernels& /*by*/, const Call& running, const V& view, const KeyOf& key_of,
                          const Reducer& reducer, const Out& out) {
    using Key = typename element_result<KeyOf, element_t<V>>::type;
    const auto bins = shared_by_blocks(running, out, reducer.op());
    if (view.extent() < partition_by_hash_tuning::least_with_locks ||
        out.extent() <= places_in_tables<typename Reducer::value, decltype(reducer.op())>()) {
      return false;
    }
    index_t keys = std::min(out.extent(), view.extent());
    if constexpr (!Call::is_async) {
      keys = std::min(keys, guess_key_count(running, transform_view(view, key_of)));
    }
    const transform_view in(view, with_own_key<element_t<V>, KeyOf, Reducer>{{}, key_of, reducer});
    const indexed_bins<Key, std::remove_const_t<decltype(bins)>, Reducer> to{bins, reducer,
                                                                             stray_keys(running, out.extent())};
    reduce_keyed(running, in, to, {keys, 2 * view.extent() * V::traits.bytes});
    return true;
  }
#endif

  struct alone {
    template <class Bins> Bins operator()(const auto& /*reducer*/, Bins bins) const { return bins; }
  };
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `rows | per_bin(bins, key, reduction)` reduces the elements for which `key` gives 0, those for which it gives 1, and
/// so on, in one pass and in any order. An empty bin holds the result of no elements. The results go to a new vector or
/// a destination. Throws `shape_error` unless every key is from 0 to `bins - 1`.
inline constexpr detail::algorithm<detail::per_bin_fn> per_bin{};

} // namespace SLUICE_NAMESPACE
