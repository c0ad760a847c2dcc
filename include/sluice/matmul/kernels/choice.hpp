// Picks the tile for a product, and prepares its operands.
//
// A `Pipeline` provides `tiling_of<Arithmetic>(call)`, `copies_pieces`, and
// `launch(call, product, arithmetic, cuts, sink, findings)`.
#pragma once

#include <sluice/matmul/kernels/float_arithmetic.hpp>
#include <sluice/matmul/kernels/plan.hpp>
#include <sluice/matmul/kernels/repack.hpp>
#include <sluice/matmul/kernels/split.hpp>
#include <sluice/matmul/kernels/warp_arithmetic.hpp>

#include <array>

namespace SLUICE_LAUNCH_NAMESPACE {

/// The tiles to choose from. The first holds as many sums as the registers do, which makes the most of each byte
/// loaded. The others occupy more multiprocessors on a small product, or waste less on a thin one.
template <class... Arithmetics> struct tiles {};

template <tile_choice Choice, class First, class Second, class... Rest>
auto compiled(tiles<First, Second, Rest...> /*all*/) {
  constexpr bool takes_all = Choice == tile_choice::all || (Rest::hands_over || ...);
  return std::conditional_t<takes_all, tiles<First, Second, Rest...>, tiles<First, Second>>{};
}

using double_tiles = tiles<warp_arithmetic<double, 128>, warp_arithmetic<double, 32>>;
using float_tiles =
    tiles<float_arithmetic<128, 256, layout::across_lines>, float_arithmetic<128, 64, layout::along_depth>,
          float_arithmetic<128, 32, layout::along_depth>, float_arithmetic<256, 4, layout::along_depth>,
          float_arithmetic<16, 256, layout::along_depth>>;

template <class T, class TensorTiles>
using tiles_for = std::conditional_t<std::same_as<T, float>, float_tiles,
                                     std::conditional_t<std::same_as<T, double>, double_tiles, TensorTiles>>;

/// In a shorter sum, plain floats gather less error than two halves start with. On a thinner or smaller product,
/// splitting the operands takes longer than it saves.
inline bool split_pays(const product<float>& p) {
  return p.depth() >= 256 && std::min(p.extent().rows, p.extent().cols) >= 512 &&
         p.size() >= (index_t{1} << 31U) / p.depth();
}

template <class T> index_t clocks_to_copy(const operand<T>& from, index_t batches) {
  return extra_pass_clocks(from.matrices(batches) * count_of(from.stored()) * index_t{sizeof(T)});
}

struct tile_plan : product_plan {
  operand_form a;
  operand_form b;
};

/// The plan for one arithmetic, with the time to turn the operands that it cannot read as they are.
template <class Pipeline, class Arithmetic, class Consumer, class T>
tile_plan plan_for_tile(const call& running, const product<T>& p) {
  const auto as_it_is = [](const operand<T>& from, layout wanted) {
    return wanted == layout::either || wanted == from.order;
  };
  const auto loading = [&](const operand<T>& from, layout wanted, index_t lines) {
    const bool is_odd = as_it_is(from, wanted) && from.pitch % sector_bytes == sector_bytes / 2;
    return lines * (is_odd ? plan_tuning::clocks_per_100_odd_lines : plan_tuning::clocks_per_100_lines) / 100;
  };
  const tiling tile = Pipeline::template tiling_of<Arithmetic>(running);
  const index_t loads = loading(p.a, Arithmetic::a_layout, tile.rows) + loading(p.b, Arithmetic::b_layout, tile.cols);
  const product_plan plan = Consumer::plan(p, {tile, Arithmetic::step_clocks, Arithmetic::narrowest,
                                               Arithmetic::cluster > 1 ? loads : 0, Arithmetic::hands_over});

  const auto turning = [&](const operand<T>& from, layout wanted) {
    return as_it_is(from, wanted) ? 0 : clocks_to_copy(from, p.batches);
  };
  const auto form_of = [&](const operand<T>& from, layout wanted, index_t lines) {
    const index_t loss = plan.clocks * plan_tuning::odd_lines_percent / 100 * lines / (tile.rows + tile.cols);
    const bool realigns = Arithmetic::minds_sectors && from.along_depth() && loss > clocks_to_copy(from, p.batches);
    return operand_form{wanted, realigns, Pipeline::copies_pieces};
  };
  return {{plan.cut, plan.clocks + turning(p.a, Arithmetic::a_layout) + turning(p.b, Arithmetic::b_layout)},
          form_of(p.a, Arithmetic::a_layout, tile.rows),
          form_of(p.b, Arithmetic::b_layout, tile.cols)};
}

struct no_rival {
  template <class Sink> void operator()(cuts /*cut*/, const Sink& /*sink*/) const {}
};

/// Runs the product on whichever tile should be fastest. With `findings`, it does nothing if they allow a split, and
/// `launch_rival(cuts, sink)` launches the kernel that then does the work.
template <class Pipeline, class... Arithmetics, class T, class Consumer, class Rival = no_rival>
void run_fastest(tiles<Arithmetics...> /*choices*/, const call& running, const product<T>& p, const Consumer& consumer,
                 const unsigned* findings = nullptr, Rival launch_rival = {}) {
  const std::array plans{plan_for_tile<Pipeline, Arithmetics, Consumer>(running, p)...};
  const auto best = std::ranges::min_element(plans, {}, &product_plan::clocks) - plans.begin();
  const auto a = repacked(running, p.a, p.batches, plans.at(best).a, findings);
  const auto b = repacked(running, p.b, p.batches, plans.at(best).b, findings);
  const product<T> ready{a, b, p.batches};
  const cuts cut = plans.at(best).cut;
  consumer.run(running, p, cut, [&](const auto& sink) {
    launch_rival(cut, sink);
    index_t candidate = 0;
    ((candidate++ == best ? Pipeline::launch(running, ready, Arithmetics{}, cut, sink, findings) : void()), ...);
  });
}

/// Whether the floats can be split is found on the device. So that the host need not wait, both kernels are launched.
template <class Pipeline, class SplitArithmetic, class Tiles, class Consumer>
void run_split(Tiles choices, const call& running, const product<float>& p, const Consumer& consumer) {
  const auto findings = buffer<unsigned>::scratch(running, 1);
  running.set_bytes(findings.data(), 0, sizeof(unsigned));
  const split_operand a = split_into_halves(running, p.a, p.batches, findings.data());
  const split_operand b = split_into_halves(running, p.b, p.batches, findings.data());
  run_fastest<Pipeline>(choices, running, p, consumer, findings.data(), [&](cuts cut, const auto& sink) {
    const SplitArithmetic arithmetic{{}, {a.exponents.data(), b.exponents.data(), p.extent()}};
    Pipeline::launch(running, product<__half>{a.halves, b.halves, p.batches}, arithmetic, cut, sink, findings.data());
  });
}

/// Runs it in the precision that is asked for. `Pipeline` also names its `tensor_tiles<T>`, `tf32_tiles` and
/// `splitting`.
template <class Pipeline, tile_choice Choice, class T, class Algebra, class Consumer>
void run_pipeline_for(const call& running, const product<T>& p, [[maybe_unused]] const Algebra& algebra,
                      const Consumer& consumer) {
  const auto choices = compiled<Choice>(tiles_for<T, typename Pipeline::template tensor_tiles<T>>{});
  if constexpr (std::same_as<Algebra, float_algebra>) {
    if (algebra.chosen == precision::tf32) {
      run_fastest<Pipeline>(compiled<Choice>(typename Pipeline::tf32_tiles{}), running, p, consumer);
      return;
    }
    if (algebra.chosen == precision::split && split_pays(p)) {
      run_split<Pipeline, typename Pipeline::splitting>(choices, running, p, consumer);
      return;
    }
  }
  run_fastest<Pipeline>(choices, running, p, consumer);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
