// The kinds of argument that definitions tell apart.
#pragma once

#include <sluice/core/closure.hpp>

#include <iterator>

namespace SLUICE_NAMESPACE::detail {

template <class It>
concept iterator_like = requires { typename std::iterator_traits<std::decay_t<It>>::iterator_category; };

/// Known by a function that Thrust has for them, so that no header is needed.
template <class P>
concept thrust_policy = requires(P& policy) { derived_cast(policy); };

template <class Arg>
concept random_engine = requires(Arg& engine) { engine.discard(1); };

/// An argument that can only be meant as a function.
template <class F>
concept function_object = std::is_class_v<std::remove_cvref_t<F>> && !any_range<F> && !closure<F> && !iterator_like<F>;

template <class Op, class T>
concept operator_on = function_object<Op> && std::invocable<Op&, const T&, const T&>;

template <class R>
concept index_range = device_range<R> && std::integral<element_t<R>>;

template <class... Args>
concept counts = (std::integral<std::remove_cvref_t<Args>> && ...);

template <class... Args>
concept one_function = sizeof...(Args) == 1 && (function_object<Args> && ...);

template <class... Args>
concept optional_function = sizeof...(Args) == 0 || one_function<Args...>;

/// A count, and perhaps a function.
template <class Count = void, class... Function>
inline constexpr bool count_and_function = counts<Count> && optional_function<Function...>;

/// A range, and perhaps a function.
template <class Range = void, class... Function>
inline constexpr bool range_and_function = device_range<Range> && optional_function<Function...>;

} // namespace SLUICE_NAMESPACE::detail
