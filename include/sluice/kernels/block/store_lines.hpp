// Writes lines of values from shared memory, with neighbouring threads on neighbouring words whatever a value's size.
#pragma once

#include <sluice/detail/views/memory.hpp>
#include <sluice/kernels/block/packs.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A block's threads laid over rows of `length` places. Each keeps to a few columns, so that its steps are constant.
template <int Threads> struct thread_grid {
  static constexpr int widest = Threads < 64 ? Threads : 64;

  int across;
  int down;
  int x;
  int y; ///< Too large for a thread that is left over.

  SLUICE_DEVICE thread_grid(int length, int rank, int rows) {
    const int most = rows < Threads / widest ? Threads : widest;
    const auto turns = static_cast<unsigned>(length + most - 1) / most;
    across = length > 0 ? static_cast<int>((length + turns - 1) / turns) : 1;
    down = Threads / across;
    x = rank % across;
    y = rank < down * across ? rank / across : rows;
  }
};

/// `count` lines of `length` values. Their room in shared memory starts and ends on a word.
template <class T> struct stashed_lines {
  const void* first;
  int length;
  int count = 1;
  int stride = 0;   ///< In bytes.
  int row_step = 1; ///< From the row of the destination that takes one line to that of the next.

  /// Each of `Threads` threads calls it, with its `rank` among them.
  template <int Threads, class Out, class At> SLUICE_DEVICE void store(const Out& out, At corner, int rank) const {
    if constexpr (rows_of<Out, T>) {
      store_at<Threads>(&out.element(corner), static_cast<index_t>(pitch_of(out)) * row_step, rank);
    } else {
      const small_divider by_length(count == 1 ? 0 : length);
      for (int i = rank; i < count * length; i += Threads) {
        const auto [line, col] = by_length.split(i);
        At at = corner + col;
        if constexpr (std::same_as<At, cell>) {
          at.row += line * row_step;
        }
        store_one(out, at, reinterpret_cast<const slot<T>*>(start_of(line))[col].value);
      }
    }
  }

  /// The same for memory in which the lines are `pitch` bytes apart.
  template <int Threads> SLUICE_DEVICE void store_at(T* corner, index_t pitch, int rank) const {
    store_words<Threads>(reinterpret_cast<char*>(corner), pitch, rank);
    if constexpr (!fills_words) {
      store_ends<Threads>(reinterpret_cast<char*>(corner), pitch, rank);
    }
  }

  /// For lines that are pieces of longer ones, and reach a sector into the next piece. Stores `own` bytes of each from
  /// its first whole sector on, so that none is partly written. The piece that `is_first` stores what is before, too.
  template <int Threads>
  SLUICE_DEVICE void store_sectors(T* corner, index_t pitch, int own, bool is_first, int rank) const {
    const auto head_at = [](const char* to) {
      return static_cast<int>(-reinterpret_cast<std::uintptr_t>(to) % sector_bytes);
    };
    char* const start = reinterpret_cast<char*>(corner);
    for_each_word<Threads>(start, pitch, own / step, rank, [&](char* to, const char* from, int number) {
      if (const int offset = head_at(to) + (number * step); offset + step <= bytes()) {
        simt::store<unit>(to + offset, word_at(from + offset));
      }
    });
    for (int line = rank; line < count && (is_first || bytes() < own + sector_bytes); line += Threads) {
      char* const to = start + (line * pitch);
      const int head = share_of(bytes(), head_at(to));
      const int tail = bytes() - ((bytes() - head) % step);
      copy_bytes(to, start_of(line), 0, is_first ? head : 0);
      copy_bytes(to, start_of(line), tail, tail < head + own ? bytes() : 0);
    }
  }

private:
  static constexpr bool fills_words = alignof(T) >= 4;
  static constexpr int unit = std::clamp<int>(alignof(T) / 4, 1, 4); ///< Words in one access.
  static constexpr int step = 4 * unit;

  template <class Out> SLUICE_DEVICE static std::size_t pitch_of(const Out& out) {
    if constexpr (grid_view<Out>) {
      return out.memory().pitch();
    } else {
      return 0;
    }
  }

  [[nodiscard]] SLUICE_DEVICE const char* start_of(int line) const {
    return static_cast<const char*>(first) + (line * stride);
  }
  [[nodiscard]] SLUICE_DEVICE int bytes() const { return length * static_cast<int>(sizeof(T)); }

  /// How many bytes of a line that goes to `to` come before its first whole word.
  SLUICE_DEVICE static int head_of(const char* to) {
    return fills_words ? 0 : static_cast<int>(-reinterpret_cast<std::uintptr_t>(to) % 4);
  }

  template <int Threads> SLUICE_DEVICE void store_words(char* corner, index_t pitch, int rank) const {
    if (count == 1) { // The threads start on a 128-byte line.
      const int head = head_of(corner);
      const auto lead = static_cast<int>(reinterpret_cast<std::uintptr_t>(corner + head) % 128);
      int offset = head + (rank * step) - lead;
      for (offset += offset < 0 ? Threads * step : 0; offset + step <= bytes(); offset += Threads * step) {
        simt::store<unit>(corner + offset, word_at(start_of(0) + offset));
      }
      return;
    }
    const int in_line = bytes() / step;
    for_each_word<Threads>(corner, pitch, in_line, rank, [&](char* to, const char* from, int number) {
      const bool may_be_cut = !fills_words && number + 1 == in_line;
      if (const int head = head_of(to); !may_be_cut || head <= bytes() % step) {
        simt::store<unit>(to + (number * step) + head, word_at(from + (number * step) + head));
      }
    });
  }

  /// Calls `copy(to, from, number)` with the starts of each line, for each `number` below `in_line`.
  template <int Threads, class Copy>
  SLUICE_DEVICE void for_each_word(char* corner, index_t pitch, int in_line, int rank, Copy copy) const {
    const thread_grid<Threads> grid(in_line, rank, count);
    SLUICE_DO_NOT_UNROLL
    for (int number = grid.x; number < in_line; number += grid.across) {
      char* to = corner + (grid.y * pitch);
      const char* from = start_of(grid.y);
      int left = count - grid.y;
      const auto copy_batches = [&]<int Count>(std::integral_constant<int, Count>) {
        SLUICE_DO_NOT_UNROLL
        for (; left > (Count - 1) * grid.down; left -= Count * grid.down) {
          SLUICE_UNROLL
          for (int k = 0; k < Count; ++k, to += grid.down * pitch, from += grid.down * stride) {
            copy(to, from, number);
          }
        }
      };
      in_batches<8>(copy_batches);
    }
  }

  SLUICE_DEVICE static void copy_bytes(char* to, const char* from, int first, int last) {
    SLUICE_DO_NOT_UNROLL
    for (int k = first; k < last; ++k) {
      to[k] = from[k];
    }
  }

  /// Up to three bytes at each end of each line.
  template <int Threads> SLUICE_DEVICE void store_ends(char* corner, index_t pitch, int rank) const {
    for (int i = rank; i < 2 * count; i += Threads) {
      char* const to = corner + (i / 2 * pitch);
      const int head = share_of(bytes(), head_of(to));
      const int tail = (bytes() - head) % 4;
      const int from = i % 2 == 0 ? 0 : bytes() - tail;
      copy_bytes(to, start_of(i / 2), from, from + (i % 2 == 0 ? head : tail));
    }
  }

  SLUICE_DEVICE static words<unit> word_at(const char* from) {
    if constexpr (fills_words) {
      return simt::load_shared<unit>(from);
    } else {
      const auto skip = static_cast<int>(reinterpret_cast<std::uintptr_t>(from) % 4);
      const std::uint32_t low = simt::load_shared<1>(from - skip).at[0];
      return {byte_window(low, simt::load_shared<1>(from - skip + (skip == 0 ? 0 : 4)).at[0], skip)};
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail
