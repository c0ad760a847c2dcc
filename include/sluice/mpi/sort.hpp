// A stable sample sort: each rank sorts its shard, sends each other rank its part, and sorts what it receives.
#pragma once

#include <sluice/algorithms/sort.hpp>
#include <sluice/mpi/describe.hpp>
#include <sluice/mpi/device.hpp>
#include <sluice/mpi/splitters.hpp>
#include <sluice/views/gather.hpp>

namespace SLUICE_NAMESPACE::detail {

template <class T, class Less> struct answer_probes {
  using value_type = index_t;

  const T* sorted;
  const mpi_detail::probe* probes;
  const T* keys;
  mutable Less less;

  SLUICE_DEVICE index_t operator()(index_t i) const {
    const mpi_detail::probe asked = probes[i];
    return first_where(asked.first, asked.last, [&](index_t at) {
      return asked.after_equals ? static_cast<bool>(less(keys[i], sorted[at])) : !less(sorted[at], keys[i]);
    });
  }
};

/// The offsets of shards whose lengths differ by one at most.
inline std::vector<index_t> even_offsets(index_t total, int ranks) {
  std::vector<index_t> offsets;
  for (index_t rank = 0; rank <= ranks; ++rank) {
    offsets.push_back((rank * (total / ranks)) + std::min(rank, total % ranks));
  }
  return offsets;
}

} // namespace SLUICE_NAMESPACE::detail

namespace SLUICE_LAUNCH_NAMESPACE {

template <class Call, class V> void evaluate_to_host(const Call& running, const V& view, void* to) {
  const auto stored = buffer<element_t<V>>::scratch(running, view.extent());
  write(running, view, memory_view(stored.view()));
  copy_now(running, to, stored.data(), stored.size() * sizeof(element_t<V>));
}

template <class Call, class T, class Less>
mpi_detail::sorted_shard as_sorted_shard(const Call& running, span<T> sorted, const Less& less) {
  const auto read_keys = [&running, sorted](std::span<const index_t> indices, void* keys) {
    const auto at = uploaded<index_t>(running, indices.data(), indices.size());
    evaluate_to_host(running, gather_view(memory_view(sorted), memory_view(at.view())), keys);
  };
  const auto search = [&running, sorted, &less](std::span<const mpi_detail::probe> probes, const void* keys,
                                                index_t* answers) {
    const auto asked = uploaded<mpi_detail::probe>(running, probes.data(), probes.size());
    const auto sought = uploaded<T>(running, keys, probes.size());
    const answer_probes<T, Less> answer{sorted.data(), asked.data(), sought.data(), less};
    evaluate_to_host(running, search_each(answer, extent_of(asked.view())), answers);
  };
  return {extent_of(sorted), sizeof(T), read_keys, search};
}

/// Writes to `out` the part of the sorted whole that starts at `targets[rank]`. It leaves `shard` sorted.
template <class Call, class T, class Less>
void sample_sort(const Call& running, team& ranks, span<T> shard, const std::vector<index_t>& targets, span<T> out,
                 const Less& less) {
  sort_adjacent(running, shard, less);
  const auto [sent, received] = mpi_detail::find_splitters(ranks, as_sorted_shard(running, shard, less), targets);
  const auto bytes = [](const std::vector<index_t>& starts, int rank) {
    return static_cast<std::size_t>(starts[rank + 1] - starts[rank]) * sizeof(T);
  };
  const int rank = ranks.rank();
  running.copy(out.data() + received[rank], shard.data() + sent[rank], bytes(sent, rank));
  std::vector<mpi_detail::exchange_step> steps;
  for (int apart = 1; apart < ranks.size(); ++apart) { // In each step, every rank has one sender.
    const int to = (rank + apart) % ranks.size();
    const int from = (rank + ranks.size() - apart) % ranks.size();
    steps.push_back(
        {{to, shard.data() + sent[to], bytes(sent, to)}, {from, out.data() + received[from], bytes(received, from)}});
  }
  ranks.exchange(hand_over(running), steps);
  sort_adjacent(running, out, less); // The parts lie in rank order, so equal keys keep theirs.
  running.wait();
}

template <class Call, class V, class Less>
void sort_in_place_across(const Call& running, team& ranks, const V& view, const Less& less) {
  using T = element_t<V>;
  with_adjacent_elements(running, view, [&](span<T> shard) {
    if (ranks.size() == 1) {
      sort_adjacent(running, shard, less);
      return;
    }
    const auto sorted = buffer<T>::scratch(running, extent_of(shard));
    sample_sort(running, ranks, shard, ranks.offsets(extent_of(shard)), sorted.view(), less);
    ranks.agree(); // Until now each rank has all its own elements, so a failure loses none.
    running.copy(shard.data(), sorted.data(), shard.size() * sizeof(T));
  });
}

/// In place, or with a destination, there. A view that cannot be written is sorted into new vectors of even lengths.
template <class Call, class V, class Destination, class Less = default_order>
auto sort_across(const Call& running, team& ranks, const V& view, const Destination& to, const Less& given = {}) {
  static_assert(operator_on<Less, element_t<V>>, "sluice: write sl::sort(less), with a less that takes two elements");
  const auto less = order_of<element_t<V>>(given);
  if constexpr (lazy_view<Destination>) {
    auto shard = to_vector(running, view); // In its own type: converting first might change the order.
    check_shapes(running.name(), view, to);
    check_fits(running.name(), extent_of(shard), count_of(to.extent()));
    sort_in_place_across(running, ranks, as_view(shard), less);
    const auto out = flat(to);
    return then_settle(running, [&] { return store(running, shard, out); });
  } else if constexpr (V::traits.writable) {
    sort_in_place_across(running, ranks, view, less);
  } else {
    auto shard = to_vector(running, view);
    if (ranks.size() == 1) {
      sort_adjacent(running, shard.view(), less);
      return shard;
    }
    const auto targets = even_offsets(ranks.offsets(extent_of(shard)).back(), ranks.size());
    decltype(shard) sorted(running, static_cast<std::size_t>(targets[ranks.rank() + 1] - targets[ranks.rank()]));
    ranks.describe(describe_call<element_t<V>>(sort_fn::traits.name) + " into new vectors");
    sample_sort(running, ranks, shard.view(), targets, sorted.view(), less);
    return sorted;
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
