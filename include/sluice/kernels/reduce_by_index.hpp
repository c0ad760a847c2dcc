// Combines each element's value into the bin that its key names.
#pragma once

#include <sluice/kernels/block/combine.hpp>
#include <sluice/kernels/tuning.hpp>
#include <sluice/kernels/warp/stream.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

// Where the bins fit in shared memory, a block keeps several copies of them there, side by side. With 32 or more,
// each lane has its own and its own bank, so the keys may be as skewed as they like. Otherwise it is all atomics
// on the destination. Either way a thread first folds each run of equal keys that it meets.
template <bool Local, class In, class Out, class Op, class Tuning> struct reduce_by_index_kernel : Tuning {
  using Key = decltype(In::value_type::key);
  using T = decltype(In::value_type::value);
  using Bin = std::conditional_t<Local && sizeof(Key) <= 4, unsigned, std::uint64_t>; ///< Negative keys are too large.
  using bin_type = local_bin<T, Op>;
  using stream = warp_stream<In::traits.pack_size, Tuning::packs>;
  static constexpr int warps = Tuning::threads / warp_size;

  /// Shared memory adds these in one instruction, which is less than looking for runs costs.
  static constexpr bool folds_runs = !(Local && hardware_addition<Op, T> && std::integral<T> && sizeof(T) == 4);

  /// The bins follow it, and one more that takes what is out of range.
  struct alignas(64) shared {};

  In in;
  global_bins<Out, Op> bins;
  fault_reporter stray;
  index_t warp_share;
  int copy_bits;

  SLUICE_DEVICE void operator()(shared& memory) const {
    auto* const local = reinterpret_cast<bin_type*>(&memory + 1);
    const auto count = static_cast<Bin>(bins.out.extent());
    if constexpr (Local) {
      for (int i = simt::thread_index(); i < static_cast<int>(count + 1) << copy_bits; i += Tuning::threads) {
        local[i].clear();
      }
      simt::barrier();
    }

    bin_type* const mine = local + (simt::thread_index() & ((1 << copy_bits) - 1));
    Bin greatest = 0;
    bool any = false;
    for_each_run([&](Bin bin, const T& value) {
      greatest = bin > greatest ? bin : greatest;
      any = true;
      if constexpr (Local) {
        mine[static_cast<unsigned>(bin < count ? bin : count) << copy_bits].combine(value, bins.op);
      } else if (bin < count) {
        bins.combine(static_cast<index_t>(bin), convert<typename Out::value_type>(value));
      }
    });
    if (any && greatest >= count) {
      stray(static_cast<index_t>(static_cast<Key>(greatest)));
    }

    if constexpr (Local) {
      simt::barrier();
      flush(local);
    }
  }

  template <class Use> SLUICE_DEVICE void for_each_run(Use use) const {
    const auto op = [&](const T& a, const T& b) { return static_cast<T>(bins.op(a, b)); };
    Bin current = 0;
    partial<T> run;
    const auto take = [&](const keyed<Key, T>& element) {
      const auto bin = static_cast<Bin>(element.key);
      if constexpr (folds_runs) {
        if (run.any && bin != current) {
          use(current, *run);
          run.any = false;
        }
        current = bin;
        run.append(element.value, op);
      } else {
        use(bin, element.value);
      }
    };

    const index_t first = ((simt::block_index() * warps) + warp_index()) * warp_share;
    stream::read(in, first, share_of(in.extent() - first, static_cast<int>(warp_share)),
                 [&](int /*p*/, const auto& fetched, int /*offset*/, int held) {
                   SLUICE_UNROLL
                   for (int k = 0; k < In::traits.pack_size; ++k) {
                     if (k < held) {
                       if_present(in.evaluate(fetched[k]), take);
                     }
                   }
                 });
    if (run.any) {
      use(current, *run);
    }
  }

  /// Each thread folds up to 32 copies of a bin, starting in a bank of its own.
  SLUICE_DEVICE void flush(const bin_type* local) const {
    const auto op = [&](const T& a, const T& b) { return static_cast<T>(bins.op(a, b)); };
    const int group_bits = copy_bits < 5 ? copy_bits : 5;
    const int groups = static_cast<int>(bins.out.extent()) << (copy_bits - group_bits);
    for (int group = simt::thread_index(); group < groups; group += Tuning::threads) {
      partial<T> total;
      for (int copy = 0; copy < 1 << group_bits; ++copy) {
        total.append(local[(group << group_bits) + ((copy + group) & ((1 << group_bits) - 1))].get(), op);
      }
      if (total.any) {
        bins.combine(group >> (copy_bits - group_bits), convert<typename Out::value_type>(*total));
      }
    }
  }
};

/// `in` is not empty, and yields `keyed` values.
template <class In, class Out, class Op>
void run_reduce_by_index(by_kernels by, const In& in, const Out& out, const Op& op, fault_reporter stray) {
  using tuning = reduce_by_index_tuning;
  using local_kernel = reduce_by_index_kernel<true, In, Out, Op, tuning>;
  const global_bins<Out, Op> bins{out, op, static_cast<unsigned*>(by.running.borrow_workspace().zeroed)};
  const index_t warps = index_t{by.running.multiprocessors()} * local_kernel::warps;
  const index_t waves = ceil_div(in.extent(), warps * tuning::most_per_warp);
  const index_t share = round_up(ceil_div(in.extent(), waves * warps), local_kernel::stream::batch);
  const index_t blocks = ceil_div(in.extent(), share * local_kernel::warps);

  // Clearing and flushing more bins than a block has elements would cost more than it saves.
  const index_t fitting =
      std::min<index_t>(tuning::most_bytes, simt::shared_memory_limit() - sizeof(typename local_kernel::shared)) /
      sizeof(typename local_kernel::bin_type);
  const index_t copies = std::min({fitting, share * local_kernel::warps, in.extent()}) / (out.extent() + 1);
  if (copies > 0) {
    const int copy_bits =
        static_cast<int>(std::bit_width(static_cast<unsigned>(std::min<index_t>(copies, tuning::most_copies)))) - 1;
    launch(by.running, in.extent(), blocks, local_kernel{{}, in, bins, stray, share, copy_bits},
           ((out.size() + 1) << copy_bits) * sizeof(typename local_kernel::bin_type));
  } else {
    launch(by.running, in.extent(), blocks,
           reduce_by_index_kernel<false, In, Out, Op, tuning>{{}, in, bins, stray, share, 0});
  }
}

} // namespace SLUICE_LAUNCH_NAMESPACE
