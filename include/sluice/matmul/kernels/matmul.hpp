// Picks the kernel for a product.
#pragma once

#include <sluice/detail/back_end.hpp>
#include <sluice/matmul/kernels/fold_rows.hpp>
#include <sluice/matmul/kernels/small.hpp>
#include <sluice/matmul/kernels/tiled.hpp>

#if SLUICE_COMPILES_FOR_GPU
#include <sluice/matmul/kernels/hopper/matmul.hpp>
#include <sluice/matmul/kernels/portable/matmul.hpp>
#include <sluice/matmul/kernels/times_vector.hpp>
#include <sluice/matmul/kernels/turing.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

#if SLUICE_COMPILES_FOR_GPU

inline constexpr int oldest_architecture = (std::array{__CUDA_ARCH_LIST__})[0];

template <tile_choice Choice, class T, class Algebra, class Consumer>
  requires built_in_product<T, T, Algebra>
void run_best_kernel(const call& running, const product<T>& p, const Algebra& algebra, const Consumer& consumer) {
  using Sink = typename Consumer::sink;
  const char* const not_hopper = hopper::kernels<Sink>::obstacle(running, p);
  if (not_hopper == nullptr) {
    trace_choice(running, "Hopper's kernel", "the GPU and the build are for sm_90a");
    run_pipeline_for<hopper::kernels<Sink>, Choice>(running, p, algebra, consumer);
    return;
  }
  if constexpr (oldest_architecture < 800) {
    if (const loaded_code code = portable::kernels<Sink>::template code<T>(running); code.architecture < 80) {
      const char* const reason =
          code.gpu_architecture < 80 ? "the GPU is older than sm_80" : "this code was built for sm_75";
      if constexpr (byte_integer<T> || std::same_as<T, __half>) {
        trace_choice(running, "Turing's kernel", reason);
        run_turing(running, p, consumer);
      } else {
        trace_choice(running, "the tiled kernel", reason);
        run_tiled(running, p, algebra, consumer);
      }
      return;
    }
  }
  trace_choice(running, "the portable kernel", not_hopper);
  run_pipeline_for<portable::kernels<Sink>, Choice>(running, p, algebra, consumer);
}

#endif

template <tile_choice Choice, class A, class B, class Algebra, class Consumer>
  requires(!SLUICE_COMPILES_FOR_GPU || !built_in_product<A, B, Algebra>)
void run_best_kernel(const call& running, const product<A, B>& p, const Algebra& algebra, const Consumer& consumer) {
  trace_choice(running, "the tiled kernel", "no other takes these types or this semiring");
  run_tiled(running, p, algebra, consumer);
}

/// The result is not empty.
template <tile_choice Choice = tile_choice::two, class A, class B, class Algebra, class Output>
void run_matmul(by_kernels by, const product<A, B>& p, const Algebra& algebra, const Output& output) {
  if constexpr (built_in_product<A, B, Algebra>) {
    if (try_small_batch<Choice>(by.running, p, output)) {
      return;
    }
#if SLUICE_COMPILES_FOR_GPU
    if (try_times_vector(by.running, p, output)) {
      return;
    }
#endif
  }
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
