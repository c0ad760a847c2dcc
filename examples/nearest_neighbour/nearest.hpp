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

/// A row for each query, with its k nearest in order. The matrix of all distances is never stored: each tile of it is
/// looked through while it is still in registers.
inline sl::device_matrix<neighbour> nearest(images queries, images known, sl::span<const int> known_norms,
                                            std::size_t k) {
  const auto distance = [=] SLUICE_FN(sl::index_t, sl::index_t j, int dot) { return known_norms[j] - (2 * dot); };
  return sl::views::matmul(queries, sl::views::transpose(known)) | sl::views::transform_indexed(distance) |
         sl::per_row(sl::bottom_k(k));
}

/// The commonest label in each row of neighbours, and of several the lowest.
inline sl::device_vector<std::uint8_t> vote(sl::pitched_view<const neighbour> found, labels known) {
  const auto commonest = [=] SLUICE_FN(sl::index_t query) {
    std::uint32_t votes[256]{};
    std::uint8_t best = 0;
    for (std::size_t i = 0; i < found.cols(); ++i) {
      const std::uint8_t label = known[found(query, i).index];
      ++votes[label];
      best = votes[label] > votes[best] || (votes[label] == votes[best] && label < best) ? label : best;
    }
    return best;
  };
  return sl::views::iota(found.rows()) | sl::transform(commonest) | sl::to<sl::device_vector>();
}

} // namespace fashion
