// Where windows lie in their input. Every input has three axes here: a matrix is one plane, and a sequence one row.
#pragma once

#include <sluice/core/window.hpp>
#include <sluice/detail/back_end.hpp>
#include <sluice/detail/shape.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A number for each of the plane, the row and the column. Index it with constants, so that it stays in registers.
template <class Number> struct triple {
  Number along[3];

  SLUICE_FN constexpr Number& operator[](int axis) { return along[axis]; }
  SLUICE_FN constexpr const Number& operator[](int axis) const { return along[axis]; }
  [[nodiscard]] SLUICE_FN constexpr Number volume() const { return along[0] * along[1] * along[2]; }

  friend bool operator==(const triple&, const triple&) = default;
};

/// The last axes are `given`, and any before them `filler`.
template <class Number, class... Given> SLUICE_FN constexpr triple<Number> last_axes(Number filler, Given... given) {
  triple<Number> all{filler, filler, filler};
  int axis = 3 - static_cast<int>(sizeof...(Given));
  ((all[axis++] = static_cast<Number>(given)), ...);
  return all;
}

template <class Window> struct window_form;
template <class T, int... Radii> struct window_form<window<T, Radii...>> {
  static constexpr int rank = sizeof...(Radii);
  static constexpr int taps = static_cast<int>(window<T, Radii...>::size());

  SLUICE_FN static constexpr int radius(int axis) { return last_axes(0, Radii...)[axis]; }
  SLUICE_FN static constexpr int width(int axis) { return (2 * radius(axis)) + 1; }

  /// Where an element is, from the window's first.
  SLUICE_FN static constexpr triple<int> place_of(int tap) {
    return {tap / (width(1) * width(2)), tap / width(2) % width(1), tap % width(2)};
  }

  /// The window of `element(tap)` for each tap.
  template <class Element> SLUICE_DEVICE static window<T, Radii...> make(const Element& element) {
    return make(element, std::make_integer_sequence<int, taps>{});
  }

private:
  template <class Element, int... Tap>
  SLUICE_DEVICE static window<T, Radii...> make(const Element& element, std::integer_sequence<int, Tap...> /*each*/) {
    return {{element(Tap)...}};
  }
};

template <class T, int... Radii> inline constexpr std::size_t widest_column<window<T, Radii...>> = widest_column<T>;

/// The index, below `length`, whose element stands at an `index` that may be any distance outside.
SLUICE_FN inline index_t brought_inside(index_t index, index_t length, border::rule rule) {
  if (index >= 0 && index < length) {
    return index;
  }
  if (rule == border::rule::clamp || length == 1) {
    return index < 0 ? 0 : length - 1;
  }
  const index_t period = rule == border::rule::wrap ? length : 2 * (length - 1);
  while (index < 0 || index >= period) { // Seldom twice, and a division would take many registers.
    index += index < 0 ? period : -period;
  }
  return index < length ? index : period - index;
}

struct window_layout {
  triple<index_t> lengths;  ///< Of the input.
  triple<index_t> counts{}; ///< Of the windows.
  triple<index_t> steps;
  triple<int> first{}; ///< Where the first window starts.
  border::rule rule;

  template <class Form>
  window_layout(Form /*form*/, triple<index_t> input, triple<index_t> distances, border::rule outside)
      : lengths(input), steps(distances), rule(outside) {
    for (int axis = 0; axis < 3; ++axis) {
      first[axis] = rule == border::rule::inside ? 0 : -Form::radius(axis);
      const index_t centres = lengths[axis] - (rule == border::rule::inside ? 2 * Form::radius(axis) : 0);
      counts[axis] = centres > 0 ? ((centres - 1) / steps[axis]) + 1 : 0;
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail
