// What the CUDA build's runtime does when CUDA fails.
#include "../support/common.hpp"
#include "mock_cuda.hpp"

using test::mentions;

namespace {

/// Changes one of the mock's settings while it lives.
template <class T> class while_set {
public:
  while_set(mock::setting<T>& setting, std::type_identity_t<T> to) : setting_(setting), old_(setting.get()) {
    setting.set(to);
  }
  while_set(const while_set&) = delete;
  while_set& operator=(const while_set&) = delete;
  ~while_set() { setting_.set(old_); }

private:
  mock::setting<T>& setting_;
  T old_;
};

/// An algorithm that only launches, since g++ can compile no real one.
struct launch_fn : sl::detail::iterators_only {
  static constexpr sl::detail::step_traits traits{.name = "launcher"};

  template <class... Args> static void run(const sl::detail::call& running, const Args&... /*args*/) {
    running.launch(nullptr, 1, 1, 0, nullptr);
  }
};

} // namespace

template <> struct sl::detail::iterator_form<launch_fn> : launch_fn {
  static constexpr form_traits form{};
};

namespace {

constexpr sl::detail::algorithm<launch_fn> launcher{};

long settled_allocations() {
  sl::release_memory();
  return mock::live_allocations.get();
}

sl::detail::bad_index* noted_by_kernels = nullptr;

} // namespace

