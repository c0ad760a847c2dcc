// The survey's groupings: how each lifts a closure, and how a plain loop goes through it.
#pragma once

#include "survey.hpp"
#include "table.hpp"

namespace survey::groupings {

/// Groups of adjacent elements. `Self` has `count()`, and `start(group)`.
template <class Self> struct runs {
  static constexpr bool is_matrix = false;
  static constexpr bool fits_on_chip = true;
  static constexpr std::size_t width = 1001; ///< Of the matrix, where the source is one.

  static std::size_t table_bytes() { return 0; }

  /// Calls `step(state, i, group)` for each element, and `end(state, group)`. Each group's state begins as `start`.
  template <class State, class Step, class End> void loop(const State& start, Step step, End end) const {
    const auto& self = static_cast<const Self&>(*this);
    for (std::size_t group = 0; group < self.count(); ++group) {
      State state = start;
      for (std::size_t i = self.start(group), last = self.start(group + 1); i < last; ++i) {
        step(state, i, group);
      }
      end(state, group);
    }
  }
};

struct whole : runs<whole> {
  static constexpr bool fits_on_chip = false;

  std::size_t size;

  explicit whole(layout where) : size(where.size()) {}
  static std::size_t count() { return 1; }
  [[nodiscard]] std::size_t start(std::size_t group) const { return group * size; }
  template <class Closure> static Closure lift(Closure closure) { return closure; }
};

template <std::size_t Width> struct rows : runs<rows<Width>> {
  static constexpr bool is_matrix = true;
  static constexpr std::size_t width = Width;

  std::size_t height;

  explicit rows(layout where) : height(where.rows) {}
  [[nodiscard]] std::size_t count() const { return height; }
  static std::size_t start(std::size_t group) { return group * Width; }
  template <class Closure> static auto lift(Closure closure) { return sl::per_row(closure); }
};
using short_rows = rows<27>;
using long_rows = rows<10'007>;

struct columns {
  static constexpr bool is_matrix = true;
  static constexpr bool fits_on_chip = false;
  static constexpr std::size_t width = whole::width;

  std::size_t height;

  explicit columns(layout where) : height(where.rows) {}
  static std::size_t count() { return width; }
  static std::size_t table_bytes() { return 0; }
  template <class Closure> static auto lift(Closure closure) { return sl::per_col(closure); }

  template <class State, class Step, class End> void loop(const State& start, Step step, End end) const {
    std::vector<State> states(width, start);
    for (std::size_t row = 0; row < height; ++row) {
      for (std::size_t col = 0; col < width; ++col) {
        step(states[col], (row * width) + col, col);
      }
    }
    for (std::size_t col = 0; col < width; ++col) {
      end(states[col], col);
    }
  }
};

template <bool Skewed> struct segments : runs<segments<Skewed>> {
  std::vector<int> offsets;
  sl::device_vector<int> on_device;

  explicit segments(layout where) : offsets(segment_offsets(where.size(), Skewed)), on_device(offsets) {}
  [[nodiscard]] std::size_t count() const { return offsets.size() - 1; }
  [[nodiscard]] std::size_t start(std::size_t group) const { return offsets[group]; }
  [[nodiscard]] std::size_t table_bytes() const { return offsets.size() * sizeof(int); }
  template <class Closure> [[nodiscard]] auto lift(Closure closure) const {
    return sl::per_segment(on_device, closure);
  }
};
using short_segments = segments<false>;
using skewed_segments = segments<true>;

} // namespace survey::groupings
