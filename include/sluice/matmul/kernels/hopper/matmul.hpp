// Picks the arithmetic and the tile for a product on Hopper.
#pragma once

#include <sluice/matmul/kernels/hopper/float_arithmetic.hpp>
#include <sluice/matmul/kernels/hopper/launch.hpp>
#include <sluice/matmul/kernels/hopper/warp_arithmetic.hpp>
#include <sluice/matmul/kernels/repack.hpp>

namespace SLUICE_NAMESPACE::detail::hopper::inline SLUICE_ARCHS {

/// The tiles to choose from. The first holds as many sums as the registers do, which makes the most of each byte
/// loaded. The others occupy more multiprocessors on a small product, or waste less on a thin one.
template <class... Arithmetics> struct tiles {};

template <tile_choice Choice, class First, class Second, class... Rest>
auto compiled(tiles<First, Second, Rest...> /*all*/) {
  return std::conditional_t<Choice == tile_choice::all, tiles<First, Second, Rest...>, tiles<First, Second>>{};
}

template <class T> using tensor_tiles = tiles<tensor_arithmetic<T, 256, 2>, tensor_arithmetic<T, 64, 1>>;
using tf32_tiles = tiles<tensor_arithmetic<float, 256, 2>, tensor_arithmetic<float, 64, 1>, warp_arithmetic<float, 128>,
                         warp_arithmetic<float, 32>>;
using double_tiles = tiles<warp_arithmetic<double, 128>, warp_arithmetic<double, 32>>;
using float_tiles =
    tiles<float_arithmetic<128, 256, layout::across_lines>, float_arithmetic<128, 64, layout::along_depth>,
          float_arithmetic<128, 32, layout::along_depth>, float_arithmetic<256, 4, layout::along_depth>,
          float_arithmetic<16, 256, layout::along_depth>>;

template <class T>
using tiles_for = std::conditional_t<std::same_as<T, float>, float_tiles,
                                     std::conditional_t<std::same_as<T, double>, double_tiles, tensor_tiles<T>>>;

/// In a shorter sum, plain floats gather less error than two halves start with. On a thinner or smaller product,
/// splitting the operands takes longer than it saves.
inline bool split_pays(const product<float>& p) {
  return p.depth() >= 256 && std::min(p.extent().rows, p.extent().cols) >= 512 &&
         p.size() >= (index_t{1} << 31U) / p.depth();
}

/// The plan for one arithmetic, with the time to turn the operands that it cannot read as they are.
template <class Arithmetic, class Consumer, class T> product_plan plan_for(const call& running, const product<T>& p) {
  const auto turning = [&](const operand<T>& from, layout wanted) {
    const bool as_it_is = wanted == layout::either || wanted == from.order;
    return as_it_is ? 0 : extra_pass_clocks(p.batches * count_of(from.stored()) * index_t{sizeof(T)});
  };
  product_plan plan =
      Consumer::plan(p, {tiling_of<Arithmetic>(running), Arithmetic::step_clocks, Arithmetic::narrowest});
  plan.clocks += turning(p.a, Arithmetic::a_layout) + turning(p.b, Arithmetic::b_layout);
  return plan;
}

struct no_rival {
  template <class Sink> void operator()(cuts /*cut*/, const Sink& /*sink*/) const {}
};

/// Runs the product on whichever tile should be fastest. With `findings`, it does nothing if they allow a split, and
/// `launch_rival(cuts, sink)` launches the kernel that then does the work.
template <class... Arithmetics, class T, class Consumer, class Rival = no_rival>
void run_fastest(tiles<Arithmetics...> /*choices*/, const call& running, const product<T>& p, const Consumer& consumer,
                 const unsigned* findings = nullptr, Rival launch_rival = {}) {
  const std::array plans{plan_for<Arithmetics, Consumer>(running, p)...};
  const std::array a_layouts{Arithmetics::a_layout...};
  const std::array b_layouts{Arithmetics::b_layout...};
  const auto best = std::ranges::min_element(plans, {}, &product_plan::clocks) - plans.begin();
  const auto a = repacked(running, p.a, p.batches, a_layouts.at(best), findings);
  const auto b = repacked(running, p.b, p.batches, b_layouts.at(best), findings);
  const product<T> ready{a, b, p.batches};
  const cuts cut = plans.at(best).cut;
  consumer.run(running, p, cut, [&](const auto& sink) {
    launch_rival(cut, sink);
    index_t candidate = 0;
    ((candidate++ == best ? launch_pipeline(running, ready, Arithmetics{}, cut, sink, findings) : void()), ...);
  });
}

/// Whether the floats can be split is found on the device. So that the host need not wait, both kernels are launched.
template <class Tiles, class Consumer>
void run_split(Tiles choices, const call& running, const product<float>& p, const Consumer& consumer) {
  const auto findings = buffer<unsigned>::scratch(running, 1);
  running.set_bytes(findings.data(), 0, sizeof(unsigned));
  const split_operand a = split_into_halves(running, p.a, p.batches, findings.data());
  const split_operand b = split_into_halves(running, p.b, p.batches, findings.data());
  run_fastest(choices, running, p, consumer, findings.data(), [&](cuts cut, const auto& sink) {
    const split_arithmetic arithmetic{{}, a.exponents.data(), b.exponents.data(), p.extent()};
    launch_pipeline(running, product<__half>{a.halves, b.halves, p.batches}, arithmetic, cut, sink, findings.data());
  });
}

template <class Sink, class First, class... Rest> bool can_run(const call& running, tiles<First, Rest...> /*choices*/) {
  return thread_limit(running, entry_of<First, Sink>()) >= pipeline_threads;
}

/// Runs the product and returns true, unless the GPU is no Hopper, the build has no sm_90a, or the copy engine cannot
/// describe the operands: they are empty, or too long for its 32-bit coordinates.
template <tile_choice Choice, class T, class Algebra, class Consumer>
bool try_product(const call& running, const product<T>& p, [[maybe_unused]] const Algebra& algebra,
                 const Consumer& consumer) {
  const auto choices = compiled<Choice>(tiles_for<T>{});
  constexpr index_t limit = index_t{1} << 30U;
  if (std::max({p.extent().rows, p.extent().cols, p.depth(), p.batches}) >= limit || p.depth() == 0 ||
      portable_kernels_only() || !can_run<typename Consumer::sink>(running, choices)) {
    return false;
  }
  if constexpr (std::same_as<Algebra, float_algebra>) {
    if (algebra.chosen == precision::tf32) {
      run_fastest(compiled<Choice>(tf32_tiles{}), running, p, consumer);
      return true;
    }
    if (algebra.chosen == precision::split && split_pays(p)) {
      run_split(choices, running, p, consumer);
      return true;
    }
  }
  run_fastest(choices, running, p, consumer);
  return true;
}

} // namespace SLUICE_NAMESPACE::detail::hopper::inline SLUICE_ARCHS
