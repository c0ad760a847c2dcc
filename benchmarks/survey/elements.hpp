// The survey's element types. Every member is a small whole number, so sums are exact in any order.
#pragma once

#include <sluice/pipeline.hpp>

#include <cuda_bf16.h>

#include <cstdint>

namespace survey {

namespace sl = sluice;
using cuda::std::tuple;
using sl::index_t;

template <class T, int N> struct record {
  T at[N];
};

template <class T> inline constexpr std::size_t members = 0;
template <class T, int N> inline constexpr std::size_t members<record<T, N>> = N;
template <class... Ts> inline constexpr std::size_t members<tuple<Ts...>> = sizeof...(Ts);

template <class T>
concept number = members<T> == 0;

template <std::size_t M, number T> SLUICE_FN T member(T value) { return value; }
template <std::size_t M, class T, int N> SLUICE_FN T member(const record<T, N>& value) { return value.at[M]; }
template <std::size_t M, class... Ts> SLUICE_FN auto member(const tuple<Ts...>& value) {
  return cuda::std::get<M>(value);
}

template <class T> using each_member = std::make_index_sequence<number<T> ? 1 : members<T>>;
template <class T, std::size_t M> using member_t = decltype(member<M>(std::declval<T>()));

/// A number to compute with.
template <class T> SLUICE_FN auto widen(T value) {
  if constexpr (std::same_as<T, __nv_bfloat16>) {
    return __bfloat162float(value);
  } else {
    return +value;
  }
}

template <class To, class From> SLUICE_FN To as(const From& value) {
  if constexpr (std::same_as<To, From>) {
    return value;
  } else {
    return static_cast<To>(widen(value));
  }
}

/// The `T` whose member m is `f(m, member m of each argument)`.
template <class T, class F, class... Args> class memberwise {
public:
  SLUICE_FN static T of(const Args&... args) { return all(each_member<T>{}, args...); }

private:
  template <std::size_t... M> SLUICE_FN static T all(std::index_sequence<M...> /*each*/, const Args&... args) {
    return T{one<M>(args...)...};
  }
  template <std::size_t M> SLUICE_FN static auto one(const Args&... args) {
    return as<member_t<T, M>>(F{}(static_cast<int>(M), widen(member<M>(args))...));
  }
};

template <class T, std::size_t... M> SLUICE_FN auto add_members(const T& value, std::index_sequence<M...> /*each*/) {
  return (widen(member<M>(value)) + ...);
}

/// A number that depends on every member.
template <class T> SLUICE_FN auto score(const T& value) { return add_members(value, each_member<T>{}); }

template <class T, int N> SLUICE_FN bool operator<(const record<T, N>& a, const record<T, N>& b) {
  return score(a) < score(b);
}

template <class T, int N> SLUICE_FN bool operator==(const record<T, N>& a, const record<T, N>& b) {
  bool equal = true;
  for (int m = 0; m < N; ++m) {
    equal = equal && a.at[m] == b.at[m];
  }
  return equal;
}

SLUICE_FN inline std::uint32_t mix(std::uint32_t bits) {
  bits = (bits ^ (bits >> 16U)) * 0x7FEB352DU;
  bits = (bits ^ (bits >> 15U)) * 0x846CA68BU;
  return bits ^ (bits >> 16U);
}

/// Makes an element of random bits. Its members are from -100 to 100.
template <class T> struct from_bits {
  struct one_member {
    SLUICE_FN int operator()(int m, std::uint32_t bits) const {
      return static_cast<int>((((bits * ((2U * m * 0x9E3779B9U) + 1)) >> 16U) * 201) >> 16U) - 100;
    }
  };
  SLUICE_FN T operator()(std::uint32_t bits) const { return memberwise<T, one_member, std::uint32_t>::of(bits); }
};

/// Elements are `In`s, and an algorithm that writes elements writes `Out`s.
template <class In, class Out = In> struct element {
  using in = In;
  using out = Out;
};

namespace elements {
using std::int16_t;
using std::int64_t;
using std::int8_t;

using int8 = element<int8_t>;
using int16 = element<int16_t>;
using float32 = element<float>;
using float64 = element<double>;
using bfloat16 = element<__nv_bfloat16>;
using struct3 = element<record<int8_t, 3>>;
using struct12 = element<record<float, 3>>;
using struct28 = element<record<float, 7>>;
using struct64 = element<record<double, 8>>;
using zip2 = element<tuple<int8_t, float>>;
using zip5 = element<tuple<float, int16_t, double, int8_t, int>>;
using zip12 =
    element<tuple<double, float, double, int8_t, double, int, double, int16_t, double, double, float, double>>;
using widening = element<int8_t, float>;
using narrowing = element<int64_t, int16_t>;
} // namespace elements

} // namespace survey
