// The matrix product.
#pragma once

#include <sluice/matmul/batches.hpp>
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

/// A destination that takes a tile's packs about as fast as memory does.
template <class V> inline constexpr bool takes_tiles = stored_destination<V>;
template <class Extent, class Each, class... Bases>
inline constexpr bool takes_tiles<zip_view<Extent, Each, Bases...>> = (takes_tiles<Bases> && ...);

template <class Epilogue>
concept tees_in_epilogue = decltype(Epilogue::view)::traits.tees;

/// A matrix times an `mdspan` of rank 3 may mean it as one long vector, as other algorithms take it. The depths tell.
template <class A, class B> bool is_times_vector(const A& a, const B& b, index_t batches) {
  if constexpr (matrix_range<A>) {
    return batches != 1 || a.cols() == b.size();
  } else {
    return batches != 1 || a.size() == b.rows();
  }
}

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
    precompiled_output<A, C> scaled{{{1, 0}, {}}, output.c, output.matrix_gap};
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

/// `out` is the view that `output` writes.
template <class Call, class A, class B, class Recipe, class Output, class Out>
void multiply_to(const Call& running, const A& a, const B& b, const Recipe& recipe, const Output& output,
                 const Out& out) {
  bool ignores_operands = false; // As in BLAS, with an alpha of 0 not even a NaN in them counts.
  if constexpr (!std::same_as<decltype(recipe.scaling), absent> && ordinary<decltype(recipe.algebra)>) {
    ignores_operands = recipe.scaling.alpha == decltype(recipe.scaling.alpha){};
  }
  with_product(running, a, b, recipe.batches, regions::of(out), [&](auto p) {
    if (ignores_operands) {
      p.a.depth = p.b.depth = 0;
    }
    store_product(running, p, recipe.algebra, output);
  });
}

/// Writes the product of two matrices, whose shape is `extent`, to a destination that has room for it.
template <class Call, class A, class B, class Recipe, class Out>
void multiply_into(const Call& running, const A& a, const B& b, const Recipe& recipe, shape extent, const Out& out) {
  using C = typename Out::value_type;
  using Scale = decltype(recipe.scaling);
  using Epilogue = decltype(recipe.f);
  if (count_of(extent) == 0) {
    return;
  }
  if constexpr (is_tuple<C> && !std::same_as<Scale, absent>) {
    if (recipe.scaling.beta != decltype(recipe.scaling.beta){}) {
      bad_shape(running.name(), "a beta needs a destination of numbers, not of tuples");
    }
  }
  const last_touches<Scale, Epilogue> touches{recipe.scaling, recipe.f};
  if constexpr (stored_destination<Out> && !tees_in_epilogue<Epilogue>) {
    const pitched_view<C> rows = in_shape(memory_of(out), extent);
    multiply_to(running, a, b, recipe, product_output<C, Scale, Epilogue>{touches, rows}, memory_view(rows));
  } else if constexpr (takes_tiles<Out>) {
    const auto rows = addressed_like(out, extent);
    multiply_to(running, a, b, recipe, view_output<std::remove_const_t<decltype(rows)>, Scale, Epilogue>{touches, rows},
                out);
  } else {
    require_back_ends<Out>();
    const auto storage = buffer<C>::scratch(running, count_of(extent));
    const auto between = reshape(memory_view(storage.view()), extent);
    if constexpr (!std::same_as<Scale, absent>) {
      if (recipe.scaling.beta != decltype(recipe.scaling.beta){}) {
        write(running, addressed_like(out, extent), between);
      }
    }
    multiply_into(running, a, b, recipe, extent, between);
    write(running, between, addressed_like(out, extent));
  }
}

/// The same for a destination with a plane for each product.
template <class Call, class A, class B, class Recipe, volume Out>
void multiply_into(const Call& running, const A& a, const B& b, const Recipe& recipe, shape extent, const Out& out) {
  using C = element_t<Out>;
  const std::array<index_t, 3>& lengths = out.map().lengths;
  const std::array<index_t, 3>& strides = out.map().strides;
  const shape each{recipe.batches == 0 ? lengths[1] : extent.rows / recipe.batches, extent.cols};
  if (lengths != std::array{recipe.batches, each.rows, each.cols}) {
    bad_shape(running.name(), "the destination is ", lengths[0], " x ", shape{lengths[1], lengths[2]},
              ", but the result is ", recipe.batches, " x ", each);
  }
  if constexpr (!stored_destination<std::remove_cvref_t<decltype(out.base())>>) {
    if (count_of(extent) > 0 && lies_in_lines(out.map(), 2)) {
      constexpr index_t size = sizeof(C);
      const pitched_view<C> first(out.map().data, static_cast<std::size_t>(each.rows),
                                  static_cast<std::size_t>(each.cols), pitch{strides[1] * size});
      using output = product_output<C, decltype(recipe.scaling), decltype(recipe.f)>;
      multiply_to(running, a, b, recipe,
                  output{{recipe.scaling, recipe.f}, first, (strides[0] - (each.rows * strides[1])) * size}, out);
      return;
    }
  }
  multiply_into(running, a, b, recipe, extent, out.base());
}

