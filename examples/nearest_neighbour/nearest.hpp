// The algorithm. As |q - x|^2 = |q|^2 + |x|^2 - 2 q.x, the x nearest to q has the least |x|^2 - 2 q.x.
#pragma once

#include <sluice/pipeline.hpp>

namespace fashion {

namespace sl = sluice;

using images = sl::pitched_view<const std::uint8_t>; ///< One in each row.
using labels = sl::span<const std::uint8_t>;
using neighbour = sl::indexed<int>;

/// With more pixels, twice a dot product might not fit in an int.
inline constexpr std::size_t most_pixels = INT32_MAX / (2 * 255 * 255);

inline sl::device_vector<int> squared_norms(images x) {
  const auto square = [] SLUICE_FN(std::uint8_t pixel) { return pixel * pixel; };
  return x | sl::transform(square) | sl::per_row(sl::reduce(0));
}

/// The matrix of all distances is never stored: each tile of it is reduced while it is still in registers.
inline sl::device_vector<neighbour> nearest(images queries, images known, sl::span<const int> known_norms) {
  const auto distance = [=] SLUICE_FN(sl::index_t, sl::index_t j, int dot) { return known_norms[j] - (2 * dot); };
  return sl::views::matmul(queries, sl::views::transpose(known)) | sl::views::transform_indexed(distance) |
         sl::per_row(sl::argmin);
}

/// The queries whose neighbour has another label than their own, in order.
inline sl::device_vector<sl::index_t> mistakes(sl::span<const neighbour> found, labels known, labels truth) {
  const auto wrong = [=] SLUICE_FN(sl::index_t i) { return known[found[i].index] != truth[i]; };
  return sl::views::iota(found.size()) | sl::compact(wrong) | sl::to<sl::device_vector>();
}

} // namespace fashion
