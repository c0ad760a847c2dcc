// Blurs a picture, finds its edges, and thresholds it by a summed-area table.
#include "example.hpp"
#include "pictures/pictures.hpp"

#include <sluice/pipeline.hpp>

namespace sl = sluice;

namespace {

using pictures::colour;
using byte = std::uint8_t;

SLUICE_FN colour grey(int level) {
  return {static_cast<byte>(level), static_cast<byte>(level), static_cast<byte>(level)};
}

struct brightness {
  SLUICE_FN byte operator()(colour own) const {
    return static_cast<byte>(((77 * own.red) + (150 * own.green) + (29 * own.blue)) / 256);
  }
};

/// One pass of a Gaussian, over a window of nine pixels in a row or in a column.
struct gaussian {
  template <class Window> SLUICE_FN colour operator()(const Window& nine) const {
    int red = 128;
    int green = 128;
    int blue = 128;
    int weight = 1; // The ninth row of Pascal's triangle, which adds up to 256.
    for (int k = 0; k < 9; weight = weight * (8 - k) / (k + 1), ++k) {
      red += weight * nine.values[k].red;
      green += weight * nine.values[k].green;
      blue += weight * nine.values[k].blue;
    }
    return {static_cast<byte>(red / 256), static_cast<byte>(green / 256), static_cast<byte>(blue / 256)};
  }
};

struct sobel {
  SLUICE_FN colour operator()(sl::window<byte, 1, 1> at) const {
    const int across = at(-1, 1) + (2 * at(0, 1)) + at(1, 1) - at(-1, -1) - (2 * at(0, -1)) - at(1, -1);
    const int down = at(1, -1) + (2 * at(1, 0)) + at(1, 1) - at(-1, -1) - (2 * at(-1, 0)) - at(-1, 1);
    return grey(std::max(255 - (2 * (std::abs(across) + std::abs(down))), 0));
  }
};

constexpr sl::index_t reach = 20;

SLUICE_FN colour black_if_darker(int own, std::int64_t sum, sl::index_t count) {
  return grey(own * count * 10 < sum * 9 ? 0 : 255);
}

/// Black where a pixel is a tenth darker than the box around it, whose sum takes four reads however large it is.
struct threshold {
  sl::pitched_view<const colour> picture;
  sl::pitched_view<const std::int64_t> table;

