// The first of each run of equal elements.
#ifndef SLUICE_ALGORITHMS_UNIQUE_HPP
#define SLUICE_ALGORITHMS_UNIQUE_HPP

#include <sluice/algorithms/reduce.hpp>
#include <sluice/detail/views/neighbours.hpp>
#include <sluice/detail/views/stencil.hpp>

namespace SLUICE_NAMESPACE::detail {

/// An element, and whether it starts a run.
template <class T> struct marked {
  T value;
  bool starts_run;
  SLUICE_RETURNED_IN_PLACE
};
template <class T> inline constexpr std::size_t widest_column<marked<T>> = widest_column<T>;

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Equal, class KeyOf> struct mark_runs {
  Equal equal;

  template <class T> SLUICE_DEVICE marked<T> operator()(const T& first) const { return {first, true}; }
  template <class T> SLUICE_DEVICE marked<T> operator()(const T& own, const T& before) {
    return {own, !equal(KeyOf{}(before), KeyOf{}(own))};
  }
};

struct starts_run {
  template <class T> SLUICE_DEVICE bool operator()(const marked<T>& element) const { return element.starts_run; }
};

struct unmarked {
  template <class T> SLUICE_DEVICE T operator()(const marked<T>& element) const { return element.value; }
};

/// Compacting a run's first elements in place is safe, though each is compared with its neighbour: an element that
/// is overwritten before its successor has read it is overwritten with itself. So this reports `base`'s own memory.
template <class Base> struct safe_in_place : order_keeping_map {
  Base elements;
  bool overwrites_own; ///< Else an element would be overwritten with a computed one, or with another member of a zip.

  SLUICE_DEVICE index_t operator()(index_t i) const { return i; }

  template <class Firsts, class Visit> void touches(const Firsts& /*firsts*/, Visit&& visit) const {
    overwrites_own ? elements.touches(visit) : touches_out_of_order(elements, visit);
  }
};

template <class KeyOf, class Call, class In, class Out, class Equal>
auto store_firsts_of_runs(const Call& running, const In& in, Out& out, const Equal& equal) {
  const auto marks = with_neighbours<side::before>(in, mark_runs<Equal, KeyOf>{equal});
  const transform_view firsts(filter_view(marks, starts_run{}), unmarked{});
  const remap_view in_place(
      firsts, safe_in_place<In>{{}, in, In::traits.writable && regions::of(in).meet_only_their_own(regions::of(out))},
      in.extent());
  return store(running, in_place, out);
}

struct unique_fn {
  static constexpr step_traits traits{.name = "unique"};
  template <class... Args> static constexpr bool binds = optional_function<Args...>;

  template <class Call, device_range R, operator_on<element_t<R>> Equal = cuda::std::equal_to<>>
  static auto run(const Call& running, R& range, const Equal& equal = {}) {
    return run(running, range, range, equal);
  }

  template <class Call, device_range In, device_range Out, operator_on<element_t<In>> Equal = cuda::std::equal_to<>>
  static auto run(const Call& running, In& in, Out& out, const Equal& equal = {}) {
    return store_firsts_of_runs<as_is>(running, as_flat_view(in), out, equal);
  }

  SLUICE_USAGE("sl::unique(x) or (x, out), perhaps with a comparison after them")
};

struct unique_by_key_fn {
  static constexpr step_traits traits{.name = "unique_by_key", .binds_a_range = true};
  template <class... Args> static constexpr bool binds = range_and_function<Args...>;

  template <class Call, device_range Keys, device_range Values,
            operator_on<element_t<Keys>> Equal = cuda::std::equal_to<>>
  static auto run(const Call& running, Keys& keys, Values& values, const Equal& equal = {}) {
    return run(running, keys, values, keys, values, equal);
  }

  template <class Call, device_range Keys, device_range Values, device_range KeysOut, device_range ValuesOut,
            operator_on<element_t<Keys>> Equal = cuda::std::equal_to<>>
  static auto run(const Call& running, Keys& keys, Values& values, KeysOut& keys_out, ValuesOut& values_out,
                  const Equal& equal = {}) {
    auto out = zip_destinations(keys_out, values_out);
    return store_firsts_of_runs<get_member<0>>(
        running, zip_views(running.name(), as_flat_view(keys), as_flat_view(values)), out, equal);
  }

  SLUICE_USAGE(
      "sl::unique_by_key(keys, values) or (keys, values, keys_out, values_out), perhaps with a comparison after them")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `unique(x, same)` moves the first of each run of equal elements to the front, in one pass, and returns their
/// count. `same` is `==` by default. `unique(x, out, same)` writes them to `out` instead.
inline constexpr detail::algorithm<detail::unique_fn> unique{};

/// `unique_by_key(keys, values, same)` and `(keys, values, keys_out, values_out, same)` keep each such key's value too.
inline constexpr detail::algorithm<detail::unique_by_key_fn> unique_by_key{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/searching.hpp>
#endif
