// The options that follow the matrices in a call of `matmul`.
#pragma once

#include <sluice/detail/shape.hpp>

#include <type_traits>

namespace SLUICE_NAMESPACE {

/// `c = alpha a b + beta c`. With beta 0, which is the default, `c` is not read.
template <class Alpha, class Beta = Alpha> struct scale {
  Alpha alpha;
  Beta beta{};
};
template <class Alpha> scale(Alpha) -> scale<Alpha>;
template <class Alpha, class Beta> scale(Alpha, Beta) -> scale<Alpha, Beta>;

/// `c(i, j) = f(i, j, value)`, after the scale. `f` is called once for each element.
template <class F> struct epilogue {
  F f;
};
template <class F> epilogue(F) -> epilogue<F>;

/// How floats are multiplied. Other types ignore it, and where the hardware has no faster way each means `full`.
enum class precision : std::uint8_t {
  full,  ///< Plain float arithmetic.
  split, ///< As accurate, from three half-precision products on the tensor cores.
  tf32   ///< The factors are rounded to 11 significant bits.
};

/// Replaces + and *. `add` is associative and commutative, and `zero` is its identity.
template <class Add, class Multiply, class Zero> struct semiring {
  Add add;
  Multiply multiply;
  Zero zero;
};
template <class Add, class Multiply, class Zero> semiring(Add, Multiply, Zero) -> semiring<Add, Multiply, Zero>;

/// Each matrix is `count` matrices of one shape, one below the other. So under a transpose they lie side by side.
struct batch {
  template <std::integral Count> explicit batch(Count matrices) : count(detail::checked_length("batch", matrices)) {}

  index_t count;
};

namespace detail {

enum class option_kind : std::uint8_t { none, scale, epilogue, precision, semiring, batch };

template <class T> inline constexpr option_kind kind_of = option_kind::none;
template <class... Ts> inline constexpr option_kind kind_of<scale<Ts...>> = option_kind::scale;
template <class F> inline constexpr option_kind kind_of<epilogue<F>> = option_kind::epilogue;
template <class... Ts> inline constexpr option_kind kind_of<semiring<Ts...>> = option_kind::semiring;
template <> inline constexpr option_kind kind_of<precision> = option_kind::precision;
template <> inline constexpr option_kind kind_of<batch> = option_kind::batch;

template <option_kind Kind, class... Options>
inline constexpr int times_given = (0 + ... + int{kind_of<Options> == Kind}); // NOLINT(*-c-style-cast): there is none

/// Options, of which no two are of one kind.
template <class... Options>
concept matmul_options =
    ((kind_of<Options> != option_kind::none && times_given<kind_of<Options>, Options...> == 1) && ...);

/// Stands for an option that was left out.
struct absent {};

template <option_kind Kind> absent find_option() { return {}; }

template <option_kind Kind, class First, class... Rest> auto find_option(const First& first, const Rest&... rest) {
  if constexpr (kind_of<First> == Kind) {
    return first;
  } else {
    return find_option<Kind>(rest...);
  }
}

} // namespace detail
} // namespace SLUICE_NAMESPACE
