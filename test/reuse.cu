// When a dropped container's memory is used again, and what `get()` and `wait()` see. docs/streams.md has the rules.
#include <sluice/dlpack.hpp>
#include <sluice/sluice.hpp>

#include "support/policies.hpp"

#if SLUICE_COMPILES_FOR_GPU
#include <cuda.h>
#endif

#include <thread>

namespace {
namespace reuse {

using ints = sl::device_vector<int>;

#if SLUICE_COMPILES_FOR_GPU
__global__ void scribble(int* to, std::size_t count) {
  for (std::size_t i = threadIdx.x; i < count; i += blockDim.x) {
    to[i] = -1;
  }
}

__global__ void dawdle(long long cycles) {
  for (const auto start = clock64(); clock64() - start < cycles;) {
  }
}

/// A stream that sluice did not make.
auto own_stream() {
  cudaStream_t made = nullptr;
  BOOST_REQUIRE(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking) == cudaSuccess);
  return std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>(made, cudaStreamDestroy);
}

/// The CUDA runtime's own pool, as a user's resource.
struct stream_ordered_resource {
  static void* allocate_async(std::size_t bytes, std::size_t /*alignment*/, cudaStream_t stream) {
    void* data = nullptr;
    return cudaMallocAsync(&data, bytes, stream) == cudaSuccess ? data : nullptr;
  }
  static void deallocate_async(void* data, std::size_t /*bytes*/, std::size_t /*alignment*/, cudaStream_t stream) {
    cudaFreeAsync(data, stream);
  }
};

/// Makes a vector on a stream, and lets `drop(vector, stream)` drop it while a kernel that will write it is queued
/// there. New vectors on other streams must stay intact.
template <class Stream, class Drop> void check_reuse(Stream stream, bool from_resource, bool grows, Drop drop) {
  constexpr std::size_t n = 1U << 18U;
  stream_ordered_resource resource;
  const auto on = [&](cudaStream_t chosen) { return from_resource ? sl::on(chosen).memory(resource) : sl::on(chosen); };
  scribble<<<1, 1>>>(nullptr, 0); // Loading a kernel may wait for the device.
  const sl::stream other;
  ints old(on(stream.get()), grows ? 0 : n);
  old.resize(n);
  dawdle<<<1, 1, 0, stream.get()>>>(100'000'000);
  scribble<<<1, 256, 0, stream.get()>>>(old.data(), n);
  drop(std::move(old), std::move(stream));
  std::vector<ints> fresh;
  for (cudaStream_t chosen : {other.get(), cudaStream_t{}, other.get(), cudaStream_t{}}) {
    fresh.emplace_back(on(chosen), n, 0);
  }
  BOOST_REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  BOOST_TEST(std::ranges::all_of(fresh, [](const ints& each) { return test::same(each, std::vector(n, 0)); }));
}

std::size_t free_bytes() {
  std::array<std::size_t, 2> free_and_total{};
  BOOST_REQUIRE(cudaMemGetInfo(free_and_total.data(), &free_and_total[1]) == cudaSuccess);
  return free_and_total[0];
}

template <class Function> Function* from_driver(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  BOOST_REQUIRE(cudaGetDriverEntryPointByVersion(name, &function, 12040, cudaEnableDefault) == cudaSuccess);
#else
  BOOST_REQUIRE(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault) == cudaSuccess);
#endif
  return reinterpret_cast<Function*>(function);
}
#endif

} // namespace reuse
} // namespace

BOOST_AUTO_TEST_SUITE(reuse_suite)

using reuse::ints;

BOOST_AUTO_TEST_CASE(a_dropped_graphs_fault_is_thrown_by_the_next_wait_on_any_stream) {
  const ints x(4);
  const ints offsets{0, 9};
  const sl::stream stream;
  const sl::stream other;
  for (const sl::stream* waited : {&stream, &other}) {
    sl::capture(stream, [&] { sl::per_segment(offsets, sl::sum)(sl::async(stream), x); }).launch(stream);
    sl::event(stream).wait();
    std::this_thread::sleep_for(std::chrono::milliseconds(test::on_gpu ? 50 : 0)); // CUDA tells of its end later.
    BOOST_CHECK_THROW(waited->wait(), sl::shape_error);
    BOOST_CHECK_NO_THROW(stream.wait());
  }
}

BOOST_AUTO_TEST_CASE(a_value_that_was_moved_from_takes_no_result) {
  sl::device_value<int> gone;
  const auto taken = std::move(gone);
  // NOLINTNEXTLINE(*-use-after-move)
  BOOST_CHECK_EXCEPTION((void)sl::async(nullptr, gone), sl::error, test::mentions({"moved from"}));
}

#if SLUICE_COMPILES_FOR_GPU

BOOST_AUTO_TEST_CASE(a_users_own_kernel_holds_the_memory_whatever_becomes_of_its_stream) {
  const auto vector_first = [](ints&& vector, auto&& /*stream*/) { vector = {}; };
  const auto stream_first = [](ints&& vector, auto stream) {
    {
      const auto destroyed = std::move(stream);
    }
    vector = {};
  };
  const auto by_dlpack = [](ints&& vector, auto&& /*stream*/) {
    DLManagedTensor* tensor = sl::to_dlpack(std::move(vector));
    tensor->deleter(tensor);
  };
  for (const int way : {0, 1, 2}) {
    const auto on_both_kinds = [&](auto drop) {
      reuse::check_reuse(sl::stream(), way == 1, way == 2, drop);
      reuse::check_reuse(reuse::own_stream(), way == 1, way == 2, drop);
    };
    on_both_kinds(vector_first);
    on_both_kinds(stream_first);
    on_both_kinds(by_dlpack);
  }
}

