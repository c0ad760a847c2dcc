// The instruction with which four warps multiply tiles in shared memory: 64 rows, by 32 bytes of depth.
#pragma once

#include <sluice/matmul/kernels/hopper/stages.hpp>

namespace SLUICE_NAMESPACE::detail::hopper {

inline constexpr int wgmma_rows = 64;
inline constexpr int slices_per_step = row_bytes / slice_bytes;

/// The descriptor of one instruction's slice of an operand.
template <class T, bool AlongDepth> SLUICE_DEVICE std::uint64_t describe(const std::byte* tile, int slice) {
  constexpr std::uint64_t swizzle_128 = 1;
  constexpr std::uint64_t to_next_8_rows = 8 * row_bytes;
  constexpr std::uint64_t to_next_box = row_bytes * row_bytes / sizeof(T);
  constexpr int to_next_slice = AlongDepth ? slice_bytes : slice_bytes / sizeof(T) * row_bytes;
  const std::uint32_t start = ((shared_address(tile) & 0x3FFFFU) / 16) + (slice * (to_next_slice / 16));
  return (swizzle_128 << 62U) | ((to_next_8_rows / 16) << 32U) | ((to_next_box / 16) << 16U) | start;
}

/// Comes before the first instruction of a group.
SLUICE_DEVICE void begin_group() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
SLUICE_DEVICE void end_group() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

/// Waits for all but the last `Pending` groups.
template <int Pending> SLUICE_DEVICE void await_groups() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

// NOLINTBEGIN(bugprone-branch-clone): the branches differ in their assembly

/// Keeps the compiler from reading these sums any earlier: it does not know that the instruction is asynchronous.
template <class Acc, int Count> SLUICE_DEVICE void settle(slot<Acc> (&sums)[Count]) {
  SLUICE_UNROLL
  for (slot<Acc>& sum : sums) {
    if constexpr (std::same_as<Acc, float>) {
      asm volatile("" : "+f"(sum.value)::"memory");
    } else {
      asm volatile("" : "+r"(sum.value)::"memory");
    }
  }
}

// PTX names each register of the sums, so the instruction is spelt by macros. Operands 0 to 2 are the two
// descriptors and whether to add; the two after the sums say which operands are transposed.
// clang-format off
#define SLUICE_NAMES_32 \
  "%3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, " \
  "%19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34"
#define SLUICE_NAMES_64 SLUICE_NAMES_32 ", " \
  "%35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, " \
  "%51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, %65, %66"
#define SLUICE_NAMES_96 SLUICE_NAMES_64 ", " \
  "%67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, " \
  "%83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98"
#define SLUICE_NAMES_128 SLUICE_NAMES_96 ", " \
  "%99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114, " \
  "%115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127, %128, %129, %130"
#define SLUICE_SUMS_4(as, i) as(sums[i].value), as(sums[(i) + 1].value), as(sums[(i) + 2].value), as(sums[(i) + 3].value)
#define SLUICE_SUMS_16(as, i) \
  SLUICE_SUMS_4(as, i), SLUICE_SUMS_4(as, (i) + 4), SLUICE_SUMS_4(as, (i) + 8), SLUICE_SUMS_4(as, (i) + 12)
#define SLUICE_SUMS_32(as, i) SLUICE_SUMS_16(as, i), SLUICE_SUMS_16(as, (i) + 16)
#define SLUICE_SUMS_64(as, i) SLUICE_SUMS_32(as, i), SLUICE_SUMS_32(as, (i) + 32)
#define SLUICE_SUMS_96(as, i) SLUICE_SUMS_64(as, i), SLUICE_SUMS_32(as, (i) + 64)
#define SLUICE_SUMS_128(as, i) SLUICE_SUMS_64(as, i), SLUICE_SUMS_64(as, (i) + 64)
#define SLUICE_WGMMA_OF(cols, count, as, types, options) \
  asm volatile("{ .reg .pred add; setp.ne.b32 add, %2, 0; wgmma.mma_async.sync.aligned.m64n" #cols types \
               " {" SLUICE_NAMES_##count "}, %0, %1, add" options "; }" \
               : "+l"(a), "+l"(b), "+r"(add), SLUICE_SUMS_##count(as, 0) \
               : "n"(int{!AAlongDepth}), "n"(int{!BAlongDepth}))
#define SLUICE_WGMMA(cols, count, transposes) \
  if constexpr (std::same_as<T, __half>) { \
    SLUICE_WGMMA_OF(cols, count, "+f", "k16.f32.f16.f16", ", 1, 1, " transposes); \
  } else if constexpr (std::same_as<T, __nv_bfloat16>) { \
    SLUICE_WGMMA_OF(cols, count, "+f", "k16.f32.bf16.bf16", ", 1, 1, " transposes); \
  } else if constexpr (std::same_as<T, float>) { \
    SLUICE_WGMMA_OF(cols, count, "+f", "k8.f32.tf32.tf32", ", 1, 1"); \
  } else if constexpr (std::same_as<T, std::int8_t>) { \
    SLUICE_WGMMA_OF(cols, count, "+r", "k32.s32.s8.s8", ""); \
  } else { \
    SLUICE_WGMMA_OF(cols, count, "+r", "k32.s32.u8.u8", ""); \
  }
// clang-format on

/// Starts to add one slice of the product of two tiles to the first `Cols` columns of `sums`, or without `adds`, to
/// replace them by it. Only 16-bit operands may run across their lines.
template <class T, int Cols, bool AAlongDepth = true, bool BAlongDepth = true, class Acc>
SLUICE_DEVICE void wgmma(slot<Acc>* sums, const std::byte* a_tile, const std::byte* b_tile, int slice,
                         bool adds = true) {
  std::uint64_t a = describe<T, AAlongDepth>(a_tile, slice);
  std::uint64_t b = describe<T, BAlongDepth>(b_tile, slice);
  int add = adds ? 1 : 0;
  if constexpr (Cols == 64) {
    SLUICE_WGMMA(64, 32, "%35, %36")
  } else if constexpr (Cols == 128) {
    SLUICE_WGMMA(128, 64, "%67, %68")
  } else if constexpr (Cols == 192) {
    SLUICE_WGMMA(192, 96, "%99, %100")
  } else {
    SLUICE_WGMMA(256, 128, "%131, %132")
  }
  if constexpr (Cols > 256) { // No instruction is wider.
    wgmma<T, Cols - 256, AAlongDepth, BAlongDepth>(sums + 128, a_tile, b_tile + (256 * row_bytes), slice, adds);
  }
}

// NOLINTEND(bugprone-branch-clone)

#undef SLUICE_NAMES_32
#undef SLUICE_NAMES_64
#undef SLUICE_NAMES_96
#undef SLUICE_NAMES_128
#undef SLUICE_SUMS_4
#undef SLUICE_SUMS_16
#undef SLUICE_SUMS_32
#undef SLUICE_SUMS_64
#undef SLUICE_SUMS_96
#undef SLUICE_SUMS_128
#undef SLUICE_WGMMA_OF
#undef SLUICE_WGMMA

} // namespace SLUICE_NAMESPACE::detail::hopper
