// The iterator forms: the iterators become ranges, the range form runs, and its count becomes an iterator again.
//
// `iterator_form<A>` derives from the definition `A`. It has `form`, a `form_traits`, and may have:
//
//   twin(policy, args...)       Thrust's algorithm of that name. It takes whatever the range form cannot.
//   on_host(args...)            For host iterators, in place of the twin.
//   run(call, ranges...)        In place of `A::run`, where Thrust's arguments are not sluice's.
//   iterate(call, args...)      In place of `run`, for iterators that are not one range and its companions.
//   cross(call, args...)        For host and device iterators together.
//
// The headers in forms/ include no algorithm, because the algorithms' headers end by including them.
#pragma once

#include <sluice/compat/range_from.hpp>

#include <thrust/detail/seq.h>

#define SLUICE_THRUST_TWIN(name)                                                                                       \
  template <class... Args> static auto twin(Args&... args) -> decltype(thrust::name(args...)) {                        \
    return thrust::name(args...);                                                                                      \
  }

/// Starts the iterator form of `name_fn`, with these `form_traits`.
#define SLUICE_OWN_FORM(name, ...)                                                                                     \
  struct name##_fn;                                                                                                    \
  struct name##_traits {                                                                                               \
    static constexpr form_traits form{__VA_ARGS__};                                                                    \
  };                                                                                                                   \
  template <std::same_as<name##_fn> A> struct iterator_form<A> : A, name##_traits

/// The same, with Thrust's `name` as its twin.
#define SLUICE_ITERATOR_FORM(name, ...)                                                                                \
  struct name##_twin {                                                                                                 \
    SLUICE_THRUST_TWIN(name)                                                                                           \
  };                                                                                                                   \
  SLUICE_OWN_FORM(name, __VA_ARGS__), name##_twin

/// The same for a name that has no other form.
#define SLUICE_THRUST_NAME(thrusts, ...)                                                                               \
  struct thrusts##_fn : iterators_only {                                                                               \
    static constexpr step_traits traits{.name = #thrusts};                                                             \
  };                                                                                                                   \
  SLUICE_ITERATOR_FORM(thrusts, __VA_ARGS__)

/// In such a form: another definition's `run` serves.
#define SLUICE_RUNS_AS(...)                                                                                            \
  template <class... Args> static auto run(Args&... args) -> decltype(__VA_ARGS__::run(args...)) {                     \
    return __VA_ARGS__::run(args...);                                                                                  \
  }

namespace SLUICE_NAMESPACE::detail {

/// What an iterator form makes of the range form's result. An index of -1 stands for the end.
enum class gives : std::uint8_t {
  result,
  nothing,
  difference, ///< A count, in the iterators' type.
  last,
  in_input,  ///< `first`, moved on by it.
  in_output, ///< The last iterator, likewise.
  in_both    ///< The last two.
};

struct form_traits {
  gives ending = gives::result;
  /// How many arguments after `last` may be iterators. Any later one is a value, even if it is a pointer.
  std::size_t iterators = 4;
  /// Which of them, from 1, is indexed by the others.
  std::size_t table = 0;
  /// Whether its twin serves only the host, because that has other rules on accumulators or NaNs.
  bool own_rules = false;
  /// Whether a count takes the place of `last`.
  bool counted = false;
  bool has_range_form = true;
};

inline constexpr form_traits left_to_thrust{.has_range_form = false};

struct iterators_only {
  template <class... Args> static constexpr bool binds = false;

