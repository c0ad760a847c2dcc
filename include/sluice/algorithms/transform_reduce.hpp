// A transform and a reduction under one name.
#pragma once

#include <sluice/algorithms/reduce.hpp>
#include <sluice/compat/forms.hpp>

namespace SLUICE_NAMESPACE::detail {

/// `*`, in float for half and bfloat16, and in `Wide` if that is given.
template <class Wide = void> struct multiplication {
  template <class A, class B> SLUICE_FN auto operator()(const A& a, const B& b) const {
    if constexpr (std::is_void_v<Wide>) {
      return as_operand(a) * as_operand(b);
    } else {
      return static_cast<Wide>(as_operand(a)) * static_cast<Wide>(as_operand(b));
    }
  }
};

/// The multiplication of an inner product of `A`s and `B`s that `Add` adds to an `Init`, for a result stored as
/// `Stored`. Unless it is the user's own, it works in the type of the sum.
template <class A, class B, class Init, class Add, class Stored, class Multiply>
auto widened_product(const Multiply& multiply) {
  if constexpr (number<A> && number<B> &&
                one_of<Multiply, multiplication<>, std::multiplies<>, cuda::std::multiplies<>>) {
    using Product = result_t<multiplication<>, A, B>;
    using Sum = result_t<Add, Init, Product>;
    if constexpr (std::is_arithmetic_v<Sum>) {
      return multiplication<wide_enough_t<std::common_type_t<Product, Sum>, Stored>>{};
    } else {
      return multiply;
    }
  } else {
    return multiply;
  }
}

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

struct transform_reduce_fn : reduction_definition<transform_reduce_fn> {
  static constexpr const char* name = "transform_reduce";
  template <class F = void, class... Rest>
  static constexpr bool takes = function_object<F> && reduce_fn::binds<Rest...>;
  template <class... Args> static constexpr bool binds = takes<Args...>;

  template <class V, function_of<V> F, class... Rest> static auto plan(V view, const F& f, const Rest&... init_and_op) {
    return reduce_fn::plan(transform_view(std::move(view), f), init_and_op...);
  }

  template <class It, class F, class Init, class Op> static auto on_host(It first, It last, F f, Init init, Op op) {
    using T = std::remove_cvref_t<std::invoke_result_t<F&, std::iter_reference_t<It>>>;
    return fold_on_host(first, last, static_cast<result_t<Op, Init, T>>(init), op, f);
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>, "sluice: write sl::transform_reduce(x, f, init, op), in Thrust's order");
  }
};

struct inner_product_fn : two_input_definition {
  static constexpr const char* name = "inner_product";
  static constexpr bool reads_once = true;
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

  template <class Call, class It, iterator_like J, class... Args>
  static auto iterate(const Call& running, It first, It last, J other, const Args&... args) {
    return run_on_iterators<inner_product_fn>(running, first, last, other, args...);
  }

  template <class It, iterator_like J, class Init, class Add = addition, class Multiply = multiplication<>>
  static auto on_host(It first, It last, J other, Init init, Add add = {}, Multiply multiply = {}) {
    auto times = widened_product<std::iter_value_t<It>, std::iter_value_t<J>, Init, Add, void>(multiply);
    const auto times_next = [&](const auto& element) { return times(element, *other++); };
    return transform_reduce_fn::on_host(first, last, times_next, init, add);
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>, "sluice: write sl::inner_product(x, y), (x, y, init) or (x, y, init, add, multiply)");
  }

private:
  template <class Call, class Init, class Add, class A, class B, class Multiply>
  static auto products(A& a, B& b, const Multiply& multiply) {
    return transform_view(zip_views(name, as_sized_view(a), as_sized_view(b)),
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
