// Windows on the host, an element at a time, and a function that tells any two windows apart.
#pragma once

#include "common.hpp"

#include <sluice/core/window.hpp>

#include <array>
#include <optional>

namespace test {

using axes = std::array<int, 3>; ///< Planes, rows and columns.

/// Three bytes, at any address.
struct pixel {
  std::uint8_t red, green, blue;

  pixel() = default;
  SLUICE_FN explicit pixel(unsigned bits)
      : red(static_cast<std::uint8_t>(bits)), green(static_cast<std::uint8_t>(bits >> 3U)),
        blue(static_cast<std::uint8_t>(bits * 7)) {}
  SLUICE_FN explicit operator unsigned() const { return red + (300U * green) + (90'001U * blue); }
  friend bool operator==(const pixel&, const pixel&) = default;
};

/// It depends on every element and on their order. Floats hold it exactly.
template <class Result> struct digest {
  template <class Window> SLUICE_FN Result operator()(const Window& window) const {
    unsigned bits = 0;
    for (const auto& element : window) {
      bits = (bits * 31) + static_cast<unsigned>(element);
    }
    return static_cast<Result>(bits % 65'521);
  }
};

/// The input of some windows, and how they lie in it.
template <class T> struct windowed {
  std::vector<T> values;
  axes lengths;
  axes radii;
  sl::border::rule rule = sl::border::clamp;
  axes steps{1, 1, 1};
  std::optional<T> constant{};

  [[nodiscard]] std::vector<int> centres(std::size_t axis) const {
    const int margin = rule == sl::border::inside ? radii[axis] : 0;
    std::vector<int> all;
    for (int centre = margin; centre < lengths[axis] - margin; centre += steps[axis]) {
      all.push_back(centre);
    }
    return all;
  }

  [[nodiscard]] T at(axes place) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const int last = lengths[axis] - 1;
      for (int& i = place[axis]; i < 0 || i > last;) {
        if (constant) {
          return *constant;
        }
        if (rule == sl::border::wrap) {
          i += i < 0 ? last + 1 : -last - 1;
        } else if (rule == sl::border::reflect && last > 0) {
          i = i < 0 ? -i : (2 * last) - i;
        } else {
          i = std::clamp(i, 0, last);
        }
      }
    }
    const int index = (((place[0] * lengths[1]) + place[1]) * lengths[2]) + place[2];
    return values[static_cast<std::size_t>(index)];
  }

  [[nodiscard]] std::vector<T> around(const axes& centre) const {
    std::vector<T> window;
    for (int plane = -radii[0]; plane <= radii[0]; ++plane) {
      for (int row = -radii[1]; row <= radii[1]; ++row) {
        for (int col = -radii[2]; col <= radii[2]; ++col) {
          window.push_back(at({centre[0] + plane, centre[1] + row, centre[2] + col}));
        }
      }
    }
    return window;
  }

  /// `f` of each window, which is a vector.
  template <class F> [[nodiscard]] auto through(F f) const {
    std::vector<decltype(f(values))> results;
    const std::vector<int> cols = centres(2);
    for (const int plane : centres(0)) {
      for (const int row : centres(1)) {
        for (const int col : cols) {
          results.push_back(f(around({plane, row, col})));
        }
      }
    }
    return results;
  }
};

} // namespace test
