// The adaptor that gives every algorithm its policy, pipe and iterator forms.
//
// An algorithm is a struct that derives from `definition` and provides what applies of:
//   view(ranges..., args...)           the lazy form
//   run(call, ranges..., args...)      the form that runs
//   iterate(call, first, last, ...)    the form for device iterators
//   on_host(first, last, ...)          the form for host iterators
//   binds<Args...>                     whether these arguments make a closure
//   yielding                           the definition that takes its place in a pipeline, if it works in place
//   then(policy, step, args...)        the closure for this reduction and a step that acts on its result
//   misuse<Args...>()                  a static_assert that says what to write instead
#pragma once

#include <sluice/detail/invoke.hpp>
#include <sluice/compat/sides.hpp>
#include <sluice/detail/run_as_call.hpp>

#include <tuple>

namespace SLUICE_NAMESPACE::detail {

struct definition {
  /// Whether the closure gives a view rather than running.
  static constexpr bool lazy = false;

  /// Whether one range alone makes a closure, as in `into(out)`. It then follows the input, before any destination.
  static constexpr bool binds_a_range = false;

  /// Whether host and device iterators may be mixed.
  static constexpr bool crosses_sides = false;

  /// Whether a span or a pitched view may describe host memory.
  static constexpr bool takes_host_memory = false;

  /// Whether it evaluates each element of its inputs at most once, and all of one position's together.
  static constexpr bool reads_once = false;

