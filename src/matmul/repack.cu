// Copies an operand into the layout and alignment that a tensor-core kernel needs.
#include <sluice/detail/views/mdspan.hpp>
#include <sluice/kernels/map.hpp>
#include <sluice/matmul/kernels/repack.hpp>
#include <sluice/matmul/kernels/split.hpp>
#include <sluice/matmul/kernels/tuning.hpp>

#include <cuda/std/mdspan>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace SLUICE_NAMESPACE::detail {
namespace {

/// Transposes each matrix of a stack. A thread reads 4 columns of as many rows as make 16 bytes, and writes them as 4
/// rows. Its warp moves whole sectors both ways, so nothing need go through shared memory.
template <class Bits, class From> struct turn_kernel : prepare_tuning {
  static constexpr int own_rows = 16 / sizeof(Bits);
  static constexpr int own_cols = 4;
  static constexpr shape tile{16 * own_rows, 16 * own_cols};
  struct shared {};

  From from;
  memory_view<pitched_view<Bits>> to;
  shape each;
  divider tiles_across;
  divider tiles_down;
  const unsigned* findings;

  SLUICE_DEVICE void operator()(shared& /*memory*/) const {
    const auto [down, across] = tiles_across.split(simt::block_index());
    const auto [matrix, tile_row] = tiles_down.split(down);
    const index_t row = ((tile_row * 16) + ((warp_index() / 2) * 4) + (lane_index() / 8)) * own_rows;
    const index_t col = ((across * 16) + ((warp_index() % 2) * 8) + (lane_index() % 8)) * own_cols;
    const int rows = share_of(each.rows - row, own_rows);
    const int cols = share_of(each.cols - col, own_cols);
    if (rows == 0 || cols == 0 || (findings != nullptr && split_findings::allow_split(*findings))) {
      return;
    }
    pack<Bits, own_cols> fetched[own_rows];
    SLUICE_UNROLL
    for (int r = 0; r < own_rows; ++r) {
      fetched[r] = from.template fetch<own_cols>(cell{(matrix * each.rows) + row + min(r, rows - 1), col}, cols);
    }
    SLUICE_UNROLL
    for (int c = 0; c < own_cols; ++c) {
      pack<Bits, own_rows> turned;
      SLUICE_UNROLL
      for (int r = 0; r < own_rows; ++r) {
        turned.set(r, fetched[r][c]);
      }
      if (c < cols) { // A row's last pack runs on into its padding.
        wide_access<Bits, own_rows>::store(&to.element(cell{(matrix * each.cols) + col + c, row}), turned);
      }
    }
  }
};

template <class Bits, class From>
void turn_each(const call& running, const From& from, pitched_view<Bits> to, shape each, index_t batches,
               const unsigned* findings) {
  using kernel = turn_kernel<Bits, From>;
  const index_t across = ceil_div(each.cols, kernel::tile.cols);
  const index_t down = ceil_div(each.rows, kernel::tile.rows);
  launch(running, batches * count_of(each), batches * down * across,
         kernel{{}, from, memory_view(to), each, divider(across), divider(down), findings});
}

template <class T>
using bits_of = std::tuple_element_t<std::bit_width(sizeof(T)) - 1,
                                     std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>>;

template <class Bits, class T> pitched_view<Bits> stacked_rows(const operand<T>& of, index_t batches) {
  return {reinterpret_cast<Bits*>(const_cast<T*>(of.data)), static_cast<std::size_t>(batches * of.stored().rows),
          static_cast<std::size_t>(of.stored().cols), pitch{of.pitch}};
}

/// The same for matrices that lie anywhere.
template <class Bits, class T> strided_view<Bits, 3> scattered_rows(const operand<T>& of, index_t batches) {
  constexpr index_t size = sizeof(T);
  const cuda::std::layout_stride::mapping places(
      cuda::std::dextents<index_t, 3>(batches, of.stored().rows, of.stored().cols),
      cuda::std::array<index_t, 3>{of.matrix_pitch / size, of.pitch / size, 1});
  return strided_view<Bits, 3>(cuda::std::mdspan(reinterpret_cast<Bits*>(of.data), places));
}

} // namespace

template <class T>
held_operand<T> repacked(const call& running, operand<T> from, index_t batches, operand_form wanted,
                         const unsigned* findings) {
  constexpr index_t size = sizeof(T);
  batches = from.matrices(batches);
  from.matrix_pitch = batches == 1 ? 0 : from.matrix_pitch;
  if (batches == 1 && from.lines == 1 && from.pitch == size && wanted.order != layout::across_lines) {
    from.order = layout::along_depth; // A dense column lies as a row does.
  }
  const bool is_one_row = batches * from.stored().rows == 1;
  if (is_one_row) {
    from.pitch = round_up(from.stored().cols * size, sector_bytes);
  }
  operand<T> to = from;
  to.order = wanted.order == layout::either ? from.order : wanted.order;
  const index_t length = to.stored().cols * size;
  const bool is_long = length >= 128;
  // The sanitizer would stop the kernel where a row has no padding after it, and report padding that is unset.
  const bool seems_overrun = wanted.copies_pieces && length % 16 != 0 && (is_one_row || zeroes_padding());
  const bool is_aligned = from.is_aligned(wanted.on_sectors && is_long ? sector_bytes : 16);
  if (from.depth == 0 || (is_aligned && to.order == from.order && !seems_overrun)) {
    return {from, {}};
  }
  // Rows that start on a cache line are the fastest to read, but short ones would be mostly padding.
  to.pitch = round_up(length, is_long ? 128 : 16);
  auto storage = buffer<T>::scratch(running, batches * to.stored().rows * (to.pitch / size));
  if (zeroes_padding()) {
    running.set_bytes(storage.data(), 0, storage.size() * sizeof(T));
  }
  to.data = storage.data();
  to.matrix_pitch = batches == 1 ? 0 : to.stored().rows * to.pitch;

  const auto target = stacked_rows<bits_of<T>>(to, batches);
  const auto copy_from = [&](const auto& source) {
    if (to.order == from.order) {
      run_map(by_kernels{running}, source, memory_view(target));
    } else {
      turn_each(running, source, target, from.stored(), batches, findings);
    }
  };
  if (batches == 1 || from.matrix_pitch == from.stored().rows * from.pitch) {
    copy_from(memory_view(stacked_rows<const bits_of<T>>(from, batches)));
  } else {
    copy_from(scattered_rows<const bits_of<T>>(from, batches));
  }
  return {to, std::move(storage)};
}

template held_operand<float> repacked(const call&, operand<float>, index_t, operand_form, const unsigned*);
template held_operand<double> repacked(const call&, operand<double>, index_t, operand_form, const unsigned*);
template held_operand<__half> repacked(const call&, operand<__half>, index_t, operand_form, const unsigned*);
template held_operand<__nv_bfloat16> repacked(const call&, operand<__nv_bfloat16>, index_t, operand_form,
                                              const unsigned*);
template held_operand<std::int8_t> repacked(const call&, operand<std::int8_t>, index_t, operand_form, const unsigned*);
template held_operand<std::uint8_t> repacked(const call&, operand<std::uint8_t>, index_t, operand_form,
                                             const unsigned*);

} // namespace SLUICE_NAMESPACE::detail
