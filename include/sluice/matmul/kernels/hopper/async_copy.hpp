// Hopper's copy engine (TMA), the barriers that it signals, and clusters of blocks.
#pragma once

#include <sluice/matmul/kernels/hopper/host.hpp>
#include <sluice/matmul/kernels/stage.hpp>

namespace SLUICE_NAMESPACE::detail::hopper {

/// Waits until every block in the cluster has set up its barriers. All their threads must reach it.
SLUICE_DEVICE void await_cluster_set_up() {
  asm volatile("fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::
                   : "memory");
}

/// A group of four warps keeps this many registers a thread. It waits until other groups have given them up.
template <int Count> SLUICE_DEVICE void take_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}
template <int Count> SLUICE_DEVICE void keep_only_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}

/// Completes a phase when a set number of threads, and all the bytes that were announced, have arrived.
class barrier {
public:
  SLUICE_DEVICE void set_up(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals) : "memory");
  }

  SLUICE_DEVICE void arrive_expecting(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)), "r"(bytes)
                 : "memory");
  }

  SLUICE_DEVICE void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
  }

  /// Arrives at this barrier's twin in one block of the cluster.
  SLUICE_DEVICE void arrive_in(int block) {
    asm volatile(
        "{ .reg .b32 twin; mapa.shared::cluster.u32 twin, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [twin]; }" ::
            "r"(shared_address(this)),
        "r"(block)
        : "memory");
  }

  /// Waits for the end of the phase with this parity. A new barrier counts as having ended an odd one.
  SLUICE_DEVICE void wait(int parity) {
    asm volatile(
        "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @!done bra again; }" ::"r"(
            shared_address(this)),
        "r"(parity)
        : "memory");
  }

private:
  [[maybe_unused]] std::uint64_t state_;
};

SLUICE_DEVICE void prefetch(const tensor_map& map) { asm volatile("prefetch.tensormap [%0];" ::"l"(&map)); }

/// The first element of a box.
struct box_corner {
  int col;
  int row;
  int matrix;
};

/// Starts to load a box to the same place in each of the cluster's first `Blocks` blocks, or with 1, in this one.
template <int Blocks> SLUICE_DEVICE void load_box(void* to, const tensor_map& map, box_corner from, barrier& arrival) {
  if constexpr (Blocks == 1) {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4}], [%5];" ::
            "r"(shared_address(to)),
        "l"(&map), "r"(from.col), "r"(from.row), "r"(from.matrix), "r"(shared_address(&arrival))
        : "memory");
  } else {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
                 "[%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(shared_address(to)),
                 "l"(&map), "r"(from.col), "r"(from.row), "r"(from.matrix), "r"(shared_address(&arrival)),
                 "h"(static_cast<std::uint16_t>((1 << Blocks) - 1))
                 : "memory");
  }
}

/// Orders this thread's reads and writes of shared memory before what the copy engine does next.
SLUICE_DEVICE void publish_to_copy_engine() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

SLUICE_DEVICE void store_box(const tensor_map& map, box_corner to, const void* from) {
  asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];" ::"l"(&map),
               "r"(to.col), "r"(to.row), "r"(to.matrix), "r"(shared_address(from))
               : "memory");
}

/// Ends a group of this thread's stores, which may be empty.
SLUICE_DEVICE void end_store_group() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }

/// Waits until all but the last `Pending` groups have read their shared memory.
template <int Pending> SLUICE_DEVICE void await_store_groups() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

} // namespace SLUICE_NAMESPACE::detail::hopper
