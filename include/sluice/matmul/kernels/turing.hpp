// The product on the tensor cores of sm_75, which has no `cp.async`.
#pragma once

#include <sluice/matmul/kernels/repack.hpp>
#include <sluice/matmul/kernels/store.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Adds to 16 x 8 sums the product of 16 bytes of depth, of which each lane holds one word for each of its lines.
template <class T, class Acc>
SLUICE_DEVICE void warp_multiply(slot<Acc>* sums, std::uint32_t upper_row, std::uint32_t lower_row, std::uint32_t col) {
#define SLUICE_MMA_BYTES(type, first, row)                                                                             \
  asm("mma.sync.aligned.m8n8k16.row.col.s32." type "." type ".s32 {%0, %1}, {%2}, {%3}, {%0, %1};"                     \
      : "+r"(sums[first].value), "+r"(sums[(first) + 1].value)                                                         \
      : "r"(row), "r"(col))
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in their assembly
  if constexpr (std::same_as<T, std::int8_t>) {
    SLUICE_MMA_BYTES("s8", 0, upper_row);
    SLUICE_MMA_BYTES("s8", 2, lower_row);
  } else if constexpr (std::same_as<T, std::uint8_t>) {
    SLUICE_MMA_BYTES("u8", 0, upper_row);
    SLUICE_MMA_BYTES("u8", 2, lower_row);
  } else {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(sums[0].value), "+f"(sums[1].value), "+f"(sums[2].value), "+f"(sums[3].value)
        : "r"(upper_row), "r"(lower_row), "r"(col));
  }
  // NOLINTEND(bugprone-branch-clone)
#undef SLUICE_MMA_BYTES
}

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

// A step is 64 bytes deep. Lane t of each four takes the t-th 16 bytes of its lines, and gives one word of them to
// each of four instructions. That reorders the depth, but alike for both operands, and lets every load be wide.
template <class T, class Sink> struct turing_kernel : turing_tuning {
  using sums_type = fragment<product_t<T, T>, tensor_shape(side* warp_size / threads, side)>;
  static constexpr int chunk = 16 / sizeof(T);
  static constexpr int step = 4 * chunk;
  static constexpr int loads = side * 4 / threads;

  struct shared {
    uint4 a[side * 4];
    uint4 b[side * 4];
  };

  product<T> p;
  Sink sink;
  tile_schedule schedule;

  SLUICE_DEVICE void operator()([[maybe_unused]] shared& memory) const {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 800
    const work_item item = schedule[simt::block_index()];
    const index_t row = item.row + warp_row() + sums_type::group();
    typename Sink::template carry<sums_type> carry;
    for (index_t col = item.first_col; col < item.last_col; col += side) {
      sink.take(carry, multiply(memory, item, col), item, {row, col + (2 * sums_type::turn())});
    }
    sink.end(carry, item, row);
#endif
  }

  SLUICE_DEVICE static int warp_row() { return warp_index() * 8 * sums_type::rows; }

  SLUICE_DEVICE sums_type multiply(shared& memory, const work_item& item, index_t col) const {
    sums_type sums(0);
    uint4 a[loads];
    uint4 b[loads];
    for (index_t k = item.first_k; k < item.last_k + step; k += step) {
      if (k < item.last_k) {
        fetch(a, p.a, item.matrix, item.row, k);
        fetch(b, p.b, item.matrix, col, k);
      }
      if (k > item.first_k) {
        add_step(sums, memory);
      }
      simt::barrier();
      SLUICE_UNROLL
      for (int i = 0; i < loads; ++i) {
        memory.a[(i * threads) + simt::thread_index()] = a[i];
        memory.b[(i * threads) + simt::thread_index()] = b[i];
      }
      simt::barrier();
    }
    return sums;
  }

  /// What lies past the depth is zero.
  SLUICE_DEVICE static void fetch(uint4 (&to)[loads], const operand<T>& from, index_t matrix, index_t line, index_t k) {
    k += sums_type::turn() * chunk;
    const int bytes = share_of(from.depth - k, chunk) * static_cast<int>(sizeof(T));
    const int last = share_of(from.lines - line, side) - 1;
    const T* first = from.address(matrix, line, k);
    SLUICE_UNROLL
    for (int i = 0; i < loads; ++i) {
      const T* source = advance_bytes(first, min(((i * threads) + simt::thread_index()) / 4, last) * from.pitch);
      to[i] = bytes == 16 ? *reinterpret_cast<const uint4*>(source) : first_bytes(source, bytes);
    }
  }

  SLUICE_DEVICE static uint4 first_bytes(const T* source, int count) {
    uint4 bytes{};
    for (int i = 0; i < count; ++i) {
      const std::uint32_t placed = std::uint32_t{reinterpret_cast<const std::uint8_t*>(source)[i]} << (8 * (i % 4));
      bytes = {bytes.x | (i / 4 == 0 ? placed : 0), bytes.y | (i / 4 == 1 ? placed : 0),
               bytes.z | (i / 4 == 2 ? placed : 0), bytes.w | (i / 4 == 3 ? placed : 0)};
    }
    return bytes;
  }

  SLUICE_DEVICE static void add_step(sums_type& sums, const shared& memory) {
    uint4 rows[sums_type::rows];
    SLUICE_UNROLL
    for (int r = 0; r < sums_type::rows; ++r) {
      rows[r] = memory.a[(4 * warp_row()) + (r * warp_size) + lane_index()];
    }
    SLUICE_UNROLL
    for (int j = 0; j < side / 8; ++j) {
      const uint4 col = memory.b[(j * warp_size) + lane_index()];
      SLUICE_UNROLL
      for (int r = 0; r < sums_type::rows; r += 2) {
        auto* block = &sums.held[((j * sums_type::rows) + r) * 2];
        warp_multiply<T>(block, rows[r].x, rows[r + 1].x, col.x);
        warp_multiply<T>(block, rows[r].y, rows[r + 1].y, col.y);
        warp_multiply<T>(block, rows[r].z, rows[r + 1].z, col.z);
        warp_multiply<T>(block, rows[r].w, rows[r + 1].w, col.w);
      }
    }
  }
};

template <class T, class Consumer> void run_turing(const call& running, const product<T>& p, const Consumer& consumer) {
  using kernel = turing_kernel<T, typename Consumer::sink>;
  const tiling tile{kernel::side, kernel::side, kernel::step, running.multiprocessors() * kernel::resident_blocks};
  const cuts cut = Consumer::plan(p, {tile, tile.rows * tile.cols / 16}).cut;
  const tile_schedule schedule(p, tile, cut);
  const auto a = repacked(running, p.a, p.batches, {layout::along_depth});
  const auto b = repacked(running, p.b, p.batches, {layout::along_depth});
  consumer.run(running, p, cut, [&](const auto& sink) {
    launch(running, p.size(), schedule.count(), kernel{{}, {a, b, p.batches}, sink, schedule});
  });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
