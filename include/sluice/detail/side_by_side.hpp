// Several reducers of the same elements, as one.
#pragma once

#include <sluice/detail/back_end.hpp>
#include <sluice/detail/reducer.hpp>
#include <sluice/detail/words_of_state.hpp>

namespace SLUICE_NAMESPACE::detail {

template <std::size_t Number, class T> struct numbered {
  T held;
};

template <std::size_t Number, class T> SLUICE_FN T& nth(numbered<Number, T>& all) { return all.held; }
template <std::size_t Number, class T> SLUICE_FN const T& nth(const numbered<Number, T>& all) { return all.held; }

/// A tuple that is an aggregate, with one layout on the host and on the device whatever lambdas it holds.
template <class Each, class... Ts> struct bundle;
template <std::size_t... Each, class... Ts>
struct bundle<std::index_sequence<Each...>, Ts...> : numbered<Each, Ts>... {};

template <class Each, class... Ts>
inline constexpr std::size_t widest_column<bundle<Each, Ts...>> = widest_column<cuda::std::tuple<Ts...>>;

template <class Each, class... Reducers> struct side_by_side;

template <std::size_t... Each, class... Reducers> struct side_by_side<std::index_sequence<Each...>, Reducers...> {
  using state = bundle<std::index_sequence<Each...>, typename Reducers::state...>;
  using result = cuda::std::tuple<typename Reducers::result...>;
  static constexpr bool commutative = (any_order<Reducers> && ...);
  static constexpr bool yields_index = (detail::yields_index<Reducers> || ...);
  static constexpr bool comes_apart = (combines_by_words<Reducers> && ...);

  bundle<std::index_sequence<Each...>, Reducers...> parts;

  [[nodiscard]] SLUICE_FN state identity() const
    requires(has_identity<Reducers> && ...)
  {
    return {{nth<Each>(parts).identity()}...};
  }
  template <class T> [[nodiscard]] SLUICE_DEVICE state lift(const T& element, index_t position) const {
    return {{nth<Each>(parts).lift(element, position)}...};
  }
  SLUICE_DEVICE state operator()(const state& a, const state& b) const {
    return {{nth<Each>(parts)(nth<Each>(a), nth<Each>(b))}...};
  }
  [[nodiscard]] SLUICE_DEVICE state merge(const state& a, const state& b) const {
    return {{merging<Reducers>{nth<Each>(parts)}(nth<Each>(a), nth<Each>(b))}...};
  }
  [[nodiscard]] SLUICE_DEVICE result finish(const state& total, index_t origin) const {
    return result(nth<Each>(parts).finish(nth<Each>(total), origin)...);
  }
  [[nodiscard]] SLUICE_FN result empty() const { return result(nth<Each>(parts).empty()...); }

  template <class Use> SLUICE_DEVICE void for_each_word(state& a, const state& b, Use use) const {
    (for_each_word_of(nth<Each>(parts), nth<Each>(a), nth<Each>(b), use), ...);
  }
};

template <class... Reducers>
side_by_side<std::index_sequence_for<Reducers...>, Reducers...> all_at_once(const Reducers&... reducers) {
  return {{{reducers}...}};
}

template <std::size_t... Each, class... Reducers>
auto for_groups_of(group_size size, const side_by_side<std::index_sequence<Each...>, Reducers...>& reducer) {
  return all_at_once(for_groups_of(size, nth<Each>(reducer.parts))...);
}

template <std::size_t... Each, class... Reducers>
struct nearby<side_by_side<std::index_sequence<Each...>, Reducers...>> {
  using whole_type = side_by_side<std::index_sequence<Each...>, Reducers...>;
  using state = bundle<std::index_sequence<Each...>, typename nearby<Reducers>::state...>;
  static constexpr bool commutative = any_order<whole_type>;

  bundle<std::index_sequence<Each...>, nearby<Reducers>...> parts;

  SLUICE_DEVICE nearby(const whole_type& whole, index_t from)
      : parts{{nearby<Reducers>(nth<Each>(whole.parts), from)}...} {}

  template <class T> [[nodiscard]] SLUICE_DEVICE state lift(const T& element, int k) const {
    return {{nth<Each>(parts).lift(element, k)}...};
  }
  SLUICE_DEVICE state operator()(const state& a, const state& b) const {
    return {{nth<Each>(parts)(nth<Each>(a), nth<Each>(b))}...};
  }
  [[nodiscard]] SLUICE_DEVICE state merge(const state& a, const state& b) const {
    return {{merging<nearby<Reducers>>{nth<Each>(parts)}(nth<Each>(a), nth<Each>(b))}...};
  }
  [[nodiscard]] SLUICE_DEVICE typename whole_type::state placed(const state& part) const {
    return {{nth<Each>(parts).placed(nth<Each>(part))}...};
  }
};

} // namespace SLUICE_NAMESPACE::detail
