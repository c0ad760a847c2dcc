// Stores the survivors of a filtered view, on the CPU.
#pragma once

#include <sluice/fallback/cpu/relay.hpp>
#include <sluice/fallback/cpu/stretches.hpp>
#include <sluice/memory/buffer.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Puts an element at `to` if it survives, and says whether it did. If not, it may leave anything there.
template <class V, class At, class T> bool sift(const V& view, At at, T* to) {
  const auto& element = read(view, at);
  if (element) {
    ::new (static_cast<void*>(to)) T(*element);
  }
  return element.has_value();
}

/// Storing a small element in vain costs far less than a branch that cannot be predicted.
template <class Base, class Keep, class At, class T>
  requires(!Base::traits.filtered && !Base::traits.blocked && sizeof(T) <= 16)
bool sift(const filter_view<Base, Keep>& view, At at, T* to) {
  const T& element = read(view.base(), at);
  ::new (static_cast<void*>(to)) T(element);
  return static_cast<bool>(call_on(const_cast<Keep&>(view.predicate()), element)); // It is a mutable member.
}

/// g++ builds an `optional` of a small struct on the stack, and then stalls as it reads that back.
template <class Base, class Keep, class F, class At, class T>
  requires(!Base::traits.filtered && !Base::traits.blocked)
bool sift(const transform_view<filter_view<Base, Keep>, F>& view, At at, T* to) {
  const auto& element = read(view.base().base(), at);
  if (!call_on(const_cast<Keep&>(view.base().predicate()), element)) {
    return false;
  }
  ::new (static_cast<void*>(to)) T(call_on(const_cast<F&>(view.function()), element));
  return true;
}

template <class Base, std::derived_from<order_keeping_map> Map, class Extent, class At, class T>
bool sift(const remap_view<Base, Map, Extent>& view, At at, T* to) {
  return sift(view.base(), view.map()(at), to);
}

/// Gathers a tile's survivors in the thread's own scratch, learns in its turn where they go, and copies them there.
template <class In, class Out> struct compact_job {
  using T = typename In::value_type;
  using baton = index_t; ///< The survivors so far.
  static constexpr index_t length = relay_tile<T>();

  one_row_t<In> in;
  one_row_t<Out> out;
  index_t size;
  index_t room;
  T* scratch;
  index_t* count;

  void operator()(index_t tile, index_t thread, relay<baton>& turns) const {
    const index_t first = tile * length;
    const index_t last = std::min(first + length, size);
    T* const staged = scratch + (thread * length);
    index_t kept = 0;
    const auto keep = [&](index_t col, const auto& row) {
      kept += static_cast<index_t>(sift(row.view, row.origin + col, staged + kept));
    };
    for_each_col(first, last, keep, in.from({0, first}));

    index_t start = 0;
    if (!turns.in_turn(tile, [&](index_t& so_far) { start = std::exchange(so_far, so_far + kept); })) {
      return;
    }
    if (last == size) {
      *count = start + kept;
    }
    if (const index_t end = std::min(start + kept, room); start < end) {
      for_each_col(
          start, end, [&](index_t col, const auto& to) { to.put(col, staged[col - start]); }, out.from({0, start}));
    }
  }
};

/// A tile is written only when it and all before it have been read, so this works in place as it is.
template <class In, class Out>
void run_compact(by_thrust by, const In& in, const Out& out, bool /*in_place*/, index_t* count) {
  using job = compact_job<In, Out>;
  const index_t size = in.extent();
  trace(by.running, size, by.reason);
  const index_t tiles = ceil_div(size, job::length);
  const index_t threads = std::min<index_t>(by.running.multiprocessors(), tiles);
  const auto scratch = buffer<typename In::value_type>::scratch(by.running, threads * std::min(size, job::length));
  const job each{
      stretches_of(in_one_row(in)), stretches_of(in_one_row(out)), size, out.extent(), scratch.data(), count};
  by.running.perform([=] { run_relay(threads, tiles, each); });
}

} // namespace SLUICE_LAUNCH_NAMESPACE
