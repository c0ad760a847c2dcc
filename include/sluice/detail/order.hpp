// How elements are compared when a call names no comparison, or one of the standard ones.
#pragma once

#include <sluice/detail/accumulator.hpp>
#include <sluice/detail/invoke.hpp>

#include <bit>
#include <functional>

namespace SLUICE_NAMESPACE::detail {

struct is_nan {
  template <class T> SLUICE_FN bool operator()(const T& value) const {
    if constexpr (short_float<T>) {
      return (*this)(as_operand(value));
    } else if constexpr (std::floating_point<T>) {
#ifdef __CUDA_ARCH__
      return value != value; // NOLINT(misc-redundant-expression)
#else
      // By its bits, because under -ffast-math a host compiler takes every number to equal itself.
      if constexpr (std::same_as<T, float>) {
        return std::bit_cast<std::uint32_t>(value) << 1U > 0xFFU << 24U;
      } else {
        return std::bit_cast<std::uint64_t>(static_cast<double>(value)) << 1U > std::uint64_t{0x7FF} << 53U;
      }
#endif
    } else {
      return false;
    }
  }
};

/// A float, or a tuple with one in it.
template <class T> inline constexpr bool may_hold_nan = has_nan<T>;
template <class... Ts>
inline constexpr bool may_hold_nan<cuda::std::tuple<Ts...>> = (may_hold_nan<std::remove_cvref_t<Ts>> || ...);
template <class A, class B>
inline constexpr bool may_hold_nan<cuda::std::pair<A, B>> = may_hold_nan<cuda::std::tuple<A, B>>;

/// `<`, with NaNs after every number, in each member of a tuple too.
struct default_order {
  template <class A, class B> SLUICE_FN bool operator()(const A& a, const B& b) const {
    if constexpr (short_float<A> || short_float<B>) {
      return (*this)(as_operand(a), as_operand(b));
    } else if constexpr (is_tuple<A> && is_tuple<B> && (may_hold_nan<A> || may_hold_nan<B>)) {
      return from_member<0>(a, b);
    } else if constexpr ((has_nan<A> || has_nan<B>) && std::is_arithmetic_v<A> && std::is_arithmetic_v<B>) {
#ifdef __CUDA_ARCH__
      return !(a >= b) && !is_nan{}(a);
#else
      return !is_nan{}(a) && (is_nan{}(b) || a < b);
#endif
    } else {
      return a < b;
    }
  }

private:
  template <std::size_t Member, class A, class B> SLUICE_FN bool from_member(const A& a, const B& b) const {
    const auto& left = cuda::std::get<Member>(a);
    const auto& right = cuda::std::get<Member>(b);
    if constexpr (Member + 1 == cuda::std::tuple_size_v<A>) {
      return (*this)(left, right);
    } else {
      return (*this)(left, right) || (!(*this)(right, left) && from_member<Member + 1>(a, b));
    }
  }
};

struct reversed_order {
  template <class A, class B> SLUICE_FN bool operator()(const A& a, const B& b) const { return default_order{}(b, a); }
};

/// A number, or a tuple of such.
template <class T> inline constexpr bool all_numbers = std::is_arithmetic_v<T> || short_float<T>;
template <class... Ts> inline constexpr bool all_numbers<cuda::std::tuple<Ts...>> = (all_numbers<Ts> && ...);
template <class A, class B> inline constexpr bool all_numbers<cuda::std::pair<A, B>> = all_numbers<A> && all_numbers<B>;

/// The order in which `less` puts `T`s. As they stand, the standard comparisons are no order once there is a NaN.
template <class T, class Less> SLUICE_FN auto order_of(const Less& less) {
  constexpr bool numbers = all_numbers<T> || may_hold_nan<T>;
  if constexpr (numbers &&
                one_of<Less, std::less<>, std::less<T>, cuda::std::less<>, cuda::std::less<T>, std::ranges::less>) {
    return default_order{};
  } else if constexpr (numbers && one_of<Less, std::greater<>, std::greater<T>, cuda::std::greater<>,
                                         cuda::std::greater<T>, std::ranges::greater>) {
    return reversed_order{};
  } else {
    return less;
  }
}

template <class T, class Less> using order_t = decltype(order_of<T>(std::declval<Less>()));

/// A key as it is compared. Only CUDA's tuples have the default order, and they hold no references here.
template <class Key> SLUICE_FN Key as_key(const Key& key) { return key; }
template <class... Ts> SLUICE_FN auto as_key(const cuda::std::tuple<Ts...>& key) {
  return cuda::std::tuple<std::remove_cvref_t<Ts>...>(key);
}
template <class... Ts> SLUICE_FN auto as_key(const std::tuple<Ts...>& key) {
  return [&]<std::size_t... Member>(std::index_sequence<Member...>) {
    return cuda::std::tuple<std::remove_cvref_t<Ts>...>(std::get<Member>(key)...);
  }(std::index_sequence_for<Ts...>{});
}
template <class A, class B> SLUICE_FN auto as_key(const std::pair<A, B>& key) {
  return cuda::std::tuple<std::remove_cvref_t<A>, std::remove_cvref_t<B>>(key.first, key.second);
}

template <class F, class T> using key_given_by = decltype(as_key(std::declval<typename element_result<F, T>::type>()));

/// What `by` makes. The host calls it too, in the iterator forms.
template <class F, class Less> struct keyed_order {
  mutable F key;
  Less less;

  template <class A, class B>
    requires takes_element<F, const A&> || takes_element<F, const B&>
  SLUICE_FN bool operator()(const A& a, const B& b) const {
    const auto left = key_of(a);
    auto order = order_of<std::remove_const_t<decltype(left)>>(less);
    return order(left, key_of(b));
  }

private:
  /// What `key` does not take is a key already, as the needle of a search may be.
  template <class T> SLUICE_FN auto key_of(const T& element) const {
    if constexpr (takes_members<F, const T&>) {
      return of_members(element, members_of<T>{});
    } else if constexpr (takes_element<F, const T&>) {
      return as_key(key(element));
    } else {
      return as_key(element);
    }
  }
  template <class T, std::size_t... Member>
  SLUICE_FN auto of_members(const T& element, std::index_sequence<Member...> /*each*/) const {
    return as_key(key(cuda::std::get<Member>(element)...));
  }
};

template <class Less> struct flipped_order {
  mutable Less less;

  template <class A, class B> SLUICE_DEVICE bool operator()(const A& a, const B& b) const { return less(b, a); }
};

template <class Less> flipped_order<Less> flipped(const Less& less) { return {less}; }
inline reversed_order flipped(default_order /*less*/) { return {}; }
inline default_order flipped(reversed_order /*less*/) { return {}; }

/// Orders tuples by their first member, which it does not copy.
template <class Less> struct by_first {
  mutable Less less;

  template <class Pair> SLUICE_DEVICE bool operator()(const Pair& a, const Pair& b) const {
    return less(std::as_const(cuda::std::get<0>(a)), std::as_const(cuda::std::get<0>(b)));
  }
};

/// A comparison that Thrust cannot see through. Its radix sort for the CPU tells the two zeros apart, and in
/// CCCL 3.0 puts negative `int`s last.
template <class Less> struct opaque_order {
  mutable Less less;

  template <class A, class B> SLUICE_FN bool operator()(const A& a, const B& b) const { return less(a, b); }
};

} // namespace SLUICE_NAMESPACE::detail
