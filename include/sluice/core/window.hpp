// An element with its neighbours, and the choices that `views::windows` takes.
#pragma once

#include <sluice/detail/checked.hpp>

#include <concepts>

namespace SLUICE_NAMESPACE {

/// The elements within `Radii` of a centre, one radius for each axis. It is a value, and a range in row-major order.
template <class T, int... Radii>
  requires(sizeof...(Radii) >= 1 && sizeof...(Radii) <= 3 && ((Radii >= 0) && ...))
struct window {
  using value_type = T;

  T values[(((2 * Radii) + 1) * ...)];

  /// `at(-1, 0)` is the element above the centre, and `at(0, 1)` the one to its right.
  template <std::integral... Offsets>
    requires(sizeof...(Offsets) == sizeof...(Radii))
  SLUICE_FN const T& operator()(Offsets... offsets) const {
    int index = 0;
    const auto add_axis = [&](index_t from_edge, int width) {
      SLUICE_CHECK_INDEX(offset, from_edge, width);
      index = (index * width) + static_cast<int>(from_edge);
    };
    (add_axis(static_cast<index_t>(offsets) + Radii, (2 * Radii) + 1), ...);
    return values[index];
  }

  [[nodiscard]] SLUICE_FN static constexpr std::size_t size() { return (((2 * Radii) + 1) * ...); }
  [[nodiscard]] SLUICE_FN const T* begin() const { return values; }
  [[nodiscard]] SLUICE_FN const T* end() const { return values + size(); }

  friend bool operator==(const window&, const window&) = default;
};

/// What a window holds where it reaches past an edge. The pictures are of the row `a b c`.
namespace border {

enum class rule : std::uint8_t { clamp, wrap, reflect, inside };

inline constexpr rule clamp = rule::clamp;     ///< `a a | a b c | c c`
inline constexpr rule wrap = rule::wrap;       ///< `b c | a b c | a b`
inline constexpr rule reflect = rule::reflect; ///< `c b | a b c | b a`
inline constexpr rule inside = rule::inside;   ///< There are no such windows, so the result is smaller.

/// `v v | a b c | v v`
template <std::copy_constructible T> struct constant {
  T value;

  explicit constant(const T& outside) : value(outside) {}
};

} // namespace border

/// How far apart the centres of windows are: one distance for each axis, or one for them all.
template <std::size_t Axes> struct step {
  index_t along[Axes];

  template <std::integral... Distances>
    requires(sizeof...(Distances) == Axes)
  constexpr explicit step(Distances... distances) : along{static_cast<index_t>(distances)...} {}
};

template <std::integral... Distances> step(Distances...) -> step<sizeof...(Distances)>;

} // namespace SLUICE_NAMESPACE
