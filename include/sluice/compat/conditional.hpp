// Thrust's names for writing to chosen positions.
#pragma once

#include <sluice/algorithms/replace.hpp>
#include <sluice/algorithms/scatter.hpp>
#include <sluice/algorithms/transform.hpp>
#include <sluice/compat/base.hpp>

#include <thrust/gather.h>
#include <thrust/transform.h>

namespace SLUICE_NAMESPACE::detail {

template <class View> struct element_of {
  View view;

  template <std::integral Index> SLUICE_DEVICE typename View::value_type operator()(Index i) const {
    return read(view, static_cast<index_t>(i));
  }
};

/// Reports a table that a function will read, so that overlap with it is seen.
template <class Table> struct also_reading : order_keeping_map {
  Table table;

  SLUICE_DEVICE index_t operator()(index_t i) const { return i; }

  template <class Base, class Visit> void touches(const Base& base, Visit&& visit) const {
    base.touches(visit);
    table.touches(visit);
  }
};

template <class Predicate, class T> struct replaced_where {
  Predicate predicate;
  T value;

  template <class Element, class Flag> SLUICE_DEVICE T operator()(const Element& element, const Flag& flag) {
    return call_on(predicate, flag) ? T(value) : convert<T>(element);
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// `out[i] = f(in[i])` where `predicate(stencil[i])`.
template <class Call, class In, class S, class O, class F, class Predicate>
O transform_where(const Call& running, const In& in, S stencil, O out, const F& f, const Predicate& predicate) {
  const auto n = static_cast<index_t>(in.size());
  write_where<1>(running, transform_view(stencilled(running.name(), in, range_from(stencil, n), predicate), f),
                 as_view(range_from(out, n)));
  return after(out, n);
}

struct transform_if_fn : thrust_name<transform_if_fn> {
  SLUICE_THRUST_TWIN(transform_if)

  template <class Call, class It, class O, class F, class Predicate>
  static O derived(const Call& running, It first, It last, O out, const F& f, const Predicate& predicate) {
    write_where<1>(running, transform_view(filter_view(as_view(range_from(first, last - first)), predicate), f),
                   as_view(range_from(out, last - first)));
    return after(out, last - first);
  }

  template <class Call, class It, class S, class O, class F, class Predicate>
  static O derived(const Call& running, It first, It last, S stencil, O out, const F& f, const Predicate& predicate) {
    return transform_where(running, range_from(first, last - first), stencil, out, f, predicate);
  }

  template <class Call, class It, class J, class S, class O, class F, class Predicate>
  static O derived(const Call& running, It first, It last, J second, S stencil, O out, const F& f,
                   const Predicate& predicate) {
    return transform_where(running, views::zip(range_from(first, last - first), range_from(second, last - first)),
                           stencil, out, f, predicate);
  }
};

struct gather_into_fn : thrust_name<gather_into_fn> {
  SLUICE_THRUST_TWIN(gather)

  template <class Call, class It, class J, class O>
  static O derived(const Call& running, It first, It last, J values, O out) {
    const auto picked = gather_from(values, range_from(first, last - first));
    auto to = range_from(out, last - first);
    return after(out, store_view(running, picked, to));
  }
};

struct gather_if_fn : thrust_name<gather_if_fn> {
  SLUICE_THRUST_TWIN(gather_if)

  template <class Call, class It, class S, class J, class O, class Predicate = as_is>
  static O derived(const Call& running, It first, It last, S stencil, J values, O out,
                   const Predicate& predicate = {}) {
    auto table = table_from(values);
    const auto indices = as_view(range_from(first, last - first));
    const remap_view with_table(indices, also_reading<decltype(table)>{{}, table}, indices.extent());
    return transform_where(running, with_table, stencil, out, element_of<decltype(table)>{table}, predicate);
  }
};

struct scatter_if_fn : thrust_name<scatter_if_fn> {
  SLUICE_THRUST_TWIN(scatter_if)

  template <class Call, class It, class J, class S, class O, class Predicate = as_is>
  static void derived(const Call& running, It first, It last, J indices, S stencil, O out,
                      const Predicate& predicate = {}) {
    const auto chosen = stencilled(name, range_from(first, last - first), range_from(stencil, last - first), predicate);
    with_places_of(
        running, as_view(range_from(indices, last - first)), [&](const auto& at) { return gather_from(out, at); },
        [&](const auto& places) { write_where(running, chosen, places); });
  }
};

struct replace_copy_if_fn : thrust_name<replace_copy_if_fn> {
  SLUICE_THRUST_TWIN(replace_copy_if)

  template <class Call, class It, class O, class Predicate, class T>
  static O derived(const Call& running, It first, It last, O out, const Predicate& predicate, const T& value) {
    return derived(running, first, last, first, out, predicate, value);
  }

  template <class Call, class It, class S, class O, class Predicate, class T>
  static O derived(const Call& running, It first, It last, S stencil, O out, const Predicate& predicate,
                   const T& value) {
    using Stored = std::iter_value_t<O>;
    return transform_fn::iterate(running, first, last, stencil, out,
                                 replaced_where<Predicate, Stored>{predicate, static_cast<Stored>(value)});
  }
};

struct replace_copy_fn : thrust_name<replace_copy_fn> {
  SLUICE_THRUST_TWIN(replace_copy)

  template <class Call, class It, class O, class T>
  static O derived(const Call& running, It first, It last, O out, const T& old_value, const T& new_value) {
    return replace_copy_if_fn::derived(running, first, last, out, equals<decltype(plain(old_value))>{old_value},
                                       new_value);
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

inline constexpr detail::algorithm<detail::gather_into_fn> gather{};
inline constexpr detail::algorithm<detail::gather_if_fn> gather_if{};
inline constexpr detail::algorithm<detail::replace_copy_fn> replace_copy{};
inline constexpr detail::algorithm<detail::replace_copy_if_fn> replace_copy_if{};
inline constexpr detail::algorithm<detail::scatter_if_fn> scatter_if{};
inline constexpr detail::algorithm<detail::transform_if_fn> transform_if{};

} // namespace SLUICE_NAMESPACE
