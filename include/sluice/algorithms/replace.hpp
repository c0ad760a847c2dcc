// A new value for the elements that satisfy a predicate.
#ifndef SLUICE_ALGORITHMS_REPLACE_HPP
#define SLUICE_ALGORITHMS_REPLACE_HPP

#include <sluice/algorithms/to.hpp>
#include <sluice/detail/views/stencil.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Predicate, class T> struct replaced_if : whole_element {
  Predicate predicate;
  T value;

  template <class Element> SLUICE_DEVICE T operator()(const Element& element) {
    return call_on(predicate, element) ? T(value) : convert<T>(element);
  }
};

struct replace_if_fn {
  static constexpr step_traits traits{.name = "replace_if"};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 2;

  template <class Call, device_range R, function_of<R> Predicate, class T>
  static void run(const Call& running, R& range, const Predicate& predicate, const T& value) {
    const auto elements = flat(as_destination(range));
    overwrite(running, filter_view(elements, predicate), elements, value);
  }

  template <class Call, device_range In, device_range Out, function_of<In> Predicate, class T>
  static auto run(const Call& running, In& in, Out& out, const Predicate& predicate, const T& value) {
    using U = written_as<view_t<Out&>, element_t<In>>;
    return store(running,
                 transform_view(as_view(in), replaced_if<Predicate, U>{{}, predicate, static_cast<U>(plain(value))}),
                 out);
  }

  SLUICE_USAGE("sl::replace_if(x, predicate, value) or (x, out, predicate, value)")

  template <class Call, class Chosen, class Out, class T>
  static void overwrite(const Call& running, const Chosen& chosen, const Out& out, const T& value) {
    write(running, transform_view(chosen, always<decltype(plain(value))>{{}, value}), out);
  }
};

struct replace_fn {
  static constexpr step_traits traits{.name = "replace"};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 2;

  template <class Call, device_range R, class Old, class New>
  static void run(const Call& running, R& range, const Old& old_value, const New& new_value) {
    replace_if_fn::run(running, range, equal_to(old_value), new_value);
  }

  template <class Call, device_range In, device_range Out, class Old, class New>
  static auto run(const Call& running, In& in, Out& out, const Old& old_value, const New& new_value) {
    return replace_if_fn::run(running, in, out, equal_to(old_value), new_value);
  }

  SLUICE_USAGE("sl::replace(x, old_value, new_value) or (x, out, old_value, new_value)")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `replace(x, old_value, new_value)` and `replace_if(x, predicate, new_value)` change `x` in one pass, writing only
/// the elements that match. With a destination after `x` they write every element there, and return the count.
inline constexpr detail::algorithm<detail::replace_fn> replace{};
inline constexpr detail::algorithm<detail::replace_if_fn> replace_if{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/placing.hpp>
#endif
