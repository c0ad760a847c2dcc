// A reduction of all the shards: each rank makes one state, and every rank folds those in rank order.
#pragma once

#include <sluice/algorithms/reduce.hpp>
#include <sluice/detail/algorithms/output.hpp>
#include <sluice/mpi/device.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Gives the state of a shard whose first element is at `offset` in the whole.
template <class Reducer> struct of_shard : unfinished<Reducer> {
  using state = typename Reducer::state;

  index_t offset;

  template <class T> [[nodiscard]] SLUICE_DEVICE state lift(const T& element, index_t position) const {
    return Reducer::lift(element, offset + position);
  }
  [[nodiscard]] SLUICE_FN static state empty() { return zero_value<state>(); } // An empty shard has no state.
};

template <class View, class Reducer> auto plan_for_shard(const reduction_plan<View, Reducer>& plan, index_t offset) {
  return plan_reduction(plan.view, of_shard<Reducer>{{plan.reducer}, offset});
}

/// States are folded on the device, because a user's operator may be for that alone.
template <class Reducer> auto plan_for_states(const buffer<typename Reducer::state>& states, const Reducer& reducer) {
  return plan_reduction(memory_view(states.view()), resumed<Reducer>{reducer});
}

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// The states of the ranks below `limit`, less those with an empty shard: an operator need have no identity.
template <class Call, class Plan>
auto gather_states(const Call& running, team& ranks, const Plan& plan, index_t offset, int limit) {
  using state = typename Plan::reducer_type::state;
  const state mine = reduce_to(running, plan_for_shard(plan, offset));
  const auto all = ranks.gather(plan.view.extent() > 0 ? &mine : nullptr, sizeof(state), limit);
  return uploaded<state>(running, all.data(), all.size() / sizeof(state));
}

template <class Call, class Plan, class Destination>
auto reduce_across(const Call& running, team& ranks, const Plan& plan, const Destination& to) {
  const index_t offset = ranks.offsets(plan.view.extent())[ranks.rank()];
  const auto states = gather_states(running, ranks, plan, offset, ranks.size());
  return then_settle(running, [&] { return reduce_to(running, plan_for_states(states, plan.reducer), to); });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
