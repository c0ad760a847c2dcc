// One key and one fold for each run of equal keys.
#ifndef SLUICE_ALGORITHMS_REDUCE_BY_KEY_HPP
#define SLUICE_ALGORITHMS_REDUCE_BY_KEY_HPP

#include <sluice/algorithms/scan.hpp>
#include <sluice/detail/functions.hpp>
#include <sluice/detail/views/neighbours.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/reduce_runs.hpp>
#include <sluice/kernels/run_lengths.hpp>
#endif

namespace SLUICE_NAMESPACE::detail {

/// Whether an element ends its run, and the key after it.
template <class Key> struct run_end {
  Key next;
  bool ends;

  SLUICE_DEVICE explicit operator bool() const { return ends; }
};
template <class Key> inline constexpr std::size_t widest_column<run_end<Key>> = widest_column<Key>;

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Equal> struct mark_end {
  Equal equal;

  template <class Key> SLUICE_DEVICE run_end<Key> operator()(const Key& last) const { return {last, true}; }
  template <class Key> SLUICE_DEVICE run_end<Key> operator()(const Key& own, const Key& next) {
    return {next, !equal(own, next)};
  }
};

/// Whether the fold of a run is a multiple of its length.
template <class Values, class Reducer> inline constexpr bool counts_elements = false;
template <class T, whole_number Acc>
inline constexpr bool counts_elements<generate_view<constant<T>>, fold_reducer<Acc, addition, false>> =
    sizeof(Acc) <= 8;

/// With larger keys it is quicker to fold the counts.
inline constexpr int largest_key_read_again = 24;

/// `out` holds pairs. The number of runs goes to `*count`, even if it has room for fewer.
template <class Call, class Keys, class Values, class Equal, class Reducer, class Out>
void reduce_runs(const Call& running, const Keys& keys, const Values& values, const Equal& equal,
                 const Reducer& reducer, const Out& out, index_t* count) {
  auto marked = zip_views(running.name(), values, with_neighbours<side::after>(keys, mark_end<Equal>{equal}));
  const auto back = [&] {
    return back_end<reduction_plan<decltype(marked), Reducer>::blocked, Out::traits.blocked>(running);
  };
  if (marked.empty()) {
    running.set_bytes(count, 0, sizeof *count);
  } else if constexpr (counts_elements<Values, Reducer> && Keys::traits.bytes <= largest_key_read_again &&
                       std::same_as<decltype(back()), by_kernels>) {
    const auto each = static_cast<typename Reducer::state>(values.generator().value);
    run_run_lengths(back(), edges_of_runs<side::after>(keys, equal), keys, each, out, count);
  } else {
    run_reduce_runs(back(), marked, keys, reducer, out, count);
  }
}

struct reduce_by_key_fn {
  static constexpr step_traits traits{.name = "reduce_by_key", .binds_a_range = true};
  template <class Values = void, class... Functions>
  static constexpr bool takes =
      device_range<Values> && sizeof...(Functions) <= 2 && (function_object<Functions> && ...);
  template <class... Args> static constexpr bool binds = takes<Args...>;

  template <class Call, device_range Keys, device_range Values, function_object Equal = cuda::std::equal_to<>,
            function_object Op = addition>
  static auto run(const Call& running, Keys& keys, Values& values, const Equal& equal = {}, const Op& op = {}) {
    must_wait<Call>();
    const auto reducer = scan_reducer<element_t<Values>, void>(op);
    const auto starts = edges_of_runs<side::before>(as_flat_view(keys), equal);
    const auto runs = static_cast<std::size_t>(sum_fn::run(running, starts));
    std::pair results{device_vector<element_t<Keys>>(running, runs),
                      device_vector<typename decltype(reducer)::result>(running, runs)};
    run(running, keys, values, results.first, results.second, equal, op);
    return results;
  }

  template <class Call, device_range Keys, device_range Values, device_range KeysOut, device_range ValuesOut,
            function_object Equal = cuda::std::equal_to<>, function_object Op = addition>
  static auto run(const Call& running, Keys& keys, Values& values, KeysOut& keys_out, ValuesOut& values_out,
                  const Equal& equal = {}, const Op& op = {}) {
    const auto key_view = as_flat_view(keys);
    const auto value_view = as_flat_view(values);
    const auto out = zip_destinations(keys_out, values_out);
    const auto reducer = scan_reducer<element_t<Values>, typename stored_in<view_t<ValuesOut&>>::type>(op);
    const index_t room = std::min(key_view.extent(), out.extent());
    returned_count count(running);
    const auto fill = [&](const auto& to) {
      reduce_runs(running, key_view, value_view, equal, reducer, to, count.place());
    };
    if (needs_temporary(never_in_place(key_view, value_view), out, room)) {
      using pair = cuda::std::tuple<element_t<Keys>, typename decltype(reducer)::result>;
      through_temporary<pair>(running, out, room, fill, count.place());
    } else {
      fill(out);
    }
    return count.get(out.extent());
  }

  SLUICE_USAGE("sl::reduce_by_key(keys, values, keys_out, values_out, same, op); the destinations and the functions "
               "are optional")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `reduce_by_key(keys, values, keys_out, values_out, same, op)` writes the first key and the fold of the values of
/// each run of equal keys, in one pass, and returns the number of runs. Its accumulator is a scan's.
/// Without destinations it counts the runs first, and returns a pair of new vectors.
inline constexpr detail::algorithm<detail::reduce_by_key_fn> reduce_by_key{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/searching.hpp>
#endif
