// Thrust's names for copying, filling and rearranging.
#pragma once

#include <sluice/algorithms/fill.hpp>
#include <sluice/algorithms/for_each.hpp>
#include <sluice/algorithms/to.hpp>
#include <sluice/algorithms/transform.hpp>
#include <sluice/compat/forms.hpp>
#include <sluice/views/iota.hpp>
#include <sluice/views/reverse.hpp>

#include <thrust/copy.h>
#include <thrust/fill.h>
#include <thrust/generate.h>
#include <thrust/reverse.h>
#include <thrust/sequence.h>
#include <thrust/swap.h>
#include <thrust/tabulate.h>
#include <thrust/uninitialized_copy.h>
#include <thrust/uninitialized_fill.h>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Generator> struct call_without_index {
  Generator generator;

  SLUICE_DEVICE result_t<Generator> operator()(index_t /*i*/) { return generator(); }
};

template <class T>
concept scales_by_index = requires(const T& step, std::size_t i) { step * i; };

template <class T> struct sequence_at {
  T first;
  T step;

  SLUICE_DEVICE T operator()(index_t i) const {
    if constexpr (number<T> || !scales_by_index<T>) {
      return static_cast<T>(first + (step * static_cast<T>(i)));
    } else {
      return static_cast<T>(first + (step * static_cast<std::size_t>(i)));
    }
  }
};

/// Each position reads both elements before it writes either, so no temporary is needed.
template <class Call, class A, class B> void swap_elements(const Call& running, const A& a, const B& b) {
  write(running, zip_views(running.name(), a, b), zip_views(running.name(), b, a));
}

template <class Call, class Out, class F> void write_each_index(const Call& running, Out& out, const F& f) {
  store(running, transform_view(views::iota(out.size()), f), out);
}

SLUICE_THRUST_NAME(tabulate, .ending = gives::nothing) {
  template <class Call, class Out, class F> static void run(const Call& running, Out& out, const F& f) {
    write_each_index(running, out, f);
  }
};

SLUICE_THRUST_NAME(generate, .ending = gives::nothing) {
  template <class Call, class Out, class Generator>
  static void run(const Call& running, Out& out, const Generator& generator) {
    write_each_index(running, out, call_without_index<Generator>{generator});
  }
};

SLUICE_THRUST_NAME(sequence, .ending = gives::nothing, .iterators = 0) {
  template <class Call, class Out, class T = element_t<Out>>
    requires(!view_t<Out&>::traits.takes_any) && requires { typename std::common_type_t<T, element_t<Out>>; }
  static void run(const Call& running, Out& out, T start = T(0), T step = T(1)) {
    using Wide = std::common_type_t<T, element_t<Out>>;
    write_each_index(running, out, sequence_at<Wide>{static_cast<Wide>(start), static_cast<Wide>(step)});
  }
};

SLUICE_THRUST_NAME(swap_ranges, .ending = gives::in_output) {
  template <class Call, class X, device_range Y> static std::size_t run(const Call& running, X& x, Y& y) {
    swap_elements(running, as_view(x), as_view(y));
    return x.size();
  }
};

struct reverse_in_place_fn : iterators_only {
  static constexpr step_traits traits{.name = "reverse"};
};
template <> struct iterator_form<reverse_in_place_fn> : reverse_in_place_fn {
  static constexpr form_traits form{};
  SLUICE_THRUST_TWIN(reverse)

  template <class Call, class It> static void iterate(const Call& running, It first, It last) {
    const index_t half = (last - first) / 2;
    swap_elements(running, as_view(range_from(first, half)), views::reverse(range_from(last - half, half)));
  }
};

SLUICE_THRUST_NAME(reverse_copy, .ending = gives::in_output) {
  template <class Call, class In, device_range Out> static auto run(const Call& running, In& in, Out& out) {
    return store(running, views::reverse(in), out);
  }
};

SLUICE_THRUST_NAME(copy_n, .ending = gives::in_output, .counted = true) {
  SLUICE_RUNS_AS(copy_fn)

  template <class Call, class It, class O>
  static O cross(const Call& running, It first, std::integral auto count, O out) {
    return iterator_form<copy_fn>::cross(running, first, cuda::std::next(first, count > 0 ? count : 0), out);
  }
};

SLUICE_THRUST_NAME(uninitialized_copy, .ending = gives::in_output) {
  SLUICE_RUNS_AS(copy_fn)
};
SLUICE_THRUST_NAME(uninitialized_copy_n, .ending = gives::in_output, .counted = true) {
  SLUICE_RUNS_AS(copy_fn)
};
SLUICE_THRUST_NAME(uninitialized_fill, .iterators = 0) {
  SLUICE_RUNS_AS(fill_fn)
};
SLUICE_THRUST_NAME(uninitialized_fill_n, .ending = gives::last, .iterators = 0, .counted = true) {
  SLUICE_RUNS_AS(fill_fn)
};
SLUICE_THRUST_NAME(fill_n, .ending = gives::last, .iterators = 0, .counted = true) {
  SLUICE_RUNS_AS(fill_fn)
};
SLUICE_THRUST_NAME(for_each_n, .ending = gives::last, .counted = true) {
  SLUICE_RUNS_AS(for_each_fn)
};
SLUICE_THRUST_NAME(generate_n, .ending = gives::last, .counted = true) {
  SLUICE_RUNS_AS(iterator_form<generate_fn>)
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

inline constexpr detail::algorithm<detail::copy_n_fn> copy_n{};
inline constexpr detail::algorithm<detail::fill_n_fn> fill_n{};
inline constexpr detail::algorithm<detail::for_each_n_fn> for_each_n{};
inline constexpr detail::algorithm<detail::generate_fn> generate{};
inline constexpr detail::algorithm<detail::generate_n_fn> generate_n{};
inline constexpr detail::algorithm<detail::reverse_in_place_fn> reverse{};
inline constexpr detail::algorithm<detail::reverse_copy_fn> reverse_copy{};
inline constexpr detail::algorithm<detail::sequence_fn> sequence{};
inline constexpr detail::algorithm<detail::swap_ranges_fn> swap_ranges{};
inline constexpr detail::algorithm<detail::tabulate_fn> tabulate{};
inline constexpr detail::algorithm<detail::uninitialized_copy_fn> uninitialized_copy{};
inline constexpr detail::algorithm<detail::uninitialized_copy_n_fn> uninitialized_copy_n{};
inline constexpr detail::algorithm<detail::uninitialized_fill_fn> uninitialized_fill{};
inline constexpr detail::algorithm<detail::uninitialized_fill_n_fn> uninitialized_fill_n{};

} // namespace SLUICE_NAMESPACE
