// Every kernel's tile sizes, tuned on an H100. The tests replace this header with small ones.
//
// `packs` is how many loads of up to 16 bytes a thread has in flight. `resident_blocks` is how many blocks
// should fit on a multiprocessor, which caps the registers of each thread.
#pragma once

#include <sluice/core/config.hpp>

namespace SLUICE_NAMESPACE::detail {

struct map_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 1; // A user's function may have all the registers that it wants.
  static constexpr int packs = 2;           // One or two reach a memcpy's speed; four fall short of it.
};

struct transpose_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 1;
  static constexpr int tile_bytes = 16 * 1024; // 64 by 64 floats: 256 adjacent bytes on both sides.
};

struct transpose_lines_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 6;
  static constexpr int thread_bytes = 64; // In flight.
  static constexpr int most_packs = 16;
  static constexpr int tile_bytes = 32 * 1024; // 128 by 64 floats: 256 or more adjacent bytes on both sides.
  static constexpr int thin = 128;             // A tile spans a matrix that is no wider or higher.
};

struct reduce_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 4;
  static constexpr int packs = 4;
  static constexpr int most_blocks = 8192; // Fewer, longer blocks leave the GPU half idle at the end.
  static constexpr std::size_t large_state = 24;
};

/// With fewer windows to a thread, finding the tile takes much of its time. With more shared memory to a
/// multiprocessor, the L1 cache has too little room for loads.
struct windows_tuning {
  static constexpr int threads = 128;
  static constexpr int resident_blocks = 6;
  static constexpr int packs = 5;
  static constexpr int lines = 8;         // In a thread's patch,
  static constexpr int patch_bytes = 384; // as far as it fits in this.
  static constexpr int tile_bytes = 20 * 1024;
  static constexpr int row_cost = 32; // What the ends of a row waste, in bytes.
};

struct reduce_windows_tuning : windows_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 4;
};

struct rolling_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 5;
  static constexpr int packs = 5;
  static constexpr int run = 15; // Odd, so that the lanes' runs start in different banks.
  static constexpr int most_bytes = 62 * 1024;
};

struct read_ahead_tuning {
  static constexpr int distance = 2'000'000; // What memory delivers in the time of one trip to it.
};

struct look_back_tuning {
  static constexpr int window = 64;           // Fewer tiles in a hop cannot keep up with memory; more poll too much.
  static constexpr int node_bytes = 32;       // A sector each, so that a write does not wait behind polls of others.
  static constexpr int first_pause_ns = 1000; // Earlier polls find nothing, and slow down the writes they wait for.
  static constexpr int pause_ns = 200;
  static constexpr int warm_ahead = 500; // A little more than the tiles that run at once.
};

/// For compaction and scans. A block idles while it looks back, so tiles are as large as three to a
/// multiprocessor allow: 60 KiB.
struct single_pass_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 3;
  static constexpr int packs = 5;
  static constexpr int batches = 3;

  // For scans whose states are larger than their elements. More loads in flight spill registers.
  static constexpr int wide_packs = 2;
  static constexpr int wide_resident_blocks = 4;
};

/// For the by-key algorithms, which load two inputs and a neighbour. `thread_bytes` is of shared memory.
struct scan_runs_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 3;
  static constexpr int packs = 4;
  static constexpr int thread_bytes = 216;
};

struct reduce_runs_tuning : scan_runs_tuning {
  static constexpr int resident_blocks = 4;
  static constexpr int packs = 3;
  static constexpr int thread_bytes = 192;
  static constexpr int least_elements = 32; // For each thread, where results are over 8 bytes.
};

/// Keys are read again, so the tiles of all running blocks must fit in the cache.
struct run_lengths_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 4;
  static constexpr int packs = 4;
  static constexpr int thread_bytes = 192; // Of keys.
  static constexpr int most_packs = 48;
};

/// For short rows and for segments, which go through shared memory.
struct staged_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 4; // Blocks load and compute by turns, so several must overlap.
  static constexpr int packs = 8;
  static constexpr int tile_bytes = 48 * 1024; // Long runs for each thread pay for the shuffles between them.
  static constexpr int most_bytes = 70 * 1024; // A row of 16,384 floats, three to a multiprocessor.
};

/// For rows that are read again from the cache.
struct reduce_then_tuning {
  static constexpr int threads = 128;
  static constexpr int resident_blocks = 8;
  static constexpr int packs = 4;
  static constexpr int piece_bytes = 24 * 1024; // The pieces of all running blocks must fit in the cache.
  static constexpr int slack = 64;              // Blocks by which mapping trails, so that it seldom waits.
  static constexpr int least_cols = 1024;       // Shorter rows leave threads idle.
};

struct scan_cols_tuning : staged_tuning {
  static constexpr int line_bytes = 256; // Of a strip.
  static constexpr int hop = 128;        // Over all strips, the tiles that one hop of the look-back passes.
};

/// One block fills a multiprocessor, so that all its warps share the bins.
struct reduce_by_index_tuning {
  static constexpr int threads = 1024;
  static constexpr int resident_blocks = 1;
  static constexpr int packs = 4;
  static constexpr int most_bytes = 160 * 1024; // A copy of 1,000 floats for each lane, and room left for loads.
  static constexpr int most_copies = 256;       // Then four threads share each.
  static constexpr int most_places = 128;       // For each lane, where the bins do not fit.
  static constexpr int most_per_warp =
      1 << 18; // So that a block's counts fit in 32 bits, and its float sums are exact.
};

struct private_bins_tuning {
  static constexpr int threads = 320;
  static constexpr int resident_blocks = 2; // Where their bins fit.
  static constexpr int packs = 8;
  static constexpr int most_bytes = 222 * 1024;
  static constexpr int most_per_warp = 1 << 24;
};

