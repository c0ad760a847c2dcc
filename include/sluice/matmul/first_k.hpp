// The first k of each row of a view over a product, which is never stored whole.
//
// The k-th of a sample of a row is a bar that all of its first k reach. So the kernels multiply ever denser samples of
// the columns, keep what passes the bar, and select the next bar from that. About 16 k elements pass in each round.
#pragma once

#include <sluice/algorithms/arg_extreme.hpp>
#include <sluice/detail/algorithms/keep_many.hpp>
#include <sluice/detail/views/present.hpp>
#include <sluice/matmul/candidates.hpp>
#include <sluice/matmul/fusion.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/matmul/kernels/collect.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

inline constexpr index_t first_k_scratch_bytes = index_t{96} << 20U;

/// Calls `use(first_row, product)` for bands of rows, in which each row takes `row_bytes` of the scratch.
template <class A, class B, class Use> void in_bands(product<A, B> whole, index_t row_bytes, Use use) {
  const index_t fit = std::max<index_t>(1, first_k_scratch_bytes / row_bytes);
  const index_t even = ceil_div(whole.a.lines, ceil_div(whole.a.lines, fit));
  const index_t rows = even >= whole.a.lines || fit < 256 ? even : round_up(even, 256); // Whole tiles.
  for (index_t first = 0; first < whole.a.lines; first += rows) {
    product<A, B> band = whole;
    band.a.data = whole.a.address(0, first, 0);
    band.a.lines = std::min(rows, whole.a.lines - first);
    use(first, band);
  }
}

/// A band of a view, from its product's stored sums.
template <class View, class Acc> struct band_from_sums {
  using value_type = element_t<View>;

  element_given_sum<View> element;
  pitched_view<const Acc> sums;
  index_t first_row;

  SLUICE_DEVICE value_type operator()(cell at) const {
    return element(first_row + at.row, at.col, sums(at.row, at.col));
  }
};

/// Stores the product a band at a time, and calls `keep(view, rows, lists)` for each.
template <class Call, class In, class A, class B, class Algebra, class Keep>
void keep_from_bands(const Call& running, const In& in, const product<A, B>& whole, const Algebra& algebra,
                     const best_lists<element_t<In>>& lists, Keep keep) {
  using Acc = typename Algebra::value_type;
  in_bands(whole, whole.b.lines * index_t{sizeof(Acc)}, [&](index_t first_row, const product<A, B>& band) {
    const auto room = buffer<Acc>::scratch(running, band.size());
    const pitched_view<Acc> sums = in_shape(room.view(), band.extent());
    store_product(running, band, algebra, product_output<Acc, absent, absent>{{}, sums});
    const auto over = [&]<class View>(const View& view) {
      return generate_view<band_from_sums<View, Acc>, shape, 1>({{view}, sums, first_row}, band.extent());
    };
    if constexpr (In::traits.filtered) {
      keep(present_view(over(gaps_view<In>(in))), matrix_rows{band.extent()}, lists.from(first_row));
    } else {
      keep(over(in), matrix_rows{band.extent()}, lists.from(first_row));
    }
  });
}

#if SLUICE_HAS_KERNELS

/// From a sample of an operand's lines to the whole, as it lies in memory.
template <bool AlongDepth> struct sampled_lines : position_map {
  static constexpr run runs = AlongDepth ? run::adjacent : run::scattered;
  sample_round round;

  SLUICE_DEVICE cell operator()(cell at) const {
    return AlongDepth ? cell{round.col(static_cast<std::uint32_t>(at.row)), at.col}
                      : cell{at.row, round.col(static_cast<std::uint32_t>(at.col))};
  }
};

template <class Call, class B>
held_operand<B> sample_of(const Call& running, const operand<B>& all, sample_round round) {
  held_operand<B> sample{all, {}};
  if (round.bits > 0) {
    sample.lines = round.cols();
    const shape extent = sample.stored();
    const index_t stride = round_up(extent.cols, pack_size_of<B>);
    sample.storage = buffer<B>::scratch(running, extent.rows * stride);
    sample.data = sample.storage.data();
    sample.pitch = stride * index_t{sizeof(B)};
    const auto rows_of = [](auto* data, const operand<B>& side) {
      return memory_view(pitched_view(data, static_cast<std::size_t>(side.stored().rows),
                                      static_cast<std::size_t>(side.stored().cols),
                                      pitch{static_cast<std::size_t>(side.pitch)}));
    };
    const auto copy = [&](auto map) {
      write(running, remap_view(rows_of(all.data, all), map, extent), rows_of(sample.storage.data(), sample));
    };
    all.along_depth() ? copy(sampled_lines<true>{{}, round}) : copy(sampled_lines<false>{{}, round});
  }
  return sample;
}

struct entry_of_candidate {
  template <class T> SLUICE_DEVICE indexed<T> operator()(const indexed<candidate<T>>& found) const {
    return {found.value.index, found.value.key};
  }
};