BOOST_AUTO_TEST_CASE(dropping_waits_for_nothing_and_leaves_a_capture_whole) {
  const sl::stream delayed;
  const auto captured = reuse::own_stream();
  const auto home = reuse::own_stream();
  const test::gate closed(delayed);
  BOOST_REQUIRE(cudaStreamBeginCapture(captured.get(), cudaStreamCaptureModeGlobal) == cudaSuccess);
  std::jthread([&] {
    for (std::size_t round = 1; round < 50; ++round) {
      const ints on_home(sl::on(home.get()), round * 1000);
      const ints on_another(sl::on(reuse::own_stream().get()), round);
    }
  }).join();
  cudaGraph_t graph = nullptr;
  BOOST_TEST((cudaStreamEndCapture(captured.get(), &graph) == cudaSuccess && cudaGraphDestroy(graph) == cudaSuccess));
}

BOOST_AUTO_TEST_CASE(memory_comes_back_from_streams_that_are_gone_or_busy,
                     *boost::unit_test::precondition(test::at_full_size)) {
  sl::release_memory();
  const std::size_t all = reuse::free_bytes();
  for (int round = 0; round < 100; ++round) {
    const sl::device_vector<char> dropped(sl::on(reuse::own_stream().get()), all / 50, sl::uninitialized);
  }
  BOOST_TEST(reuse::free_bytes() > all / 2);

  const auto busy = reuse::own_stream();
  const sl::stream other;
  for (cudaStream_t home : {cudaStream_t{}, busy.get()}) {
    {
      const sl::device_vector<char> over_half(sl::on(home), all / 100 * 55, sl::uninitialized);
      reuse::dawdle<<<1, 1, 0, home>>>(100'000'000);
    }
    BOOST_CHECK_NO_THROW(sl::device_vector<char>(sl::on(other), all / 100 * 55, sl::uninitialized));
  }
  sl::release_memory();
  BOOST_TEST(reuse::free_bytes() > all / 100 * 99);
}

BOOST_AUTO_TEST_CASE(branches_of_a_capture_share_nothing_though_their_streams_share_a_handle) {
  const ints x(test::keep_small() ? 1U << 16U : 1U << 22U, 1);
  std::array<sl::device_value<std::int64_t>, 4> totals;
  const sl::stream stream;
  const auto graph = sl::capture(stream, [&] {
    const sl::event fork(stream);
    for (auto& total : totals) {
      const sl::stream branch;
      branch.wait(fork);
      sl::sum(sl::async(branch, total), x);
      stream.wait(sl::event(branch));
    }
  });
  for (int launch = 0; launch < (test::keep_small() ? 2 : 50); ++launch) {
    graph.launch(stream);
    BOOST_TEST(std::ranges::all_of(totals, [&](const auto& total) { return std::cmp_equal(total.get(), x.size()); }));
  }
}

BOOST_AUTO_TEST_CASE(get_waits_for_a_call_that_writes_through_a_view) {
  const sl::stream stream;
  const sl::device_value<int> a(1);
  const ints x{2, 3};
  sl::device_value<int> b(0);
  const auto after_a_delay = [&](auto write) {
    write(); // Loading a kernel may wait for the device.
    b = sl::device_value<int>(0);
    reuse::dawdle<<<1, 1, 0, stream.get()>>>(50'000'000);
    write();
    return b.get();
  };
  BOOST_TEST(after_a_delay([&] { sl::copy(sl::async(stream), a.view(), b.view()); }) == 1);
  BOOST_TEST(after_a_delay([&] { sl::sum(sl::async(stream, b.view()), x); }) == 5);
  BOOST_TEST(after_a_delay([&] { sl::fill(sl::async(stream), b.data(), b.data() + 1, 7); }) == 7);
}

BOOST_AUTO_TEST_CASE(persisting_waits_for_no_other_stream) {
  const ints table(1U << 23U, 1);
  const sl::stream delayed;
  const sl::stream stream;
  BOOST_TEST(sl::sum(sl::async(stream), table).get() == sl::sum(table));
  const test::gate closed(delayed);
  BOOST_TEST(sl::sum(sl::async(stream).persist(table), table).get() == 1 << 23);
  BOOST_TEST(sl::sum(sl::on(stream).persist(table), table) == 1 << 23);
}

BOOST_AUTO_TEST_CASE(a_stream_of_another_context_gives_the_right_value) {
  const ints x(1000, 1);
  CUcontext context = nullptr;
  using create = CUresult(CUcontext*, CUexecAffinityParam*, int, unsigned, CUdevice); // As CUDA 12.4 has it.
  BOOST_REQUIRE(reuse::from_driver<create>("cuCtxCreate")(&context, nullptr, 0, 0, 0) == CUDA_SUCCESS);
  {
    const auto stream = reuse::own_stream();
    reuse::dawdle<<<1, 1, 0, stream.get()>>>(50'000'000);
    BOOST_TEST(sl::sum(sl::async(stream.get()), sl::views::iota(1000)).get() == 499'500);
    sl::wait(stream.get());
  }
  BOOST_REQUIRE(reuse::from_driver<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent")(&context) == CUDA_SUCCESS);
  BOOST_TEST(sl::sum(x) == 1000);
}

#endif

BOOST_AUTO_TEST_SUITE_END()