template <class A, class B>
concept multipliable =
    sized_device_range<A> && sized_device_range<B> && (matrix_range<A> || matrix_range<B> || volume<A> || volume<B>);

struct matmul_fn {
  static constexpr step_traits traits{.name = "matmul", .sees_volumes = true, .minds_products = true};
  template <class... Args> static constexpr bool binds = false;

  template <class Call, class A, class B, sized_device_range C, class... Options>
    requires matmul_options<Options...> && multipliable<A, B>
  static void run(const Call& running, A& a, B& b, C& c, const Options&... options) {
    auto recipe = recipe_for<element_t<A>, element_t<B>, element_t<C>>(options...);
    with_sides(running, a, b, recipe.batches, [&]<class Left>(const Left& left, const auto& right, shape extent) {
      if constexpr (grid_view<Left>) {
        const auto out = as_destination(without_axes(c));
        check_fits(traits.name, extent, out.extent());
        multiply_into(running, left, right, recipe, extent, out);
      } else {
        if constexpr (!volume<C>) {
          check_fits(traits.name, extent, as_destination(c).extent());
        }
        multiply_into(running, left, right, recipe, extent, as_destination(c));
      }
    });
  }

  template <class Call, class A, class B, class... Options>
    requires matmul_options<Options...> && multipliable<A, B>
  static auto run(const Call& running, A& a, B& b, const Options&... options) {
    using C = typename decltype(recipe_for<element_t<A>, element_t<B>, void>(options...))::result_element;
    auto recipe = recipe_for<element_t<A>, element_t<B>, C>(options...);
    if constexpr (times_given<option_kind::scale, Options...> > 0) {
      recipe.scaling.beta = {}; // A new result counts as zeros.
    }
    return with_sides(running, a, b, recipe.batches, [&](const auto& left, const auto& right, shape extent) {
      auto result = new_result < C, matrix_range<A> && matrix_range < B >> (running, extent);
      multiply_into(running, left, right, recipe, extent, as_view(result));
      return result;
    });
  }

  /// Returns `use(left, right, the shape of the result)`. With an `mdspan` of rank 3, it first sets `batches`.
  template <class A, class B, class Use>
  static auto with_sides(const call& running, A& a, B& b, index_t& batches, Use use) {
    const auto as_matrices = [&](auto& first, auto& second) {
      const auto [left, right] = factors_of(running, without_axes(first), without_axes(second), batches);
      return use(left.view, right.view, product_shape(traits.name, left.view, right.view, batches));
    };
    if constexpr (!volume<A> && !volume<B>) {
      return as_matrices(a, b);
    } else {
      if constexpr (matrix_range<A> || matrix_range<B>) {
        if (is_times_vector(a, b, batches)) {
          return as_matrices(a, b);
        }
      }
      const auto left = as_batch_factor<factor_side::left>(a);
      const auto right = as_batch_factor<factor_side::right>(b);
      const index_t count = batch_of(traits.name, left, right);
      if (std::exchange(batches, count) != 1) {
        bad_shape(traits.name, "an mdspan of rank 3 says how many matrices it has, so it takes no sl::batch");
      }
      return use(left, right, product_shape(traits.name, left, right, batches));
    }
  }

  template <class T, bool IsMatrix> static auto new_result(const call& running, shape extent) {
    if constexpr (IsMatrix) {
      return device_matrix<T>(running, static_cast<std::size_t>(extent.rows), static_cast<std::size_t>(extent.cols));
    } else {
      return device_vector<T>(running, static_cast<std::size_t>(count_of(extent)));
    }
  }

  SLUICE_USAGE("sl::matmul(a, b, c, options...) or c = sl::matmul(a, b, options...), where a or b is a matrix or a "
               "batch, neither "
               "is filtered, and each kind of option is given at most once")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `matmul(a, b, c, options...)` writes the product to `c`; without `c` it returns a new matrix. If `a` or `b` is a
/// vector, so is the result. An `mdspan` of rank 3 is a batch, with any strides. The options are `scale`, `epilogue`,
/// `precision`, `semiring` and `batch`. The same call gives the same bits every time. An operand that is lazy, or that
/// `c` overlaps, is stored first. Throws `shape_error` if the shapes do not match.
inline constexpr detail::algorithm<detail::matmul_fn> matmul{};

} // namespace SLUICE_NAMESPACE
