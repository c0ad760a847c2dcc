// The iterator forms of the reductions and the scans.
#pragma once

#include <sluice/compat/forms.hpp>
#include <sluice/core/indexed.hpp>
#include <sluice/detail/functions.hpp>
#include <sluice/fallback.hpp>

#include <numeric>

namespace SLUICE_NAMESPACE::detail {

template <bool Greatest> struct by_value;

/// Runs of elements are folded first, so that float sums stay accurate.
template <class Acc, class It, class Op, class F = std::identity>
Acc fold_on_host(It first, It last, Acc total, Op op, F f = {}) {
  warn_if_narrowing<Op, Acc>();
  const auto fold_run = [&](int length, auto next) {
    Acc run = next();
    while (--length > 0 && first != last) {
      run = static_cast<Acc>(op(run, next()));
    }
    return run;
  };
  const auto element = [&] { return static_cast<Acc>(plain(f(*first++))); };
  while (first != last) {
    total = static_cast<Acc>(op(total, fold_run(1024, [&] { return fold_run(256, element); })));
  }
  return total;
}

template <class It> auto sum_on_host(It first, It last) {
  return fold_on_host(first, last, sum_t<std::iter_value_t<It>>{}, addition{});
}

template <class It, class F, class Init, class Op>
auto transform_fold_on_host(It first, It last, F f, Init init, Op op) {
  using T = std::remove_cvref_t<std::invoke_result_t<F&, std::iter_reference_t<It>>>;
  return fold_on_host(first, last, static_cast<result_t<Op, Init, T>>(init), op, f);
}

/// A scan's reducer, for the STL: it makes an accumulator of one element, or joins two.
template <class T, class Reducer> struct folding_on_host {
  using Acc = typename Reducer::state;
  Reducer reducer;

  Acc operator()(const T& element) const { return static_cast<Acc>(element); }
  Acc operator()(const Acc& a, const Acc& b) const { return static_cast<Acc>(reducer.op(a, b)); }
};

template <class Scan, class It, class O, class... Args> auto host_fold(const Args&... args) {
  auto reducer = Scan::template reducer<std::iter_value_t<It>, typename std::iterator_traits<O>::value_type>(args...);
  return folding_on_host<std::iter_value_t<It>, decltype(reducer)>{reducer};
}

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

SLUICE_OWN_FORM(sum, .iterators = 0) {
  template <class It> static auto on_host(It first, It last) { return sum_on_host(first, last); }
};

SLUICE_OWN_FORM(reduce, .iterators = 0) {
  template <class It> static auto on_host(It first, It last) { return sum_on_host(first, last); }
  template <class It, class Init, class Op = addition> static auto on_host(It first, It last, Init init, Op op = {}) {
    return fold_on_host(first, last, static_cast<result_t<Op, Init, std::iter_value_t<It>>>(init), op);
  }
};

SLUICE_OWN_FORM(transform_reduce, .iterators = 0) {
  template <class It, class F, class Init, class Op> static auto on_host(It first, It last, F f, Init init, Op op) {
    return transform_fold_on_host(first, last, f, init, op);
  }
};

SLUICE_OWN_FORM(inner_product, .iterators = 1) {
  template <class It, iterator_like J, class Init, class Add = addition, class Multiply = multiplication<>>
  static auto on_host(It first, It last, J other, Init init, Add add = {}, Multiply multiply = {}) {
    auto times = widened_product<std::iter_value_t<It>, std::iter_value_t<J>, Init, Add, void>(multiply);
    const auto times_next = [&](const auto& element) { return times(element, *other++); };
    return transform_fold_on_host(first, last, times_next, init, add);
  }
};

SLUICE_OWN_FORM(count, .ending = gives::difference, .iterators = 0) {
  template <class It, class T> static auto on_host(It first, It last, const T& value) {
    return std::count(first, last, plain(value));
  }
};

SLUICE_OWN_FORM(count_if, .ending = gives::difference, .iterators = 0) {
  template <class It, class Predicate> static auto on_host(It first, It last, Predicate predicate) {
    return std::count_if(first, last, predicate);
  }
};

template <bool Greatest> struct arg_extreme_fn;
template <bool Greatest> struct iterator_form<arg_extreme_fn<Greatest>> : arg_extreme_fn<Greatest> {
  static constexpr form_traits form{.iterators = 0};

  template <class It> static auto on_host(It first, It last) {
    using T = std::iter_value_t<It>;
    const It best = std::min_element(first, last, [](const T& a, const T& b) { return by_value<Greatest>{}(a, b); });
    return best == last ? indexed<T>{-1, zero_value<T>()} : indexed<T>{std::distance(first, best), *best};
  }
};

SLUICE_OWN_FORM(inclusive_scan, .ending = gives::in_output, .iterators = 1) {
  template <class It, iterator_like O, class... Args>
    requires closure_arguments<A, Args...>
  static O on_host(It first, It last, O out, const Args&... args) {
    const auto fold = host_fold<A, It, O>(args...);
    if constexpr (sizeof...(Args) == 2) {
      return std::transform_inclusive_scan(first, last, out, fold, fold, fold.reducer.init);
    } else {
      return std::transform_inclusive_scan(first, last, out, fold, fold);
    }
  }
};

SLUICE_OWN_FORM(exclusive_scan, .ending = gives::in_output, .iterators = 1) {
  template <class It, iterator_like O, class... Args>
    requires closure_arguments<A, Args...>
  static O on_host(It first, It last, O out, const Args&... args) {
    const auto fold = host_fold<A, It, O>(args...);
    return std::transform_exclusive_scan(first, last, out, fold.reducer.init, fold, fold);
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
