// The products that the CUDA build of the library holds ready, in src/matmul/.
#pragma once

#include <sluice/detail/back_end.hpp>
#include <sluice/matmul/output.hpp>

namespace SLUICE_NAMESPACE::detail {

#ifdef SLUICE_HOST
inline constexpr bool has_precompiled_products = false;
#else
inline constexpr bool has_precompiled_products = true;
#endif

template <class T, class C> using precompiled_output = product_output<C, scale<product_t<T, T>>, absent>;

/// `T`s multiplied into their accumulator's type, or half and bfloat16 into their own.
template <class T, class C>
concept precompiled_types =
    built_in_element<T> && (std::same_as<C, product_t<T, T>> || (short_float<T> && std::same_as<C, T>));

/// `By` is `by_kernels` or `by_thrust`.
template <class By, class T, class C>
void run_precompiled_matmul(By by, const product<T>& p, precision chosen, const precompiled_output<T, C>& output);

} // namespace SLUICE_NAMESPACE::detail
