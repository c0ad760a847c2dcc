// States that atomics can change a word at a time, with no lock.
#pragma once

#include <sluice/core/concepts.hpp>
#include <sluice/detail/accumulator.hpp>
#include <sluice/detail/reducer.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class T> using atomic_word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;

template <class T>
concept fills_a_word = plain_value<T> && sizeof(T) == sizeof(atomic_word<T>) && alignof(T) == sizeof(T);

template <class Reducer>
concept combines_by_words = comes_apart<Reducer> || fills_a_word<typename Reducer::state>;

template <class Reducer, class State, class Use>
SLUICE_DEVICE void for_each_word_of(const Reducer& reducer, State& a, const State& b, Use use) {
  if constexpr (comes_apart<Reducer>) {
    reducer.for_each_word(a, b, use);
  } else if constexpr (only_adds<Reducer>) {
    use(a, b, addition{});
  } else {
    use(a, b, reducer);
  }
}

} // namespace SLUICE_NAMESPACE::detail
