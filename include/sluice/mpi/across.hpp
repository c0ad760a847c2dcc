// An algorithm on the shards of all ranks, joined in rank order.
#pragma once

#include <sluice/mpi/histogram.hpp>
#include <sluice/mpi/per_bin.hpp>
#include <sluice/mpi/per_col.hpp>
#include <sluice/mpi/per_key.hpp>
#include <sluice/mpi/scan.hpp>
#include <sluice/mpi/sort.hpp>
#include <sluice/mpi/top_k.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// The `Groups` of detail/algorithms/lift.hpp for a range that this rank holds whole. Each step is the plain call.
struct whole_range {

  template <class A, class V, class... Args> static auto view_each(const V& view, const Args&... args) {
    return A::view(view, args...);
  }

  template <class A, class Call, class V, class Destination, class... Args>
  static auto run_each(const Call& running, const V& view, const Destination& to, const Args&... args) {
    if constexpr (lazy_view<Destination>) {
      static_assert(!A::traits.binds_a_range,
                    "sluice: within across, this step takes no destination; call it on the result");
      return A::run(running, view, to, args...);
    } else if constexpr (std::same_as<Destination, new_container>) {
      return A::run(running, view, args...);
    } else {
      return reduce_to(running, A::plan(flat(view), args...), to);
    }
  }

  template <class A, class V, class Results, class Rest>
  static auto go_on(const V& /*view*/, const Results& results, Rest rest) {
    return rest(whole_range{}, results);
  }

  template <class Call, class V, class Destination>
  static auto store(const Call& running, const V& view, const Destination& to) {
    if constexpr (lazy_view<Destination>) {
      return into_fn::run(running, view, to);
    } else if constexpr (matrix_range<V>) {
      return to_fn<deduced<device_matrix>>::run(running, view);
    } else {
      return to_vector(running, view);
    }
  }
};

/// The `Groups` of detail/algorithms/lift.hpp. There is one, which every rank has a part of.
struct all_shards : element_wise_steps {

  team& ranks;

  template <class A, class Call, class V, class Destination, class... Args>
  auto run_each(const Call& running, const V& view, const Destination& to, const Args&... args) const {
    if (ranks.size() > 1) {
      ranks.describe(describe_call<element_t<V>>(A::traits.name, args...));
    }
    if constexpr (std::same_as<A, sort_fn>) {
      return sort_across(running, ranks, view, to, args...);
    } else {
      if (ranks.size() > 1) {
        return on_many<A>(running, view, to, args...);
      }
      return whole_range::run_each<A>(running, view, to, args...);
    }
  }

  /// A scan and a sort leave shards. Every other step leaves the whole answer on every rank.
  template <class A, class V, class Results, class Rest>
  auto go_on(const V& /*view*/, const Results& results, Rest rest) const {
    if constexpr (scan_algorithm<A> || std::same_as<A, sorted_fn>) {
      return rest(*this, results);
    } else {
      return rest(whole_range{}, results);
    }
  }

  template <class Call, class V, class Destination>
  static auto store(const Call& running, const V& view, const Destination& to) {
    return whole_range::store(running, view, to);
  }

private:
  template <class A, class Call, class V, class Destination, class... Args>
  auto on_many(const Call& running, const V& view, const Destination& to, const Args&... args) const {
    if constexpr (is_reduction<A>) {
      return reduce_across(running, ranks, plan_for<A, typename stored_in<Destination>::type>(flat(view), args...), to);
    } else if constexpr (scan_algorithm<A>) {
      return scan_across<A>(running, ranks, view, to, args...);
    } else if constexpr (is_first_k<A>) {
      return first_k_across<A>(running, ranks, flat(view), to, args...);
    } else if constexpr (std::same_as<A, histogram_fn>) {
      return histogram_across(running, ranks, view, to, args...);
    } else if constexpr (std::same_as<A, per_bin_fn>) {
      return per_bin_across(running, ranks, flat(view), to, args...);
    } else if constexpr (std::same_as<A, per_key_fn>) {
      return per_key_across(running, ranks, flat(view), to, args...);
    } else if constexpr (std::same_as<A, distinct_fn>) {
      return distinct_across(running, ranks, view, to);
    } else if constexpr (std::same_as<A, per_line_fn<col_groups>>) {
      return run_lifted(running, sharded_cols{{}, ranks}, view, args..., to);
    } else {
      static_assert(
          never<A>,
          "sluice: across lifts reductions, scans, top_k, bottom_k, histogram, per_bin, per_key, distinct, sort, and "
          "per_col of a reduction, top_k or bottom_k; what needs no other rank is called on the shard itself");
    }
  }
};

