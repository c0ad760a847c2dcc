// The product on Hopper, as choice.hpp needs it.
#pragma once

#include <sluice/matmul/kernels/choice.hpp>
#include <sluice/matmul/kernels/hopper/launch.hpp>
#include <sluice/matmul/kernels/hopper/split_arithmetic.hpp>

namespace SLUICE_NAMESPACE::detail::hopper::inline SLUICE_ARCHS {

template <class Sink> struct kernels : launcher {
  template <class T, class... Others>
  using wgmma_tiles =
      std::conditional_t<has_epilogue<Sink>,
                         tiles<tensor_arithmetic<T, 256, 2>, tensor_arithmetic<T, 64, 1>, handing_arithmetic<T>>,
                         tiles<tensor_arithmetic<T, 256, 2>, tensor_arithmetic<T, 64, 1>, Others...>>;
  template <class T> using tensor_tiles = wgmma_tiles<T, tensor_arithmetic<T, 320, 2>>;
  using tf32_tiles = wgmma_tiles<float, warp_arithmetic<float, 128>, warp_arithmetic<float, 32>>;
  using splitting = split_arithmetic;

  /// Why they cannot run the product, or null if they can.
  template <class T> static const char* obstacle(const call& running, const product<T>& p) {
    if (portable_kernels_only()) {
      return "SLUICE_PORTABLE is set";
    }
    if (const loaded_code code = code_of(running, first_entry(tiles_for<T, tensor_tiles<T>>{}));
        code.thread_limit < pipeline_threads) {
      return code.gpu_architecture == 90 ? "this code was not built for sm_90a" : "the GPU is no Hopper";
    }
    constexpr index_t limit = index_t{1} << 30U; // The copy engine's coordinates have 32 bits.
    if (std::max({p.extent().rows, p.extent().cols, p.depth(), p.batches}) >= limit || p.depth() == 0) {
      return "the copy engine cannot describe the operands";
    }
    return nullptr;
  }

private:
  template <class First, class... Rest> static const void* first_entry(tiles<First, Rest...> /*choices*/) {
    return entry_of<First, Sink>();
  }
};

} // namespace SLUICE_NAMESPACE::detail::hopper::inline SLUICE_ARCHS
