// The least or greatest element, and where it is.
#ifndef SLUICE_ALGORITHMS_ARG_EXTREME_HPP
#define SLUICE_ALGORITHMS_ARG_EXTREME_HPP

#include <sluice/core/indexed.hpp>
#include <sluice/detail/accumulator.hpp>
#include <sluice/detail/algorithms/reduction.hpp>
#include <sluice/detail/order.hpp>

namespace SLUICE_NAMESPACE::detail {

template <bool Greatest, std::size_t Member, class Tuple>
SLUICE_FN bool displaces_from(const Tuple& later, const Tuple& earlier);

/// Whether `later` displaces `earlier`. A NaN beats every number, and the first of equals stays.
template <bool Greatest, class T> SLUICE_FN bool displaces(const T& later, const T& earlier) {
  if constexpr (short_float<T>) {
    return displaces<Greatest>(as_operand(later), as_operand(earlier));
  } else if constexpr (std::floating_point<T>) {
#ifdef __CUDA_ARCH__
    return !(Greatest ? later <= earlier : later >= earlier) && !is_nan{}(earlier);
#else
    return !is_nan{}(earlier) && (is_nan{}(later) || (Greatest ? earlier < later : later < earlier));
#endif
  } else if constexpr (is_tuple<T> && may_hold_nan<T>) {
    return displaces_from<Greatest, 0>(later, earlier);
  } else {
    return Greatest ? earlier < later : later < earlier;
  }
}

/// The same for tuples, by their first member that differs.
template <bool Greatest, std::size_t Member, class Tuple>
SLUICE_FN bool displaces_from(const Tuple& later, const Tuple& earlier) {
  const auto& ours = cuda::std::get<Member>(later);
  const auto& theirs = cuda::std::get<Member>(earlier);
  if constexpr (Member + 1 == cuda::std::tuple_size_v<Tuple>) {
    return displaces<Greatest>(ours, theirs);
  } else {
    return displaces<Greatest>(ours, theirs) ||
           (!displaces<Greatest>(theirs, ours) && displaces_from<Greatest, Member + 1>(later, earlier));
  }
}

template <bool Greatest> struct by_value {
  template <class T> SLUICE_FN bool operator()(const T& later, const T& earlier) const {
    return displaces<Greatest>(later, earlier);
  }
};

/// The same by a user's comparison.
template <bool Greatest, class Less> struct by_comparison {
  mutable Less less;

  template <class T> SLUICE_DEVICE bool operator()(const T& later, const T& earlier) const {
    return Greatest ? less(earlier, later) : less(later, earlier);
  }
};

/// For a filtered view, where an element's index is how many survivors come before it.
template <class T, class Displaces, class Index = index_t> struct extreme_survivor_reducer {
  struct bare_state {
    Index survivors;
    Index index;
    T best; ///< It means nothing if there are no survivors.
  };
  /// nvcc gives each byte of padding a register. A filler that may be empty is no way out: it corrupts its neighbour.
  struct filled_state {
    Index survivors;
    Index index;
    T best;
    std::uint32_t filler = 0;
  };
  using state = std::conditional_t<sizeof(T) % sizeof(Index) == 4, filled_state, bare_state>;
  using result = indexed<T>;
  static constexpr bool commutative = false;
  static constexpr bool yields_index = true;

  Displaces wins;

  [[nodiscard]] SLUICE_DEVICE state lift(const optional<T>& element, index_t /*position*/) const {
    return {element ? 1 : 0, 0, element ? T(*element) : zero_value<T>()};
  }
  SLUICE_DEVICE state operator()(const state& a, const state& b) const {
    const bool later = b.survivors != 0 && (a.survivors == 0 || wins(b.best, a.best));
    return {a.survivors + b.survivors, later ? a.survivors + b.index : Index{a.index}, later ? T(b.best) : T(a.best)};
  }
  [[nodiscard]] SLUICE_DEVICE result finish(const state& total, index_t /*origin*/) const {
    return total.survivors != 0 ? result{total.index, total.best} : empty();
  }
  [[nodiscard]] SLUICE_FN result empty() const { return no_element<T>(); }
};

template <class T, class Displaces>
struct nearby<extreme_survivor_reducer<T, Displaces>> : extreme_survivor_reducer<T, const Displaces&, int> {
  using whole_type = extreme_survivor_reducer<T, Displaces>;

  SLUICE_DEVICE nearby(const whole_type& whole, index_t /*from*/) : nearby::extreme_survivor_reducer{whole.wins} {}

  [[nodiscard]] SLUICE_DEVICE static typename whole_type::state placed(const typename nearby::state& part) {
    return {part.survivors, part.index, part.best};
  }
};

template <class T> struct indexed_nearby {
  int index;
  T value;
};

template <class T, class Displaces, class State = indexed<T>> struct extreme_reducer {
  using state = State;
  using index_type = decltype(State::index);
  using result = indexed<T>;
  static constexpr bool commutative = true;
  static constexpr bool yields_index = true;

  Displaces wins;

  [[nodiscard]] SLUICE_DEVICE state lift(const T& element, index_type position) const { return {position, element}; }
  SLUICE_DEVICE state operator()(const state& a, const state& b) const { return pick(wins(b.value, a.value), b, a); }
  [[nodiscard]] SLUICE_DEVICE state merge(const state& a, const state& b) const {
    const bool b_first = b.index < a.index;
    return (*this)(pick(b_first, b, a), pick(b_first, a, b));
  }
  [[nodiscard]] SLUICE_DEVICE result finish(const state& best, index_t origin) const {
    return {best.index - origin, best.value};
  }
  [[nodiscard]] SLUICE_FN result empty() const { return no_element<T>(); }
  [[nodiscard]] extreme_survivor_reducer<T, Displaces> over_gaps() const { return {wins}; }

private:
  /// Member by member, so that the choice is a select on registers and not on addresses.
  SLUICE_DEVICE static state pick(bool first, const state& a, const state& b) {
    return {first ? index_type{a.index} : index_type{b.index}, first ? T(a.value) : T(b.value)};
  }
};

template <class T, class Displaces>
  requires(alignof(T) <= alignof(int))
struct nearby<extreme_reducer<T, Displaces>> : extreme_reducer<T, const Displaces&, indexed_nearby<T>> {
  index_t first;

  SLUICE_DEVICE nearby(const extreme_reducer<T, Displaces>& whole, index_t from)
      : nearby::extreme_reducer{whole.wins}, first(from) {}

  [[nodiscard]] SLUICE_DEVICE indexed<T> placed(const indexed_nearby<T>& part) const {
    return {first + part.index, part.value};
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <bool Greatest> struct arg_extreme_fn : reduction<arg_extreme_fn<Greatest>> {
  static constexpr step_traits traits = reducing(Greatest ? "argmax" : "argmin");
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 0;

  template <class V> static auto plan(V view) {
    return plan_reduction(std::move(view), extreme_reducer<element_t<V>, by_value<Greatest>>{});
  }

  SLUICE_USAGE("sl::argmin(x) or sl::argmax(x); to compare by a key, transform x first")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `argmin(x)` and `argmax(x)` give an `indexed`: the first least or greatest element by `<`, or the first NaN.
/// The index is -1 for no elements. After a filter it counts survivors. They make one pass.
inline constexpr detail::algorithm<detail::arg_extreme_fn<false>> argmin{};
inline constexpr detail::algorithm<detail::arg_extreme_fn<true>> argmax{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/folding.hpp>
#endif
