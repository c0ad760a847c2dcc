// The ring of stages in shared memory, which a block's own threads fill by `cp.async`.
#pragma once

#include <sluice/matmul/kernels/stage.hpp>
#include <sluice/matmul/schedule.hpp>

namespace SLUICE_NAMESPACE::detail::portable {

inline constexpr int threads = consumer_warps * warp_size;

/// Every GPU from sm_80 on gives a block 99 KB.
template <class Geometry> inline constexpr int stages_of = std::min(4, 99 * 1024 / Geometry::stage_bytes);

/// A thread's share of `Lines` lines of each step: 16 bytes in each pass.
template <class Geometry, int Lines, layout Layout> class step_copier {
  using T = typename Geometry::element;
  static constexpr int size = sizeof(T);
  static constexpr int pass_bytes = threads * 16;
  static constexpr int pass_lines = pass_bytes / Geometry::line_bytes;
  static constexpr int box_passes = std::max(1, Geometry::box_bytes / pass_bytes);
  static constexpr int passes = (Lines + pass_lines - 1) / pass_lines;

public:
  SLUICE_DEVICE explicit step_copier(const operand<T>& from) : from_(from) {
    const auto [line, k] = first_piece();
    constexpr int box_lines = row_bytes / size;
    place_ = along_depth() ? swizzled<Geometry::line_bytes>(line, k * size)
                           : (line / box_lines * Geometry::box_bytes) + swizzled(k, line % box_lines * size);
  }

  SLUICE_DEVICE void go_to(index_t matrix, index_t first_line, index_t first_k) {
    const auto [line, k] = first_piece();
    next_ = from_.address(matrix * Geometry::planes, first_line + line, first_k + k);
    lines_ = share_of(from_.lines - first_line, Lines);
  }

  [[nodiscard]] SLUICE_DEVICE bool has_all_lines() const { return Lines % pass_lines == 0 && lines_ == Lines; }

  /// Starts to copy the next step, all of which is real. Across the lines it goes through L1: a row there spans several
  /// boxes, which share sectors unless it starts on one.
  SLUICE_DEVICE void copy_whole(std::uint32_t to) {
    for_each_piece(to, [&](std::uint32_t place, const T* piece, offset /*moved*/) {
      if (along_depth()) {
        copy_past_l1(place, piece);
      } else {
        asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], 16;" ::"r"(place), "l"(piece));
      }
    });
  }

  /// The same for any step, of which `depth` is real. Lines past the edge are left as they are.
  SLUICE_DEVICE void copy(std::uint32_t to, int depth) {
    if (has_all_lines() && depth == Geometry::depth) {
      for_each_piece(to, [](std::uint32_t place, const T* piece, offset /*moved*/) { copy_past_l1(place, piece); });
      return;
    }
    const offset own = first_piece();
    for_each_piece(to, [&](std::uint32_t place, const T* piece, offset moved) {
      if (const int lines = lines_ - own.line - moved.line; lines > 0) { // The bytes not read are zeroed.
        const int real = own.k + moved.k < depth ? min(along_depth() ? depth - own.k : lines, 16 / size) : 0;
        asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(place), "l"(piece),
                     "r"(real * size));
      }
    });
  }

private:
  struct offset {
    int line;
    int k;
  };

  SLUICE_DEVICE static void copy_past_l1(std::uint32_t place, const T* piece) {
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(place), "l"(piece));
  }

  /// Visits this thread's pieces of the next step, and moves on.
  template <class Copy> SLUICE_DEVICE void for_each_piece(std::uint32_t to, Copy copy_piece) {
    SLUICE_UNROLL
    for (int plane = 0; plane < Geometry::planes; ++plane) {
      SLUICE_UNROLL
      for (int pass = 0; pass < passes; ++pass) {
        const offset moved = along_depth() ? offset{pass * pass_lines, 0}
                                           : offset{pass / box_passes * box_passes * pass_lines,
                                                    pass % box_passes * pass_bytes / row_bytes};
        const index_t further =
            along_depth() ? moved.line * from_.pitch : (moved.k * from_.pitch) + (moved.line * size);
        copy_piece(to + place_ + (plane * Geometry::plane_bytes) + (pass * pass_bytes),
                   advance_bytes(next_, (plane * from_.matrix_pitch) + further), moved);
      }
    }
    next_ = advance_bytes(next_, Geometry::depth * (along_depth() ? size : from_.pitch));
  }

  [[nodiscard]] SLUICE_DEVICE bool along_depth() const {
    return Layout == layout::either ? from_.along_depth() : Layout == layout::along_depth;
  }

  [[nodiscard]] SLUICE_DEVICE offset first_piece() const {
    const auto byte = static_cast<unsigned>(simt::thread_index()) * 16;
    if (along_depth()) {
      return {static_cast<int>(byte / Geometry::line_bytes), static_cast<int>(byte % Geometry::line_bytes / size)};
    }
    return {static_cast<int>(((byte / Geometry::box_bytes * row_bytes) + (byte % row_bytes)) / size),
            static_cast<int>(byte % Geometry::box_bytes / row_bytes)};
  }

  const operand<T>& from_;
  const T* next_ = nullptr;
  int place_; ///< Of its first piece in a stage.
  int lines_ = 0;
};

