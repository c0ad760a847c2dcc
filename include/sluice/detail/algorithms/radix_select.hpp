// Finds the k greatest elements of a flat view, a digit of the k-th at a time.
#pragma once

#include <sluice/algorithms/histogram.hpp>
#include <sluice/algorithms/scan.hpp>
#include <sluice/core/indexed.hpp>
#include <sluice/detail/radix.hpp>
#include <sluice/detail/views/sink.hpp>
#include <sluice/views/reverse.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

inline constexpr int radix_bits = 11;
inline constexpr index_t radix_digits = 1 << radix_bits;

/// An element's digit. It is out of range if the digits before it are not those of `*cut`.
template <class Key> struct digit_of {
  const radix_cut<Key>* cut;
  int shift;

  template <class T> SLUICE_DEVICE Key operator()(const indexed<T>& element) const {
    return (radix_key(element.value) ^ cut->prefix) >> shift;
  }
};

struct is_digit {
  int bits;
  template <class Key> SLUICE_DEVICE bool operator()(Key digit) const { return digit >> bits == 0; }
};

/// Takes, from the greatest digit down, how many matching keys have a greater one, and finds where the k-th lies.
template <class Key> struct narrow_cut {
  radix_cut<Key>* cut; ///< The next one follows it.
  const index_t* counts;
  int shift;

  SLUICE_DEVICE void operator()(index_t from_top, index_t greater) const {
    const index_t digit = radix_digits - 1 - from_top;
    if (const index_t wanted = cut->wanted - greater; wanted > 0 && wanted <= counts[digit]) {
      cut[1] = {static_cast<Key>(cut->prefix | (static_cast<Key>(digit) << shift)), wanted};
    }
  }
};

template <class Key> struct compare_with_cut {
  const radix_cut<Key>* cut;
  bool equal; ///< Else greater.

  template <class T> SLUICE_DEVICE bool operator()(const indexed<T>& element) const {
    return equal ? radix_key(element.value) == cut->prefix : radix_key(element.value) > cut->prefix;
  }
};

/// The greater elements, and then as many of the equal ones as are wanted.
template <class T> struct greater_then_equal {
  using value_type = indexed<T>;
  const radix_cut<radix_key_t<T>>* cut;
  const indexed<T>* found; ///< Room for k of each.
  index_t k;

  SLUICE_DEVICE indexed<T> operator()(index_t i) const { return found[i < k - cut->wanted ? i : i + cut->wanted]; }
};

/// Writes the `out.size()` greatest of some `indexed` elements to `out`. Equal ones keep their order.
/// It reads the input once for each digit and twice more, and never waits for the device.
template <class Call, class In, class T> void radix_select(const Call& running, const In& in, span<indexed<T>> out) {
  using Key = radix_key_t<T>;
  constexpr int key_bits = 8 * sizeof(T);
  constexpr int passes = ceil_div(key_bits, radix_bits);
  const index_t k = extent_of(out);
  const auto by = back_end<In::traits.blocked>(running);
  const auto all_counts = buffer<index_t>::scratch(running, (passes * radix_digits) + 1);
  const auto cuts = buffer<radix_cut<Key>>::scratch(running, passes + 1);
  running.set_bytes(all_counts.data(), 0, all_counts.size() * sizeof(index_t));
  write(running, everywhere(radix_cut<Key>{0, k}, index_t{1}), memory_view(cuts.view()));

  for (int pass = 0; pass < passes; ++pass) {
    const int bits = std::min(radix_bits, key_bits - (pass * radix_bits));
    const int shift = key_bits - (pass * radix_bits) - bits;
    const memory_view counts(all_counts.view().subspan(pass * radix_digits, radix_digits));
    const filter_view digits(transform_view(in, digit_of<Key>{cuts.data() + pass, shift}), is_digit{bits});
    run_reduce_by_index(by, transform_view(digits, count_once{}), counts, addition{}, fault_reporter{});
    const narrow_cut<Key> narrow{cuts.data() + pass, counts.memory().data(), shift};
    scan_into<scan_kind::exclusive>(running, views::reverse(counts), fold_reducer<index_t, addition>{},
                                    sink_view<index_t, narrow_cut<Key>>(narrow, radix_digits));
  }

  const radix_cut<Key>* cut = cuts.data() + passes;
  const auto found = buffer<indexed<T>>::scratch(running, 2 * k);
  for (const bool equal : {false, true}) {
    const memory_view room(found.view().subspan(equal ? out.size() : 0, out.size()));
    run_compact(by, filter_view(in, compare_with_cut<Key>{cut, equal}), room, false,
                all_counts.data() + (passes * radix_digits));
  }
  write(running, generate_view(greater_then_equal<T>{cut, found.data(), k}, k), memory_view(out));
}

} // namespace SLUICE_LAUNCH_NAMESPACE
