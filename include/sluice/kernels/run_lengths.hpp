// Writes the first key and the length of each run of equal keys, in one pass.
#pragma once

#include <sluice/kernels/block/read_ahead.hpp>
#include <sluice/kernels/block/run_chain.hpp>
#include <sluice/kernels/warp/rank.hpp>
#include <sluice/kernels/warp/stream.hpp>

#include <cuda/std/bit>

namespace SLUICE_LAUNCH_NAMESPACE {

// A length needs no fold, so a warp keeps only a bit for each element: whether it ends a run. After the look-back it
// lists where those lie, and reads each run's key again, from the cache.
template <class Ends, class Keys, class Length, class Out, class Tuning> struct run_lengths_kernel : Tuning {
  static constexpr int warps = Tuning::threads / warp_size;
  static constexpr int pack_size = Ends::traits.pack_size;
  static constexpr int bytes = pack_bytes<Ends, pack_size>;
  static constexpr int packs = std::clamp(Tuning::packs * 16 / std::max(bytes, 16), 1, Tuning::packs);
  static constexpr int most_packs = round_up(std::clamp(Tuning::thread_bytes / bytes, 1, Tuning::most_packs), packs);
  static constexpr int resident_blocks =
      blocks_that_fit(Tuning::resident_blocks, Tuning::threads, (packs * (bytes + Ends::traits.bytes)) + 32);

  using pack_bits = std::conditional_t<(pack_size > 8), std::uint16_t, std::uint8_t>;
  static constexpr int packs_in_word = 4 / sizeof(pack_bits);
  static constexpr int most_listed = warp_size * packs_in_word * pack_size;

  struct stretch {
    index_t ends = 0;
    index_t next_start = 0; ///< After its last end.
  };
  struct shared {
    alignas(4) pack_bits bits[warps][round_up(most_packs, packs_in_word) * warp_size];
    std::uint16_t listed[warps][most_listed];
    stretch of_warp[warps];
    typename look_back<stretch>::shared chain;
  };

  Ends ends;
  Keys keys;
  Length each; ///< What an element counts for.
  Out out;     ///< Of pairs.
  index_t* run_count;
  look_back<stretch> chain;
  int warp_share;
  read_ahead ahead;

  SLUICE_DEVICE void operator()(shared& memory) const {
    ahead();
    const index_t tile = chain.take_ticket(memory.chain);
    const index_t first = ((tile * warps) + warp_index()) * warp_share;
    const int length = share_of(ends.extent() - first, warp_share);
    const stretch own = mark(first, length, memory.bits[warp_index()]);
    if (lane_index() == 0) {
      memory.of_warp[warp_index()] = own;
    }
    simt::barrier();
    stretch before = chain.fold_before_warp(memory.chain, tile, memory.of_warp, [](stretch a, stretch b) {
      return stretch{a.ends + b.ends, b.ends > 0 ? b.next_start : a.next_start};
    });

    std::uint16_t* const listed = memory.listed[warp_index()];
    int count = 0;
    for (int done = 0; done < length; done += most_listed) {
      const int start = done + (lane_index() * packs_in_word * pack_size);
      const pack_bits* const mine = &memory.bits[warp_index()][static_cast<unsigned>(start) / pack_size];
      unsigned bits = start < length ? simt::load_shared<1>(mine).at[0] : 0;
      const warp_rank rank = rank_in_warp(simt::popcount(bits));
      if (count + rank.total > most_listed) {
        write(first, listed, cuda::std::exchange(count, 0), before);
      }
      for (int i = count + rank.before; bits != 0; bits &= bits - 1, ++i) {
        constexpr unsigned width = 8 * sizeof(pack_bits);
        const auto bit = static_cast<unsigned>(cuda::std::countr_zero(bits));
        listed[i] = static_cast<std::uint16_t>(start + (bit / width * pack_size) + (bit % width));
      }
      count += rank.total;
    }
    write(first, listed, count, before);
    if (lane_index() == 0 && length > 0 && first + length == ends.extent()) {
      *run_count = before.ends;
    }
  }

  SLUICE_DEVICE stretch mark(index_t first, int length, pack_bits* to) const {
    unsigned count = 0;
    unsigned last_offset = 0;
    unsigned last_bits = 0;
    warp_stream<pack_size, packs>::read(ends, first, length, [&](int /*p*/, const auto& fetched, int offset, int held) {
      unsigned bits = 0;
      SLUICE_UNROLL
      for (int k = 0; k < pack_size; ++k) {
        if (k < held && ends.evaluate(fetched[k])) {
          bits |= 1U << k;
        }
      }
      to[static_cast<unsigned>(offset) / pack_size] = static_cast<pack_bits>(bits);
      count += simt::popcount(bits);
      last_offset = bits != 0 ? offset : last_offset;
      last_bits = bits != 0 ? bits : last_bits;
    });
    unsigned next_start = last_offset + cuda::std::bit_width(last_bits);
    SLUICE_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2) {
      count += simt::shuffle_word(count, lane_index() ^ distance);
      const unsigned other = simt::shuffle_word(next_start, lane_index() ^ distance);
      next_start = other > next_start ? other : next_start;
    }
    return {count, first + next_start};
  }

  /// Writes the `count` runs whose ends are listed, and moves `before` past them.
  SLUICE_DEVICE void write(index_t first, const std::uint16_t* listed, int count, stretch& before) const {
    constexpr int together = std::clamp(32 / Keys::traits.bytes, 1, 4);
    const auto start_of = [&](int i) { return i == 0 ? before.next_start : first + listed[i - 1] + 1; };
    simt::warp_barrier();
    SLUICE_DO_NOT_UNROLL
    for (int done = lane_index(); done < count; done += together * warp_size) {
      fetched_from<Keys, 1> fetched[together];
      SLUICE_UNROLL
      for (int k = 0, i = done; k < together; ++k, i += warp_size) {
        if (i < count) {
          fetched[k] = keys.template fetch<1>(start_of(i), 1);
        }
      }
      SLUICE_UNROLL
      for (int k = 0, i = done; k < together; ++k, i += warp_size) {
        if (i < count) {
          const auto length = static_cast<std::uint64_t>(start_of(i + 1) - start_of(i));
          write_member<0>(out, before.ends + i, keys.evaluate(fetched[k][0]));
          write_member<1>(out, before.ends + i, static_cast<Length>(length * static_cast<std::uint64_t>(each)));
        }
      }
    }
    before = {before.ends + count, start_of(count)};
    simt::warp_barrier();
  }
};

/// `ends` is not empty, and its last element is true. The number of runs goes to `*count`, even if `out` has room for
/// fewer.
template <class Ends, class Keys, std::integral Length, class Out>
void run_run_lengths(by_kernels by, const Ends& ends, const Keys& keys, Length each, const Out& out, index_t* count) {
  using kernel = run_lengths_kernel<Ends, Keys, Length, Out, run_lengths_tuning>;
  constexpr index_t block_row = kernel::threads * kernel::pack_size;
  const index_t rows = rows_of_warp(ends.extent(), block_row, kernel::most_packs);
  const index_t tiles = ceil_div(ends.extent(), rows * block_row);
  buffer<std::uint64_t> chain_storage;
  launch(by.running, ends.extent(), tiles,
         kernel{{},
                ends,
                keys,
                each,
                out,
                count,
                {by.running, chain_storage, 1, tiles},
                static_cast<int>(rows * block_row / kernel::warps),
                {ends, tiles, 0}});
}

} // namespace SLUICE_LAUNCH_NAMESPACE