struct on_shards_fn {
  static constexpr step_traits traits{.name = "across", .minds_products = true};

  template <class Call, class Step, class In, class... Out>
  static auto run(const Call& running, team& ranks, const Step& step, In& shard, Out&... out) {
    return run_lifted(running, all_shards{{}, ranks}, as_view(shard), step, destination_of(out...));
  }
};

/// `across` with its arguments. It is no `bound`, because even a call that cannot start must tell the other ranks.
template <class Policy, class Step> struct [[nodiscard]] across_step : callable_step<across_step<Policy, Step>> {
  static constexpr step_traits traits = on_shards_fn::traits;
  static constexpr bool has_policy = given_policy<Policy>;

  Policy own_policy;
  MPI_Comm comm;
  Step step;

  template <class Outer, class Input, class... Out> auto apply(Outer outer, Input&& input, Out&&... out) const {
    auto policy = one_policy(own_policy, outer);
    static_assert(!decltype(policy)::is_async, "sluice: across waits for the other ranks, so write sl::on(stream)");
    if constexpr (host_range<Input> || (host_range<Out> || ...)) {
      refuse_host_range<Step>();
    } else {
      return mpi_detail::as_team(comm, "across", [&](team& ranks) {
        return call_on_ranges<on_shards_fn>(policy, ranks, step, input, out...);
      });
    }
  }
};

/// It is no `algorithm`, which would take an `MPI_Comm` that is a pointer for an iterator.
struct across_fn {
  template <execution_policy Policy, closure Step> auto operator()(Policy policy, MPI_Comm comm, Step step) const {
    static_assert(!Step::has_policy,
                  "sluice: a lifted step takes no policy; put it outside, as in sl::across(policy, comm, sl::sum)");
    static_assert(!is_lazy<Step>, "sluice: lazy steps need no other rank; apply them to the shard itself");
    return across_step<Policy, Step>{{}, policy, comm, std::move(step)};
  }

  template <execution_policy Policy, any_range In, closure Step>
  auto operator()(Policy policy, In&& shard, MPI_Comm comm, Step step) const {
    return (*this)(policy, comm, std::move(step))(std::forward<In>(shard));
  }

  template <execution_policy Policy, any_range In, any_range Out, closure Step>
  auto operator()(Policy policy, In&& shard, Out&& out, MPI_Comm comm, Step step) const {
    return (*this)(policy, comm, std::move(step))(std::forward<In>(shard), std::forward<Out>(out));
  }

  template <class... Args>
    requires(!starts_with_policy<Args...>)
  auto operator()(Args&&... args) const {
    return (*this)(no_policy{}, std::forward<Args>(args)...);
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `shard | across(comm, closure)` runs a closure on the shards of all ranks, joined in rank order. A shard may have
/// any length. Every rank of `comm` must make the same call. If it throws on one it throws on all.
///
/// Reductions, `top_k`, `bottom_k`, `per_col` of those, `histogram`, `per_bin`, `per_key` and `distinct` give the whole
/// answer on every rank, with indices into the whole. A scan gives each rank the part for its shard. `sort` is stable
/// and keeps each shard's length, or for a view that cannot be written, gives new vectors of even lengths.
/// `across(comm, closure)(shard, out)` writes to `out`. On one rank it is the plain call. docs/mpi.md gives the traffic
/// on more.
inline constexpr detail::across_fn across{};

} // namespace SLUICE_NAMESPACE
