// Thrust's names for copying, filling and rearranging.
#pragma once

#include <sluice/algorithms/fill.hpp>
#include <sluice/algorithms/for_each.hpp>
#include <sluice/algorithms/transform.hpp>
#include <sluice/compat/base.hpp>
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

namespace SLUICE_NAMESPACE::detail {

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

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Each position reads both elements before it writes either, so no temporary is needed.
template <class Call, class A, class B> void swap_elements(const Call& running, const A& a, const B& b) {
  write_elements(running, zip_views(running.name(), a, b), zip_views(running.name(), b, a));
}

struct tabulate_fn : thrust_name<tabulate_fn> {
  SLUICE_THRUST_TWIN(tabulate)

  template <class Call, class It, class F> static void derived(const Call& running, It first, It last, const F& f) {
    const transform_view values(views::iota(last - first), f);
    auto out = range_from(first, last - first);
    store_view(running, values, out);
  }
};

struct generate_fn : thrust_name<generate_fn> {
  SLUICE_THRUST_TWIN(generate)

  template <class Call, class It, class Generator>
  static void derived(const Call& running, It first, It last, const Generator& generator) {
    tabulate_fn::derived(running, first, last, call_without_index<Generator>{generator});
  }
};

struct sequence_fn : thrust_name<sequence_fn> {
  SLUICE_THRUST_TWIN(sequence)

  template <class Call, class It, class T = std::iter_value_t<It>>
  static void derived(const Call& running, It first, It last, T start = T(0), T step = T(1)) {
    using Wide = std::common_type_t<T, std::iter_value_t<It>>;
    tabulate_fn::derived(running, first, last, sequence_at<Wide>{static_cast<Wide>(start), static_cast<Wide>(step)});
  }
};

struct uninitialized_copy_fn : thrust_name<uninitialized_copy_fn> {
  SLUICE_THRUST_TWIN(uninitialized_copy)

  template <class Call, class It, class O> static O derived(const Call& running, It first, It last, O out) {
    return copy_fn::iterate(running, first, last, out);
  }
};

struct uninitialized_fill_fn : thrust_name<uninitialized_fill_fn> {
  SLUICE_THRUST_TWIN(uninitialized_fill)

  template <class Call, class It, class T> static void derived(const Call& running, It first, It last, const T& value) {
    fill_fn::iterate(running, first, last, value);
  }
};

struct swap_ranges_fn : thrust_name<swap_ranges_fn> {
  SLUICE_THRUST_TWIN(swap_ranges)

  template <class Call, class It, class J> static J derived(const Call& running, It first, It last, J other) {
    swap_elements(running, as_view(range_from(first, last - first)), as_view(range_from(other, last - first)));
    return after(other, last - first);
  }
};

struct reverse_in_place_fn : thrust_name<reverse_in_place_fn> {
  SLUICE_THRUST_TWIN(reverse)

  template <class Call, class It> static void derived(const Call& running, It first, It last) {
    const index_t half = (last - first) / 2;
    swap_elements(running, as_view(range_from(first, half)), views::reverse(range_from(last - half, half)));
  }
};

struct reverse_copy_fn : thrust_name<reverse_copy_fn> {
  SLUICE_THRUST_TWIN(reverse_copy)

  template <class Call, class It, class O> static O derived(const Call& running, It first, It last, O out) {
    const auto backwards = views::reverse(range_from(first, last - first));
    auto to = range_from(out, last - first);
    return after(out, store_view(running, backwards, to));
  }
};

struct copy_n_fn : counted<copy_n_fn, copy_fn> {
  SLUICE_THRUST_TWIN(copy_n)
};
struct fill_n_fn : counted<fill_n_fn, fill_fn> {
  SLUICE_THRUST_TWIN(fill_n)
};
struct for_each_n_fn : counted<for_each_n_fn, for_each_fn> {
  SLUICE_THRUST_TWIN(for_each_n)
};
struct generate_n_fn : counted<generate_n_fn, generate_fn> {
  SLUICE_THRUST_TWIN(generate_n)
};
struct uninitialized_copy_n_fn : counted<uninitialized_copy_n_fn, uninitialized_copy_fn> {
  SLUICE_THRUST_TWIN(uninitialized_copy_n)
};
struct uninitialized_fill_n_fn : counted<uninitialized_fill_n_fn, uninitialized_fill_fn> {
  SLUICE_THRUST_TWIN(uninitialized_fill_n)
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
