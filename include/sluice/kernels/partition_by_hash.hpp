// Deals keys and their values into parts by the top of their hashes, in any order.
#pragma once

#include <sluice/detail/bins.hpp>
#include <sluice/detail/divider.hpp>
#include <sluice/detail/key_code.hpp>
#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/batch_loader.hpp>
#include <sluice/kernels/wide_access.hpp>

namespace SLUICE_NAMESPACE::detail {

/// A key and its value as words, so that the widest stores move them.
template <class Key, class T> using keyed_words = words_of<keyed<Key, T>>;

/// Every part has the same room, so no pass has to count them first. There are under 2^32 places in all.
template <class Key, class T> struct hash_parts {
  keyed_words<Key, T>* places;
  unsigned* lengths; ///< Zero at first. After them comes one that says whether a part has overflowed.
  unsigned count;
  unsigned room;

  [[nodiscard]] SLUICE_FN unsigned* overflowed() const { return lengths + count; }
};

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

// A block gathers each part's elements of a tile in shared memory, reserves room for them, and writes them side by
// side while the next tile loads. It gives up once any part has overflowed.
template <class In, class Tuning> struct partition_by_hash_kernel : Tuning {
  using Key = decltype(In::value_type::key);
  using T = decltype(In::value_type::value);
  static constexpr int bytes = std::max<int>(In::traits.bytes, sizeof(Key) + sizeof(T));
  static constexpr int pack_size = std::min({In::traits.pack_size, 4, values_in<char[bytes]>(Tuning::thread_bytes)});
  static constexpr int each = std::max(1, Tuning::thread_bytes / (std::max(bytes, 12) * pack_size)) * pack_size;
  using record = keyed_words<Key, T>;
  using in_tile = wide_access<record, 1, memory_space::shared>;
  using loader_type = batch_loader<In, each, pack_size>;
  static constexpr int parts_of_thread = Tuning::most_parts / Tuning::threads;
  static constexpr std::size_t element_bytes = sizeof(record) + sizeof(std::uint16_t);
  static constexpr unsigned no_part = UINT16_MAX;

  struct alignas(64) shared {
    unsigned starts[Tuning::most_parts]; ///< In the tile. They are counts before that.
    unsigned shifts[Tuning::most_parts]; ///< From a place in the tile to one in the part.
    unsigned used;
    bool gives_up;
  };

  In in;
  hash_parts<Key, T> parts;
  index_t first;
  index_t last;
  int tile; ///< As much of a batch for each warp as shared memory holds.

  struct held_tile {
    slot<keyed<Key, T>> elements[each];
    unsigned places[each]; ///< The rank in the part, above 16 bits for the part.
  };

  SLUICE_DEVICE void operator()(shared& memory) const {
    loader_type loader;
    index_t start = first + (simt::block_index() * tile);
    loader.fetch(in, start + warp_start(), length_of_warp(start));
    reset(memory);
    simt::barrier();
    while (start < last && !memory.gives_up) {
      const held_tile held = rank(memory, loader, length_of_warp(start));
      simt::barrier();
      unsigned reserved[parts_of_thread];
      reserve(memory, reserved);
      simt::barrier();
      const unsigned count = memory.used;
      gather(memory, held);
      start += simt::block_count() * tile;
      loader.fetch(in, start + warp_start(), length_of_warp(start));
      for_own_parts([&](int i, unsigned part) { memory.shifts[part] = reserved[i] - memory.starts[part]; });
      simt::barrier();
      reset(memory);
      write_out(memory, count);
      simt::barrier();
    }
  }

  template <class Use> SLUICE_DEVICE void for_own_parts(Use use) const {
    SLUICE_UNROLL
    for (int i = 0; i < parts_of_thread; ++i) {
      if (const unsigned part = (i * Tuning::threads) + simt::thread_index(); part < parts.count) {
        use(i, part);
      }
    }
  }

  SLUICE_DEVICE static int warp_start() { return warp_index() * warp_size * each; }
  [[nodiscard]] SLUICE_DEVICE int length_of_warp(index_t start) const {
    return share_of(last - start, tile) - warp_start();
  }

  SLUICE_DEVICE void reset(shared& memory) const {
    for_own_parts([&](int /*i*/, unsigned part) { memory.starts[part] = 0; });
    if (simt::thread_index() == 0) {
      memory.used = 0;
      memory.gives_up = simt::atomic_peek(parts.overflowed()) != 0;
    }
  }

  SLUICE_DEVICE held_tile rank(shared& memory, const loader_type& loader, int length) const {
    held_tile held;
    SLUICE_UNROLL
    for (unsigned& place : held.places) {
      place = no_part;
    }
    loader.for_each(in, length, [&](int k, const keyed<Key, T>& element) {
      const auto top = static_cast<std::uint32_t>(key_code<Key>::of(element.key).hash() >> 32U);
      const unsigned part = high_product(top, parts.count);
      held.elements[k].set(element);
      held.places[k] = (simt::atomic_add(memory.starts + part, 1) << 16U) + part;
    });
    return held;
  }

  /// The parts lie in the tile in whatever order the threads come.
  SLUICE_DEVICE void reserve(shared& memory, unsigned (&reserved)[parts_of_thread]) const {
    unsigned counts[parts_of_thread];
    unsigned total = 0;
    for_own_parts([&](int i, unsigned part) {
      counts[i] = memory.starts[part];
      reserved[i] = simt::atomic_add(parts.lengths + part, counts[i]);
      total += counts[i];
    });
    unsigned start = simt::atomic_add(&memory.used, total);
    for_own_parts([&](int i, unsigned part) {
      memory.starts[part] = start;
      start += counts[i];
    });
  }

  SLUICE_DEVICE void gather(shared& memory, const held_tile& held) const {
    SLUICE_UNROLL
    for (int k = 0; k < each; ++k) {
      if (const unsigned part = held.places[k] & no_part; part != no_part) {
        const unsigned place = memory.starts[part] + (held.places[k] >> 16U);
        in_tile::store(records_of(memory) + place, from_bytes<pack<record, 1>>(to_words(held.elements[k])));
        parts_of(memory)[place] = static_cast<std::uint16_t>(part);
      }
    }
  }

  SLUICE_DEVICE void write_out(shared& memory, unsigned count) const {
    bool fits = true;
    for (unsigned place = simt::thread_index(); place < count; place += Tuning::threads) {
      const unsigned part = parts_of(memory)[place];
      const unsigned within = place + memory.shifts[part];
      if (within < parts.room) {
        wide_access<record, 1>::store(parts.places + (part * parts.room) + within,
                                      in_tile::load(records_of(memory) + place));
      }
      fits = fits && within < parts.room;
    }
    if (simt::ballot(!fits) != 0 && lane_index() == 0) {
      simt::atomic_exchange(parts.overflowed(), 1);
    }
  }

  SLUICE_DEVICE record* records_of(shared& memory) const { return reinterpret_cast<record*>(&memory + 1); }
  SLUICE_DEVICE std::uint16_t* parts_of(shared& memory) const {
    return reinterpret_cast<std::uint16_t*>(records_of(memory) + tile);
  }

  static int tile_that_fits() {
    const std::size_t room = std::min<std::size_t>(Tuning::most_bytes, simt::shared_memory_limit()) - sizeof(shared);
    return static_cast<int>(std::min<std::size_t>(Tuning::threads * each, room / element_bytes / 16 * 16));
  }
};

/// Deals the elements of `in` from `first` up to `last`, which are `keyed` values.
template <class In, class Parts>
void partition_by_hash(const call& running, const In& in, index_t first, index_t last, const Parts& parts) {
  using kernel = partition_by_hash_kernel<In, partition_by_hash_tuning>;
  const int tile = kernel::tile_that_fits();
  launch(running, last - first, std::min<index_t>(ceil_div(last - first, tile), running.multiprocessors()),
         kernel{{}, in, parts, first, last, tile}, tile * kernel::element_bytes);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
