// How users' functions are called and their results converted.
#pragma once

#include <sluice/core/error.hpp>
#include <sluice/detail/short_float.hpp>

#include <cuda/std/tuple>
#include <cuda/std/utility>

#include <tuple>
#include <type_traits>

namespace SLUICE_NAMESPACE::detail {

template <class T> inline constexpr bool is_tuple = false;
template <class... Ts> inline constexpr bool is_tuple<cuda::std::tuple<Ts...>> = true;
template <class A, class B> inline constexpr bool is_tuple<cuda::std::pair<A, B>> = true;

template <class T> using members_of = std::make_index_sequence<cuda::std::tuple_size_v<std::remove_cvref_t<T>>>;

template <class F, class Tuple, class Members = members_of<Tuple>> struct result_of_members;
template <class F, class Tuple, std::size_t... Member>
struct result_of_members<F, Tuple, std::index_sequence<Member...>>
    : std::invoke_result<F&, decltype(cuda::std::get<Member>(std::declval<Tuple>()))...> {};

/// A function's result, in a form that outlives its arguments: `minmax` gives a pair of references to those.
/// A reference that can be written refers to memory, and so stays one.
template <class T> struct lasting_result : std::type_identity<T> {};
template <class T> using lasting_t = typename lasting_result<T>::type;
template <class T> struct lasting_result<const T> : lasting_result<T> {};
template <class T> struct lasting_result<const T&> : lasting_result<T> {};
template <class T> struct lasting_result<T&&> : lasting_result<T> {};
template <class... Ts>
struct lasting_result<cuda::std::tuple<Ts...>> : std::type_identity<cuda::std::tuple<lasting_t<Ts>...>> {};
template <class... Ts> struct lasting_result<std::tuple<Ts...>> : std::type_identity<std::tuple<lasting_t<Ts>...>> {};
template <class A, class B>
struct lasting_result<cuda::std::pair<A, B>> : std::type_identity<cuda::std::pair<lasting_t<A>, lasting_t<B>>> {};
template <class A, class B>
struct lasting_result<std::pair<A, B>> : std::type_identity<std::pair<lasting_t<A>, lasting_t<B>>> {};

/// What `v[0]` gives, in sluice or in Thrust. It reads the element only when it is converted.
template <class R>
concept stands_for_element = requires { typename std::remove_cvref_t<R>::wrapped_reference_hint; } ||
                             requires { typename std::remove_cvref_t<R>::is_bit_reference; };

/// An argument as a value, so that `v[0]` can be an init or a fill value.
template <class T> T plain(const T& value) { return value; }
template <stands_for_element Reference>
std::remove_const_t<typename Reference::value_type> plain(const Reference& element) {
  return element;
}

/// The base of our wrappers that want an element whole, to pass it on to a user's function.
struct whole_element {};

/// A function over tuples may take the members. That is tried first, and the tuple only if it fails.
template <class F, class Arg>
concept takes_members = !std::is_base_of_v<whole_element, F> && is_tuple<std::remove_cvref_t<Arg>> &&
                        requires { typename result_of_members<F, Arg>::type; };

template <class F, class Arg>
concept takes_element = takes_members<F, Arg> || std::is_invocable_v<F&, Arg>;

// nvcc's error for a host-only function names its caller, so this name is what the user reads.
inline namespace mark_your_function_SLUICE_FN {

template <class F, class Tuple, std::size_t... Member>
SLUICE_DEVICE decltype(auto) call_on_members(F& f, Tuple&& tuple, std::index_sequence<Member...> /*members*/) {
  using Result = lasting_t<decltype(f(cuda::std::get<Member>(static_cast<Tuple&&>(tuple))...))>;
  return static_cast<Result>(f(cuda::std::get<Member>(static_cast<Tuple&&>(tuple))...));
}

/// Calls `f` directly: through `invoke`, nvcc would accept a host-only function and emit an empty kernel.
template <class F, class Arg> SLUICE_DEVICE decltype(auto) call_on(F& f, Arg&& element) {
  if constexpr (takes_members<F, Arg>) {
    return call_on_members(f, static_cast<Arg&&>(element), members_of<Arg>{});
  } else {
    return static_cast<lasting_t<decltype(f(static_cast<Arg&&>(element)))>>(f(static_cast<Arg&&>(element)));
  }
}

} // namespace mark_your_function_SLUICE_FN

/// The host compiler takes a `__device__` lambda with no stated return type to return `int`.
template <class F>
inline constexpr bool hides_its_result =
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
    __nv_is_extended_device_lambda_closure_type(F) && !__nv_is_extended_device_lambda_with_preserved_return_type(F);
#else
    false;
#endif

template <class F> struct with_known_result {
  static_assert(!hides_its_result<F>,
                "sluice: write the lambda as [] SLUICE_FN (...), or state its return type: [] __device__ (...) -> T");
  using type = F;
};

/// What `f(args...)` gives, as a value.
template <class F, class... Args>
using result_t =
    lasting_t<std::remove_cvref_t<std::invoke_result_t<typename with_known_result<F>::type&, const Args&...>>>;

/// nvcc shows such a lambda's parameters to only one of its two passes.
template <class F>
inline constexpr bool is_device_lambda =
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
    __nv_is_extended_device_lambda_closure_type(F);
#else
    false;
#endif

template <class Call> struct parameters_in {};
template <class Result, class Class, class... Parameters, bool Noexcept>
struct parameters_in<Result (Class::*)(Parameters...) noexcept(Noexcept)>
    : std::type_identity<std::tuple<std::remove_cvref_t<Parameters>...>> {};
template <class Result, class Class, class... Parameters, bool Noexcept>
struct parameters_in<Result (Class::*)(Parameters...) const noexcept(Noexcept)>
    : parameters_in<Result (Class::*)(Parameters...)> {};

template <class F> using parameters_t = typename parameters_in<decltype(&F::operator())>::type;

/// The type of one parameter of a function object that has a single signature, and otherwise `void`.
template <class F, std::size_t Number> struct parameter_of : std::type_identity<void> {};
template <class F, std::size_t Number>
  requires(!is_device_lambda<F> && Number < std::tuple_size_v<parameters_t<F>>)
struct parameter_of<F, Number> : std::tuple_element<Number, parameters_t<F>> {};

/// What `call_on(f, element)` gives, as a value.
template <class F, class T> struct element_result {
  using type = result_t<F, T>;
};
template <class F, class T>
  requires takes_members<typename with_known_result<F>::type, const T&>
struct element_result<F, T> {
  using type = lasting_t<std::remove_cvref_t<typename result_of_members<F, const T&>::type>>;
};

template <class To, class From> SLUICE_DEVICE To convert(const From& from);

template <class To, class From, std::size_t... Member>
SLUICE_DEVICE To convert_members(const From& from, std::index_sequence<Member...> /*members*/) {
  return To(convert<cuda::std::tuple_element_t<Member, To>>(cuda::std::get<Member>(from))...);
}

/// `static_cast`, member by member for tuples.
template <class To, class From> SLUICE_DEVICE To convert(const From& from) {
  if constexpr (is_tuple<To> && is_tuple<From> && !std::is_same_v<To, From>) {
    static_assert(cuda::std::tuple_size_v<To> == cuda::std::tuple_size_v<From>,
                  "sluice: the tuples written and the destination differ in their number of members");
    return convert_members<To>(from, members_of<To>{});
  } else if constexpr (short_float<From> && !std::is_constructible_v<To, const From&>) {
    return static_cast<To>(as_operand(from));
  } else {
    return static_cast<To>(from);
  }
}

template <class Reference, class From> SLUICE_DEVICE void assign(Reference&& to, const From& from);

template <class Tuple, class From, std::size_t... Member>
SLUICE_DEVICE void assign_members(Tuple&& to, const From& from, std::index_sequence<Member...> /*members*/) {
  (assign(cuda::std::get<Member>(static_cast<Tuple&&>(to)), cuda::std::get<Member>(from)), ...);
}

/// Writes through a real reference, a tuple of references or a proxy.
template <class Reference, class From> SLUICE_DEVICE void assign(Reference&& to, const From& from) {
  if constexpr (std::is_lvalue_reference_v<Reference> && std::is_copy_constructible_v<std::remove_cvref_t<Reference>> &&
                (is_tuple<From> || std::is_constructible_v<std::remove_cvref_t<Reference>, const From&>)) {
    to = convert<std::remove_cvref_t<Reference>>(from);
  } else if constexpr (is_tuple<Reference>) {
    assign_members(static_cast<Reference&&>(to), from, members_of<Reference>{});
  } else {
    to = from;
  }
}

} // namespace SLUICE_NAMESPACE::detail
