// All elements folded into one value.
#ifndef SLUICE_ALGORITHMS_REDUCE_HPP
#define SLUICE_ALGORITHMS_REDUCE_HPP

#include <sluice/detail/accumulator.hpp>
#include <sluice/detail/algorithms/reduction.hpp>
#include <sluice/detail/views/bit_words.hpp>

namespace SLUICE_NAMESPACE::detail {

inline namespace mark_your_function_SLUICE_FN {

/// In a sum a gap can count as zero, which saves a flag in every state.
template <class Sum> struct zero_for_gaps : Sum {
  using state = typename Sum::state;

  template <class T> [[nodiscard]] SLUICE_DEVICE state lift(const optional<T>& element, index_t /*position*/) const {
    // Negative zero is the float that changes no sum.
    return element ? convert<state>(*element) : static_cast<state>(-0.0F);
  }
};

/// Folds elements, converted to `Acc`, with `Op`, and puts `init` before them all.
/// Without `UsesInit`, `init` is only the result of no elements.
template <class Acc, class Op, bool UsesInit = true> struct fold_reducer {
  using state = Acc;
  using result = Acc;
  static constexpr bool commutative = commutes<Op, Acc>;
  static constexpr bool only_adds = plain_addition<Op, Acc>;

  Acc init;
  mutable Op op;

  [[nodiscard]] SLUICE_FN static Acc identity()
    requires only_adds
  {
    return 0;
  }

  template <class T> [[nodiscard]] SLUICE_DEVICE Acc lift(const T& element, index_t /*position*/) const {
    return convert<Acc>(element);
  }
  SLUICE_DEVICE Acc operator()(const Acc& a, const Acc& b) const { return static_cast<Acc>(op(a, b)); }
  [[nodiscard]] SLUICE_DEVICE Acc merge(const Acc& a, const Acc& b) const { return (*this)(a, b); }
  [[nodiscard]] SLUICE_DEVICE Acc finish(const Acc& total, index_t /*origin*/) const {
    return UsesInit ? (*this)(init, total) : total;
  }
  [[nodiscard]] SLUICE_FN Acc empty() const { return init; }

  [[nodiscard]] auto over_gaps() const {
    if constexpr (plain_addition<Op, Acc> && UsesInit) {
      return zero_for_gaps<fold_reducer>{*this};
    } else {
      return skipping_gaps<fold_reducer>{*this};
    }
  }
};

} // namespace mark_your_function_SLUICE_FN

template <class Stored, class Acc, widening_operator Op, bool UsesInit>
auto widened_for(std::type_identity<Stored> /*stored*/, const fold_reducer<Acc, Op, UsesInit>& fold) {
  using Wide = wide_enough_t<Acc, Stored>;
  return fold_reducer<Wide, Op, UsesInit>{static_cast<Wide>(fold.init), fold.op};
}
template <class Stored, class Sum> auto widened_for(std::type_identity<Stored> stored, const zero_for_gaps<Sum>& sum) {
  return widened_for(stored, static_cast<const Sum&>(sum)).over_gaps();
}

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Call> auto count_set_bits(const Call& running, const_bit_span bits) {
  const transform_view ones(within_mask(bits.words(), bits.size()), count_ones{});
  return reduce_to(running, plan_reduction(ones, fold_reducer<std::int64_t, addition>{}));
}

struct sum_fn : reduction<sum_fn> {
  static constexpr step_traits traits = reducing("sum");
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 0;

  template <class V> static auto plan(V view) {
    return plan_reduction(std::move(view), fold_reducer<sum_t<element_t<V>>, addition>{});
  }

  using reduction::run;
  template <class Call, whole_mask R> static auto run(const Call& running, R& mask) {
    return count_set_bits(running, as_view(mask).memory());
  }

  SLUICE_USAGE("sl::sum(x) or x | sl::sum; for an init or an operator, use sl::reduce")
};

struct reduce_fn : reduction<reduce_fn> {
  static constexpr step_traits traits = reducing("reduce");
  template <class Init = int, class Op = addition, class... Surplus>
  static constexpr bool takes = function_object<Op> && sizeof...(Surplus) == 0;
  template <class... Args> static constexpr bool binds = takes<Args...>;

  template <class V> static auto plan(V view) { return sum_fn::plan(std::move(view)); }

  template <class V, class Init, function_object Op = addition>
    requires(!operator_on<Init, element_t<V>>) &&
            std::invocable<Op&, const decltype(plain(std::declval<Init>()))&, const element_t<V>&>
  static auto plan(V view, const Init& init, const Op& op = {}) {
    using Acc = result_t<Op, decltype(plain(init)), element_t<V>>;
    static_assert(operator_on<Op, Acc> && std::is_constructible_v<Acc, const element_t<V>&>,
                  "sluice: a reduction's operator must combine two accumulators, and elements must convert to one; "
                  "transform them first, as in x | sl::transform(f) | sl::reduce(init, op)");
    warn_if_narrowing<Op, Acc>();
    return plan_reduction(std::move(view), fold_reducer<Acc, Op>{static_cast<Acc>(plain(init)), op});
  }

  template <class V, operator_on<element_t<V>> Op> static auto plan(V view, const Op& op) {
    using Acc = result_t<Op, element_t<V>, element_t<V>>;
    warn_if_narrowing<Op, Acc>();
    return plan_reduction(std::move(view), fold_reducer<Acc, Op, false>{zero_value<Acc>(), op});
  }

  SLUICE_USAGE("sl::reduce(x, init, op), with an op that takes init and an element")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `reduce(x, init, op)` folds `init` and then the elements, in order, with an associative `op` (by default +).
/// The accumulator has the type of `op(init, element)`. It makes one pass, and gives the same bits every time.
/// `reduce(x, op)` has no init, and gives a value-initialised result for no elements. `reduce(x)` is `sum(x)`.
inline constexpr detail::algorithm<detail::reduce_fn> reduce{};

/// `sum(x)` adds the elements: signed integers and bool as `int64_t`, unsigned ones as `uint64_t`, half and
/// bfloat16 as `float`, and anything else as it is. A bit mask is counted by popcount.
inline constexpr detail::algorithm<detail::sum_fn> sum{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/folding.hpp>
#endif
