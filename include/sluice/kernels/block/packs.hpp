// Cuts a view into packs, and turns fetched packs into values.
#pragma once

#include <sluice/detail/divider.hpp>
#include <sluice/detail/views/protocol.hpp>
#include <sluice/kernels/warp/lanes.hpp>
#include <sluice/kernels/warp/sizing.hpp>
#include <sluice/kernels/wide_access.hpp>

namespace SLUICE_NAMESPACE::detail {

/// The pack size that gives each of these views loads or stores of at most 16 bytes.
template <class... Views> inline constexpr int common_pack_size = std::min({Views::traits.pack_size...});

/// Stores one element in a single access. Member by member, a struct's padding would be left out, and
/// memory has to read a sector that is only partly written.
template <class Out, class At, class T> SLUICE_DEVICE void store_one(const Out& out, At at, const T& value) {
  pack<typename Out::value_type, 1> one;
  one.set(0, convert<typename Out::value_type>(value));
  out.store(at, one, 1);
}

/// The same at an address.
template <class T> SLUICE_DEVICE void store_at(T* to, const T& value) {
  using wide = wide_access<T, 1>;
  if constexpr (wide::pays) {
    if (wide::is_aligned(to)) {
      pack<T, 1> one;
      one.set(0, value);
      wide::store(to, one);
      return;
    }
  }
  replace(*to, value);
}

template <class Position> struct pack_place {
  Position at;
  int count; ///< Zero for a pack past the end.
};

/// Pack `p` of the positions `first` to `last`, when packs are cut at `origin` and every N after it.
template <int N> SLUICE_DEVICE pack_place<index_t> cut_pack(index_t p, index_t origin, index_t first, index_t last) {
  const index_t start = origin + (p * N);
  const int skipped = share_of(first - start, N);
  const int count = share_of(last - start, N) - skipped;
  return {start + skipped, count > 0 ? count : 0};
}

/// Numbers the packs of a view row by row. The first pack of a row may be cut short, so that the rest
/// are aligned in one chosen piece of memory. Only work whose result ignores the cuts may choose one.
template <int N, class Extent> class pack_walk {
  static constexpr bool is_grid = std::same_as<Extent, shape>;

public:
  /// With `rows_adjoin`, all rows are walked as one.
  pack_walk(Extent extent, bool rows_adjoin, const region& aligned_in = {}) : cols_(count_of(extent)) {
    if constexpr (is_grid) {
      if (!rows_adjoin) {
        rows_ = extent.rows;
        cols_ = extent.cols;
      }
    }
    if (aligned_in.element_bytes > 0 && aligned_in.in_order && (is_grid || aligned_in.rows == 1)) {
      const index_t size = aligned_in.element_bytes;
      lead_ = elements_past_aligned(static_cast<index_t>(reinterpret_cast<std::uintptr_t>(aligned_in.start)), size);
      lead_step_ = rows_ > 1 ? elements_past_aligned(aligned_in.rows == 1 ? cols_ * size : aligned_in.pitch, size) : 0;
    }
    packs_per_row_ = divider(ceil_div(cols_ + (lead_step_ == 0 ? lead_ : N - 1), N));
  }

  [[nodiscard]] SLUICE_DEVICE index_t packs_in_row() const { return packs_per_row_.divisor(); }
  [[nodiscard]] index_t packs() const { return rows_ * packs_per_row_.divisor(); }

  [[nodiscard]] SLUICE_DEVICE pack_place<position_in<Extent>> locate(index_t p) const {
    if constexpr (is_grid) {
      return locate(packs_per_row_.split(p));
    } else {
      return cut_pack<N>(p, -lead_, 0, cols_);
    }
  }

  /// The same for a row, and a pack's number within it.
  [[nodiscard]] SLUICE_DEVICE pack_place<cell> locate(cell place) const {
    const int lead = (lead_ + (static_cast<int>(place.row & (N - 1)) * lead_step_)) & (N - 1);
    const pack_place<index_t> in_row = cut_pack<N>(place.col, -lead, 0, cols_);
    return {{place.row, in_row.at}, place.row < rows_ ? in_row.count : 0};
  }

  /// Whether `count` packs from `first` on are all whole, and `locate_whole` finds them, which is quicker.
  [[nodiscard]] SLUICE_DEVICE bool are_whole(index_t first, int count) const {
    if constexpr (is_grid) {
      static_assert(N == 1, "a longer pack may be cut by the end of any row");
      return first + count <= rows_ * cols_ && first + count < divider::narrow_limit && cols_ < divider::narrow_limit;
    } else {
      return first * N >= lead_ && ((first + count) * N) - lead_ <= cols_;
    }
  }
  [[nodiscard]] SLUICE_DEVICE pack_place<position_in<Extent>> locate_whole(index_t p) const {
    if constexpr (is_grid) {
      return {packs_per_row_.split_narrow(p), N};
    } else {
      return {(p * N) - lead_, N};
    }
  }

private:
  /// How many elements lie between the start of an aligned pack and `address`, or 0 if no pack can be aligned.
  static int elements_past_aligned(index_t address, index_t size) {
    const int alignment = widest_access(static_cast<std::size_t>(N * size));
    const index_t offset = address % alignment;
    for (int count = 0; count < N; ++count) {
      if (count * size % alignment == offset) {
        return count;
      }
    }
    return 0;
  }

  index_t rows_ = 1;
  index_t cols_;
  divider packs_per_row_;
  int lead_ = 0;      // How many elements the first row's first pack lacks,
  int lead_step_ = 0; // and how many more each next row's does, modulo N.
};

} // namespace SLUICE_NAMESPACE::detail
