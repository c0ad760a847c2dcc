// Stores and reductions of a view over a product. These overloads run the tiled product, with the views above it
// as its epilogue, in place of the ordinary ones, which would read it element by element.
#pragma once

#include <sluice/detail/algorithms/reduction.hpp>
#include <sluice/matmul/multiply.hpp>
#include <sluice/matmul/product_view.hpp>

namespace SLUICE_NAMESPACE::detail {

/// The result of each row, from the states of its runs.
template <class Reducer> class rows_from_runs : public view_base<rows_from_runs<Reducer>, index_t> {
  using state = typename Reducer::state;

public:
  using value_type = typename Reducer::result;
  using reference = value_type;
  static constexpr view_traits traits{.pack_size = 1, .blocked = blocks_kernels<value_type>};

  rows_from_runs(Reducer reducer, const folded_runs<state>& folded, index_t rows)
      : rows_from_runs::view_base(rows), reducer_(std::move(reducer)), states_(folded.states.data()),
        runs_(folded.runs) {}

  template <class Visit> void touches(Visit&& /*visit*/) const {}

  template <int N> [[nodiscard]] SLUICE_DEVICE pack<index_t, N> fetch(index_t row, int /*count*/) const {
    return positions_from<N>(row);
  }

  [[nodiscard]] SLUICE_DEVICE value_type evaluate(index_t row) const {
    state total = states_[row];
    for (index_t run = 1; run < runs_; ++run) {
      replace(total, reducer_(total, states_[(run * this->extent()) + row]));
    }
    return reducer_.finish(total, 0);
  }

private:
  Reducer reducer_;
  const state* states_;
  index_t runs_;
};

// A reduction of a whole matrix is handed the matrix flattened.
template <holds_product V> V unflattened(const flatten_view<V>& view) { return view.base(); }
template <holds_product V> gaps_view<V> unflattened(const gaps_view<flatten_view<V>>& view) {
  return gaps_view<V>(view.base().base());
}

template <class V>
concept holds_flat_product = requires(const V& view) { unflattened(view); };

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Call, sized_device_range In, class Out>
  requires holds_product<In>
void write(const Call& running, const In& in, const Out& out) {
  const auto whole = path_to_product<In>::product(in);
  const auto multiply_by = [&](const auto& recipe) {
    multiply_into(running, whole.left(), whole.right(), recipe, in.extent(), out);
  };
  if constexpr (std::same_as<const In, decltype(whole)>) {
    multiply_by(make_recipe<typename Out::value_type>(whole.algebra(), absent{}, absent{}, 1));
  } else {
    multiply_by(make_recipe<void>(whole.algebra(), absent{}, element_given_sum<In>{in}, 1));
  }
}

template <class P, class Algebra, class Fold>
folded_runs<typename Fold::state> run_matmul_fold(by_nothing /*by*/, const P& /*p*/, const Algebra& /*algebra*/,
                                                  const Fold& /*fold*/) {
  return {};
}

/// Returns `use(results)`, with a view of the result of each row. The view is not empty.
template <class Call, holds_product View, class Reducer, class Use>
auto with_folded_rows(const Call& running, const View& view, const Reducer& reducer, index_t row_positions, Use use) {
  const auto whole = path_to_product<View>::product(view);
  const auto folded = with_product(running, whole.left(), whole.right(), 1, region{}, [&](const auto& p) {
    return run_matmul_fold(back_end<reduction_plan<View, Reducer>::blocked>(running), p, whole.algebra(),
                           row_fold<element_given_sum<View>, Reducer>{{view}, reducer, row_positions});
  });
  return use(rows_from_runs<Reducer>(reducer, folded, view.extent().rows));
}

template <class Call, holds_product View, class Reducer, class Out>
void reduce_rows(const Call& running, const reduction_plan<View, Reducer>& plan, const Out& out) {
  const auto fill = [&](const auto& results) { write(running, results, out); };
  if (count_of(plan.view.extent()) == 0) {
    fill(everywhere(plan.reducer.empty(), plan.view.extent().rows));
  } else {
    with_folded_rows(running, plan.view, plan.reducer, 0, fill);
  }
}

template <class Call, holds_flat_product View, class Reducer, class Destination = new_container>
  requires(!is_finishing<Destination>)
auto reduce_to(const Call& running, const reduction_plan<View, Reducer>& plan, const Destination& to = {}) {
  const auto reduce_states = [&]<class Rows>(const Rows& rows) {
    return reduce_to(running, reduction_plan<Rows, resumed<Reducer>>{rows, {plan.reducer}}, to);
  };
  const auto matrix = unflattened(plan.view);
  const unfinished<Reducer> to_states{plan.reducer};
  if (plan.view.extent() == 0) {
    return reduce_states(rows_from_runs<unfinished<Reducer>>(to_states, {}, 0));
  }
  return with_folded_rows(running, matrix, to_states, matrix.extent().cols, reduce_states);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
