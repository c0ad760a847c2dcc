// The way from a public object to its definition: picks the form, opens the call, and checks the memory.
#pragma once

#include <sluice/detail/arguments.hpp>
#include <sluice/detail/views/all.hpp>
#include <sluice/detail/views/products.hpp>
#include <sluice/detail/views/volume.hpp>

#include <tuple>

namespace SLUICE_NAMESPACE::detail {

template <class A, class... Args>
concept closure_arguments = A::template binds<Args...>;

template <class A, class... Args>
concept has_view = is_lazy<A> && requires(Args&&... args) { A::view(std::forward<Args>(args)...); };

template <class A, class... Args>
concept has_run = requires(Args&... args) { A::run(args...); };

/// Whether a lazy step has been given a destination, and has no form of its own for that.
template <bool HasDestination, class A, class... Args>
concept is_stored_as_view = HasDestination && is_lazy<A> && !has_run<A, Args...>;

/// Spans are copied as bytes, and containers are not.
template <class R>
concept temporary_container = !std::is_reference_v<R> && device_range<R> && !strided_mdspan<R> && !lazy_view<R> &&
                              !std::is_trivially_copyable_v<R>;

enum class call_form : std::uint8_t { range, iterator, closure };

/// The first argument decides the form.
template <class A, class First = void, class... Rest> consteval call_form form_of() {
  if constexpr (std::is_void_v<First>) {
    return call_form::closure;
  } else if constexpr (std::is_array_v<std::remove_reference_t<First>> && !(device_range<Rest> || ...) &&
                       sizeof...(Rest) > 0) {
    return call_form::iterator; // An array that is meant to decay, as in f(a, a + n).
  } else if constexpr (!any_range<First>) {
    return iterator_like<First> ? call_form::iterator : call_form::closure;
  } else if constexpr (A::traits.binds_a_range && !(any_range<Rest> || ...)) {
    return closure_arguments<A, First, Rest...> ? call_form::closure : call_form::range;
  } else {
    return call_form::range;
  }
}

/// An `mdspan` as a view, so that no algorithm need know of them. Any other argument is passed on.
template <class A, class Arg> decltype(auto) adapted(Arg&& arg) {
  if constexpr (!strided_mdspan<Arg>) {
    return std::forward<Arg>(arg);
  } else if constexpr (A::traits.sees_volumes && std::remove_cvref_t<Arg>::rank() == 3) {
    return volume_of(arg);
  } else {
    return view_of_mdspan(arg);
  }
}

/// What a closure of `A` keeps of an argument.
template <class A, class Arg> auto held(Arg&& arg) {
  if constexpr (A::traits.holds) {
    return A::hold(std::forward<Arg>(arg));
  } else if constexpr (device_range<Arg>) {
    return as_view(std::forward<Arg>(arg));
  } else if constexpr (stands_for_element<Arg>) {
    return plain(arg);
  } else {
    return std::forward<Arg>(arg);
  }
}

template <class Caller> void refuse_host_range() {
  static_assert(never<Caller>, "sluice: this is a host range; copy it to the device first, "
                               "as in sl::device_vector<T>(host_range)");
}

template <class Policy> auto refuse_policy() {
  static_assert(!given_policy<Policy>, "sluice: a lazy step takes no policy; put it on the step that runs, "
                                       "as in x | sl::transform(f) | sl::into(policy, out)");
}

/// An asynchronous call keeps the temporary host containers that it was given. A graph also keeps those on the
/// device, and whatever its views own.
template <class Arg> void keep_temporary(const call& running, Arg&& arg) {
  using T = std::remove_cvref_t<Arg>;
  static_assert(!(host_range<T> && !std::ranges::borrowed_range<Arg> && std::is_trivially_copyable_v<T> &&
                  std::ranges::contiguous_range<T>),
                "sluice: this temporary array would be gone before an async copy reads it; give it a name");
  if constexpr (lazy_view<T> || (any_range<T> && !std::is_reference_v<Arg>)) {
    if ((host_range<T> && !std::ranges::borrowed_range<T>) || running.is_captured()) {
      running.keep(std::make_shared<T>(std::forward<Arg>(arg)));
    }
  }
}

/// Returns `work()` once the call has settled, so that what the caller owns may then be dropped.
template <class Work> auto then_settle(const call& running, Work work) {
  if constexpr (std::is_void_v<decltype(work())>) {
    work();
    running.settle();
  } else {
    auto result = work();
    running.settle();
    return result;
  }
}

/// An argument as `A::run` gets it. Only what takes host memory has to know the temporaries, and it moves from none.
template <class A, class Arg> using passed_to = std::conditional_t<A::traits.takes_host_memory, Arg&&, Arg&>;

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

/// compat/ specialises this for each algorithm that has an iterator form.
template <class A> struct iterator_form {};

template <class A>
concept has_iterator_form = requires { iterator_form<A>::form; };

template <class A> refused refuse_iterators() {
  static_assert(never<A>, "sluice: pass a range; or if docs/algorithms.md gives this name an iterator form, "
                          "#include <sluice/sluice.hpp> for it");
  return {};
}

/// `A`, once the lazy products in its arguments have been stored.
template <class A> struct storing_products_fn {
  static constexpr step_traits traits{
      .name = A::traits.name, .reads_once = A::traits.reads_once, .minds_products = true};

  template <class Call, class... Args> static auto run(const Call& running, Args&... args) {
    return A::run(running, readable(running, args).get()...);
  }
};

/// The range form: a view if the arguments make one, and otherwise a call that runs.
template <class A, class Policy, class... Args> auto call_on_ranges(const Policy& policy, Args&&... args) {
  using Call = call_for<Policy>;
  if constexpr ((strided_mdspan<Args> || ...)) {
    return call_on_ranges<A>(policy, adapted<A>(std::forward<Args>(args))...);
  } else if constexpr (has_view<A, Args...>) {
    refuse_policy<Policy>();
    return A::view(std::forward<Args>(args)...);
  } else if constexpr (has_run<A, Call, Args...> && !minds_products<A> && (has_products<Args> || ...)) {
    return call_on_ranges<storing_products_fn<A>>(policy, std::forward<Args>(args)...);
  } else if constexpr (has_run<A, Call, Args...>) {
    Call running(A::traits.name, policy);
    const regions given = regions::of(args...);
    if (!A::traits.takes_host_memory) {
      refuse_host_memory(running, given);
    }
    given.refuse_clashes_with_tee(running.name(), A::traits.reads_once);
    note_writes(running, given);

    const auto finish = [&] {
      if constexpr (Policy::is_async) {
        (keep_temporary(running, std::forward<Args>(args)), ...);
      }
      running.settle();
    };
    using Result = decltype(A::run(running, static_cast<passed_to<A, Args>>(args)...));
    try {
      if constexpr (std::is_void_v<Result>) {
        A::run(running, static_cast<passed_to<A, Args>>(args)...);
        finish();
      } else {
        Result result = A::run(running, static_cast<passed_to<A, Args>>(args)...);
        if constexpr (std::same_as<Result, std::size_t> && std::is_arithmetic_v<typename Policy::result_type>) {
          if constexpr (has_part<part::storing, A>) {
            return_count(running, result);
          }
        }
        finish();
        return result;
      }
    } catch (const index_error& failure) { // On the CPU, it comes from code that does not know what runs it.
      throw index_error(A::traits.name, failure.cause);
    }
  } else if constexpr (!A::traits.takes_host_memory && (host_range<Args> || ...)) {
    refuse_host_range<A>();
  } else {
    A::template misuse<Args...>();
  }
}

/// Stores what a step has made, when the step has no form of its own for a destination.
template <class A> struct storing_fn {
  static constexpr step_traits traits{.name = A::traits.name, .reads_once = true, .minds_products = true};

  template <class Call, device_range From, device_range To> static auto run(const Call& running, From& from, To& to) {
    if constexpr (has_part<part::storing, Call>) {
      return store(running, from, to);
    } else {
      return refused{};
    }
  }

  SLUICE_USAGE("step(x, out), with a step that gives a range")
};

template <class A, class Policy, class Each, class... Args> struct bound_step;

/// An algorithm with its arguments.
template <class A, class Policy, class... Args>
using bound = bound_step<A, Policy, std::index_sequence_for<Args...>, Args...>;

template <class A, class Policy, std::size_t... Each, class... Args>
struct [[nodiscard]]
bound_step<A, Policy, std::index_sequence<Each...>, Args...> : callable_step<bound<A, Policy, Args...>> {
  using definition_type = A;
  static constexpr step_traits traits = A::traits;
  static constexpr bool has_policy = given_policy<Policy>;

  Policy own_policy;
  std::tuple<Args...> arguments;

  template <class Outer, class Input, class... Out> auto apply(Outer outer, Input&& input, Out&&... out) const {
    const auto policy = one_policy(own_policy, outer);
    using Call = call_for<std::remove_const_t<decltype(policy)>>;
    if constexpr ((strided_mdspan<Input> || ... || strided_mdspan<Out>)) {
      return apply(outer, adapted<A>(std::forward<Input>(input)), adapted<A>(std::forward<Out>(out))...);
    } else if constexpr (traits.in_place && temporary_container<Input> && sizeof...(Out) == 0) {
      return yielding().apply(outer, std::forward<Input>(input)); // Or the result would be lost with it.
    } else if constexpr (is_stored_as_view<sizeof...(Out) == 1, A, Call, Input, Out..., const Args...>) {
      return call_on_ranges<storing_fn<A>>(policy, apply(no_policy{}, std::forward<Input>(input)), out...);
    } else if constexpr (traits.binds_a_range && sizeof...(Out) > 0 && sizeof...(Args) > 0) {
      return [&](const auto& second, const auto&... rest) {
        return call_on_ranges<A>(policy, std::forward<Input>(input), second, out..., rest...);
      }(std::get<Each>(arguments)...);
    } else {
      return call_on_ranges<A>(policy, std::forward<Input>(input), std::forward<Out>(out)...,
                               std::get<Each>(arguments)...);
    }
  }

  [[nodiscard]] auto yielding() const {
    return bound<typename A::yielding, Policy, Args...>{{}, own_policy, arguments};
  }

  /// This reduction, and a step that acts on its result.
  template <class Step> [[nodiscard]] auto then(const Step& step) const {
    return A::then(own_policy, step, std::get<Each>(arguments)...);
  }
};

/// The iterator form or the closure.
template <class A, class Policy, class... Args> auto call_otherwise(const Policy& policy, Args&&... args) {
  if constexpr (form_of<A, Args...>() == call_form::closure && closure_arguments<A, Args...>) {
    if constexpr (is_lazy<A>) {
      refuse_policy<Policy>();
    }
    return bound<A, Policy, decltype(held<A>(std::forward<Args>(args)))...>{
        {}, policy, {held<A>(std::forward<Args>(args))...}};
  } else if constexpr (form_of<A, Args...>() == call_form::closure) {
    A::template misuse<Args...>();
  } else if constexpr (has_iterator_form<A>) {
    return call_on_iterators(iterator_form<A>{}, policy, args...);
  } else {
    return refuse_iterators<A>();
  }
}

template <class... Args> inline constexpr bool starts_with_policy = false;
template <class First, class... Rest>
inline constexpr bool starts_with_policy<First, Rest...> = execution_policy<First> || thrust_policy<First>;

/// The type of each public object. The object is itself a closure, so empty parentheses are optional.
template <definition A> struct algorithm : bound<A, no_policy> {
  template <class... Args>
    requires(!starts_with_policy<Args...>)
  auto operator()(Args&&... args) const {
    if constexpr (form_of<A, Args...>() == call_form::range && !(execution_policy<Args> || ...)) {
      return call_on_ranges<A>(no_policy{}, std::forward<Args>(args)...);
    } else {
      return (*this)(no_policy{}, std::forward<Args>(args)...);
    }
  }

  template <execution_policy Policy, class... Args> auto operator()(Policy policy, Args&&... args) const {
    if constexpr ((execution_policy<Args> || ...)) {
      static_assert(never<A>, "sluice: give one policy, as the first argument");
    } else if constexpr (form_of<A, Args...>() == call_form::range) {
      return call_on_ranges<A>(policy, std::forward<Args>(args)...);
    } else {
      return call_otherwise<A>(policy, std::forward<Args>(args)...);
    }
  }

  template <thrust_policy Policy, class... Args> auto operator()(const Policy& policy, Args&&... args) const {
    if constexpr (has_part<part::iterator_forms, Policy>) {
      return call_with_thrusts_policy(*this, policy, std::forward<Args>(args)...);
    } else {
      return refused{};
    }
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
