// The first k elements of a flat view, for a large k, unsorted: those that come no later than the k-th.
#pragma once

#include <sluice/detail/algorithms/find_ranked.hpp>
#include <sluice/views/gather.hpp>
#include <sluice/views/iota.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

struct with_index {
  template <class T> SLUICE_DEVICE indexed<T> operator()(index_t index, const T& value) const { return {index, value}; }
};

/// Whether an element comes before a cut's code, or equals it.
template <class Order, class Code> struct compare_with_cut {
  Order order;
  const radix_cut<Code>* cut;
  bool equal;

  template <class T> SLUICE_DEVICE bool operator()(const indexed<T>& entry) const {
    const Code code = code_of(order, entry.value);
    return equal ? code == cut->prefix : code < cut->prefix;
  }
};

/// The earlier elements, and then as many of the equal ones as are wanted.
template <class T, class Code> struct earlier_then_equal {
  using value_type = indexed<T>;
  const radix_cut<Code>* cut;
  const indexed<T>* found; ///< Room for k of each.
  const index_t* total;
  index_t k;

  SLUICE_DEVICE indexed<T> operator()(index_t i) const {
    const index_t count = *total < k ? *total : k;
    const index_t earlier = count - cut->rank - 1;
    return i < count ? found[i < earlier ? i : k + i - earlier] : no_element<T>();
  }
};

struct value_of_entry {
  template <class T> SLUICE_DEVICE T operator()(const indexed<T>& entry) const { return entry.value; }
};

/// Writes the first `out.size()` of a view of entries to `out`, unsorted. Equal ones keep their order.
/// It reads them once for each digit and twice more.
template <class Call, class In, class Order, class T>
void select_entries(const Call& running, const In& entries, const Order& order, span<indexed<T>> out) {
  using Code = code_for<T, Order>;
  const index_t k = extent_of(out);
  const auto ranked = find_ranked(running, transform_view(entries, value_of_entry{}), order, 1, one_rank{k - 1});
  const auto found = buffer<indexed<T>>::scratch(running, 2 * k);
  for (const bool equal : {false, true}) {
    const memory_view room(found.view().subspan(equal ? out.size() : 0, out.size()));
    run_compact(back_end<In::traits.blocked>(running),
                filter_view(entries, compare_with_cut<Order, Code>{order, ranked.cuts, equal}), room, false,
                ranked.counts.data());
  }
  write(running, generate_view(earlier_then_equal<T, Code>{ranked.cuts, found.data(), ranked.total, k}, k),
        memory_view(out));
}

template <class In, class Order> struct sampled_codes {
  using value_type = code_for<element_t<In>, Order>;
  static constexpr int run_bits = 9;
  In in;
  Order order;

  SLUICE_DEVICE value_type operator()(index_t i) const {
    return code_of(order, read(in, index_t{sampled_from_run(static_cast<std::uint32_t>(i), run_bits)}));
  }
};

template <class Code> struct has_code {
  Code wanted;
  SLUICE_DEVICE bool operator()(index_t /*position*/, Code code) const { return code == wanted; }
};

/// Whether an element comes no later in the stable sort than the one with a given code and position.
template <class Order, class Code> struct no_later_than {
  Order order;
  Code code;
  index_t at;

  template <class T> SLUICE_DEVICE bool operator()(index_t position, const T& element) const {
    const Code own = code_of(order, element);
    return own < code || (own == code && position <= at);
  }
};

/// The code and the number of the k-th of a sample. `room` holds at least k numbers.
template <int Bits, class Call>
auto kth_of_sample(const Call& running, span<code_t<Bits>> sample, index_t k, span<std::uint32_t> room) {
  const auto ranked = find_ranked(running, memory_view(sample), code_order<Bits>{}, 1, one_rank{k - 1});
  const auto cut = download(running, ranked.cuts);
  const filter_view equal(views::zip(views::iota(sample.size()), sample), has_code<code_t<Bits>>{cut.prefix});
  run_compact(back_end<>(running), transform_view(equal, get_member<0>{}), memory_view(room), false,
              ranked.counts.data());
  return std::pair(cut.prefix, download(running, room.data() + cut.rank));
}

/// The k-th of a sample comes no earlier than the k-th of all. So one compaction leaves a few candidates, among which
/// are all that are wanted. Returns false if the input is too short or too long for that, or there are too many.
template <class Call, class In, class Order, class T>
bool select_through_sample(const Call& running, const In& in, const Order& order, span<indexed<T>> out) {
  using Code = code_for<T, Order>;
  constexpr index_t step = 1 << sampled_codes<In, Order>::run_bits;
  const index_t size = in.extent();
  const index_t room = 2 * step * (extent_of(out) + 16); // Twice as many candidates as are likely.
  if (size / 8 <= room || size > UINT32_MAX) {
    return false;
  }
  const auto sample = buffer<Code>::scratch(running, size / step);
  write(running, search_each(sampled_codes<In, Order>{in, order}, size / step), memory_view(sample.view()));

  // Their indices alone, and narrow ones, so that the compaction's tiles are as long as they can be.
  const auto indices = buffer<std::uint32_t>::scratch(running, room);
  const auto [code, run] = kth_of_sample<code_bits<T, Order>>(running, sample.view(), extent_of(out), indices.view());
  const no_later_than<Order, Code> is_candidate{order, code, sampled_from_run(run, sampled_codes<In, Order>::run_bits)};
  const transform_view chosen(filter_view(views::zip(views::iota(size), in), is_candidate), get_member<0>{});
  returned<index_t, Call> found_count(running);
  run_compact(back_end<In::traits.blocked>(running), chosen, memory_view(indices.view()), false, found_count.place());
  const index_t count = found_count.get();
  if (count <= room) {
    const auto found = slice(memory_view(indices.view()), 0, count);
    const auto candidates = buffer<indexed<T>>::scratch(running, count);
    write(running, transform_view(views::zip(found, gather_view(in, found)), with_index{}),
          memory_view(candidates.view()));
    select_entries(running, memory_view(candidates.view()), order, out);
  }
  return count <= room;
}

/// The same for a flat view of elements.
template <class Call, class In, class Order, class T>
void select_by_radix(const Call& running, const In& in, const Order& order, span<indexed<T>> out) {
  if constexpr (!Call::is_async) {
    if (select_through_sample(running, in, order, out)) {
      return;
    }
  }
  select_entries(running, transform_view(views::zip(views::iota(in.size()), in), with_index{}), order, out);
}

/// The same behind a filter, whose survivors it stores and counts.
template <class Call, class In, class Order, class T>
void select_survivors(const Call& running, const In& in, const Order& order, span<indexed<T>> out, index_t* seen) {
  const auto survivors = buffer<T>::scratch(running, in.extent());
  const auto count = buffer<index_t>::scratch(running, 1);
  seen = seen != nullptr ? seen : count.data();
  compact_into(running, in, memory_view(survivors.view()), seen);
  const transform_view entries(views::zip(views::iota(in.extent()), survivors.view()), with_index{});
  select_entries(running, counted_by(entries, seen), order, out);
}

} // namespace SLUICE_LAUNCH_NAMESPACE
