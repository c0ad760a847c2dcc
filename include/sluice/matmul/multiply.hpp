// The matrix product.
#pragma once

#include <sluice/matmul/operands.hpp>
#include <sluice/matmul/precompiled.hpp>
#include <sluice/matmul/recipe.hpp>
#include <sluice/memory.hpp>

#if SLUICE_COMPILES_ALGORITHMS
#include <sluice/algorithms/into.hpp>
#endif
#if SLUICE_HAS_KERNELS
#include <sluice/matmul/kernels/matmul.hpp>
#endif

namespace SLUICE_NAMESPACE::detail {

template <class A, class B, class Algebra, class Output>
concept precompiled =
    has_precompiled_products && built_in_product<A, B, Algebra> && precompiled_types<A, typename Output::value_type> &&
    (std::same_as<Output, precompiled_output<A, typename Output::value_type>> ||
     std::same_as<Output, product_output<typename Output::value_type, absent, absent>>);

/// A stored destination as rows of the result's shape, which it has room for.
template <class T> pitched_view<T> in_shape(pitched_view<T> memory, shape /*extent*/) { return memory; }
template <class T> pitched_view<T> in_shape(span<T> memory, shape extent) {
  return {memory.data(), static_cast<std::size_t>(extent.rows), static_cast<std::size_t>(extent.cols)};
}

template <class V>
concept stored_destination = stored_view<V> && requires(const V& view) { in_shape(memory_of(view), shape{}); };

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Call, class A, class B, class Algebra, class Output>
void store_product(const Call& running, const product<A, B>& p, const Algebra& algebra, const Output& output) {
  using Acc = typename Algebra::value_type;
  using C = typename Output::value_type;
  if constexpr (std::same_as<A, B> && byte_integer<A> && std::same_as<Algebra, ordinary_algebra<std::int64_t>>) {
    if (p.depth() <= deepest_in_32_bits<A>) { // As the tensor cores add.
      store_product(running, p, ordinary_algebra<std::int32_t>{}, output);
      return;
    }
  }
  if constexpr (precompiled<A, B, Algebra, Output>) {
    precompiled_output<A, C> scaled{output.c, {1, 0}, {}};
    if constexpr (std::same_as<Output, decltype(scaled)>) {
      scaled = output;
    }
    precision chosen = precision::full;
    if constexpr (std::same_as<Algebra, float_algebra>) {
      chosen = algebra.chosen;
    }
    if constexpr (Call::uses_fallback) {
      run_precompiled_matmul<by_thrust, A, C>({running, "asked for by the policy"}, p, chosen, scaled);
    } else {
      run_precompiled_matmul<by_kernels, A, C>({running}, p, chosen, scaled);
    }
  } else {
    require_back_ends<Output>();
    run_matmul(back_end<blocks_kernels<A, B, Acc, C>>(running), p, algebra, output);
  }
}

/// Writes the product of two matrices, whose shape is `extent`, to a destination that has room for it.
template <class Call, class A, class B, class Recipe, class Out>
void multiply_into(const Call& running, const A& a, const B& b, const Recipe& recipe, shape extent, const Out& out) {
  using C = typename Out::value_type;
  if (count_of(extent) == 0) {
    return;
  }
  if constexpr (stored_destination<Out>) {
    const product_output<C, decltype(recipe.scaling), decltype(recipe.f)> output{in_shape(memory_of(out), extent),
                                                                                 recipe.scaling, recipe.f};
    with_product(running, a, b, recipe.batches, region(output.c), [&](auto p) {
      if constexpr (!std::same_as<decltype(recipe.scaling), absent> && ordinary<decltype(recipe.algebra)>) {
        if (recipe.scaling.alpha ==
            decltype(recipe.scaling.alpha){}) { // As in BLAS, not even a NaN in an operand counts.
          p.a.depth = p.b.depth = 0;
        }
      }
      store_product(running, p, recipe.algebra, output);
    });
  } else {
    require_back_ends<Out>();
    const auto storage = buffer<C>::scratch(running, count_of(extent));
    const auto between = reshape(memory_view(storage.view()), extent);
    if constexpr (!std::same_as<decltype(recipe.scaling), absent>) {
      if (recipe.scaling.beta != decltype(recipe.scaling.beta){}) {
        write(running, addressed_like(out, extent), between);
      }
    }
    multiply_into(running, a, b, recipe, extent, between);
    write(running, between, addressed_like(out, extent));
  }
}

struct matmul_fn {
  static constexpr step_traits traits{.name = "matmul", .minds_products = true};
  template <class... Args> static constexpr bool binds = false;

  template <class Call, sized_device_range A, sized_device_range B, sized_device_range C, class... Options>
    requires matmul_options<Options...> && (matrix_range<A> || matrix_range<B>)
  static void run(const Call& running, A& a, B& b, C& c, const Options&... options) {
    const auto out = as_destination(c);
    const auto recipe = recipe_for<element_t<A>, element_t<B>, element_t<C>>(options...);
    const auto [left, right] = factors_of(running, a, b, recipe.batches);
    const shape extent = product_shape(traits.name, left.view, right.view, recipe.batches);
    check_fits(traits.name, extent, out.extent());
    multiply_into(running, left.view, right.view, recipe, extent, out);
  }

  template <class Call, sized_device_range A, sized_device_range B, class... Options>
    requires matmul_options<Options...> && (matrix_range<A> || matrix_range<B>)
  static auto run(const Call& running, A& a, B& b, const Options&... options) {
    using C = typename decltype(recipe_for<element_t<A>, element_t<B>, void>(options...))::result_element;
    auto recipe = recipe_for<element_t<A>, element_t<B>, C>(options...);
    const auto [left, right] = factors_of(running, a, b, recipe.batches);
    if constexpr (times_given<option_kind::scale, Options...> > 0) {
      recipe.scaling.beta = {}; // A new result counts as zeros.
    }
    const shape extent = product_shape(traits.name, left.view, right.view, recipe.batches);
    constexpr bool is_matrix = matrix_range<A> && matrix_range<B>;
    auto result = new_result<C, is_matrix>(running, extent);
    multiply_into(running, left.view, right.view, recipe, extent, as_view(result));
    return result;
  }

  template <class T, bool IsMatrix> static auto new_result(const call& running, shape extent) {
    if constexpr (IsMatrix) {
      return device_matrix<T>(running, static_cast<std::size_t>(extent.rows), static_cast<std::size_t>(extent.cols));
    } else {
      return device_vector<T>(running, static_cast<std::size_t>(count_of(extent)));
    }
  }

  SLUICE_USAGE("sl::matmul(a, b, c, options...) or c = sl::matmul(a, b, options...), where a or b is a matrix, neither "
               "is filtered, and each kind of option is given at most once")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `matmul(a, b, c, options...)` writes the product to `c`; without `c` it returns a new matrix. If `a` or `b` is a
/// vector, so is the result. The options are `scale`, `epilogue`, `precision`, `semiring` and `batch`.
/// The same call gives the same bits every time. An operand that is lazy, or that `c` overlaps, is stored first.
/// Throws `shape_error` if the shapes do not match.
inline constexpr detail::algorithm<detail::matmul_fn> matmul{};

} // namespace SLUICE_NAMESPACE
