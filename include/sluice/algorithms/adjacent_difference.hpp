// Each element less the one before it.
#ifndef SLUICE_ALGORITHMS_ADJACENT_DIFFERENCE_HPP
#define SLUICE_ALGORITHMS_ADJACENT_DIFFERENCE_HPP

#include <sluice/algorithms/reduce.hpp>
#include <sluice/detail/functions.hpp>
#include <sluice/detail/views/neighbours.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class T, class Op> struct difference_or_first {
  Op op;

  SLUICE_DEVICE result_t<Op, T, T> operator()(const T& first) const { return convert<result_t<Op, T, T>>(first); }
  SLUICE_DEVICE result_t<Op, T, T> operator()(const T& own, const T& before) { return op(own, before); }
};

struct adjacent_difference_fn {
  static constexpr step_traits traits{.name = "adjacent_difference"};
  template <class... Args> static constexpr bool binds = optional_function<Args...>;

  template <class Call, device_range In, operator_on<element_t<In>> Op = cuda::std::minus<>>
  static auto run(const Call& running, In& in, const Op& op = {}) {
    const auto each = differences<void>(in, op);
    return to_vector(running, each);
  }

  template <class Call, device_range In, device_range Out, operator_on<element_t<In>> Op = cuda::std::minus<>>
  static std::size_t run(const Call& running, In& in, Out& out, const Op& op = {}) {
    check_shapes(traits.name, in, out);
    const auto each = differences<element_t<Out>>(in, op);
    return store(running, each, out);
  }

  SLUICE_USAGE("sl::adjacent_difference(x, out, op); out and op are optional")

private:
  template <class Stored, class In, class Op> static auto differences(In& in, const Op& op) {
    using T = element_t<In>;
    using Operand = std::conditional_t<widening_operator<Op>, wide_enough_t<T, Stored>, T>;
    return with_neighbours<side::before>(as_flat_view(in), difference_or_first<Operand, Op>{op});
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `adjacent_difference(x, out, op)` writes `x[0]` and then each `op(x[i], x[i - 1])`, by default with `-`, in one
/// pass. Without `out` it returns a new vector. In place it costs a temporary.
inline constexpr detail::algorithm<detail::adjacent_difference_fn> adjacent_difference{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/searching.hpp>
#endif
