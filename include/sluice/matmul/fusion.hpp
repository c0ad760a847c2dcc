// Stores and reductions of a view over a product. These overloads run the tiled product, with the views above it
// as its epilogue, in place of the ordinary ones, which would store it first.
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

// A reduction of a whole matrix is handed the matrix flattened, perhaps under more views of each element alone.
template <class V> inline constexpr bool is_flat_product = false;
template <class V> inline constexpr bool is_flat_product<flatten_view<V>> = holds_product<V>;
template <class V> inline constexpr bool is_flat_product<gaps_view<V>> = is_flat_product<V>;
template <class V, class F> inline constexpr bool is_flat_product<transform_view<V, F>> = is_flat_product<V>;
template <class V, class F> inline constexpr bool is_flat_product<filter_view<V, F>> = is_flat_product<V>;

template <class V> V unflattened(const flatten_view<V>& view) { return view.base(); }
template <class V> auto unflattened(const gaps_view<V>& view) { return gaps_view(unflattened(view.base())); }
template <class V, class F> auto unflattened(const transform_view<V, F>& view) {
  return transform_view(unflattened(view.base()), view.function());
}
template <class V, class F> auto unflattened(const filter_view<V, F>& view) {
  return filter_view(unflattened(view.base()), view.predicate());
}

template <class V>
concept holds_flat_product = is_flat_product<V>;

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// Stores a product within a view of `view_size` elements, and has it read from there. If the view picks so few of its
/// elements that their inner products cost less, it is left as it is.
template <class Call, class Product>
buffer<std::byte> store_lazy_product(const Call& running, Product& lazy, index_t view_size) {
  using Acc = typename Product::value_type;
  constexpr index_t tiled_gain = 256;
  const index_t size = count_of(lazy.extent());
  if (view_size <= size / tiled_gain) {
    return {};
  }
  auto room = buffer<std::byte>::scratch(running, static_cast<index_t>(byte_count(running.name(), size, sizeof(Acc))));
  const span sums(reinterpret_cast<Acc*>(room.data()), static_cast<std::size_t>(size));
  multiply_into(running, lazy.left(), lazy.right(), make_recipe<void>(lazy.algebra(), absent{}, absent{}, 1),
                lazy.extent(), memory_view(sums));
  lazy.read_from(sums.data());
  return room;
}

/// As `readable`, but for the one product that is to be fused.
template <class Call, holds_product V> auto readable_beside_product(const Call& running, const V& view) {
  if constexpr (is_single<typename products_in<V>::type>) {
    return without_products<const V>{view};
  } else {
    return with_products_stored<V>(running, view, [](const V& own) { return path_to_product<V>::address(own); });
  }
}

template <class Call, sized_device_range In, class Out>
  requires holds_product<In>
void write(const Call& running, const In& given, const Out& out) {
  const auto held = readable_beside_product(running, given);
  const In& in = held.view;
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
auto with_folded_rows(const Call& running, const View& given, const Reducer& reducer, index_t row_positions, Use use) {
  const auto held = readable_beside_product(running, given);
  const View& view = held.view;
  const auto whole = path_to_product<View>::product(view);
  const auto folded = with_product(running, whole.left(), whole.right(), 1, regions{}, [&](const auto& p) {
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
