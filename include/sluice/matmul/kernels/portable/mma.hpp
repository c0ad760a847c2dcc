// The warp-wide tensor-core instructions of sm_80, and the loads that feed them.
#pragma once

#include <sluice/matmul/kernels/stage.hpp>

namespace SLUICE_NAMESPACE::detail::portable {

/// A slice of 16 lines, as one `ldmatrix` deals it out: four squares of 8 lines by 16 bytes. The instruction takes A's
/// with the lines fastest, and B's as two blocks of 8 lines.
template <class Geometry, factor_side Side, bool AlongDepth>
SLUICE_DEVICE words<4> load_slice(std::uint32_t tile, int first_line, int slice) {
  using T = typename Geometry::element;
  const int square = lane_index() / 8;
  const int line = first_line + (8 * (Side == factor_side::left ? square % 2 : square / 2));
  const int half = (2 * slice) + (Side == factor_side::left ? square / 2 : square % 2);
  words<4> loaded;
  if constexpr (AlongDepth) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(loaded.at[0]), "=r"(loaded.at[1]), "=r"(loaded.at[2]), "=r"(loaded.at[3])
                 : "r"(tile + (first_line * Geometry::line_bytes) +
                       swizzled<Geometry::line_bytes>(line - first_line + (lane_index() % 8), 16 * half)));
  } else {
    constexpr unsigned box_lines = row_bytes / sizeof(T);
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(loaded.at[0]), "=r"(loaded.at[1]), "=r"(loaded.at[2]), "=r"(loaded.at[3])
                 : "r"(tile + (first_line / box_lines * Geometry::box_bytes) + (8 * half * row_bytes) +
                       swizzled(lane_index() % 8, static_cast<int>(line % box_lines * 2))));
  }
  if constexpr (std::same_as<T, float>) { // The tensor cores would cut them off.
    SLUICE_UNROLL
    for (std::uint32_t& word : loaded.at) {
      asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(word) : "f"(__uint_as_float(word)));
    }
  }
  return loaded;
}

/// Adds to 16 x 8 sums the product of a slice of A and one of the two blocks in a slice of B. It is
/// volatile so that it stays in its place among the loads.
template <class T, class Acc>
SLUICE_DEVICE void add_block(slot<Acc>* sums, const words<4>& a, const words<4>& b, int block) {
#define SLUICE_MMA(shape, types, kind)                                                                                 \
  asm volatile(                                                                                                        \
      "mma.sync.aligned." shape ".row.col." types " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"   \
      : kind(sums[0].value), kind(sums[1].value), kind(sums[2].value), kind(sums[3].value)                             \
      : "r"(a.at[0]), "r"(a.at[1]), "r"(a.at[2]), "r"(a.at[3]), "r"(b.at[2 * block]), "r"(b.at[(2 * block) + 1]))
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in their assembly
  if constexpr (std::same_as<T, std::int8_t>) {
    SLUICE_MMA("m16n8k32", "s32.s8.s8.s32", "+r");
  } else if constexpr (std::same_as<T, std::uint8_t>) {
    SLUICE_MMA("m16n8k32", "s32.u8.u8.s32", "+r");
  } else if constexpr (std::same_as<T, float>) {
    SLUICE_MMA("m16n8k8", "f32.tf32.tf32.f32", "+f");
  } else if constexpr (std::same_as<T, __half>) {
    SLUICE_MMA("m16n8k16", "f32.f16.f16.f32", "+f");
  } else {
    SLUICE_MMA("m16n8k16", "f32.bf16.bf16.f32", "+f");
  }
  // NOLINTEND(bugprone-branch-clone)
#undef SLUICE_MMA
}

} // namespace SLUICE_NAMESPACE::detail::portable