BOOST_AUTO_TEST_CASE(no_gpu_no_driver_and_an_old_driver_each_name_their_cure) {
  const auto make = [] { return sl::device_vector<int>(1); };
  {
    const while_set no_gpu(mock::every_call_gives, cudaErrorNoDevice);
    BOOST_CHECK_EXCEPTION(make(), sl::cuda_error, mentions({"device_vector", "No GPU is visible", "sluice::host"}));
  }
  const while_set too_old(mock::every_call_gives, cudaErrorInsufficientDriver);
  const while_set version(mock::driver_version, 12'040);
  BOOST_CHECK_EXCEPTION(make(), sl::cuda_error,
                        mentions({"supports CUDA 12.4", "built with 13.", "Update the driver"}));
  mock::driver_version.set(0);
  BOOST_CHECK_EXCEPTION(make(), sl::cuda_error, mentions({"no NVIDIA driver", "Install one"}));
}

BOOST_AUTO_TEST_CASE(a_binary_for_another_architecture_names_this_one) {
  const while_set other(mock::a_launch_gives, cudaErrorNoKernelImageForDevice);
  BOOST_CHECK_EXCEPTION(launcher(sl::device_vector<int>(1)), sl::cuda_error,
                        mentions({"launcher", "sm_86", "CMAKE_CUDA_ARCHITECTURES=86"}));
}

BOOST_AUTO_TEST_CASE(host_memory_is_refused_before_a_kernel_can_touch_it) {
  static std::array<int, 4> host{1, 2, 3, 4};
  const while_set is_host(mock::host_memory, host.data());
  const while_set never_reached(mock::a_launch_gives, cudaErrorIllegalAddress);
  const auto names_the_cure = mentions({"launcher", "given host memory", "device_vector"});
  const sl::pitched_view<int> rows(host.data(), 2, 2);
  BOOST_CHECK_EXCEPTION(launcher(sl::span(host.data(), 4)), sl::cuda_error, names_the_cure);
  BOOST_CHECK_EXCEPTION(launcher(sl::device_vector<int>(4), rows), sl::cuda_error, names_the_cure);
  BOOST_CHECK_EXCEPTION(launcher(sl::on(nullptr), host.data(), host.data() + 4), sl::cuda_error, names_the_cure);
  BOOST_TEST(test::same(rows, host));

  mock::a_launch_gives.set(cudaSuccess);
  BOOST_CHECK_NO_THROW(launcher(sl::span(host.data(), 0)));
}

BOOST_AUTO_TEST_CASE(each_of_the_runtimes_own_allocations_may_fail) {
  const auto work = [] {
    const sl::stream stream;
    sl::device_vector<int> x(sl::async(stream), 3, 5);
    const sl::pinned_vector<int> pinned{1, 2, 3};
    const auto graph = sl::capture(stream, [&] { const sl::device_vector<int> inner(sl::async(stream), pinned); });
    stream.wait();
    x.push_back(6);
    return sl::to_host(x);
  };
  int failures = 0;
  for (long allowed = 0; allowed < 12; ++allowed) {
    const long before = settled_allocations();
    try {
      const while_set nearly_full(mock::allocations_until_full, allowed);
      work();
    } catch (const sl::out_of_memory& failure) {
      failures += static_cast<int>(failure.bytes() > 0);
    }
    constexpr long workspaces = 4; // The stream and the capture may each have made one, of two parts. They are kept.
    BOOST_TEST(settled_allocations() <= before + workspaces);
    BOOST_TEST(test::same(work(), {5, 5, 5, 6}));
  }
  BOOST_TEST(failures >= 4);
}

BOOST_AUTO_TEST_CASE(an_async_copy_keeps_its_host_temporary_and_such_things_do_not_pile_up) {
  struct watched : std::vector<int> {
    std::shared_ptr<int> token;
  };
  const auto token = std::make_shared<int>();
  const sl::stream stream;
  sl::device_vector<int> x(1);
  sl::copy(sl::async(stream), watched{{1}, token}, x);
  BOOST_TEST(token.use_count() == 2);
  for (int i = 0; i < 1000; ++i) {
    sl::copy(sl::async(stream), watched{{i}, token}, x);
  }
  BOOST_TEST(token.use_count() < 100);
  const long allocations = settled_allocations();
  BOOST_TEST(token.use_count() == 1);

  for (int i = 0; i < 1000; ++i) {
    x = sl::device_vector<int>(sl::async(stream), 1, i);
  }
  BOOST_TEST(settled_allocations() == allocations);
}

BOOST_AUTO_TEST_CASE(a_vector_stays_on_its_gpu_and_another_gpus_stream_is_refused) {
  cudaSetDevice(1);
  sl::device_vector<int> x(1);
  const sl::stream of_second;
  cudaSetDevice(0);
  x.reserve(1U << 16U);
  BOOST_TEST(mock::last_allocated_on.get() == 1);
  x = std::vector<int>(1U << 17U);
  BOOST_TEST(mock::last_allocated_on.get() == 1);

  const sl::device_vector<int> of_first(1);
  BOOST_CHECK_NO_THROW(launcher(of_first));
  BOOST_CHECK_EXCEPTION(launcher(sl::on(of_second), of_first), sl::cuda_error,
                        mentions({"launcher", "GPU 1", "GPU 0"}));
}

BOOST_AUTO_TEST_CASE(a_call_whose_end_cannot_be_marked_waits) {
  const sl::stream stream;
  const sl::device_vector<int> x(sl::async(stream), 1);
  const while_set refused(mock::recording_gives, cudaErrorInvalidResourceHandle);
  const long before = mock::waits.get();
  launcher(sl::async(stream), x);
  BOOST_TEST(mock::waits.get() == before + 1);
}

BOOST_AUTO_TEST_CASE(a_dropped_block_serves_its_own_stream_alone_until_that_is_marked) {
  using bytes = sl::device_vector<char>;
  const auto on_new_stream = [](auto use) {
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    use(sl::on(stream));
    cudaStreamDestroy(stream);
  };
  const long allocations = settled_allocations();
  const long marks = mock::marks_of_all_streams.get();
  const char* dropped = nullptr;
  on_new_stream([&](auto on) {
    dropped = bytes(on, 1000).data();
    BOOST_TEST((bytes(on, 1000).data() == dropped));
  });
  BOOST_TEST(mock::live_allocations.get() == allocations + 1);
  on_new_stream([&](auto on) { BOOST_TEST((bytes(on, 1000).data() != dropped)); });
  BOOST_TEST(mock::marks_of_all_streams.get() == marks);

  for (int round = 0; round < 1000; ++round) { // The mock's GPU has room for 128 of these.
    on_new_stream([](auto on) { const bytes block(on, 1U << 16U, sl::uninitialized); });
    BOOST_REQUIRE(mock::live_allocations.get() < allocations + 64);
  }
  BOOST_TEST(settled_allocations() == allocations);

  const long marks_so_far = mock::marks_of_all_streams.get();
  for (int round = 0; round < 1000; ++round) {
    const bytes block(sl::on(sl::stream()), 1U << 16U, sl::uninitialized);
  }
  BOOST_TEST(settled_allocations() == allocations);
  BOOST_TEST(mock::marks_of_all_streams.get() == marks_so_far);
}

BOOST_AUTO_TEST_CASE(destructors_survive_a_gpu_that_is_lost) {
  std::optional<while_set<cudaError_t>> lost;
  const sl::stream stream;
  const sl::device_matrix<int> matrix(sl::async(stream), 2, 2);
  const sl::device_value<int> value(sl::async(stream));
  const sl::pinned_vector<int> pinned(2);
  const sl::event event(stream);
  const auto graph = sl::capture(stream, [&] { const sl::device_vector<int> inner(sl::async(stream), 2); });
  lost.emplace(mock::every_call_gives, cudaErrorIllegalAddress);
  BOOST_CHECK_EXCEPTION(stream.wait(), sl::cuda_error, mentions({"host pointer or a bad index", "SLUICE_CHECKED"}));
}

// It cannot be turned off again, so this comes last.
BOOST_AUTO_TEST_CASE(a_checked_program_waits_after_each_launch_and_names_what_a_kernel_noted) {
  const sl::stream stream;
  const sl::device_vector<int> x(1);
  const auto waits_in_a_launch = [&] {
    launcher(sl::async(stream), x);
    const long before = mock::waits.get();
    launcher(sl::async(stream), x);
    return mock::waits.get() - before;
  };
  BOOST_TEST(waits_in_a_launch() == 0);
  sl::detail::add_checked_file([](sl::detail::bad_index* place) -> int {
    noted_by_kernels = place;
    return cudaSuccess;
  });
  BOOST_TEST(waits_in_a_launch() == 1);

  *noted_by_kernels = {sl::detail::index_use::row, 7, 5};
  const while_set trapped(mock::a_launch_gives, cudaErrorLaunchFailure);
  BOOST_CHECK_EXCEPTION(launcher(x), sl::shape_error, mentions({"launcher", "index 7", "5 rows"}));
}
