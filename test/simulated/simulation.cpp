// The simulation's own tests: that it behaves as CUDA does, and catches what CUDA leaves undefined.
#include "../support/common.hpp"

#include <sluice/kernels/simt.hpp>

namespace simt = sluice::detail::simt;

namespace {

void run(sl::index_t blocks, const std::function<void()>& body) {
  simulation::run({blocks, 64, 1, &body,
                   [](const void* given, void* /*shared*/) { (*static_cast<const std::function<void()>*>(given))(); }});
}

void check_fault(const std::string& words, const std::function<void()>& body) {
  BOOST_CHECK_EXCEPTION(run(1, body), simulation::fault, test::mentions({words}));
}

} // namespace

BOOST_AUTO_TEST_SUITE(simulation_suite)

BOOST_AUTO_TEST_CASE(ballots_and_shuffles_stay_within_a_warp) {
  std::vector<unsigned> votes(64);
  std::vector<unsigned> neighbours(64);
  run(1, [&] {
    const auto thread = static_cast<unsigned>(simt::thread_index());
    votes[thread] = simt::ballot(thread == 1 || thread >= 60);
    neighbours[thread] = simt::shuffle_word(thread, static_cast<int>(thread) + 1);
  });
  BOOST_TEST((votes[0] == 2 && votes[31] == 2 && votes[32] == 0xF0000000));
  BOOST_TEST((neighbours[0] == 1 && neighbours[31] == 0 && neighbours[63] == 32));
}

BOOST_AUTO_TEST_CASE(many_blocks_are_alive_at_once_and_start_out_of_order) {
  int most_alive = 0;
  std::vector<sl::index_t> started;
  for (int launch = 0; launch < 8; ++launch) {
    int alive = 0;
    started.clear();
    run(100, [&] {
      if (simt::thread_index() == 0) {
        started.push_back(simt::block_index());
        most_alive = std::max(most_alive, ++alive);
      }
      for (int i = 0; i < 10; ++i) {
        simt::barrier();
      }
      alive -= simt::thread_index() == 0 ? 1 : 0;
    });
  }
  BOOST_TEST(most_alive > 32);
  BOOST_TEST(!std::ranges::is_sorted(started));
}

BOOST_AUTO_TEST_CASE(what_would_hang_or_fault_a_gpu_is_reported) {
  check_fault("ballot", [] { simt::thread_index() % 2 == 0 ? static_cast<void>(simt::ballot(true)) : void(); });
  check_fault("barrier", [] { simt::thread_index() < 32 ? simt::barrier() : void(); });
  check_fault("never comes", [] {
    while (simt::thread_index() == 0) {
      simt::pause(0);
    }
  });
  alignas(16) const std::array<char, 32> bytes{};
  check_fault("misaligned", [&] { simt::load<4>(&bytes[4]); });
}

BOOST_AUTO_TEST_SUITE_END()