struct tables_tuning {
  static constexpr int threads = 512;
  static constexpr int resident_blocks = 1;
  static constexpr int packs = 8;               // Here the most elements for each lane.
  static constexpr int most_bytes = 194 * 1024; // Beyond it the L1 cache has too little room for loads.
};

struct reduce_by_hash_tuning {
  static constexpr int threads = 1024;
  static constexpr int resident_blocks = 1;
  static constexpr int packs = 4;
  static constexpr int most_bytes = 194 * 1024;
  static constexpr int most_copies = 256;
  static constexpr int least_keys = 4;
  static constexpr int common_keys = 256; // What a block keeps of too many.
  static constexpr int least_slots = 3;   // For each key.
  static constexpr int most_slots = 64;
  static constexpr int most_per_block = 1 << 24;
};

struct partition_by_hash_tuning {
  static constexpr int threads = 1024;
  static constexpr int resident_blocks = 1;
  static constexpr int thread_bytes = 96;
  static constexpr int most_parts = 4096;
  static constexpr int most_bytes = 220 * 1024;
  static constexpr int least_elements = 1 << 21; // For fewer, the extra launches cost more than they save.
  static constexpr int least_with_locks = 1 << 16;
  static constexpr int slice = 1 << 25; // At least, so that scratch is small where the keys are few.
};

/// Long runs for each thread pay for its search in every merge.
template <std::size_t ElementBytes> struct merge_sort_tuning {
  static constexpr int threads = ElementBytes <= 16 ? 256 : 128;
  static constexpr int resident_blocks = ElementBytes <= 4 ? 5 : 3;
  static constexpr std::size_t thread_bytes = ElementBytes <= 16 ? 144 : 200;
  static constexpr int most_per_thread = 17;

  /// Beyond these, a launch for the searches costs less than waiting for them.
  static constexpr int most_tiles_that_search = 2048;
  static constexpr int search_lanes = 2; // In that launch. More wait less, but read more.
};

/// The longer a tile, the longer the runs that it writes. These fit in the 64 KiB that every GPU has.
template <std::size_t ElementBytes> struct radix_pass_tuning {
  static constexpr int threads = ElementBytes <= 4 ? 384 : 256;
  static constexpr int resident_blocks = 2;
  static constexpr int per_thread = ElementBytes <= 4 ? 32 : 208 / ElementBytes;
  static constexpr int window = 4;                        // Earlier tiles that the look-back asks at once.
  static constexpr index_t most_cols = index_t{1} << 29U; // The look-back counts in 30 bits.
};

/// Keys and values that lie apart make runs of half as many bytes, so they get longer tiles where those fit.
template <std::size_t ElementBytes> struct long_radix_pass_tuning : radix_pass_tuning<ElementBytes> {
  static constexpr int threads = 512;
  static constexpr int resident_blocks = 1;
  static constexpr int per_thread = ElementBytes <= 8 ? 32 : 256 / ElementBytes;
};

struct radix_sort_tuning {
  static constexpr int threads = 1024; // One block counts digits on each multiprocessor.
  static constexpr int resident_blocks = 1;
  static constexpr int packs = 4;
  static constexpr int most_bytes = 128 * 1024;
  static constexpr index_t least_elements = 1 << 18; // Fewer merge sooner than the passes can start.
  static constexpr index_t least_row_bytes = 160 * 1024;
};

struct finish_runs_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 5;
  static constexpr int thread_bytes = 64;
  static constexpr int longest = 32;     // Longer runs are left to a block each.
  static constexpr int mean_length = 14; // Beyond it, another pass costs less than the longer runs do.
};

/// For groups that fit in a warp's registers.
struct short_groups_tuning {
  static constexpr int threads = 64;
  static constexpr int resident_blocks = 8;
  static constexpr int least_per_lane = 8;
  static constexpr int most_per_lane = 32;
  static constexpr int segment_batches = 8; // For each warp, whose last is partly empty.
};

struct select_rows_tuning {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 4;
  static constexpr int packs = 4;
};

struct select_tuning {
  static constexpr int threads = 128;
  static constexpr int resident_blocks = 7;
  static constexpr int thread_bytes = 128; // In flight.
  static constexpr int most_batches = 256; // In a warp's piece.
  static constexpr int least_batches = 4;  // Shorter pieces leave too many lists to merge.
  static constexpr int most_steps = 3200;  // A short group's length, times two more than k.
};

struct merge_lists_tuning {
  static constexpr int threads = 1024;
  static constexpr int resident_blocks = 1;
  static constexpr int most_lists = 64;
};

struct count_prefixes_tuning {
  static constexpr int threads = 1024; // One block fills a multiprocessor, so that there are few counts to add up.
  static constexpr int resident_blocks = 1;
  static constexpr int thread_bytes = 64;
  static constexpr index_t least_to_set_aside = 1 << 22; // Fewer stay in the cache.
};

struct long_rows_tuning : reduce_tuning {
  static constexpr int batches = 8; // A warp's piece is 16 KiB: a second pass over the pieces costs nothing.
};

struct columns_tuning {
  static constexpr int threads = 512;
  static constexpr int resident_blocks = 3;
  static constexpr int packs = 4;
  static constexpr int groups = 8;      // Threads down a wide matrix. That leaves 256 bytes across it.
  static constexpr int most_rows = 64;  // For each thread. Longer blocks end unevenly; shorter ones leave more states.
  static constexpr int least_rows = 16; // A small matrix gives each thread fewer rows,
  static constexpr int least_blocks = 1024; // to keep this many blocks.
};

} // namespace SLUICE_NAMESPACE::detail
