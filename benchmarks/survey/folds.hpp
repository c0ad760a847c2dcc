// The survey's algorithms that fold each group. Each is the call, and beside it the plain loop.
#pragma once

#include "input.hpp"
#include "operators.hpp"

namespace survey::algorithms {

/// The plain loop's fold of some `T`s.
template <class Op, class T> struct running_fold {
  using state = typename Op::template state<T>;

  state total{};
  bool any = false;

  void add(const T& element) {
    total = any ? as<state>(Op::template combine<T>()(total, Op::lift(element))) : Op::lift(element);
    any = true;
  }
};

/// What a scan writes.
template <class E, class Op>
using scanned_t = std::conditional_t<Op::keeps_type, typename E::out, typename Op::template state<typename E::in>>;

/// The plain loop calls `step(state, element)` for each element, and a group's result is `end(state)`.
template <class In, class Closure, class State, class Step, class End>
void offer_reduction(In& in, Closure closure, const State& start, Step step, End end) {
  auto out = in.template output<decltype(end(start))>(in.groups.count());
  in.offer([&] { in.groups.lift(in.after_filter(closure))(in.unfiltered(), out.flat()); },
           [&] {
             in.groups.loop(
                 start,
                 [&](State& state, std::size_t i, std::size_t /*group*/) {
                   if (const auto element = in.at(i); in.keeps(element)) {
                     step(state, element);
                   }
                 },
                 [&](const State& state, std::size_t group) { out.set(group, end(state)); });
           },
           [&] { return out.agrees(in.groups.count()); },
           [&] { return traffic{in.groups.table_bytes(), in.groups.count() * out.element_bytes}; });
}

template <class E, class Op, source From, class G> void reduce(const request& asked) {
  using T = typename E::in;
  using fold = running_fold<Op, T>;
  input<T, From, G> in(asked, 0);
  offer_reduction(
      in, Op::lifted_before(Op::template reduction<T>()), fold{},
      [](fold& so_far, const T& element) { so_far.add(element); }, [](const fold& all) { return all.total; });
}

template <class E, class Op, source From, class G> void fanout(const request& asked) {
  using T = typename E::in;
  using fold = running_fold<Op, T>;
  using counted = std::pair<std::size_t, fold>;
  input<T, From, G> in(asked, 0);
  offer_reduction(
      in, sl::fanout(sl::count, Op::lifted_before(Op::template reduction<T>())), counted{},
      [](counted& so_far, const T& element) {
        ++so_far.first;
        so_far.second.add(element);
      },
      [](const counted& all) { return tuple<std::size_t, typename fold::state>(all.first, all.second.total); });
}

template <class T> struct search_state {
  index_t seen = 0;
  sl::indexed<T> found{-1, {}};
};

template <class E, class Op, source From, class G> void argmax(const request& asked) {
  using T = typename E::in;
  input<T, From, G> in(asked, 0);
  offer_reduction(
      in, sl::argmax, search_state<T>{},
      [](search_state<T>& state, const T& element) {
        if (state.seen == 0 || state.found.value < element) {
          state.found = {state.seen, element};
        }
        ++state.seen;
      },
      [](const search_state<T>& state) { return state.found; });
}

struct scores {
  int wanted;
  template <class T> SLUICE_FN bool operator()(const T& element) const {
    return score(element) == static_cast<decltype(score(element))>(wanted);
  }
};

/// A search of one whole group finds nothing, so that it reads everything.
template <class E, class Op, source From, class G> void find_if(const request& asked) {
  using T = typename E::in;
  input<T, From, G> in(asked, 0);
  const scores matches{in.groups.count() == 1 ? 9999 : 77};
  offer_reduction(
      in, sl::find_if(matches), search_state<bool>{},
      [&](search_state<bool>& state, const T& element) {
        if (state.found.index < 0 && matches(element)) {
          state.found.index = state.seen;
        }
        ++state.seen;
      },
      [](const search_state<bool>& state) { return state.found.index; });
}

template <class E, class Op, source From, class G> void scan(const request& asked) {
  using T = typename E::in;
  using Out = scanned_t<E, Op>;
  constexpr bool shortens = From == source::filtered && std::same_as<G, groupings::whole>;
  input<T, From, G> in(asked, table<Out>::element_bytes);
  auto out = in.template output<Out>();
  std::size_t count = 0;
  std::size_t expected = in.size();
  const auto steps = in.after_filter(Op::lifted_before(Op::template scan<T>()));
  in.offer([&] { count = in.groups.lift(steps)(in.unfiltered(), in.shaped(out)); },
           [&] {
             std::size_t written = 0;
             in.groups.loop(
                 running_fold<Op, T>{},
                 [&](auto& so_far, std::size_t i, std::size_t /*group*/) {
                   const T element = in.at(i);
                   if (in.keeps(element)) {
                     so_far.add(element);
                   }
                   if (!shortens || in.keeps(element)) {
                     out.set(shortens ? written++ : i, as<Out>(so_far.total));
                   }
                 },
                 [](const auto& /*all*/, std::size_t /*group*/) {});
             expected = shortens ? written : in.size();
           },
           [&] { return count == expected && out.agrees(count); },
           [&] { return traffic{in.groups.table_bytes(), count * out.element_bytes}; });
}

template <class Out> struct less_total {
  struct difference {
    template <class T, class U> SLUICE_FN T operator()(int /*m*/, T value, U total) const {
      return value - static_cast<T>(total);
    }
  };
  template <class T, class Total> SLUICE_FN Out operator()(const T& element, const Total& total) const {
    const auto first = widen(member<0>(total));
    return memberwise<Out, difference, T, decltype(first)>::of(element, first);
  }
};

/// A group that no chip can hold has to be read twice.
template <class E, class Op, source From, class G> void reduce_then(const request& asked) {
  using T = typename E::in;
  using Out = typename E::out;
  using fold = running_fold<Op, T>;
  input<T, From, G> in(asked, table<Out>::element_bytes);
  auto out = in.template output<Out>();
  std::vector<typename fold::state> totals(in.groups.count());
  const auto reduction = in.after_filter(Op::lifted_before(Op::template reduction<T>()));
  in.offer(
      [&] { in.groups.lift(sl::reduce_then(reduction, less_total<Out>{}))(in.unfiltered(), in.shaped(out)); },
      [&] {
        in.groups.loop(
            fold{},
            [&](fold& so_far, std::size_t i, std::size_t /*group*/) {
              if (const T element = in.at(i); in.keeps(element)) {
                so_far.add(element);
              }
            },
            [&](const fold& all, std::size_t group) { totals[group] = all.total; });
        in.groups.loop(
            0, [&](int, std::size_t i, std::size_t group) { out.set(i, less_total<Out>{}(in.at(i), totals[group])); },
            [](int, std::size_t /*group*/) {});
      },
      [&] { return out.agrees(in.size()); },
      [&] {
        return traffic{in.groups.table_bytes() + (G::fits_on_chip ? 0 : in.bytes()), in.size() * out.element_bytes};
      });
}

} // namespace survey::algorithms