  SLUICE_FN colour operator()(sl::index_t row, sl::index_t col) const {
    const auto up_to = [&](sl::index_t y, sl::index_t x) { return y < 0 || x < 0 ? 0 : table(y, x); };
    const sl::index_t above = std::max<sl::index_t>(row - reach - 1, -1);
    const sl::index_t left = std::max<sl::index_t>(col - reach - 1, -1);
    const sl::index_t bottom = std::min(row + reach, static_cast<sl::index_t>(table.rows()) - 1);
    const sl::index_t right = std::min(col + reach, static_cast<sl::index_t>(table.cols()) - 1);
    const std::int64_t sum = up_to(bottom, right) - up_to(above, right) - up_to(bottom, left) + up_to(above, left);
    return black_if_darker(brightness{}(picture(row, col)), sum, (bottom - above) * (right - left));
  }
};

/// The picture and its blur, above the blur's edges and its threshold.
sl::device_matrix<colour> filtered(const pictures::picture& given) {
  sl::device_matrix<colour> sheet(2 * given.rows, 2 * given.cols);
  const auto panel = [&](std::size_t down, std::size_t across) {
    return sheet.block(down * given.rows, across * given.cols, given.rows, given.cols);
  };
  const auto original = panel(0, 0);
  const auto blurred = panel(0, 1);
  sl::copy(given.pixels, original);

  original | sl::views::windows<0, 4>(sl::border::clamp) | sl::transform(gaussian{}) |
      sl::views::windows<4, 0>(sl::border::clamp) | sl::transform(gaussian{}) | sl::into(blurred);

  const auto levels = blurred | sl::transform(brightness{});
  levels | sl::views::windows<1, 1>(sl::border::clamp) | sl::transform(sobel{}) | sl::into(panel(1, 0));

  const auto table = levels | sl::per_row(sl::inclusive_scan) | sl::per_col(sl::inclusive_scan);
  sl::views::indices(given.rows, given.cols) | sl::transform(threshold{blurred, table}) | sl::into(panel(1, 1));
  return sheet;
}

/// Discs on a chequered floor, in a light that fades to the right.
pictures::picture generated() {
  pictures::picture made{200, 300, {}};
  for (int row = 0; row < 200; ++row) {
    for (int col = 0; col < 300; ++col) {
      const auto in_disc = [&](int y, int x, int radius) { return std::hypot(row - y, col - x) < radius; };
      colour own = row > 120 && ((row / 20) + ((col + row) / 30)) % 2 == 0 ? colour{70, 70, 80} : colour{240, 235, 220};
      own = in_disc(85, 85, 55) && !in_disc(85, 85, 25) ? colour{210, 60, 50} : own;
      own = in_disc(60, 190, 35) ? colour{40, 110, 200} : own;
      own = in_disc(100, 250, 22) ? colour{40, 150, 80} : own;
      const auto lit = [&](int level) { return static_cast<byte>(level * (500 - col) / 500); };
      made.pixels.push_back({lit(own.red), lit(own.green), lit(own.blue)});
    }
  }
  return made;
}

/// Works out one pixel of each panel again, with plain loops.
void check_pixel(const pictures::picture& sheet, sl::index_t row, sl::index_t col) {
  const auto rows = static_cast<sl::index_t>(sheet.rows / 2);
  const auto cols = static_cast<sl::index_t>(sheet.cols / 2);
  const auto at = [&](int panel, sl::index_t y, sl::index_t x) {
    y = std::clamp<sl::index_t>(y, 0, rows - 1) + (panel / 2 * rows);
    return sheet.pixels[(y * 2 * cols) + std::clamp<sl::index_t>(x, 0, cols - 1) + (panel % 2 * cols)];
  };
  sl::window<colour, 4> down{};
  sl::window<byte, 1, 1> around{};
  for (int i = 0; i < 9; ++i) {
    sl::window<colour, 4> across{};
    for (int j = 0; j < 9; ++j) {
      across.values[j] = at(0, row + i - 4, col + j - 4);
    }
    down.values[i] = gaussian{}(across);
    around.values[i] = brightness{}(at(1, row + (i / 3) - 1, col + (i % 3) - 1));
  }
  std::int64_t sum = 0;
  sl::index_t count = 0;
  for (sl::index_t y = std::max<sl::index_t>(row - reach, 0); y <= row + reach && y < rows; ++y) {
    for (sl::index_t x = std::max<sl::index_t>(col - reach, 0); x <= col + reach && x < cols; ++x, ++count) {
      sum += brightness{}(at(1, y, x));
    }
  }
  example::check(at(1, row, col) == gaussian{}(down), "the blur");
  example::check(at(2, row, col) == sobel{}(around), "the edges");
  example::check(at(3, row, col) == black_if_darker(around(0, 0), sum, count), "the threshold");
}

} // namespace

int main(int argc, char** argv) {
  return example::run([&] {
    const pictures::files files("image", true, argc, argv);
    const auto& input = files.input();
    const pictures::picture given = input ? pictures::read(*input) : generated();
    const pictures::picture sheet{2 * given.rows, 2 * given.cols, sl::to_host(filtered(given))};

    std::size_t checked = 0;
    for (std::size_t i = 0; i < given.pixels.size(); i += (given.pixels.size() / 9'973) + 1, ++checked) {
      check_pixel(sheet, static_cast<sl::index_t>(i / given.cols), static_cast<sl::index_t>(i % given.cols));
    }
    std::printf("%zu x %zu pixels, of which %zu were checked against plain loops\n", given.cols, given.rows, checked);
    files.write(sheet);
  });
}