/// The steps of an item's tiles, one after another. The copies run ahead across the ends of tiles too.
template <class Arithmetic> class copy_ring {
  using T = typename Arithmetic::element;
  static constexpr int stages = stages_of<Arithmetic>;
  static constexpr int bytes = stages * Arithmetic::stage_bytes;

public:
  struct shared {
    alignas(row_bytes) std::byte data[bytes];
  };

  SLUICE_DEVICE copy_ring(shared& memory, const product<T>& p, const work_item& item, const tile_job& job)
      : memory_(memory), item_(item), job_(job), a_(p.a), b_(p.b), col_(item.first_col) {
    start_tile();
    SLUICE_DO_NOT_UNROLL
    for (int stage = 0; stage + 1 < stages; ++stage) {
      copy_step(stage * Arithmetic::stage_bytes);
    }
  }

  SLUICE_DEVICE const std::byte* acquire() {
    const std::byte* stage = await();
    refill();
    return stage;
  }

  /// The same in two parts, so that there can be work between them. Once every thread has been through the first, none
  /// still reads the stage before, which the second fills again.
  SLUICE_DEVICE const std::byte* await() {
    asm volatile("cp.async.wait_group %0;" ::"n"(stages - 2) : "memory");
    simt::barrier();
    current_ = current_ + Arithmetic::stage_bytes == bytes ? 0 : current_ + Arithmetic::stage_bytes;
    return memory_.data + current_;
  }
  SLUICE_DEVICE void refill() { copy_step(previous()); }

  /// How many of this tile's steps, from its first, have a refill that meets no edge. For those the caller refills
  /// with the next two, in order. They have no branch, so the compiler can put them among the multiplications.
  SLUICE_DEVICE int claim_whole_steps() {
    const int steps = a_.has_all_lines() && b_.has_all_lines() ? share_of(steps_left_ - 1, job_.steps) : 0;
    steps_left_ -= steps;
    return steps;
  }
  SLUICE_DEVICE void refill_whole_a() { a_.copy_whole(shared_address(memory_.data) + previous()); }
  SLUICE_DEVICE void refill_whole_b() {
    b_.copy_whole(shared_address(memory_.data) + previous() + Arithmetic::b_offset);
    asm volatile("cp.async.commit_group;");
  }

  SLUICE_DEVICE void release_after_loads() const {}

private:
  [[nodiscard]] SLUICE_DEVICE int previous() const {
    return (current_ == 0 ? bytes : current_) - Arithmetic::stage_bytes;
  }

  SLUICE_DEVICE void start_tile() {
    a_.go_to(item_.matrix, item_.row, item_.first_k);
    b_.go_to(item_.matrix, col_, item_.first_k);
    steps_left_ = job_.steps;
  }

  SLUICE_DEVICE void copy_step(int offset) {
    if (steps_left_ > 0) {
      const int depth = --steps_left_ > 0 ? Arithmetic::depth : job_.last_depth;
      a_.copy(shared_address(memory_.data) + offset, depth);
      b_.copy(shared_address(memory_.data) + offset + Arithmetic::b_offset, depth);
      if (steps_left_ == 0 && col_ + Arithmetic::cols < item_.last_col) {
        col_ += Arithmetic::cols;
        start_tile();
      }
    }
    asm volatile("cp.async.commit_group;");
  }

  shared& memory_;
  const work_item& item_;
  const tile_job& job_;
  step_copier<Arithmetic, Arithmetic::rows, Arithmetic::a_layout> a_;
  step_copier<Arithmetic, Arithmetic::b_lines, Arithmetic::b_layout> b_;
  index_t col_; ///< Of the tile that is being copied.
  int steps_left_ = 0;
  int current_ = bytes - Arithmetic::stage_bytes;
};

} // namespace SLUICE_NAMESPACE::detail::portable
