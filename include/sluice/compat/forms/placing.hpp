// The iterator forms of the algorithms that choose where elements go.
#pragma once

#include <sluice/compat/forms.hpp>
#include <sluice/detail/views/stencil.hpp>
#include <sluice/fallback.hpp>
#include <sluice/views/gather.hpp>

#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/partition.h>
#include <thrust/remove.h>
#include <thrust/replace.h>
#include <thrust/scatter.h>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Table, index_range Indices> auto gather_from(const Table& table, const Indices& indices) {
  return gather_view<Table, view_t<const Indices&>, false>(table, as_view(indices));
}

SLUICE_OWN_FORM(compact, .ending = gives::in_output) {
  using A::run;
  template <class Call, device_range In, device_range Stencil, device_range Out, function_object Keep>
  static auto run(const Call& running, In& in, Stencil& stencil, Out& out, const Keep& keep) {
    return store(running, stencilled(running.name(), in, stencil, keep), out);
  }

  /// On a GPU it is many times faster than the fallback, but it asks more of elements and functions.
  template <class Policy, class It, class O, class Keep>
    requires(SLUICE_COMPILES_FOR_GPU == 1 && (fancy_iterator<It> || fancy_iterator<O>) && requires(O out) { *out; } &&
             !takes_members<Keep, std::iter_value_t<It>>)
  static O twin(const Policy& policy, It first, It last, O out, Keep keep) {
    return thrust::copy_if(policy, first, last, out, keep);
  }

  template <class It, iterator_like O, class Keep> static O on_host(It first, It last, O out, Keep keep) {
    return std::copy_if(first, last, out, keep);
  }
  template <class It, iterator_like S, iterator_like O, class Keep>
  static O on_host(It first, It last, S stencil, O out, Keep keep) {
    for (; first != last; ++first, ++stencil) {
      if (keep(*stencil)) {
        *out++ = *first;
      }
    }
    return out;
  }
};

SLUICE_ITERATOR_FORM(remove_if, .ending = gives::in_input) {
  template <class Call, device_range R, function_of<R> Drop>
  static auto run(const Call& running, R& range, const Drop& drop) {
    return A::run(running, range, drop);
  }
  template <class Call, device_range R, device_range Stencil, function_object Drop>
  static auto run(const Call& running, R& range, Stencil& stencil, const Drop& drop) {
    return store(running, stencilled(running.name(), range, stencil, negated(drop)), range);
  }
};

SLUICE_OWN_FORM(partition, .ending = gives::in_input) {
  SLUICE_THRUST_TWIN(stable_partition)

  template <class Call, device_range R, function_of<R> Predicate>
  static auto run(const Call& running, R& range, const Predicate& predicate) {
    return A::run(running, range, predicate);
  }
  template <class Call, device_range R, device_range Stencil, function_object Predicate>
  static auto run(const Call& running, R& range, Stencil& stencil, const Predicate& predicate) {
    return store_both(running, stencilled(running.name(), range, stencil, predicate),
                      stencilled(running.name(), range, stencil, negated(predicate)), as_view(range));
  }
};

SLUICE_ITERATOR_FORM(replace, .ending = gives::nothing, .iterators = 0) {};

SLUICE_ITERATOR_FORM(replace_if, .ending = gives::nothing) {
  template <class Call, device_range R, function_of<R> Predicate, class T>
  static void run(const Call& running, R& range, const Predicate& predicate, const T& value) {
    A::run(running, range, predicate, value);
  }
  template <class Call, device_range R, device_range Stencil, function_object Predicate, class T>
  static void run(const Call& running, R& range, Stencil& stencil, const Predicate& predicate, const T& value) {
    const transform_view flags(as_view(stencil), truth_of<Predicate>{{}, predicate});
    A::overwrite(running, filter_view(flags, as_is{}), as_view(range), value);
  }
};

SLUICE_ITERATOR_FORM(scatter, .ending = gives::nothing, .table = 2) {
  template <class Call, device_range In, index_range Indices, device_range Table>
  static void run(const Call& running, In& in, Indices& indices, Table& table) {
    with_places_of(
        running, as_view(indices), [&](const auto& at) { return gather_from(table, at); },
        [&](const auto& places) { store(running, in, places); });
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