/// A row has room for twice the candidates that are likely, and 512 more. It takes scores that were made to defeat the
/// samples to overflow that. Such a row is done again by one thread, from inner products.
template <class In, class Less> struct redo_overflowed {
  using T = element_t<In>;

  In in;
  Less less;
  best_lists<T> lists;
  const unsigned* added; ///< As `[round][row]`.
  shape rounds_by_rows;
  index_t room;
  index_t first_row;

  SLUICE_DEVICE void operator()(index_t row, index_t /*same*/) const {
    bool overflowed = false;
    for (index_t round = 0; round < rounds_by_rows.rows; ++round) {
      overflowed = overflowed || lists.k + added[(round * rounds_by_rows.cols) + row] > room;
    }
    if (overflowed) {
      best_heap<T, Less> best(lists[row].entries, lists.k, less);
      for (index_t col = 0; col < in.extent().cols; ++col) {
        best.offer(col, read(in, cell{first_row + row, col}));
      }
      best.finish();
    }
  }
};

template <class Call, class In, class A, class B, class Algebra, class Order>
void keep_in_rounds(const Call& running, const In& in, const product<A, B>& whole, const Algebra& algebra,
                    const Order& order, const best_lists<element_t<In>>& all_lists) {
  using T = element_t<In>;
  using Sink = collect_sink<T, element_given_sum<In>, Order>;
  constexpr int step_bits = sample_round::step_bits;
  const index_t k = all_lists.k;
  const index_t likely_room = k + (((2 * k) + 32) << step_bits);
  sample_round first{static_cast<std::uint32_t>(whole.b.lines), 0, 0};
  while (first.cols() > std::max(likely_room, std::min<index_t>(4096, (index_t{1} << 22U) / whole.a.lines))) {
    first.bits = first.first_bits += step_bits;
  }
  const index_t room = round_up(first.bits > 0 ? std::max(likely_room, first.cols()) : first.cols(), 2);
  const index_t rounds = 1 + (first.bits / step_bits);

  in_bands(whole, (room + (2 * k)) * index_t{sizeof(candidate<T>)}, [&](index_t first_row, const product<A, B>& band) {
    const index_t rows = band.a.lines;
    const auto candidates = buffer<candidate<T>>::scratch(running, rows * room);
    const auto added = buffer<unsigned>::scratch(running, rounds * rows);
    running.set_bytes(added.data(), 0, added.size() * sizeof(unsigned));
    const list_room<candidate<T>> best(running, rows, k, false);
    const auto best_view = view_of_lists(best.lists(), rows);
    const memory_view all(candidates.view());

    for (candidate_rows<T> kept{candidates.data(), added.data(), rows, room, k, first}; kept.round.bits >= 0;
         kept.round.bits -= step_bits, kept.added += rows) {
      if (!kept.round.is_first()) {
        write(running, transform_view(best_view, value_of_entry{}), slice_rows(reshape(all, {rows, room}), 0, k));
      }
      const held_operand<B> sample = sample_of(running, band.b, kept.round);
      const product<A, B> sampled{band.a, sample, 1};
      run_best_kernel<tile_choice::two>(running, sampled, algebra,
                                        collecting<Sink>{{{in}, order, kept, first_row, sampled.extent()}});
      run_select(by_kernels{running}, all, by_value_then_col<Order>{order},
                 even_pieces<candidate<T>, candidate_rows<T>>{kept, divider(1), room, best.lists()}, k);
    }

    const best_lists<T> lists = all_lists.from(first_row);
    write(running, transform_view(best_view, entry_of_candidate{}), view_of_lists(lists, rows));
    if (rounds > 1) {
      const redo_overflowed<In, Order> redo{in, order, lists, added.data(), {rounds, rows}, room, first_row};
      write(running, views::iota(rows), sink_view<index_t, redo_overflowed<In, Order>, 1>(redo, rows));
    }
  });
}

#endif

/// The reducer that finds the first. That of `argmin` is quicker, but would pick a NaN.
template <class T, class Order> auto first_by(const Order& order) {
  if constexpr (ordered_as_numbers<T, Order> && (!has_nan<T> || std::same_as<Order, reversed_order>)) {
    return extreme_reducer<T, by_value<std::same_as<Order, reversed_order>>>{};
  } else {
    return extreme_reducer<T, by_comparison<false, Order>>{{order}};
  }
}

template <class Call, holds_product In, class Order>
void keep_first(const Call& running, const In& given, const Order& order, const matrix_rows& /*rows*/,
                const best_lists<element_t<In>>& lists) {
  if constexpr (!In::traits.filtered) {
    if (lists.k == 1) {
      reduce_rows(running, plan_reduction(given, first_by<element_t<In>>(order)),
                  memory_view(view_of_lists(lists, given.extent().rows).memory().col(0)));
      return;
    }
  }
  const auto in = readable_beside_product(running, given);
  const auto lazy = path_to_product<In>::product(in.view);
  with_product(running, lazy.left(), lazy.right(), 1, regions{}, [&](const auto& whole) {
    if (lists.k > most_kept || whole.b.lines > sample_round::most_cols) {
      keep_from_bands(running, in.view, whole, lazy.algebra(), lists,
                      [&](const auto& band, const auto&... where) { keep_many(running, band, order, where...); });
    } else if constexpr (uses_kernels<Call, In::traits.blocked> && !In::traits.filtered &&
                         sizeof(element_t<In>) <= 16) {
      keep_in_rounds(running, in.view, whole, lazy.algebra(), order, lists);
    } else {
      keep_from_bands(running, in.view, whole, lazy.algebra(), lists,
                      [&](const auto& band, const auto&... where) { keep_few(running, band, order, where...); });
    }
  });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
