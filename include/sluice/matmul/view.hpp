// `views::matmul`. It comes with the overloads that fuse it, so that no file reads it in another way.
#pragma once

#include <sluice/matmul/multiply.hpp>
#include <sluice/matmul/product_view.hpp>

#if SLUICE_COMPILES_ALGORITHMS
#include <sluice/matmul/first_k.hpp>
#endif

namespace SLUICE_NAMESPACE::detail {

struct matmul_view_fn {
  static constexpr step_traits traits{.name = "matmul", .kind = step_kind::lazy};
  template <class... Args> static constexpr bool binds = false;

  template <sized_device_range A, sized_device_range B, class... Options>
    requires matmul_options<Options...> && (matrix_range<A> || matrix_range<B>) &&
             ((kind_of<Options> == option_kind::precision || kind_of<Options> == option_kind::semiring) && ...)
  static auto view(A&& a, B&& b, const Options&... options) {
    auto left = as_factor<factor_side::left>(as_view(std::forward<A>(a)));
    auto right = as_factor<factor_side::right>(as_view(std::forward<B>(b)));
    const shape extent = product_shape(traits.name, left, right, 1);
    return product_view(std::move(left), std::move(right), algebra_for<element_t<A>, element_t<B>>(options...), extent);
  }

  SLUICE_USAGE("sl::views::matmul(a, b), with at most a precision and a semiring; for a scale or an epilogue, add | "
               "sl::views::transform(f)")
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_NAMESPACE::views {

/// `matmul(a, b)` is the product as a lazy matrix, and takes a `precision` and a `semiring`. Followed by element-wise
/// views and then a store, a reduction, or `top_k` or `bottom_k` of its rows or columns, it is computed tile by tile,
/// and the product itself is never stored. For any other use it is stored first, unless under 1 in 256 of its elements
/// are picked. Then, as in your own device code, each element costs an inner product.
inline constexpr detail::algorithm<detail::matmul_view_fn> matmul{};

} // namespace SLUICE_NAMESPACE::views
