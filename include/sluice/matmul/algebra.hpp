// What "add" and "multiply" mean in a product. An algebra provides:
//
//   value_type                 The accumulator.
//   factor<T>                  What an element of type T is converted to before it is multiplied.
//   zero(), add(x, y)
//   add_product(total, a, b)
#pragma once

#include <sluice/detail/accumulator.hpp>
#include <sluice/matmul/options.hpp>

#include <algorithm>

namespace SLUICE_NAMESPACE::detail {

template <class T>
concept byte_integer = std::same_as<T, std::int8_t> || std::same_as<T, std::uint8_t>;

template <class T>
concept built_in_element = std::same_as<T, float> || std::same_as<T, double> || short_float<T> || byte_integer<T>;

template <class T>
concept complex_number = requires(const T& z) { T(z.real(), z.imag()); };

template <class T> using promoted_t = std::conditional_t<short_float<T>, float, T>;

/// Small integers accumulate in `int32_t`, as C++ promotes them, and half and bfloat16 in `float`.
template <class A, class B>
using product_t = decltype(std::declval<const promoted_t<A>&>() * std::declval<const promoted_t<B>&>());

template <class Acc> struct ordinary_algebra {
  using value_type = Acc;
  template <class T> using factor = Acc;

  [[nodiscard]] SLUICE_DEVICE Acc zero() const { return Acc{}; }
  [[nodiscard]] SLUICE_DEVICE Acc add(const Acc& x, const Acc& y) const { return x + y; }
  [[nodiscard]] SLUICE_DEVICE Acc add_product(const Acc& total, const Acc& a, const Acc& b) const {
    if constexpr (complex_number<Acc>) { // Its own * has a slow branch to recover infinities, which BLAS omits too.
      return Acc(total.real() + (a.real() * b.real()) - (a.imag() * b.imag()),
                 total.imag() + (a.real() * b.imag()) + (a.imag() * b.real()));
    } else {
      return total + (a * b);
    }
  }
};

/// A type of its own, so that only a call that names a precision compiles the kernels for all three.
struct float_algebra : ordinary_algebra<float> {
  precision chosen = precision::full;
};

template <class Algebra>
concept ordinary = std::derived_from<Algebra, ordinary_algebra<typename Algebra::value_type>>;

/// What the tuned code multiplies: one built-in type, summed in its usual accumulator.
template <class A, class B, class Algebra>
concept built_in_product = std::same_as<A, B> && built_in_element<A> && ordinary<Algebra> &&
                           std::same_as<typename Algebra::value_type, product_t<A, B>>;

template <class Acc, class Add, class Multiply> struct semiring_algebra {
  using value_type = Acc;
  template <class T> using factor = promoted_t<T>;

  mutable Add plus;
  mutable Multiply times;
  Acc identity;

  [[nodiscard]] SLUICE_DEVICE Acc zero() const { return identity; }

  /// The least or greatest float passes over NaN on every back end, as the GPU's one instruction for it does.
  [[nodiscard]] SLUICE_DEVICE Acc add(const Acc& x, const Acc& y) const {
    constexpr bool least = std::same_as<Acc, float> && is_any<cuda::minimum<>, cuda::minimum<float>>;
    constexpr bool greatest = std::same_as<Acc, float> && is_any<cuda::maximum<>, cuda::maximum<float>>;
    if constexpr (least || greatest) {
#ifdef __CUDA_ARCH__
      return least ? fminf(x, y) : fmaxf(x, y);
#else
      return least ? std::min(x, y) : std::max(x, y);
#endif
    } else {
      return static_cast<Acc>(plus(x, y));
    }
  }

  template <class A, class B>
  [[nodiscard]] SLUICE_DEVICE Acc add_product(const Acc& total, const A& a, const B& b) const {
    return add(total, static_cast<Acc>(times(a, b)));
  }

  template <class... Ops> static constexpr bool is_any = (std::same_as<Add, Ops> || ...);
};

/// For the transposed product, b' a', in which the factors of each term must keep their order.
template <class Algebra> struct swapped_algebra {
  using value_type = typename Algebra::value_type;
  template <class T> using factor = typename Algebra::template factor<T>;

  Algebra inner;

  [[nodiscard]] SLUICE_DEVICE value_type zero() const { return inner.zero(); }
  [[nodiscard]] SLUICE_DEVICE value_type add(const value_type& x, const value_type& y) const { return inner.add(x, y); }
  template <class A, class B>
  [[nodiscard]] SLUICE_DEVICE value_type add_product(const value_type& total, const B& b, const A& a) const {
    return inner.add_product(total, a, b);
  }
};

template <class Algebra> auto swapped(const Algebra& algebra) {
  if constexpr (ordinary<Algebra> && std::is_arithmetic_v<typename Algebra::value_type>) {
    return algebra;
  } else {
    return swapped_algebra<Algebra>{algebra};
  }
}

/// The algebra for elements `A` and `B` under these options.
template <class A, class B, class... Options> auto algebra_for(const Options&... options) {
  if constexpr (times_given<option_kind::semiring, Options...> > 0) {
    const auto [add, multiply, zero] = find_option<option_kind::semiring>(options...);
    using Add = std::remove_const_t<decltype(add)>;
    using Multiply = std::remove_const_t<decltype(multiply)>;
    using Acc = result_t<Add, std::remove_const_t<decltype(zero)>, result_t<Multiply, promoted_t<A>, promoted_t<B>>>;
    return semiring_algebra<Acc, Add, Multiply>{add, multiply, static_cast<Acc>(zero)};
  } else if constexpr (times_given<option_kind::precision, Options...> > 0 && std::same_as<A, float> &&
                       std::same_as<B, float>) {
    return float_algebra{{}, find_option<option_kind::precision>(options...)};
  } else {
    return ordinary_algebra<product_t<A, B>>{};
  }
}

/// One element of a product, from `a(k)` and `b(k)`. Runs are summed first, so that float sums stay accurate.
template <class Algebra, class ReadA, class ReadB>
SLUICE_DEVICE auto inner_product(const Algebra& algebra, index_t depth, ReadA a, ReadB b) {
  using Acc = typename Algebra::value_type;
  using FactorA = typename Algebra::template factor<decltype(a(0))>;
  using FactorB = typename Algebra::template factor<decltype(b(0))>;
  constexpr index_t run = 256;
  Acc total = algebra.zero();
  SLUICE_DO_NOT_UNROLL
  for (index_t first = 0; first < depth; first += run) {
    Acc part = algebra.zero();
    SLUICE_DO_NOT_UNROLL
    for (index_t k = first; k < depth && k < first + run; ++k) {
      part = algebra.add_product(part, static_cast<FactorA>(a(k)), static_cast<FactorB>(b(k)));
    }
    total = algebra.add(total, part);
  }
  return total;
}

} // namespace SLUICE_NAMESPACE::detail
