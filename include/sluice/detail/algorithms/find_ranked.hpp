// Finds the codes of some ranks without sorting, a digit at a time. It never waits for the device.
#pragma once

#include <sluice/algorithms/histogram.hpp>
#include <sluice/algorithms/scan.hpp>
#include <sluice/detail/selection.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/count_prefixes.hpp>
#endif

namespace SLUICE_LAUNCH_NAMESPACE {

template <class T, class Order>
concept selectable_by_radix = coded<T, Order> && code_bits<T, Order> <= 64;

template <class Order> struct to_code : whole_element {
  Order order;
  template <class T> SLUICE_DEVICE code_for<T, Order> operator()(const T& element) const {
    return code_of(order, element);
  }
};

/// The counter for a code, or -1 if it has none of the prefixes.
template <class Code> struct to_counter {
  radix_step<Code> step;

  SLUICE_DEVICE int operator()(Code code) const {
    for (int cut = 0; cut < step.count; ++cut) {
      if (const Code digit = (code ^ step.prefix(cut)) >> step.shift; digit >> step.bits == 0) {
        return (cut << step.bits) + static_cast<int>(digit);
      }
    }
    return -1;
  }
};

struct is_counter {
  SLUICE_DEVICE bool operator()(int counter) const { return counter >= 0; }
};

/// Counts them as a histogram does, where there is no kernel.
template <class By, class In> struct prefixes_as_keys {
  By by;
  In codes;

  template <class Code> void count(const radix_step<Code>& step, span<index_t> totals) const {
    if (codes.extent() > 0) {
      const filter_view counters(transform_view(codes, to_counter<Code>{step}), is_counter{});
      run_reduce_by_index(by, transform_view(counters, count_once{}), memory_view(totals), addition{},
                          fault_reporter{});
    }
  }
};

template <class By, class In> prefixes_as_keys<By, In> counter_of_prefixes(By by, const In& codes, int /*passes*/) {
  return {by, codes};
}

/// Each cut with one more digit, from the running sums of the counts.
template <class Code, class Ranks> struct narrowed_cuts {
  using value_type = radix_cut<Code>;

  radix_step<Code> step;
  const index_t* sums;
  Ranks ranks;

  SLUICE_DEVICE radix_cut<Code> operator()(index_t i) const {
    const auto cut = static_cast<int>(i);
    const index_t first = index_t{step.place_of(cut)} << step.bits;
    const index_t last = first + (index_t{1} << step.bits) - 1;
    const auto before = [&](index_t counter) { return counter > 0 ? sums[counter - 1] : 0; };
    const index_t rank = before(first) + (step.cuts == nullptr ? ranks(cut, sums[last]) : step.cuts[cut].rank);
    const index_t found = first_where(first, last, [&](index_t counter) { return sums[counter] > rank; });
    return {step.prefix(cut) | (static_cast<Code>(found - first) << step.shift), rank - before(found),
            sums[found] - before(found)};
  }
};

/// The code of each rank is the prefix of its cut. The cut's rank says how many equal codes come before it.
template <class Code> struct ranked_codes {
  buffer<index_t> counts;
  buffer<radix_cut<Code>> all_cuts;
  const radix_cut<Code>* cuts;
  const index_t* total; ///< How many elements there are.
};

/// `ranks(i, total)` gives each of `count` ranks, on the device. The view is flat, and is read once for each digit.
template <class Call, class In, class Order, class Ranks>
auto find_ranked(const Call& running, const In& in, const Order& order, int count, const Ranks& ranks) {
  using Code = code_for<element_t<In>, Order>;
  using step_type = radix_step<Code>;
  constexpr int bits = code_bits<element_t<In>, Order>;
  constexpr int first_bits = std::min(bits, step_type::first_bits);
  constexpr int passes = 1 + ceil_div(bits - first_bits, step_type::later_bits);
  const transform_view codes(in, to_code<Order>{{}, order});
  auto counts =
      buffer<index_t>::scratch(running, (1 << first_bits) + (((passes - 1) * count) << step_type::later_bits));
  auto cuts = buffer<radix_cut<Code>>::scratch(running, passes * count);
  running.set_bytes(counts.data(), 0, counts.size() * sizeof(index_t));

  auto counter = counter_of_prefixes(back_end<In::traits.blocked>(running), codes, passes);
  step_type step{nullptr, count, bits - first_bits, first_bits};
  index_t* totals = counts.data();
  for (int pass = 0; pass < passes; ++pass) {
    const memory_view sums(span(totals, static_cast<std::size_t>(step.counters())));
    counter.count(step, sums.memory());
    scan_into<scan_kind::inclusive>(running, sums, fold_reducer<index_t, addition>{}, sums);
    const auto next = cuts.view().subspan(pass * count, count);
    write(running, search_each(narrowed_cuts<Code, Ranks>{step, totals, ranks}, count), memory_view(next));
    totals += step.counters();
    const int more = std::min(step.shift, step_type::later_bits);
    step = {next.data(), count, step.shift - more, more};
  }
  const index_t* total = counts.data() + (1 << first_bits) - 1;
  return ranked_codes<Code>{std::move(counts), std::move(cuts), step.cuts, total};
}

/// For one rank. If there are too few elements the last stands in for it, and that may be reported.
struct one_rank {
  index_t rank;
  fault_reporter too_few{};

  SLUICE_DEVICE index_t operator()(int /*cut*/, index_t total) const {
    if (rank >= total && too_few.to != nullptr) {
      too_few(total);
    }
    return rank < total ? rank : total - 1;
  }
};

} // namespace SLUICE_LAUNCH_NAMESPACE
