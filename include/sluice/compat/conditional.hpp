// Thrust's names for writing to chosen positions.
#pragma once

#include <sluice/algorithms/replace.hpp>
#include <sluice/algorithms/scatter.hpp>
#include <sluice/algorithms/transform.hpp>
#include <sluice/compat/forms.hpp>
#include <sluice/views/iota.hpp>

#include <thrust/gather.h>
#include <thrust/transform.h>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class View, class F> struct result_at {
  View view;
  F f;

  template <std::integral Index> SLUICE_DEVICE typename element_result<F, element_t<View>>::type operator()(Index i) {
    return call_at(f, view, static_cast<index_t>(i));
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

/// `f(elements...)` where `predicate(stencil)`. As in Thrust, an iterator is dereferenced nowhere else.
template <class Stencil, class Predicate, class F, class... Ranges>
auto results_where(Stencil& stencil, const Predicate& predicate, const F& f, Ranges&... ranges) {
  const auto in = [&] {
    if constexpr (sizeof...(Ranges) == 1) {
      return as_view(ranges...);
    } else {
      return views::zip(ranges...);
    }
  }();
  using In = std::remove_const_t<decltype(in)>;
  if constexpr ((stored_range<Ranges> && ...)) {
    return transform_view(stencilled("stencil", in, stencil, predicate), f);
  } else {
    const remap_view positions(views::iota(in.extent()), also_reading<In>{{}, in}, in.extent());
    return transform_view(stencilled("stencil", positions, stencil, predicate), result_at<In, F>{in, f});
  }
}

SLUICE_THRUST_NAME(transform_if, .ending = gives::in_output) {
  template <class Call, device_range In, device_range Out, function_of<In> F, function_object Predicate>
  static std::size_t run(const Call& running, In& in, Out& out, const F& f, const Predicate& predicate) {
    if constexpr (view_t<In&>::traits.peeks) {
      return run(running, in, in, out, f, predicate);
    } else {
      write<1>(running, transform_view(filter_view(as_view(in), predicate), f), as_view(out));
      return in.size();
    }
  }

  template <class Call, device_range In, device_range Stencil, device_range Out, function_of<In> F,
            function_object Predicate>
  static std::size_t run(const Call& running, In& in, Stencil& stencil, Out& out, const F& f,
                         const Predicate& predicate) {
    write<1>(running, results_where(stencil, predicate, f, in), as_view(out));
    return in.size();
  }

  template <class Call, device_range X, device_range Y, device_range Stencil, device_range Out, function_object F,
            function_object Predicate>
  static std::size_t run(const Call& running, X& x, Y& y, Stencil& stencil, Out& out, const F& f,
                         const Predicate& predicate) {
    write<1>(running, results_where(stencil, predicate, f, x, y), as_view(out));
    return x.size();
  }
};

struct gather_into_fn : iterators_only {
  static constexpr step_traits traits{.name = "gather"};
};
template <> struct iterator_form<gather_into_fn> : gather_into_fn {
  static constexpr form_traits form{.ending = gives::in_output, .table = 1};
  SLUICE_THRUST_TWIN(gather)

  template <class Call, index_range Indices, device_range Table, device_range Out>
  static auto run(const Call& running, Indices& indices, Table& table, Out& out) {
    return store(running, gather_from(table, indices), out);
  }
};

SLUICE_THRUST_NAME(gather_if, .ending = gives::in_output, .table = 2) {
  template <class Call, index_range Indices, device_range Stencil, device_range Table, device_range Out,
            class Predicate = as_is>
  static std::size_t run(const Call& running, Indices& indices, Stencil& stencil, Table& table, Out& out,
                         const Predicate& predicate = {}) {
    const auto picked = results_where(stencil, predicate, result_at<Table, as_is>{table, {}}, indices);
    write<1>(running, remap_view(picked, also_reading<Table>{{}, table}, picked.extent()), as_view(out));
    return indices.size();
  }
};

SLUICE_THRUST_NAME(scatter_if, .ending = gives::nothing, .table = 3) {
  template <class Call, device_range In, index_range Indices, device_range Stencil, device_range Table,
            class Predicate = as_is>
  static void run(const Call& running, In& in, Indices& indices, Stencil& stencil, Table& table,
                  const Predicate& predicate = {}) {
    const auto chosen = results_where(stencil, predicate, as_is{}, in);
    with_places_of(
        running, as_view(indices), [&](const auto& at) { return gather_from(table, at); },
        [&](const auto& places) { write(running, chosen, places); });
  }
};

SLUICE_THRUST_NAME(replace_copy_if, .ending = gives::in_output) {
  template <class Call, device_range In, device_range Out, function_of<In> Predicate, class T>
  static auto run(const Call& running, In& in, Out& out, const Predicate& predicate, const T& value) {
    return replace_if_fn::run(running, in, out, predicate, value);
  }

  template <class Call, device_range In, device_range Stencil, device_range Out, function_object Predicate, class T>
  static auto run(const Call& running, In& in, Stencil& stencil, Out& out, const Predicate& predicate, const T& value) {
    using Stored = written_as<view_t<Out&>, element_t<In>>;
    return transform_fn::run(running, in, stencil, out,
                             replaced_where<Predicate, Stored>{predicate, static_cast<Stored>(value)});
  }
};

SLUICE_THRUST_NAME(replace_copy, .ending = gives::in_output, .iterators = 1) {
  template <class Call, device_range In, device_range Out, class T>
  static auto run(const Call& running, In& in, Out& out, const T& old_value, const T& new_value) {
    return replace_fn::run(running, in, out, old_value, new_value);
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
