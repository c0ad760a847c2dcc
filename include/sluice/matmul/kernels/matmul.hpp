// Picks the kernel for a product.
#pragma once

#include <sluice/detail/back_end.hpp>
#include <sluice/matmul/kernels/fold_rows.hpp>
#include <sluice/matmul/kernels/tiled.hpp>

#if SLUICE_COMPILES_FOR_GPU
#include <sluice/matmul/kernels/hopper/matmul.hpp>
#include <sluice/matmul/kernels/warp_tensor.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

template <tile_choice Choice, class A, class B, class Algebra, class Consumer>
void run_best_kernel(const call& running, const product<A, B>& p, const Algebra& algebra, const Consumer& consumer) {
#if SLUICE_COMPILES_FOR_GPU
  constexpr bool built_in = built_in_product<A, B, Algebra>;
  if constexpr (built_in) {
    if (hopper::try_product<Choice>(running, p, algebra, consumer)) {
      return;
    }
  }
  if constexpr (built_in && warp_tensor_element<A>) {
    run_warp_tensor(running, p, consumer);
  } else
#endif
  {
    run_tiled(running, p, algebra, consumer);
  }
}

/// The result is not empty.
template <tile_choice Choice = tile_choice::two, class A, class B, class Algebra, class Output>
void run_matmul(by_kernels by, const product<A, B>& p, const Algebra& algebra, const Output& output) {
  run_best_kernel<Choice>(by.running, p, algebra, storing<Algebra, Output>{algebra, output});
}

/// The product is not empty.
template <class A, class B, class Algebra, class Fold>
auto run_matmul_fold(by_kernels by, const product<A, B>& p, const Algebra& algebra, const Fold& fold) {
  folded_runs<typename Fold::state> result{};
  run_best_kernel<tile_choice::two>(by.running, p, algebra, folding<Fold>{fold, &result});
  return result;
}

} // namespace SLUICE_LAUNCH_NAMESPACE
