// A transform and a reduction under one name.
#ifndef SLUICE_ALGORITHMS_TRANSFORM_REDUCE_HPP
#define SLUICE_ALGORITHMS_TRANSFORM_REDUCE_HPP

#include <sluice/algorithms/reduce.hpp>
#include <sluice/detail/functions.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct transform_reduce_fn : reduction<transform_reduce_fn> {
  static constexpr step_traits traits = reducing("transform_reduce");
  template <class F = void, class... Rest>
  static constexpr bool takes = function_object<F> && reduce_fn::binds<Rest...>;
  template <class... Args> static constexpr bool binds = takes<Args...>;

  template <class V, function_of<V> F, class... Rest> static auto plan(V view, const F& f, const Rest&... init_and_op) {
    return reduce_fn::plan(transform_view(std::move(view), f), init_and_op...);
  }

  SLUICE_USAGE("sl::transform_reduce(x, f, init, op), in Thrust's order")
};

struct inner_product_fn {
  static constexpr step_traits traits{
      .name = "inner_product", .binds_a_range = true, .reads_once = true, .minds_products = true};
  template <class Other = void, class... Rest>
  static constexpr bool takes = device_range<Other> && sizeof...(Rest) <= 3;
  template <class... Args> static constexpr bool binds = takes<Args...>;

  template <class Call, device_range A, device_range B> static auto run(const Call& running, A& a, B& b) {
    using Sum = sum_t<result_t<multiplication<>, element_t<A>, element_t<B>>>;
    const auto each = products<Call, Sum, addition>(a, b, multiplication{});
    return sum_fn::run(running, each);
  }

  template <class Call, device_range A, device_range B, class Init, function_object Add = addition,
            function_object Multiply = multiplication<>>
    requires(!device_range<Init>)
  static auto run(const Call& running, A& a, B& b, const Init& init, const Add& add = {},
                  const Multiply& multiply = {}) {
    const auto each = products<Call, decltype(plain(init)), Add>(a, b, multiply);
    return reduce_fn::run(running, each, init, add);
  }

  SLUICE_USAGE("sl::inner_product(x, y), (x, y, init) or (x, y, init, add, multiply)")

private:
  template <class Call, class Init, class Add, class A, class B, class Multiply>
  static auto products(A& a, B& b, const Multiply& multiply) {
    return transform_view(zip_views(traits.name, as_sized_view(a), as_sized_view(b)),
                          widened_product<element_t<A>, element_t<B>, Init, Add, typename Call::result_type>(multiply));
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `transform_reduce(x, f, init, op)` is `x | transform(f) | reduce(init, op)`.
inline constexpr detail::algorithm<detail::transform_reduce_fn> transform_reduce{};

/// `inner_product(x, y, init, add, multiply)` reduces the products of the pairs, in one pass. With no init it is their
/// `sum`. By default each product is taken in the type of the sum.
inline constexpr detail::algorithm<detail::inner_product_fn> inner_product{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/folding.hpp>
#endif
