// A reduction or the first k of each column of a matrix whose rows are the shards.
#pragma once

#include <sluice/algorithms/per_row.hpp>
#include <sluice/mpi/describe.hpp>
#include <sluice/mpi/join.hpp>
#include <sluice/mpi/reduce.hpp>
#include <sluice/mpi/top_k.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class Reducer> struct finished_states {
  using value_type = typename Reducer::result;

  Reducer reducer;
  span<const typename Reducer::state> states; ///< None, if there are no rows.

  SLUICE_DEVICE value_type operator()(index_t col) const {
    return states.empty() ? reducer.empty() : reducer.finish(states[col], 0);
  }
};

/// What may come before the last step of a pipeline. Any other view would see one shard where it means the whole.
struct element_wise_steps {
  template <class A, class V, class... Args> static auto view_each(const V& view, const Args&... args) {
    static_assert(ignores_groups<A>, "sluice: within across, only transform, filter, elements and tee can be lifted; "
                                     "apply other views to the shard first");
    return A::view(view, args...);
  }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// The `Groups` of detail/algorithms/lift.hpp, for `across(comm, per_col(closure))`.
struct sharded_cols : element_wise_steps {
  team& ranks;

  template <class A, class Call, class V, class Destination, class... Args>
  auto run_each(const Call& running, const V& view, const Destination& to, const Args&... args) const {
    static_assert(
        (is_reduction<A> || is_first_k<A>) && grid_view<V>,
        "sluice: within across, per_col takes a matrix and one reduction, top_k or bottom_k, perhaps after lazy steps");
    ranks.describe(describe_call<element_t<V>>(A::traits.name, args...) + " in " + std::to_string(view.extent().cols) +
                   " columns");
    if constexpr (is_first_k<A>) {
      return first_k_of_cols_across<A>(running, ranks, view, to, args...);
    } else {
      return reduce_each<A>(running, view, to, args...);
    }
  }

  /// Every rank has the whole of the lists.
  template <class A, class V, class Results, class Rest>
  static auto go_on(const V& /*view*/, const Results& results, Rest rest) {
    return rest(col_groups{}, results);
  }

  template <class A, class Call, class V, class Destination, class... Args>
  auto reduce_each(const Call& running, const V& view, const Destination& to, const Args&... args) const {
    const auto plan = plan_for<A, typename stored_in<Destination>::type>(transposed(view), args...);
    using Reducer = typename decltype(plan)::reducer_type;
    using state = typename Reducer::state;
    const index_t cols = view.extent().cols;

    const auto offsets = ranks.offsets(view.extent().rows);
    const auto length = [&](index_t rows) { return rows > 0 ? cols : 0; };
    auto mine = buffer<state>::scratch(running, length(view.extent().rows));
    if (mine.size() > 0) {
      reduce_rows(running, plan_for_shard(plan, offsets[ranks.rank()]), memory_view(mine.view()));
    }
    const auto join = [&](span<state> a, span<state> b) { return joined_pairs<state, Reducer>{plan.reducer, a, b}; };
    const auto states = join_lists(running, ranks, offsets, std::move(mine), length, join);
    const generate_view results(finished_states<Reducer>{plan.reducer, states.view()}, cols);
    return with_output<typename Reducer::result>(running, results, to, cols,
                                                 [&](const auto& out) { write(running, results, out); });
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
