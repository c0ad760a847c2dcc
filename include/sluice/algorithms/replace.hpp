// A new value for the elements that satisfy a predicate.
#pragma once

#include <sluice/compat/forms.hpp>
#include <sluice/detail/algorithms/write_where.hpp>
#include <sluice/detail/views/stencil.hpp>

#include <thrust/replace.h>

namespace SLUICE_NAMESPACE::detail {

template <class Predicate, class T> struct replaced_if {
  static constexpr bool wants_whole_element = true;
  Predicate predicate;
  T value;

  template <class Element> SLUICE_DEVICE T operator()(const Element& element) {
    return call_on(predicate, element) ? T(value) : convert<T>(element);
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

struct replace_if_fn : thrust_forms<replace_if_fn> {
  SLUICE_THRUST_TWIN(replace_if)
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 2;

  template <class Call, device_range R, function_of<R> Predicate, class T>
  static void run(const Call& running, R& range, const Predicate& predicate, const T& value) {
    const auto elements = flat(as_destination(range));
    overwrite(running, filter_view(elements, predicate), elements, value);
  }

  template <class Call, device_range In, device_range Out, function_of<In> Predicate, class T>
  static auto run(const Call& running, In& in, Out& out, const Predicate& predicate, const T& value) {
    const transform_view results(
        as_view(in), replaced_if<Predicate, element_t<Out>>{predicate, static_cast<element_t<Out>>(plain(value))});
    return store_view(running, results, out);
  }

  template <class Call, class It, class Predicate, class T>
  static void derived(const Call& running, It first, It last, const Predicate& predicate, const T& value) {
    auto range = range_from(first, last - first);
    run(running, range, predicate, value);
  }

  template <class Call, class It, class S, class Predicate, class T>
  static void derived(const Call& running, It first, It last, S stencil, const Predicate& predicate, const T& value) {
    const filter_view chosen(as_view(range_from(stencil, last - first)), predicate);
    overwrite(running, chosen, as_view(range_from(first, last - first)), value);
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>, "sluice: write sl::replace_if(x, predicate, value) or (x, out, predicate, value)");
  }

private:
  template <class Call, class Chosen, class Out, class T>
  static void overwrite(const Call& running, const Chosen& chosen, const Out& out, const T& value) {
    write_where(running, transform_view(chosen, always<decltype(plain(value))>{value}), out);
  }
};

struct replace_fn : thrust_forms<replace_fn> {
  SLUICE_THRUST_TWIN(replace)
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 2;

  template <class Call, device_range R, class Old, class New>
  static void run(const Call& running, R& range, const Old& old_value, const New& new_value) {
    replace_if_fn::run(running, range, equals<decltype(plain(old_value))>{old_value}, new_value);
  }

  template <class Call, device_range In, device_range Out, class Old, class New>
  static auto run(const Call& running, In& in, Out& out, const Old& old_value, const New& new_value) {
    return replace_if_fn::run(running, in, out, equals<decltype(plain(old_value))>{old_value}, new_value);
  }

  template <class Call, class It, class T>
  static void derived(const Call& running, It first, It last, const T& old_value, const T& new_value) {
    auto range = range_from(first, last - first);
    run(running, range, old_value, new_value);
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>,
                  "sluice: write sl::replace(x, old_value, new_value) or (x, out, old_value, new_value)");
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `replace(x, old_value, new_value)` and `replace_if(x, predicate, new_value)` change `x` in one pass, writing only
/// the elements that match. With a destination after `x` they write every element there, and return the count.
inline constexpr detail::algorithm<detail::replace_fn> replace{};
inline constexpr detail::algorithm<detail::replace_if_fn> replace_if{};

} // namespace SLUICE_NAMESPACE
