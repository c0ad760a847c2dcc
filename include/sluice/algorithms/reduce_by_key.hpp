// One key and one fold for each run of equal keys.
#pragma once

#include <sluice/algorithms/scan.hpp>
#include <sluice/compat/forms.hpp>
#include <sluice/detail/views/neighbours.hpp>

#include <thrust/reduce.h>

namespace SLUICE_NAMESPACE::detail {

/// A scan whose results are its states.
template <class Scan> struct scan_states : unfinished<Scan> {
  [[nodiscard]] SLUICE_FN static typename Scan::state empty() {
    return zero_value<typename Scan::state>();
  } // An inclusive scan has none.
};

struct next_or_own {
  template <class Key> SLUICE_DEVICE Key operator()(const Key& last) const { return last; }
  template <class Key> SLUICE_DEVICE Key operator()(const Key& /*own*/, const Key& next) const { return next; }
};

/// Takes the scan's states. At the last element of a run it writes that run's fold, and the next run's key.
template <class State, class Keys, class Out>
class run_writer : public view_base<run_writer<State, Keys, Out>, index_t> {
public:
  struct reference {
    const run_writer& writer;
    index_t at;

    SLUICE_DEVICE void operator=(const State& so_far) const { // NOLINT(*-assign-operator)
      writer.take(at, so_far, writer.next_keys_.template fetch<1>(at, 1)[0]);
    }
  };
  using value_type = State;
  static constexpr view_traits traits{
      .pack_size = Keys::traits.pack_size, .writable = true, .blocked = Out::traits.blocked};

  run_writer(const Keys& keys, Out out, index_t* count)
      : run_writer::view_base(keys.extent()), keys_(keys), next_keys_(keys, {}), out_(std::move(out)), count_(count) {}

  [[nodiscard]] SLUICE_DEVICE reference element(index_t i) const { return {*this, i}; }

  /// A whole pack of keys is loaded at once. One at a time, each store would wait for its own.
  template <int N> SLUICE_DEVICE void store(index_t i, const pack<State, N>& states, int count) const {
    const auto fetched = next_keys_.template fetch<N>(i, count);
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      if (k < count) {
        take(i + k, states[k], fetched[k]);
      }
    }
  }

private:
  template <class Raw> SLUICE_DEVICE void take(index_t i, const State& so_far, const Raw& next_key) const {
    if (i == 0) {
      write<0>(0, read(keys_, i));
    }
    if ((so_far.marks & 1U) != 0) {
      const auto run = static_cast<index_t>(so_far.marks / 2);
      write<1>(run, so_far.value);
      if (i + 1 < this->extent()) {
        write<0>(run + 1, next_keys_.evaluate(next_key));
      } else {
        *count_ = run + 1;
      }
    }
  }

  template <std::size_t Member, class T> SLUICE_DEVICE void write(index_t run, const T& value) const {
    if (run < out_.extent()) {
      assign(cuda::std::get<Member>(out_.element(run)), value);
    }
  }

  Keys keys_;
  neighbours_view<side::after, Keys, next_or_own> next_keys_;
  Out out_;
  index_t* count_;
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// `out` holds pairs. The number of runs goes to `*count`, even if it has room for fewer.
template <class Call, class Keys, class Values, class Equal, class Reducer, class Out>
void reduce_runs(const Call& running, const Keys& keys, const Values& values, const Equal& equal,
                 const Reducer& reducer, const Out& out, index_t* count) {
  const auto marked = zip_views(running.name(), values, edges_of_runs<side::after>(keys, equal));
  if (marked.empty()) {
    running.set_bytes(count, 0, sizeof *count);
    return;
  }
  const auto scan_with = [&]<class Marks>(Marks /*type*/) {
    using scan = segmented_scan<scan_kind::inclusive, Reducer, Marks>;
    const run_writer<typename scan::state, Keys, Out> sink(keys, out, count);
    scan_into<scan_kind::inclusive>(running, marked, scan_states<scan>{{{reducer}}}, sink);
  };
  // Narrow marks make the tiles twice as long.
  marked.extent() <= INT32_MAX ? scan_with(std::uint32_t{}) : scan_with(std::uint64_t{});
}

struct reduce_by_key_fn : thrust_forms<reduce_by_key_fn, two_input_definition> {
  SLUICE_THRUST_TWIN(reduce_by_key)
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
    const auto reducer = scan_reducer<element_t<Values>, element_t<ValuesOut>>(op);
    return produce_count(running, out.extent(), [&](index_t* count) {
      const auto reduce_to = [&](const auto& to) {
        reduce_runs(running, key_view, value_view, equal, reducer, to, count);
      };
      write_guarding_input(running, never_in_place(key_view, value_view), out,
                           std::min(key_view.extent(), out.extent()), reduce_to, count);
    });
  }

  template <class Call, class It, class J, class K, class V, class... Functions>
  static cuda::std::pair<K, V> derived(const Call& running, It first, It last, J values, K keys_out, V values_out,
                                       const Functions&... functions) {
    const std::size_t runs =
        run_on_iterators<reduce_by_key_fn>(running, first, last, values, keys_out, values_out, functions...);
    return {after(keys_out, runs), after(values_out, runs)};
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>, "sluice: write sl::reduce_by_key(keys, values, keys_out, values_out, same, op); the "
                                  "destinations and the functions are optional");
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `reduce_by_key(keys, values, keys_out, values_out, same, op)` writes the first key and the fold of the values of
/// each run of equal keys, in one pass, and returns the number of runs. Its accumulator is a scan's.
/// Without destinations it counts the runs first, and returns a pair of new vectors.
inline constexpr detail::algorithm<detail::reduce_by_key_fn> reduce_by_key{};

} // namespace SLUICE_NAMESPACE
