// out[i] = in[i], on the CPU.
#pragma once

#include <sluice/detail/views/bits.hpp>
#include <sluice/fallback/cpu/rectangles.hpp>
#include <sluice/fallback/cpu/stretches.hpp>
#include <sluice/fallback/parallel_for.hpp>
#include <sluice/fallback/words.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

template <class In, class Out> struct map_tile_task {
  stretches_t<In> in;
  stretches_t<Out> out;
  rectangles tiles;

  void operator()(index_t task) const {
    const auto [first, last] = tiles[task];
    for (cell at = first; at.row < last.row; ++at.row) {
      for_each_col(
          first.col, last.col, [](index_t col, const auto& from, const auto& to) { to.put(col, from[col]); },
          in.from(at), out.from(at));
    }
  }
};

/// Gathers each whole word of a mask in a register.
template <class In> struct mask_task : word_task<In, bits_view<std::uint32_t>> {
  void operator()(index_t task) const {
    const index_t first = task * word_bits;
    if (first + word_bits > this->in.extent()) {
      mask_task::word_task::operator()(task);
      return;
    }
    std::uint32_t word = 0;
    for (index_t k = 0; k < word_bits; ++k) {
      word |= static_cast<std::uint32_t>(convert<bool>(read(this->in, first + k))) << static_cast<unsigned>(k);
    }
    this->out.memory().data()[task] = word;
  }
};

template <class In, class Out> rectangles tiles_for_map(const In& in, const Out& out) {
  if (in.rows_adjoin() && out.rows_adjoin()) {
    return rectangles::along_rows({1, count_of(in.extent())}, task_length::map);
  }
  if constexpr (In::traits.column_major != Out::traits.column_major) {
    // Short pieces of many rows in turn keep the transposed side in the cache.
    constexpr index_t side = 64;
    const index_t cols = task_length::map / std::clamp<index_t>(in.extent().rows, 1, task_length::map / side);
    return {in.extent(), {task_length::map / std::clamp<index_t>(in.extent().cols, 1, side), cols}};
  } else {
    return rectangles::along_rows(in.extent(), task_length::map);
  }
}

template <class In, class Out> void run_map(by_thrust by, const In& in, const Out& out) {
  const index_t size = count_of(in.extent());
  if constexpr (grid_view<In>) {
    trace(by.running, size, by.reason);
    const rectangles tiles = tiles_for_map(in, out);
    parallel_for(by, tiles.count(), map_tile_task<In, Out>{stretches_of(in), stretches_of(out), tiles});
  } else if constexpr (std::same_as<Out, bits_view<std::uint32_t>>) {
    trace(by.running, size, by.reason);
    parallel_for(by, ceil_div(size, word_bits), mask_task<In>{{in, out}});
  } else if constexpr (takes_words<Out>) {
    write_words(by, in, out);
  } else {
    run_map(by, reshape(in, {1, size}), reshape(out, {1, size}));
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
