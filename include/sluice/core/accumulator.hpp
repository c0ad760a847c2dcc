// The types in which reductions and scans accumulate.
#pragma once

#include <sluice/core/invoke.hpp>

#include <cuda/functional>

#include <functional>

namespace SLUICE_NAMESPACE::detail {

template <class T>
concept has_nan = std::floating_point<T> || short_float<T>;

/// `T{}`, or zero bytes if there is no such thing.
template <class T> SLUICE_FN T zero_value() {
  if constexpr (std::default_initializable<T>) {
    return T{};
  } else {
    alignas(T) const unsigned char zeros[sizeof(T)]{};
    return *reinterpret_cast<const T*>(zeros);
  }
}

template <class T> struct widened {
  using type = result_t<cuda::std::plus<>, T, T>;
};
template <std::integral T>
  requires(sizeof(T) <= 8)
struct widened<T> {
  using type = std::conditional_t<std::is_signed_v<T> || std::same_as<T, bool>, std::int64_t, std::uint64_t>;
};
template <short_float T> struct widened<T> {
  using type = float;
};

/// What `sum` adds `T`s up in.
template <class T> using sum_t = typename widened<T>::type;

/// The operator of a call that names none.
struct addition {
  template <class A, class B> SLUICE_FN auto operator()(const A& a, const B& b) const -> decltype(a + b) {
    return a + b;
  }

  /// CUDA's short floats convert to float and back unasked, which makes a mixed sum ambiguous.
  template <std::floating_point A, short_float B> SLUICE_FN A operator()(const A& a, const B& b) const {
    return a + as_operand(b);
  }
};

/// Whether `Op` on `T`s is the built-in addition, whose operands may be taken in any order.
template <class Op, class T>
concept plain_addition =
    std::is_arithmetic_v<T> &&
    (std::same_as<Op, addition> || std::same_as<Op, std::plus<>> || std::same_as<Op, std::plus<T>> ||
     std::same_as<Op, cuda::std::plus<>> || std::same_as<Op, cuda::std::plus<T>>);

} // namespace SLUICE_NAMESPACE::detail
