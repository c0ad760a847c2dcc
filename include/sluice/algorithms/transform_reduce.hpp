// A transform and a reduction under one name.
#pragma once

#include <sluice/algorithms/reduce.hpp>
#include <sluice/algorithms/thrust_forms.hpp>

namespace SLUICE_NAMESPACE::detail {

/// `*`, in float for half and bfloat16.
struct multiplication {
  template <class A, class B> SLUICE_FN auto operator()(const A& a, const B& b) const {
    return as_operand(a) * as_operand(b);
  }
};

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

  template <class I, class F, class Init, class Op> static auto on_host(I first, I last, F f, Init init, Op op) {
    using T = std::remove_cvref_t<std::invoke_result_t<F&, std::iter_reference_t<I>>>;
    return fold_on_host(first, last, static_cast<result_t<Op, Init, T>>(init), op, f);
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>, "sluice: write sl::transform_reduce(x, f, init, op), in Thrust's order");
  }
};

struct inner_product_fn : two_input_definition {
  static constexpr const char* name = "inner_product";
  template <class Other = void, class... Rest>
  static constexpr bool takes = device_range<Other> && sizeof...(Rest) <= 3;
  template <class... Args> static constexpr bool binds = takes<Args...>;

  template <class Call, device_range A, device_range B> static auto run(const Call& running, A& a, B& b) {
    const auto each = products(a, b, multiplication{});
    return sum_fn::run(running, each);
  }

  template <class Call, device_range A, device_range B, class Init, function_object Add = addition,
            function_object Multiply = multiplication>
    requires(!device_range<Init>)
  static auto run(const Call& running, A& a, B& b, const Init& init, const Add& add = {},
                  const Multiply& multiply = {}) {
    const auto each = products(a, b, multiply);
    return reduce_fn::run(running, each, init, add);
  }

  template <class Call, class I, iterator_like J, class... Args>
  static auto iterate(const Call& running, I first, I last, J other, const Args&... args) {
    return run_on_iterators<inner_product_fn>(running, first, last, other, args...);
  }

  template <class I, iterator_like J, class Init, class Add = addition, class Multiply = multiplication>
  static auto on_host(I first, I last, J other, Init init, Add add = {}, Multiply multiply = {}) {
    const auto times_next = [&](const auto& element) { return multiply(element, *other++); };
    return transform_reduce_fn::on_host(first, last, times_next, init, add);
  }

  template <class... Args> static void misuse() {
    static_assert(never<Args...>, "sluice: write sl::inner_product(x, y), (x, y, init) or (x, y, init, add, multiply)");
  }

private:
  template <class A, class B, class Multiply> static auto products(A& a, B& b, const Multiply& multiply) {
    return transform_view(zip_views(name, as_sized_view(a), as_sized_view(b)), multiply);
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `transform_reduce(x, f, init, op)` is `x | transform(f) | reduce(init, op)`.
inline constexpr detail::algorithm<detail::transform_reduce_fn> transform_reduce{};

/// `inner_product(x, y, init, add, multiply)` reduces the products of the pairs, in one pass. With no init it is their
/// `sum`.
inline constexpr detail::algorithm<detail::inner_product_fn> inner_product{};

} // namespace SLUICE_NAMESPACE
