// What an algorithm or a view adaptor provides. Its public object is `algorithm<Definition>`, which adds the policy,
// the pipe and the checks on memory.
//
// Every definition has:
//
//   traits                                A `step_traits`.
//   binds<Args...>                        Whether these arguments, with no input, make a closure.
//   SLUICE_USAGE("sl::name(x, ...)")      The error for any other arguments.
//
// and by its `traits.kind`:
//
//   run(call, ranges..., args...)         `runs`: does the work. A lazy step may have it too, for a destination.
//   view(ranges..., args...)              `lazy`: makes the view.
//   plan(view, args...)                   `reduces`: gives a view and its reducer. `reduction<A>` makes `run` of it.
//
// Each of the rest is asked for by a trait, and is then an error to lack:
//
//   each(call, groups, view, to, args...) `lifting::own` or `as_another`: runs on every row or segment.
//   view_rows(matrix, args...)            `lifting::own`, of a lazy step: the view of every row.
//   last_step(earlier, args...)           `follows_reduction`: see last_steps.hpp.
//   hold(arg)                             `holds`: what a closure keeps of an argument, if not a view or a copy.
//   go_on(groups, view, results, rest)    `reshapes`: `rest(groups, view)`, for the lifted steps after it.
//   yielding                              `in_place`: the definition that takes its place in a pipeline.
#pragma once

#include <sluice/core/error.hpp>

#define SLUICE_USAGE(text)                                                                                             \
  template <class... Args> static void misuse() { static_assert(never<Args...>, "sluice: write " text); }

namespace SLUICE_NAMESPACE::detail {

enum class step_kind : std::uint8_t { runs, lazy, reduces };

/// How a step is applied to each row, column or segment. A reduction needs only its plan.
enum class lifting : std::uint8_t {
  none,
  element_wise,   ///< A view of each element alone, so it is applied to all groups at once.
  same_positions, ///< Likewise, but it needs to know where an element is.
  own,
  as_another ///< It is another algorithm with changed arguments, in any kind of group.
};

struct step_traits {
  const char* name = nullptr;
  step_kind kind = step_kind::runs;
  lifting lifts = lifting::none;
  /// Whether one range alone makes a closure, as in `into(out)`. It then follows the input, before any destination.
  bool binds_a_range = false;
  /// Whether it evaluates each element of its inputs at most once, and all of one position's together.
  bool reads_once = false;
  /// Whether its ranges may be on the host. It is then told which are temporaries.
  bool takes_host_memory = false;
  /// Whether it gets an `mdspan` of rank 3 as a `volume`, and not as a bare sequence.
  bool sees_volumes = false;
  bool follows_reduction = false;
  bool holds = false;
  bool in_place = false;
  /// Whether, when it is lifted, its results have another shape than its input.
  bool reshapes = false;
  /// Whether it fuses or stores lazy products itself, as every reduction does. For any other they are stored first.
  bool minds_products = false;
};

template <class A>
concept definition = std::same_as<decltype(A::traits), const step_traits> && (A::traits.name != nullptr) && requires {
  A::template binds<int>;
  A::template misuse<int>();
};

// These take a definition or a closure.
template <class Step> inline constexpr bool is_lazy = Step::traits.kind == step_kind::lazy;
template <class Step> inline constexpr bool is_reduction = Step::traits.kind == step_kind::reduces;
template <class Step> inline constexpr bool minds_products = Step::traits.minds_products || is_reduction<Step>;
template <class Step>
inline constexpr bool ignores_groups =
    Step::traits.lifts == lifting::element_wise || Step::traits.lifts == lifting::same_positions;

} // namespace SLUICE_NAMESPACE::detail
