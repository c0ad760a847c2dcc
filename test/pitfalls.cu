// Each kind of trouble, for every algorithm.
#include "support/catalogue.hpp"
#include "support/policies.hpp"

using test::arena;
using test::back_ends;
using test::by;
using test::random_values;

namespace {

template <class B> auto waiting_calls() { return test::catalogue<decltype(by<B>(sl::on(nullptr)))>(); }
template <class B> auto async_calls() { return test::catalogue<decltype(by<B>(sl::async(nullptr)))>(); }

/// Enough for several tiles, and for scratch beyond the workspace's.
std::size_t many() {
  const std::size_t on_gpu = test::keep_small() ? 70'003 : 1'000'003;
  return test::on_gpu ? on_gpu : test::scaled(20'003, 1'503);
}

/// Fails each allocation of each algorithm in turn. Returns how many there were.
template <class Policy> std::size_t fail_each_allocation(Policy policy, const sl::stream& stream) {
  const auto values = random_values<int>(many());
  std::size_t failures = 0;
  for (const auto& [name, run, expected] : test::catalogue<Policy>()) {
    arena memory(values);
    for (std::size_t allowed = 0;; ++allowed, ++failures) {
      BOOST_TEST_INFO_SCOPE(name << ", allocation " << allowed);
      test::counting_resource resource{.blocks = {}, .most_blocks = allowed};
      std::size_t reported = 0;
      try {
        run(policy.memory(resource), memory.x(), memory.out());
      } catch (const sl::out_of_memory& failure) {
        reported = failure.bytes();
      }
      stream.wait();
      BOOST_TEST(reported == resource.refused);
      BOOST_TEST(resource.live == 0U);
      BOOST_TEST(test::same(memory.x(), values));
      if (resource.refused == 0) {
        BOOST_TEST(memory.holds(expected(values)));
        break;
      }
    }
  }
  return failures;
}

#if SLUICE_COMPILES_FOR_GPU
__global__ void spin(long long cycles) {
  for (const auto start = clock64(); clock64() - start < cycles;) {
  }
}
#endif

/// While it lives, other work takes up most of every multiprocessor. Under compute-sanitizer that can
/// stall a test for minutes, so there it runs only where SLUICE_TEST_HOG asks for it.
std::jthread hog() {
  return std::jthread([]([[maybe_unused]] const std::stop_token& stop) {
#if SLUICE_COMPILES_FOR_GPU
    const sl::stream stream;
    int multiprocessors = 0;
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    // NOLINTNEXTLINE(concurrency-mt-unsafe)
    const bool wanted = !test::keep_small() || std::getenv("SLUICE_TEST_HOG") != nullptr;
    while (wanted && !stop.stop_requested()) {
      spin<<<2 * multiprocessors, 768, 0, stream.get()>>>(500'000);
      stream.wait();
    }
#endif
  });
}

#if SLUICE_COMPILES_FOR_GPU
/// The GPU's free memory, once sluice has given back what it does not use.
std::size_t free_memory() {
  sl::release_memory();
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  BOOST_REQUIRE(cudaMemGetInfo(&free_bytes, &total_bytes) == cudaSuccess);
  return free_bytes;
}
#endif

/// One thread's part in the load. Returns how many results were wrong.
template <class B> int make_mixed_calls(unsigned seed, int count) {
  const auto waiting = waiting_calls<B>();
  const auto queued = async_calls<B>();
  const sl::stream stream;
  std::minstd_rand random(seed);
  int wrong = 0;
  for (int call = 0; call < count; ++call) {
    const auto values = random_values<int>(random() % (call % 16 == 0 ? many() / 8 : 300));
    arena memory(values, random() % 4);
    const std::size_t which = random() % waiting.size();
    if (which < queued.size() && call % 2 == 0) {
      queued[which].run(by<B>(sl::async(stream)), memory.x(), memory.out());
      stream.wait();
    } else {
      waiting[which].run(by<B>(sl::on(stream)), memory.x(), memory.out());
    }
    wrong += memory.holds(waiting[which].expected(values)) ? 0 : 1;
  }
  return wrong;
}

/// Sixteen threads share so many calls, beside the hog. Returns how many results were wrong.
int wrong_under_load(int count) {
  constexpr int threads = 16;
  std::atomic<int> wrong = 0;
  const auto other_work = hog();
  std::vector<std::jthread> callers;
  callers.reserve(threads);
  for (unsigned seed = 1; seed <= threads; ++seed) {
    callers.emplace_back(
        [&, seed] { wrong += make_mixed_calls<std::tuple_element_t<0, back_ends>>(seed, count / threads); });
  }
  callers.clear();
  return wrong;
}

} // namespace

BOOST_AUTO_TEST_SUITE(pitfalls_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(empty_and_short_inputs_at_any_alignment_leave_their_neighbours_alone, B, back_ends) {
  for (const auto& [name, run, expected] : waiting_calls<B>()) {
    for (const std::size_t n : {0, 1, 31, 33, 300}) {
      for (std::size_t offset = 0; offset < 4; ++offset) {
        BOOST_TEST_INFO_SCOPE(name << " of " << n << " at " << offset);
        const auto values = random_values<int>(n);
        arena memory(values, offset);
        run(B::policy, memory.x(), memory.out());
        BOOST_TEST(memory.holds(expected(values)));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(overlap_gives_the_right_answer_or_a_refusal_beside_other_work, B, back_ends) {
  const auto values = random_values<int>(many());
  const auto other_work = hog();
  for (const auto& [name, run, expected] : waiting_calls<B>()) {
    const auto answer = expected(values);
    for (const std::ptrdiff_t shift : {0, 1, -3}) {
      BOOST_TEST_INFO_SCOPE(name << " shifted by " << shift);
      arena memory(values, 0, shift);
      try {
        run(B::policy, memory.x(), memory.out());
        BOOST_TEST(memory.holds(answer));
      } catch (const sl::shape_error& refusal) {
        BOOST_TEST(std::string_view(refusal.what()).find("overlaps") != std::string_view::npos, refusal.what());
        BOOST_TEST(name == std::string_view("histogram")); // Every other call has to work, in place too.
        BOOST_TEST(memory.holds({}));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(each_failed_allocation_is_reported_and_loses_nothing, B, back_ends) {
  const sl::stream stream;
  BOOST_TEST(fail_each_allocation(by<B>(sl::on(stream)), stream) > 20U);
  BOOST_TEST(fail_each_allocation(by<B>(sl::async(stream)), stream) > 20U);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_graph_replays_rightly_on_each_side_of_every_size_threshold, B, back_ends) {
  const sl::stream stream;
  auto sizes = test::on_gpu && !test::keep_small() ? test::edge_sizes() : std::vector<std::size_t>{0, 1, 33, many()};
  sizes.back() = many();
  for (const std::size_t n : sizes) {
    auto values = random_values<int>(n);
    arena memory(values);
    for (const auto& entry : async_calls<B>()) {
      BOOST_TEST_INFO_SCOPE(entry.name << " of " << n);
      const auto graph = sl::capture(stream, [&] { entry.run(by<B>(sl::async(stream)), memory.x(), memory.out()); });
      for (int replay = 0; replay < 2; ++replay) {
        std::ranges::transform(values, values.begin(), [](int v) { return ((v * 7) + 1) % 101; });
        memory.load(values);
        graph.launch(stream);
        stream.wait();
        BOOST_TEST(memory.holds(entry.expected(values)));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_delayed_stream_holds_up_nothing_and_keeps_its_temporaries, B, back_ends) {
  const sl::stream delayed;
  const sl::stream other;
  const auto values = random_values<int>(1000);
  for (const auto& [name, run, expected] : async_calls<B>()) {
    BOOST_TEST_INFO_SCOPE(name);
    arena late(values);
    arena early(values);
    run(by<B>(sl::async(other)), early.x(), early.out()); // Loading a kernel may wait for the whole device.
    other.wait();
    early.load(values);
    {
      const test::gate closed(delayed);
      sl::device_vector<int> temporary(sl::async(delayed), late.x());
      run(by<B>(sl::async(delayed)), temporary.view(), late.out());
      temporary = {};
      const sl::device_vector<int> zeros(sl::on(other), values.size());
#if SLUICE_COMPILES_FOR_GPU
      cudaDeviceProp ignored{};
      BOOST_TEST(cudaGetDeviceProperties(&ignored, 100) != cudaSuccess); // Someone else's error, left unread.
#endif
      run(by<B>(sl::async(other)), early.x(), early.out());
      other.wait();
    }
    delayed.wait();
    BOOST_TEST(early.holds(expected(values)));
    BOOST_TEST(late.holds(expected(values)));
  }
#if SLUICE_COMPILES_FOR_GPU
  cudaGetLastError();
#endif
}

BOOST_AUTO_TEST_CASE(sixteen_threads_make_mixed_calls_beside_a_hog) {
  const int at_full_size = test::on_gpu ? 10'000 : 1600;
  BOOST_TEST(wrong_under_load(test::keep_small() ? 160 : at_full_size) == 0);
}

#if SLUICE_COMPILES_FOR_GPU
BOOST_AUTO_TEST_CASE(memory_does_not_grow_under_that_load, *boost::unit_test::precondition(test::at_full_size)) {
  BOOST_TEST(wrong_under_load(2'000) == 0);
  const std::size_t before = free_memory();
  BOOST_TEST(wrong_under_load(100'000) == 0);
  constexpr std::size_t slack = std::size_t{64} << 20U; // The pool grows in steps of 32 MiB.
  BOOST_TEST(free_memory() + slack >= before);
}
#endif

BOOST_AUTO_TEST_SUITE_END()
