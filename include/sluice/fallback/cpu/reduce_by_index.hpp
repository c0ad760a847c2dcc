// Combines each element's value into the bin that its key names, on the CPU.
#pragma once

#include <sluice/detail/bins.hpp>
#include <sluice/fallback/cpu/stretches.hpp>
#include <sluice/fallback/parallel_for.hpp>
#include <sluice/memory/buffer.hpp>

#include <memory>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Combines one share of the input. The first goes straight to the destination, and each other to bins of its own.
template <class In, class Out, class Op> struct bin_share_task {
  using T = typename Out::value_type;

  one_row_t<In> in;
  Out out;
  mutable Op op;
  index_t size;
  index_t shares;
  optional<T>* own_bins;
  fault_reporter stray;

  void operator()(index_t share) const {
    if (share == 0) {
      for_each_keyed(share, [&](index_t bin, const auto& value) {
        if constexpr (requires {
                        op.append_to_bin(out.element(bin), value);
                      }) { // A copy with its flag would stall the next load.
          op.append_to_bin(out.element(bin), value);
        } else {
          assign(out.element(bin), op(read(out, bin), convert<T>(value)));
        }
      });
      return;
    }
    optional<T>* const own = own_bins + ((share - 1) * out.extent());
    std::uninitialized_value_construct_n(own, out.extent());
    for_each_keyed(share, [&](index_t bin, const auto& value) {
      if (!own[bin]) {
        own[bin].emplace(convert<T>(value));
      } else if constexpr (requires { op.append_to_bin(*own[bin], value); }) {
        op.append_to_bin(*own[bin], value);
      } else {
        replace(*own[bin], static_cast<T>(op(*own[bin], convert<T>(value))));
      }
    });
  }

  template <class Combine> void for_each_keyed(index_t share, Combine combine) const {
    optional<index_t> stray_key;
    const auto visit = [&](index_t col, const auto& row) {
      if_present(row[col], [&](const typename In::value_type& element) {
        if (static_cast<std::uint64_t>(element.key) < static_cast<std::uint64_t>(out.extent())) [[likely]] {
          combine(static_cast<index_t>(element.key), element.value);
        } else {
          stray_key = static_cast<index_t>(element.key);
        }
      });
    };
    const index_t first = size / shares * share;
    for_each_col(first, share + 1 == shares ? size : first + (size / shares), visit, in.from({0, first}));
    if (stray_key) {
#pragma omp critical(sluice_stray_key)
      stray(*stray_key);
    }
  }
};

/// Combines the other shares' own bins into a piece of the destination.
template <class Out, class Op> struct join_bins_task {
  using T = typename Out::value_type;

  Out out;
  mutable Op op;
  index_t shares;
  const optional<T>* own_bins;

  void operator()(index_t task) const {
    const index_t last = std::min((task + 1) * task_length::map, out.extent());
    for (index_t share = 1; share < shares; ++share) {
      for (index_t bin = task * task_length::map; bin < last; ++bin) {
        if (const optional<T>& total = own_bins[((share - 1) * out.extent()) + bin]) {
          assign(out.element(bin), op(read(out, bin), *total));
        }
      }
    }
  }
};

/// As many as there are threads, if each has enough elements to pay for its bins, and those take little memory.
inline index_t shares_for_bins(index_t threads, index_t size, index_t bins) {
  constexpr index_t least_share = 1 << 16;
  const index_t affordable = bins <= least_share / 4 ? size / least_share : 1 + (size / 512 / bins);
  return std::clamp<index_t>(affordable, 1, threads);
}

template <class In, class Out, class Op>
void run_reduce_by_index(by_thrust by, const In& in, const Out& out, const Op& op, fault_reporter stray) {
  trace(by.running, in.extent(), by.reason);
  const index_t shares = shares_for_bins(by.running.multiprocessors(), in.extent(), out.extent());
  const auto own_bins = buffer<optional<typename Out::value_type>>::scratch(by.running, (shares - 1) * out.extent());
  parallel_for(
      by, shares,
      bin_share_task<In, Out, Op>{stretches_of(in_one_row(in)), out, op, in.extent(), shares, own_bins.data(), stray});
  if (shares > 1) {
    parallel_for(by, ceil_div(out.extent(), task_length::map),
                 join_bins_task<Out, Op>{out, op, shares, own_bins.data()});
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
