// Small tiles, so that the paths for many tiles run on inputs that the simulation can afford.
#pragma once

#include <sluice/core/config.hpp>

#include <cstddef>

namespace SLUICE_NAMESPACE::detail {

struct two_warps {
  static constexpr int threads = 64;
  static constexpr int resident_blocks = 1;
  static constexpr int packs = 2;
};

struct map_tuning : two_warps {};

struct transpose_tuning : two_warps {
  static constexpr int tile_bytes = 1024;
};

struct transpose_lines_tuning : two_warps {
  static constexpr int thread_bytes = 16;
  static constexpr int most_packs = 4;
  static constexpr int tile_bytes = 1024;
  static constexpr int thin = 32;
};

struct reduce_tuning : two_warps {
  static constexpr int most_blocks = 24;
  static constexpr std::size_t large_state = 24;
};

struct windows_tuning : two_warps {
  static constexpr int lines = 4;
  static constexpr int patch_bytes = 256;
  static constexpr int tile_bytes = 6 * 1024;
  static constexpr int row_cost = 32;
};
struct reduce_windows_tuning : windows_tuning {};

struct rolling_tuning : two_warps {
  static constexpr int run = 7;
  static constexpr int most_bytes = 62 * 1024;
};

struct read_ahead_tuning {
  static constexpr int distance = 3'000;
};

struct look_back_tuning {
  static constexpr int window = 34; // Two warps read it.
  static constexpr int node_bytes = 32;
  static constexpr int first_pause_ns = 0;
  static constexpr int pause_ns = 0;
  static constexpr int warm_ahead = 3;
};

struct single_pass_tuning : two_warps {
  static constexpr int packs = 1;
  static constexpr int batches = 2;
  static constexpr int wide_packs = 1;
  static constexpr int wide_resident_blocks = 1;
};

struct scan_runs_tuning : two_warps {
  static constexpr int thread_bytes = 64;
};
struct reduce_runs_tuning : scan_runs_tuning {
  static constexpr int least_elements = 8;
};

struct run_lengths_tuning : two_warps {
  static constexpr int thread_bytes = 96;
  static constexpr int most_packs = 6;
};

struct staged_tuning : two_warps {
  static constexpr int tile_bytes = 2 * 1024;
  static constexpr int most_bytes = 6 * 1024;
};

struct reduce_then_tuning : two_warps {
  static constexpr int piece_bytes = 2 * 1024;
  static constexpr int slack = 3;
  static constexpr int least_cols = 40;
};

struct scan_cols_tuning : staged_tuning {
  static constexpr int line_bytes = 64;
  static constexpr int hop = 20;
};

struct reduce_by_index_tuning : two_warps {
  static constexpr int most_bytes = 12 * 1024;
  static constexpr int most_copies = 64;
  static constexpr int most_places = 8;
  static constexpr int most_per_warp = 1024;
};

struct private_bins_tuning : two_warps {
  static constexpr int most_bytes = 48 * 1024;
  static constexpr int most_per_warp = 1024;
};

struct tables_tuning : two_warps {
  static constexpr int most_bytes = 12 * 1024;
};

struct reduce_by_hash_tuning : two_warps {
  static constexpr int most_bytes = 6 * 1024;
  static constexpr int most_copies = 64;
  static constexpr int least_keys = 4;
  static constexpr int common_keys = 8;
  static constexpr int least_slots = 3;
  static constexpr int most_slots = 8;
  static constexpr int most_per_block = 2048;
};

struct partition_by_hash_tuning : two_warps {
  static constexpr int thread_bytes = 96;
  static constexpr int most_parts = 128;
  static constexpr int most_bytes = 12 * 1024;
  static constexpr int least_elements = 1000;
  static constexpr int least_with_locks = 500;
  static constexpr int slice = 3000;
};

template <std::size_t ElementBytes> struct merge_sort_tuning : two_warps {
  static constexpr std::size_t thread_bytes = 24 + ElementBytes;
  static constexpr int most_per_thread = 3;
  static constexpr int most_tiles_that_search = 6;
  static constexpr int search_lanes = 2;
};

template <std::size_t ElementBytes> struct radix_pass_tuning : two_warps {
  static constexpr int threads = 256; // One for each digit.
  static constexpr int per_thread = 2;
  static constexpr int window = 2;
  static constexpr index_t most_cols = 2048;
};

template <std::size_t ElementBytes> struct long_radix_pass_tuning : radix_pass_tuning<ElementBytes> {
  static constexpr int per_thread = 3;
};

struct radix_sort_tuning : two_warps {
  static constexpr int most_bytes = 16 * 1024;
  static constexpr index_t least_elements = 1500;
  static constexpr index_t least_row_bytes = 2400;
};

struct finish_runs_tuning : two_warps {
  static constexpr int thread_bytes = 32;
  static constexpr int longest = 8;
  static constexpr int mean_length = 14;
};

struct short_groups_tuning : two_warps {
  static constexpr int least_per_lane = 2;
  static constexpr int most_per_lane = 8;
  static constexpr int segment_batches = 2;
};

struct select_rows_tuning : two_warps {};

struct select_tuning : two_warps {
  static constexpr int thread_bytes = 64;
  static constexpr int most_batches = 8;
  static constexpr int least_batches = 2;
  static constexpr int most_steps = 600;
};

struct merge_lists_tuning : two_warps {
  static constexpr int most_lists = 3;
};

struct count_prefixes_tuning : two_warps {
  static constexpr index_t least_to_set_aside = 1000;
  static constexpr int thread_bytes = 64;
};

struct long_rows_tuning : two_warps {
  static constexpr int batches = 2;
};

struct columns_tuning : two_warps {
  static constexpr int groups = 4;
  static constexpr int most_rows = 19;
  static constexpr int least_rows = 3;
  static constexpr int least_blocks = 2;
};

} // namespace SLUICE_NAMESPACE::detail