  SLUICE_USAGE("this call with iterators, as in Thrust; docs/algorithms.md gives what to write with ranges")
};

/// Whether it is the start of a range, as the argument at `Place` after `last`, from 1.
template <class Form, std::size_t Place, class... Rest> consteval bool starts_range() {
  std::size_t place = 0;
  return Form::form.iterators >= Place && ((++place > Place || iterator_like<Rest>) && ...);
}

template <class Form, std::size_t Place, class... Rest, class Arg>
auto as_argument(const Arg& arg, [[maybe_unused]] index_t count) {
  if constexpr (!starts_range<Form, Place, Rest...>()) {
    return plain(arg);
  } else if constexpr (Place == Form::form.table) {
    return table_from(arg);
  } else {
    return range_from(arg, count);
  }
}

/// An iterator moved on by what a range form has returned.
template <class It, class Result> It after(It first, const Result& result, index_t size = 0) {
  if constexpr (requires { result.index; }) {
    return after(first, result.index, size);
  } else if constexpr (std::integral<Result>) {
    const auto count = static_cast<index_t>(result);
    return first + static_cast<typename std::iterator_traits<It>::difference_type>(count < 0 ? size : count);
  } else {
    static_assert(never<It>, "sluice: the host has to wait for this iterator; under async, use the range form");
    return first;
  }
}

template <class Arg> consteval bool elements_block_kernels() {
  if constexpr (iterator_like<Arg>) {
    return view_t<decltype(range_from(std::declval<Arg>(), 0))>::traits.blocked;
  } else {
    return false;
  }
}

template <class Form, class... Args>
concept has_twin = requires(Args&... args) { Form::twin(thrust::seq, args...); };

/// Of the arguments only the first two are known to bound a range.
template <class First, class Last, class... Rest>
void check_iterators(const call& running, bool takes_host_memory, const First& first, const Last& last,
                     const Rest&... rest) {
  if constexpr (std::same_as<First, Last> && std::is_pointer_v<First>) {
    if (first < last && !takes_host_memory) {
      refuse_host_memory(running, {{region(first, 1, 1, 0)}});
    }
  }
  if (!running.waits()) {
    regions starts;
    const auto add = [&]<class Arg>([[maybe_unused]] const Arg& arg) {
      if constexpr (own_memory_iterator<Arg>) {
        starts({arg.position(), 1, 1, 0});
      } else if constexpr (std::is_pointer_v<Arg> && std::is_object_v<std::remove_pointer_t<Arg>>) {
        starts({arg, 1, 1, 0});
      }
    };
    add(first);
    (add(rest), ...);
    note_writes(running, starts);
  }
}

template <class It> index_t length_of(const It& first, const It& last) { return last - first; }
template <class It> index_t length_of(const It& /*first*/, std::integral auto count) {
  return count > 0 ? static_cast<index_t>(count) : 0;
}

template <class Form, class Call, class Each, class It, class Last, class... Rest>
inline constexpr bool runs_on_ranges = false;
template <class Form, class Call, std::size_t... Each, class It, class Last, class... Rest>
  requires(Form::form.has_range_form && (Form::form.counted ? std::integral<Last> : std::same_as<It, Last>))
inline constexpr bool runs_on_ranges<Form, Call, std::index_sequence<Each...>, It, Last, Rest...> =
    has_run<Form, Call, decltype(range_from(std::declval<It>(), 0)),
            decltype(as_argument<Form, Each + 1, Rest...>(std::declval<Rest>(), 0))...>;

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Form, class Call, std::size_t... Each, class It, class... Rest>
auto by_range_form(const Call& running, std::index_sequence<Each...> /*each*/, It first, index_t size,
                   const Rest&... rest) {
  const auto run = [&] {
    return [&](auto&&... converted) {
      return Form::run(running, converted...);
    }(range_from(first, size), as_argument<Form, Each + 1, Rest...>(rest, size)...);
  };
  constexpr gives ending = Form::form.ending;
  [[maybe_unused]] constexpr auto output = (std::size_t{0} + ... + starts_range<Form, Each + 1, Rest...>());
  [[maybe_unused]] const auto starts = std::tie(first, rest...);
  if constexpr (ending == gives::result || (ending == gives::difference && Call::is_async)) {
    return run();
  } else if constexpr (ending == gives::nothing) {
    run();
  } else if constexpr (ending == gives::difference) {
    return static_cast<std::iter_difference_t<It>>(run());
  } else if constexpr (ending == gives::last) {
    run();
    return after(first, size);
  } else if constexpr (ending != gives::in_both) {
    return after(std::get<ending == gives::in_input ? 0 : output>(starts), run(), size);
  } else if constexpr (output == 0) {
    must_wait<Call>();
    const auto [one, other] = run();
    return cuda::std::pair(after(first, one, size), after(first, other, size));
  } else {
    const auto count = run();
    return cuda::std::pair(after(std::get<output - 1>(starts), count, size),
                           after(std::get<output>(starts), count, size));
  }
}

template <class Form, class Call, class It, class Last, class... Rest>
auto by_twin(const Call& running, const char* reason, It& first, Last& last, Rest&... rest) {
  must_wait<Call>();
  trace(running, length_of(first, last), reason);
  return through_thrust(running, [&](const auto& policy) { return Form::twin(policy, first, last, rest...); });
}

template <class Form, class Call, class It, class Last, class... Rest>
auto call_on_device(const Call& running, It& first, Last& last, Rest&... rest) {
  using Each = std::index_sequence_for<Rest...>;
  constexpr bool twin = !Form::form.own_rules && has_twin<Form, It, Last, Rest...>;
  if constexpr (twin && (elements_block_kernels<It>() || ... || elements_block_kernels<Rest>())) {
    return by_twin<Form>(running, "element type is over 64 bytes or not trivially copyable", first, last, rest...);
  } else if constexpr (twin && (fancy_iterator<It> || ... || fancy_iterator<Rest>) && (hides_its_result<Rest> || ...)) {
    return by_twin<Form>(running, "a __device__ lambda states no return type", first, last, rest...);
  } else if constexpr (requires { Form::iterate(running, first, last, rest...); }) {
    return Form::iterate(running, first, last, rest...);
  } else if constexpr (runs_on_ranges<Form, const Call, Each, It, Last, Rest...>) {
    return by_range_form<Form>(running, Each{}, first, length_of(first, last), rest...);
  } else if constexpr (twin) {
    return by_twin<Form>(running, "Thrust's own is as fast", first, last, rest...);
  } else {
    Form::template misuse<It, Last, Rest...>();
  }
}

template <class Form, class... Args> auto call_on_host(passed_t<Args>... args) {
  if constexpr (requires { Form::on_host(args...); }) {
    return Form::on_host(args...);
  } else if constexpr (has_twin<Form, passed_t<Args>...>) {
    return Form::twin(thrust::seq, args...);
  } else {
    Form::template misuse<Args...>();
  }
}

template <class Form, class Policy, class... Args> auto call_by_side(const Policy& policy, passed_t<Args>... args) {
  constexpr bool host = ((host_side_iterator<Args, Policy> && !is_element_of<Args, Args...>) || ...);
  constexpr bool device = (device_side_iterator<Args> || ...);
  if constexpr (sizeof...(Args) < 2) {
    Form::template misuse<Args...>();
  } else if constexpr (host && !device) {
    return call_on_host<Form, Args...>(args...);
  } else if constexpr (host && !requires(call_for<Policy>& running) { Form::cross(running, args...); }) {
    static_assert(never<Form>, "sluice: host and device iterators are mixed; sl::copy the host data to the device, "
                               "or give a policy if a bare pointer is device memory");
  } else {
    call_for<Policy> running(Form::traits.name, policy);
    check_iterators(running, Form::traits.takes_host_memory, args...);
    try {
      if constexpr (host) {
        return then_settle(running, [&] { return Form::cross(running, args...); });
      } else {
        return then_settle(running, [&] { return call_on_device<Form>(running, args...); });
      }
    } catch (const index_error& failure) {
      throw index_error(Form::traits.name, failure.cause);
    }
  }
}

template <class A, class Policy, class... Args>
auto call_on_iterators(iterator_form<A> /*form*/, const Policy& policy, Args&... args) {
  return call_by_side<iterator_form<A>, Policy, Args...>(policy, args...);
}

template <class A, class Policy, class... Args>
auto call_with_thrusts_policy(const algorithm<A>& self, const Policy& policy, Args&&... args) {
  if constexpr (thrust_device_policy<Policy>) {
    return self(own_policy(policy), std::forward<Args>(args)...);
  } else if constexpr (has_iterator_form<A>) {
    return call_on_host<iterator_form<A>, Args...>(args...);
  } else {
    return refuse_iterators<A>();
  }
}

void provided(part_tag<part::iterator_forms>);

} // namespace SLUICE_LAUNCH_NAMESPACE