  /// What a closure keeps of an argument.
  template <class Arg> static auto hold(Arg&& arg) {
    if constexpr (stands_for_element<Arg>) {
      return plain(arg);
    } else {
      return std::forward<Arg>(arg);
    }
  }
};

template <class A, class... Args>
concept closure_arguments = A::template binds<Args...>;

template <class A, class... Args>
concept has_view = requires(Args&&... args) { A::view(std::forward<Args>(args)...); };

template <class A, class... Args>
concept has_run = requires(Args&... args) { A::run(args...); };

/// Whether a lazy step has been given a destination, and has no form of its own for that.
template <bool HasDestination, class A, class... Args>
concept is_stored_as_view = HasDestination && A::lazy && !has_run<A, Args...>;

/// Spans are copied as bytes, and containers are not.
template <class R>
concept temporary_container = !std::is_reference_v<R> && device_range<R> && !strided_mdspan<R> && !lazy_view<R> &&
                              !std::is_trivially_copyable_v<R>;

template <class A, class... Args>
concept has_iterate = requires(Args&... args) { A::iterate(args...); };

template <class A, class... Args>
concept has_on_host = requires(Args&... args) { A::on_host(args...); };

/// detail/views/all.hpp defines it.
template <class M> struct mdspan_adaptor;

/// An `mdspan` as a view, so that no algorithm need know of them. Any other argument is passed on.
template <class Arg> decltype(auto) adapted(Arg&& arg) {
  if constexpr (strided_mdspan<Arg>) {
    return mdspan_adaptor<std::remove_cvref_t<Arg>>::view(arg);
  } else {
    return std::forward<Arg>(arg);
  }
}

template <class Caller> void refuse_host_range() {
  static_assert(never<Caller>, "sluice: this is a host range; copy it to the device first, "
                               "as in sl::device_vector<T>(host_range)");
}

enum class form : std::uint8_t { range, iterator, closure };

/// The first argument decides the form.
template <class A, class First = void, class... Rest> consteval form form_of() {
  if constexpr (std::is_void_v<First>) {
    return form::closure;
  } else if constexpr (std::is_array_v<std::remove_reference_t<First>> && !(device_range<Rest> || ...) &&
                       sizeof...(Rest) > 0) {
    return form::iterator; // An array that is meant to decay, as in f(a, a + n).
  } else if constexpr (any_range<First>) {
    if constexpr (A::binds_a_range && !(any_range<Rest> || ...)) {
      return closure_arguments<A, First, Rest...> ? form::closure : form::range;
    } else {
      return form::range;
    }
  } else {
    return iterator_like<First> ? form::iterator : form::closure;
  }
}

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class A, class Policy, class... Args> auto call_on_ranges(Policy policy, Args&&... args) {
  using Call = call_for<Policy>;
  if constexpr ((strided_mdspan<Args> || ...)) {
    return call_on_ranges<A>(policy, adapted(std::forward<Args>(args))...);
  } else if constexpr (has_view<A, Args...>) {
    static_assert(!given_policy<Policy>, "sluice: a lazy step takes no policy; put it on the step that runs, "
                                         "as in x | sl::transform(f) | sl::into(policy, out)");
    return A::view(std::forward<Args>(args)...);
  } else if constexpr (has_run<A, Call, Args...>) {
    const auto run = [&](Call& running) {
      admit(running, regions::of(args...), {A::takes_host_memory, A::reads_once});
      if constexpr (A::crosses_sides) { // It has to know which host ranges are temporaries. It moves from none.
        return A::run(running, std::forward<Args>(args)...);
      } else {
        return A::run(running, args...);
      }
    };
    return run_as_call(A::name, policy, run, std::forward<Args>(args)...);
  } else if constexpr (!A::crosses_sides && (host_range<Args> || ...)) {
    refuse_host_range<A>();
  } else {
    A::template misuse<Args...>();
  }
}

template <class A, class... Args> auto call_on_host(passed_t<Args>... args) {
  if constexpr (has_on_host<A, passed_t<Args>...>) {
    return A::on_host(args...);
  } else {
    A::template misuse<Args...>();
  }
}

template <class A, class Policy, class... Args> auto call_on_iterators(Policy policy, passed_t<Args>... args) {
  using Call = call_for<Policy>;
  constexpr bool host = ((host_side_iterator<Args, Policy> && !is_element_of<Args, Args...>) || ...);
  constexpr bool device = (device_side_iterator<Args> || ...);
  if constexpr (host && device && A::crosses_sides) {
    return run_as_call(A::name, policy, [&](Call& running) {
      admit_iterators(running, {A::takes_host_memory, A::reads_once}, args...);
      return A::cross(running, args...);
    });
  } else if constexpr (host && device) {
    static_assert(never<A>, "sluice: host and device iterators are mixed; sl::copy the host data to the device, "
                            "or give a policy if a bare pointer is device memory");
  } else if constexpr (host) {
    return call_on_host<A, Args...>(args...);
  } else if constexpr (has_iterate<A, Call, passed_t<Args>...>) {
    return run_as_call(A::name, policy, [&](Call& running) {
      admit_iterators(running, {A::takes_host_memory, A::reads_once}, args...);
      return A::iterate(running, args...);
    });
  } else {
    A::template misuse<Args...>();
  }
}

/// An algorithm with its arguments.
template <class A, class Policy, class... Args> struct [[nodiscard]] bound : callable_step<bound<A, Policy, Args...>> {
  using definition_type = A;
  static constexpr bool lazy = A::lazy;
  static constexpr bool has_policy = given_policy<Policy>;

  Policy own_policy;
  std::tuple<Args...> arguments;

  template <class Outer, class Input, class... Out> auto apply(Outer outer, Input&& input, Out&&... out) const {
    const auto policy = one_policy(own_policy, outer);
    const auto with_arguments = [&](const Args&... args) {
      using Call = call_for<std::remove_const_t<decltype(policy)>>;
      if constexpr ((strided_mdspan<Input> || ... || strided_mdspan<Out>)) {
        return apply(outer, adapted(std::forward<Input>(input)), adapted(std::forward<Out>(out))...);
      } else if constexpr (works_in_place<A> && temporary_container<Input> && sizeof...(Out) == 0) {
        return yielding().apply(outer, std::forward<Input>(input)); // Or the result would be lost with it.
      } else if constexpr (is_stored_as_view<sizeof...(Out) == 1, A, Call, Input, Out..., const Args...>) {
        auto view = call_on_ranges<A>(no_policy{}, std::forward<Input>(input), args...);
        const auto store = [&](Call& running) {
          admit(running, regions::of(view, out...), {false, true});
          return store_view(running, view, out...);
        };
        return run_as_call(A::name, policy, store, view);
      } else if constexpr (A::binds_a_range && sizeof...(Out) > 0) {
        return [&](const auto& second, const auto&... rest) {
          return call_on_ranges<A>(policy, std::forward<Input>(input), second, out..., rest...);
        }(args...);
      } else {
        return call_on_ranges<A>(policy, std::forward<Input>(input), std::forward<Out>(out)..., args...);
      }
    };
    return std::apply(with_arguments, arguments);
  }

  [[nodiscard]] auto yielding() const {
    return bound<typename A::yielding, Policy, Args...>{{}, own_policy, arguments};
  }

  template <class Step> [[nodiscard]] auto then(const Step& step) const {
    return std::apply([&](const Args&... args) { return A::then(own_policy, step, args...); }, arguments);
  }
};

template <class A, class Policy, class... Args> auto bind_arguments(Policy policy, Args&&... args) {
  if constexpr (!A::template binds<Args...>) {
    A::template misuse<Args...>();
  } else {
    static_assert(!(A::lazy && given_policy<Policy>),
                  "sluice: a lazy step takes no policy; put it on the step that runs, "
                  "as in x | sl::transform(f) | sl::into(policy, out)");
    return bound<A, Policy, decltype(A::hold(std::forward<Args>(args)))...>{
        {}, policy, {A::hold(std::forward<Args>(args))...}};
  }
}

template <class... Args> inline constexpr bool starts_with_policy = false;
template <class First, class... Rest>
inline constexpr bool starts_with_policy<First, Rest...> =
    execution_policy<First> || thrust_policy<std::remove_cvref_t<First>>;

/// The type of each algorithm object. The object is itself a closure, so empty parentheses are optional.
template <class A> struct algorithm {
  using is_closure = void;
  using definition_type = A;
  static constexpr bool lazy = A::lazy;
  static constexpr bool has_policy = false;
  static constexpr std::tuple<> arguments{};

  template <execution_policy Policy, class... Args> auto operator()(Policy policy, Args&&... args) const {
    constexpr form chosen = form_of<A, Args...>();
    if constexpr ((execution_policy<Args> || ...)) {
      static_assert(never<A>, "sluice: give one policy, as the first argument");
    } else if constexpr (chosen == form::range) {
      return call_on_ranges<A>(policy, std::forward<Args>(args)...);
    } else if constexpr (chosen == form::iterator) {
      return call_on_iterators<A, Policy, Args...>(policy, args...);
    } else {
      return bind_arguments<A>(policy, std::forward<Args>(args)...);
    }
  }

  template <thrust_policy Policy, class... Args> auto operator()(const Policy& policy, Args&&... args) const {
    if constexpr (thrust_device_policy<Policy>) {
      return (*this)(own_policy(policy), std::forward<Args>(args)...);
    } else {
      return call_on_host<A, Args...>(args...);
    }
  }

  template <class... Args>
    requires(!starts_with_policy<Args...>)
  auto operator()(Args&&... args) const {
    return (*this)(no_policy{}, std::forward<Args>(args)...);
  }

  template <class Policy, class... Ranges> auto apply(Policy policy, Ranges&&... ranges) const {
    return (*this)().apply(policy, std::forward<Ranges>(ranges)...);
  }

  [[nodiscard]] auto yielding() const { return (*this)().yielding(); }
  template <class Step> [[nodiscard]] auto then(const Step& step) const { return (*this)().then(step); }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
