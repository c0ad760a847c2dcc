// The body of the precompiled products. The files beside this one each compile it for some types.
#pragma once

#include <sluice/matmul/kernels/matmul.hpp>
#include <sluice/matmul/precompiled.hpp>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace SLUICE_NAMESPACE::detail {

template <class By, class T, class C>
void run_precompiled_matmul(By by, const product<T>& p, precision chosen, const precompiled_output<T, C>& output) {
  if constexpr (std::same_as<By, by_thrust>) {
    run_matmul(by, p, algebra_for<T, T>(), output);
  } else {
    run_matmul<tile_choice::all>(by, p, algebra_for<T, T>(chosen), output);
  }
}

#define SLUICE_PRECOMPILE(By, T, C)                                                                                    \
  template void run_precompiled_matmul<By, T, C>(By, const product<T>&, precision, const precompiled_output<T, C>&)

} // namespace SLUICE_NAMESPACE::detail
