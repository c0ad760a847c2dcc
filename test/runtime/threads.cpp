// Either build's runtime under ThreadSanitizer.
#include "../support/common.hpp"

#include <atomic>
#include <thread>

namespace {

using ints = sl::device_vector<int>;

/// Makes, copies, captures and drops containers. Returns how many came back wrong.
int churn(int seed, const sl::stream& shared, const ints& table) {
  const sl::stream own;
  int wrong = 0;
  for (int round = 0; round < 300; ++round) {
    const sl::stream& stream = round % 3 == 0 ? shared : own;
    const int value = (seed * 1000) + round;
    const std::size_t n = 1 + (round % 4);
    const sl::device_value<int> one(sl::async(stream), value);
    ints made(sl::async(stream), n, value);
    ints copy(sl::on(stream), n);
    sl::copy(sl::async(stream), ints(sl::async(stream), made), copy);
    own.wait(sl::event(shared));
    if (round % 10 == 0) {
      const sl::graph graph = sl::capture(own, [&] { sl::copy(sl::async(own), ints(sl::async(own), table), made); });
      graph.launch(own);
    }
    if (round % 50 == 0) {
      sl::release_memory();
    }
    stream.wait();
    wrong += static_cast<int>(one.get() != value || sl::to_host(copy) != std::vector(n, value));
  }
  return wrong;
}

} // namespace

BOOST_AUTO_TEST_CASE(sixteen_threads_share_the_runtime) {
  const sl::stream shared;
  const ints table{7};
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads;
  threads.reserve(16);
  for (int seed = 1; seed <= 16; ++seed) {
    threads.emplace_back([&, seed] { wrong += churn(seed, shared, table); });
  }
  threads.clear();
  BOOST_TEST(wrong == 0);
}

BOOST_AUTO_TEST_CASE(a_resource_that_throws_anything_never_escapes_a_destructor) {
  struct spiteful {
    std::array<int, 4> memory{};
    int given_back = 0;

    void* allocate(std::size_t bytes, std::size_t /*alignment*/) {
      return bytes > sizeof memory ? throw 1 : memory.data();
    }
    void deallocate(void* /*data*/, std::size_t /*bytes*/, std::size_t /*alignment*/) { throw ++given_back; }
  } resource;
  BOOST_CHECK_THROW(ints(sl::on(nullptr).memory(resource), 5), sl::out_of_memory);
  BOOST_TEST(ints(sl::on(nullptr).memory(resource), 4).size() == 4U);
  BOOST_TEST(resource.given_back == 1);
}

// CTest runs it once more alone, and reads what SLUICE_TRACE prints.
BOOST_AUTO_TEST_CASE(a_copy_over_itself_goes_through_scratch) {
  ints x(4);
  x[0] = 7;
  sl::copy(x.subspan(0, 3), x.subspan(1));
  BOOST_TEST(test::same(x, {7, 7, 0, 0}));
}
