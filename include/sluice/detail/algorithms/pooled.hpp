// A fanout whose branches share what they have in common, so that its state is smaller.
#pragma once

#include <sluice/algorithms/count.hpp>
#include <sluice/algorithms/mean.hpp>
#include <sluice/detail/side_by_side.hpp>
#include <sluice/detail/views/steps.hpp>
#include <sluice/views/elements.hpp>

#include <tuple>

namespace SLUICE_NAMESPACE::detail {

// A branch is made of parts, which are reducers. Two parts of the same type always have the same state.

/// Whether steps only pick members, so that their type tells all that they do.
template <class Steps> inline constexpr bool only_picks = false;
template <class T> inline constexpr bool only_picks<given_view<T>> = true;
template <class Base, std::size_t Member>
inline constexpr bool only_picks<transform_view<Base, get_member<Member>>> = only_picks<Base>;

/// A part that only branch `Number` has.
template <std::size_t Number, class Reducer> struct own_part : Reducer {};

template <std::size_t Number, class Steps, class Sum> auto sum_part(const Steps& steps) {
  const after_steps<Steps, fold_reducer<Sum, addition>> sum{{}, steps};
  if constexpr (only_picks<Steps>) {
    return sum;
  } else {
    return own_part<Number, std::remove_const_t<decltype(sum)>>{sum};
  }
}

struct count_part : fold_reducer<std::size_t, addition> {
  [[nodiscard]] SLUICE_DEVICE static std::size_t lift(const auto& /*element*/, index_t /*position*/) { return 1; }
};

/// The states of these, in braces, are the branch's.
template <std::size_t Number, class Branch> auto parts_of_branch(const Branch& branch) {
  return std::tuple(own_part<Number, Branch>{branch});
}
template <std::size_t Number, class Steps, class Sum, bool UsesInit>
  requires(only_picks<Steps> && std::is_arithmetic_v<Sum>)
auto parts_of_branch(const after_steps<Steps, fold_reducer<Sum, addition, UsesInit>>& sum) {
  return std::tuple(sum_part<Number, Steps, Sum>(sum.steps));
}
template <std::size_t Number, class Steps, class T>
auto parts_of_branch(const after_steps<Steps, mean_reducer<T>>& mean) {
  return std::tuple(sum_part<Number, Steps, typename mean_reducer<T>::sum_type>(mean.steps), count_part{});
}
template <std::size_t Number, class Base>
  requires only_picks<Base>
auto parts_of_branch(
    const after_steps<transform_view<Base, truth_of<every_element>>, fold_reducer<std::size_t, addition>>& /*count*/) {
  return std::tuple(count_part{});
}

/// Reduces by the `Pool`, and gives the results of the `Fanout`.
template <class Fanout, class Pool> struct pooled;

template <std::size_t... Each, class... Branches, class Numbers, class... Parts>
struct pooled<side_by_side<std::index_sequence<Each...>, Branches...>, side_by_side<Numbers, Parts...>>
    : side_by_side<Numbers, Parts...> {
  using state = typename side_by_side<Numbers, Parts...>::state;
  using result = cuda::std::tuple<typename Branches::result...>;

  side_by_side<std::index_sequence<Each...>, Branches...> fanout;

  [[nodiscard]] SLUICE_DEVICE result finish(const state& total, index_t origin) const {
    return fanout.finish({{made_of<Branches>(total, static_cast<parts_t<Each, Branches>*>(nullptr))}...}, origin);
  }
  [[nodiscard]] SLUICE_FN result empty() const { return fanout.empty(); }

private:
  template <std::size_t Number, class Branch> using parts_t = decltype(parts_of_branch<Number>(std::declval<Branch>()));

  template <class Part> static consteval std::size_t place_of() {
    const std::array is_it{std::same_as<Part, Parts>...};
    return std::ranges::find(is_it, true) - is_it.begin();
  }

  template <class Branch, class... Own>
  SLUICE_DEVICE static typename Branch::state made_of(const state& total, std::tuple<Own...>* /*parts*/) {
    if constexpr (sizeof...(Own) == 1) {
      return nth<place_of<Own...>()>(total);
    } else {
      return {nth<place_of<Own>()>(total)...};
    }
  }
};

/// `kept`, and those of the other parts that it lacks, as one reducer.
template <class... Kept> auto pool_from(const std::tuple<Kept...>& kept) {
  return std::apply([](const auto&... parts) { return all_at_once(parts...); }, kept);
}
template <class... Kept, class Part, class... Others>
auto pool_from(const std::tuple<Kept...>& kept, const Part& part, const Others&... others) {
  if constexpr (one_of<Part, Kept...>) {
    return pool_from(kept, others...);
  } else {
    return pool_from(std::tuple_cat(kept, std::tuple<Part>(part)), others...);
  }
}

/// A reducer with the same results, and a state that is no larger.
template <class Reducer> Reducer with_shared_parts(const Reducer& reducer) { return reducer; }

template <class Steps, std::size_t... Each, class... Branches>
auto with_shared_parts(const after_steps<Steps, side_by_side<std::index_sequence<Each...>, Branches...>>& fanout) {
  const auto pool = std::apply([](const auto&... parts) { return pool_from(std::tuple(), parts...); },
                               std::tuple_cat(parts_of_branch<Each>(nth<Each>(fanout.parts))...));
  using Fanout = side_by_side<std::index_sequence<Each...>, Branches...>;
  return after_steps<Steps, pooled<Fanout, std::remove_const_t<decltype(pool)>>>{{pool, fanout}, fanout.steps};
}

} // namespace SLUICE_NAMESPACE::detail
